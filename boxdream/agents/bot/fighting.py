"""Blows and shots at close quarters, and self-defence."""

import numpy as np

from boxdream.agents.bot.dodging import best_dash
from boxdream.agents.bot.play import Play
from boxdream.agents.bot.shapes import along, bounds, clearance, dot, heading, number, place, table
from boxdream.agents.bot.steering import aim, face, keys_to
from boxdream.engine.entity import Entity
from boxdream.engine.inputs import RATE

FUTILE = 3 * RATE // 2  # ticks of blows that cost the foe nothing
RANGE = 14.0  # metres, for a shot


def in_reach(play: Play, target: Entity, key: str) -> bool:
    if key != "f" or not play.has(target, "on_hit"):
        return play.gap(target) < RANGE and play.world.ask("in_sight", target.id).json()
    closing = max(dot(play.velocity(target), heading(place(target), place(play.player))), 0) / RATE
    return play.gap(target) < play.reach - 0.05 + 5 * closing or bounds(play.player).gap(bounds(target)) < 0.3


def _retreat(play: Play, foe: Entity) -> list[str]:
    """The keys that keep it at the tip of the player's reach, which is often longer than its own."""
    here, closing = place(play.player), number(foe, "speed", 0) / RATE
    if not closing or play.gap(foe) - closing > play.reach - 0.12 or play.void:
        return []
    others, away = [e for e in play.threats(4) if e is not foe], heading(place(foe), here)
    behind = np.array([along(here, away, far) for far in (0.5, 1.2, 2, 3)])
    near = table(e for e in play.walls() + play.hazards() if e is not foe and play.gap(e) < 4 + max(e.size))
    if others or clearance(behind, near).min() < play.player.size[0]:
        return [keys_to(play, ahead)] if (ahead := best_dash(play, [foe, *others[:3]], [])) else []
    return [keys_to(play, along(here, away, 1))]


def strike(play: Play, foe: Entity, key: str) -> None:
    """Once. A weapon that has stopped working may only need another key to reload it."""
    kind, before, began = foe.fields["kind"], number(foe, "hp", 0), play.state.tick
    if key == "f" and play.has(foe, "on_hit"):
        face(play, place(foe), 25)
        play.do("+".join([*(keys := _retreat(play, foe)), key]))
        for _ in range(2):
            is_close = play.gap(foe) - number(foe, "speed", 0) / RATE < play.reach - 0.12
            play.do(keys[0] if keys and is_close else "".join(_retreat(play, foe)) or "wait")
    else:
        aim(play, foe)
        play.do(key, 2)
    wasted, play.wasted[kind] = play.wasted[kind], play.wasted[kind] + play.state.tick - began
    if number(foe, "hp", 0) < before or not play.is_there(foe):
        play.wasted[kind] = 0
        play.lore.beaten.add(kind)
        play.lore.weapon = play.lore.weapon if play.has(foe, "on_hit") else key
    elif key == play.lore.weapon and wasted < FUTILE <= play.wasted[kind]:
        for other in sorted({other for _, other in play.state.actions} - {key, "space"}):
            play.do(other)


def is_spared(play: Play, foe: Entity) -> bool:
    return play.wasted[foe.fields["kind"]] > FUTILE * (2 if play.lore.weapon else 1)


def can_beat(play: Play, foe: Entity) -> bool:
    armed = play.has(foe, "on_hit") or (play.lore.weapon and "hp" in foe.fields)
    return bool(armed) and not (is_spared(play, foe) or play.driving)


def _is_hostile(play: Play, other: Entity) -> bool:
    sides = other.fields.get("faction"), play.player.fields.get("faction")
    known = play.is_feared(other) or (other.fields["kind"] in play.lore.beaten and None not in sides)
    return known and sides[0] != (sides[1] or "") and number(other, "hp", 1) > 0 and play.is_there(other)


def defend(play: Play) -> bool:
    """Strike the nearest foe that can be reached from here, if there is one."""
    if play.lore.feared or play.lore.weapon:
        for foe in sorted((e for e in play.actors if _is_hostile(play, e) and can_beat(play, e)), key=play.gap)[:3]:
            for key in filter(None, ("f" * play.has(foe, "on_hit"), play.lore.weapon * ("hp" in foe.fields))):
                if in_reach(play, foe, key):
                    strike(play, foe, key)
                    return True
    return False
