"""Writing a kind from what a plan says of it: its body, how it moves, and how it fights."""

import re

from boxdream.agents.author.plan.appearance import FLAT
from boxdream.agents.author.plan.game import Game, Kind
from boxdream.agents.author.writing.draftsman import Draftsman
from boxdream.agents.author.writing.hooks import declared, extend, has_code, set_field, triple
from boxdream.agents.author.writing.source import text
from boxdream.looks import BOX
from boxdream.looks.lasting import LASTING
from boxdream.scene import Vec3
from boxdream.worlds.starter import lua_string

DOOR: Vec3 = (2, 0.3, 3)
SPEEDS = {"wanders": 1, "chases": 2, "flees": 2.5, "follows": 3.5, "attacks": 0.8, "guards": 2}
GUARDED = 7  # metres within which a foe comes for the player
FOE_HP, BOSS_HP, BOSS_SCALE = 3, 15, 1.5
_WALKED_THROUGH = ("portal", "flag", "finish-flag", "arch", "teleporter", "bridge", "staircase", *LASTING)
_DEAD = "{ dead = { solid = false, bar = false, on_tick = false, on_touch = false, on_hit = false } }"
_SHOT = """kind "shot" {
  look = "fire", size = {0.35, 0.35, 0.35}, speed = 9,
  on_touch = function(self, other)
    if other == self.shooter or not other.solid then return end
    if other.player then other:hurt(1, self) elseif self.shooter.player and other.on_hit then other:on_hit(player) end
    effect("sparks", self)
    self:remove()
  end,
}"""
_SHOOT = """if {self}:distance(player) < 12 and {self}:cooldown("shot", 2.5) then
  {self}:face(player)
  {self}:shoot "shot"
end"""


def size_of(kind: Kind, cramped: bool) -> Vec3:
    """It shows, and where it is `cramped` it fits a corridor."""
    (width, depth, height), looks = kind.looks.size, kind.looks
    if looks.is_door:
        return DOOR
    if looks.look == BOX and not kind.deeds & {"collect", "push", "defeat", "use", "board"}:
        return FLAT
    if looks.is_creature and "board" not in kind.deeds:
        scale = BOSS_SCALE if "boss" in kind.facts and not cramped else 1
        side = min(max(width / 1.7, depth / 1.7, 0.5), 0.9) * scale
        return side, side, min(max(height, 0.5), 2.2) * scale
    if looks.size == FLAT and kind.deeds & {"collect", "push", "defeat"}:
        width = depth = height = 1  # a lump of it
    if "collect" in kind.deeds or "buy" in kind.deeds:
        scale = 0.65 / max(width, depth, height)
    else:
        several = sum(kind.counts.values()) > 2 or "defeat" in kind.deeds or kind.is_hazard
        widest = (
            1.2 if "push" in kind.deeds else 1.6 if cramped else 2.2 if several else 3.8 if "board" in kind.deeds else 5
        )
        scale = min(max(0.8 / max(width, depth, height), 1), widest / max(width, depth))
    return width * scale, depth * scale, height * scale


def is_flat(kind: Kind) -> bool:
    return size_of(kind, False)[2] < 0.35 and not kind.deeds & {"collect", "push"}


def _blocks(kind: Kind, cramped: bool) -> bool:
    if (
        kind.looks.is_door or kind.deeds & {"push", "board"} or _manner(kind) in ("wanders", "flees", "follows")
    ):  # walls stop it
        return True
    passed = kind.deeds & {"collect"} or kind.facts.keys() & {"heals", "sells", "buy"}
    if passed or is_flat(kind) or kind.looks.look in _WALKED_THROUGH:
        return False
    return "defeat" in kind.deeds or not (cramped or (kind.is_hazard and not kind.looks.is_creature))


def declare(pen: Draftsman, kind: Kind, cramped: bool) -> None:
    look, color = kind.looks
    plain = [f"look = {lua_string(look)}"] * (look != kind.name) + [f'color = "{color}"'] * bool(color)
    plain += ['color = "gold"'] * (look == BOX and not color) + [f"size = {triple(size_of(kind, cramped))}"]
    plain += ["yaw = 180"] * (not kind.looks.is_door and "board" not in kind.deeds)  # towards where play begins
    plain += ["solid = true"] * _blocks(kind, cramped)
    pen.source.declare(f"kind {lua_string(kind.name)} {{ {', '.join(plain)} }}")


def _manner(kind: Kind) -> str | None:
    """A new foe fights back, and a new creature that harms does not stand still."""
    if kind.deeds & {"lead", "board", "push"}:
        return None
    if kind.moves or not (kind.is_new and kind.looks.is_creature):
        return kind.moves
    return "guards" if "defeat" in kind.deeds else "wanders" if kind.is_hazard or "appears" in kind.facts else None


def animate(pen: Draftsman, game: Game, kind: Kind) -> None:
    if moves := _manner(kind):
        _move(pen, kind, moves)
    if "defeat" in kind.deeds:
        _let_die(pen, kind)
    strikes = moves in ("chases", "guards") and "deadly" not in kind.facts and "collect" not in kind.deeds
    if "hurts" in kind.facts or (strikes and kind.is_new):
        _harm(pen, kind, bool(moves or declared(pen.source, kind.name, "speed")))
    if moves == "attacks" and (guarded := game.kinds.get(kind.facts[moves].other)) and "hp" in guarded.facts:
        set_field(pen.source, guarded.name, "hp", str(guarded.number("hp")))
        set_field(pen.source, kind.name, "damage", str(kind.number("hurts", 1)))
        pen.make_mortal(guarded.name)
        name = lua_string(guarded.name)
        pen.add(kind.name, "on_tick", f"if find {name} then strike({{self}}, {{self}}:find_nearest {name}) end")
    if "shoots" in kind.facts:
        arm(pen)
        pen.make_mortal(pen.player)
        pen.add(kind.name, "on_tick", _SHOOT)


def arm(pen: Draftsman) -> None:
    if "shot" not in pen.source.kinds():
        pen.source.declare(_SHOT)


def _move(pen: Draftsman, kind: Kind, moves: str) -> None:
    if not declared(pen.source, kind.name, "speed"):
        set_field(pen.source, kind.name, "speed", f"{SPEEDS[moves]:g}")
    aim = kind.facts[moves].other if moves == "attacks" else ""
    code = {
        "wanders": "wander({self})",
        "flees": "flee({self}, player)",
        "follows": "follow({self})",
        "guards": f"chase({{self}}, {GUARDED})",
        "attacks": f"{{self}}:go_to({{self}}:find_nearest {lua_string(aim)} or {{self}})",
    }
    if re.search(r"\breturn\b", text(declared(pen.source, kind.name, "on_tick"))):
        extend(pen.source, kind.name)  # the last move in a tick is the one that is made
    pen.add(kind.name, "on_tick", "chase({self})" if moves == "chases" else code[moves])


def _let_die(pen: Draftsman, kind: Kind) -> None:
    source, name, is_boss = pen.source, kind.name, "boss" in kind.facts
    was_mortal = not kind.is_new and has_code(source, name, r"\bhp\b") and has_code(source, name, "on_hit|on_death")
    if "hp" in kind.facts or not was_mortal:
        set_field(
            source, name, "hp", str(kind.number("hp", BOSS_HP if is_boss else FOE_HP if kind.looks.is_creature else 2))
        )
    if was_mortal:
        return
    if is_boss or kind.looks.is_creature:
        set_field(source, name, "bar", "true")
    if is_boss:
        set_field(source, name, "label", pen.quoted(name.title()))
    pen.add(
        name,
        "on_hit",
        f'{{self}}:hurt(1, {{who}})\neffect("{"sparks" if kind.looks.is_creature else "dust"}", {{self}})',
    )
    if has_code(source, name, r"\bstates\b"):
        pen.add(name, "on_death", "{self}:remove()")
    else:
        pen.add(name, "on_death", '{self}.state = "dead"')
        set_field(source, name, "states", _DEAD)


def _harm(pen: Draftsman, kind: Kind, moves: bool) -> None:
    harmed = declared(pen.source, kind.name, "damage")
    if "hurts" in kind.facts or not harmed:
        set_field(pen.source, kind.name, "damage", str(kind.number("hurts", 2 if "boss" in kind.facts else 1)))
    pen.make_mortal(pen.player)
    if not harmed and moves:
        pen.add(kind.name, "on_tick", "strike({self}, player)")
    elif not harmed:
        pen.add(kind.name, "on_touch", "if {who}.player then {who}:hurt({self}.damage, {self}) end")
