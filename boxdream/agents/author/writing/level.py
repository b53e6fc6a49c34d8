"""One level of a new world: its map, its light and its music, where each thing goes, and the scenery."""

import random
from collections.abc import Sequence

from boxdream.agents.author.plan.appearance import Appearance
from boxdream.agents.author.plan.game import Game, Kind
from boxdream.agents.author.plan.places import PLACES
from boxdream.agents.author.writing import cast, layout, maps
from boxdream.agents.author.writing.hooks import triple
from boxdream.agents.author.writing.sighted import Sighted, clear_ground
from boxdream.agents.author.writing.source import Source, indent
from boxdream.worlds.starter import lua_string

HERO, MOST_ROOMS = "hero", 5
SIDES = {"usual": 9, "hunted": 12, "driven": 18}  # the least, in cells


def wish_for(game: Game, kind: Kind, level: int | None, doors: Sequence[str]) -> layout.Wish:
    """What is needed for a door is before it, what comes after is behind it, and the end is far away."""
    steps = [step for step in game.steps if step.level == (level or 0)]
    first = next((i for i, step in enumerate(steps) if kind.name in (step.thing, step.other)), None)
    passed = {step.target for step in steps[: first or 0]}
    room = sum(door in passed for door in doors) if first is not None or not kind.is_hazard else None
    is_end = first is not None and steps[first] is steps[-1] and sum(kind.counts.values()) == 1
    is_guarded = any(said.other == kind.name for said in game.said("attacks"))
    is_near = is_guarded or "board" in kind.deeds or (first == 0 and "talk" in kind.deeds)
    is_far = (is_end and "push" not in kind.deeds) or kind.moves in ("chases", "attacks") or "boss" in kind.facts
    pushed_to = any(step.verb == "push" and step.other == kind.name for step in steps)
    roomy = kind.deeds & {"push", "board"} or "climb" in kind.facts or pushed_to
    clearance = 3 if roomy else 2 if max(cast.size_of(kind, bool(game.said("maze")))[:2]) > 2.3 else 1
    return layout.Wish("near" if is_near else "far" if is_far else "anywhere", room, clearance, level)


class Level:
    def __init__(self, game: Game, number: int, place: str, sighted: Sighted | None, dice: random.Random) -> None:
        self._game, self._number, self._place, self._dice = game, number, PLACES[place], dice
        self._here = {kind.name: count for kind in game.kinds.values() if (count := kind.counts.get(number))}
        ways = (step.target for step in game.steps if step.level == number and step.target in self._here)
        doors = [name for name in dict.fromkeys(ways) if game.kinds[name].looks.is_door and not sighted]
        self._doors = [name for name in doors for _ in range(self._here[name])][:MOST_ROOMS]
        self._driven = any(step.verb == "board" and step.level == number for step in game.steps)
        self._maze = bool(game.said("maze")) and not (sighted or self._driven)
        self.legend = {"@": lua_string(HERO), "#": '"wall"'}
        for name in doors:
            self.legend[layout.free_symbol(name, self.legend)] = lua_string(name)
        symbols = {entry: symbol for symbol, entry in self.legend.items()}
        space = sum(count * (4 if game.kinds[name].looks.is_large else 1) for name, count in self._here.items())
        gates = "".join(symbols[lua_string(name)] for name in self._doors)
        hunted = game.said("chases") or game.said("attacks") or game.said("climb") or game.said("push")
        least = SIDES["driven" if self._driven else "hunted" if hunted else "usual"]
        self.rows = maps.draw_rooms(space, gates, self._maze, least, dice)
        self._hour = next((said.slots["hour"] for said in game.said("time")), None) or dice.choice(self._place.hours)
        self._roof = None if game.said("climb") or sighted else self._place.roof
        self.is_dark = bool(self._roof) or self._hour == "night"
        if sighted:
            self.rows = clear_ground([row.replace("#", " ") for row in self.rows], sighted)
            self._here = {name: count for name, count in self._here.items() if name not in sighted.counts}
        else:
            self._bound()

    def _unlike_the_cast(self, looks: Sequence[str]) -> list[str]:
        return [look for look in looks if all(kind.looks.look != look for kind in self._game.kinds.values())]

    def _bound(self) -> None:
        place, rows, is_open = self._place, self.rows, not (self._maze or self._doors)
        if place.fence and is_open and self._unlike_the_cast([place.fence]):
            depth = min(*Appearance(place.fence).size[:2], 1.6)
            body = f'"wall", look = "{place.fence}", size = {triple((2, max(depth, 0.3), 1.2))}'
            self.legend |= {"#": f"{{ {body} }}", "|": f"{{ {body}, yaw = 90 }}"}
            rows = maps.turn_fences(rows)
        elif place.floor and is_open:
            self.legend["#"] = '{ "wall", visible = false }'
        else:
            self.legend["#"] = f'{{ "wall", size = {triple((2, 2, place.height))} }}'
        outside = self._unlike_the_cast(place.outside)
        self.rows = maps.surround(rows, [max(Appearance(look).size[:2]) / layout.CELL for look in outside], self._dice)
        for i, look in enumerate(outside, 1):
            self.legend[str(i)] = f'{{ "scenery", look = "{look}", yaw = {self._dice.choice([90, 180, 270])} }}'

    def map(self) -> str:
        used = {symbol: entry for symbol, entry in self.legend.items() if symbol in "".join(self.rows)}
        entries = [f"{s if s.isalpha() else f'[{lua_string(s)}]'} = {entry}," for s, entry in used.items()]
        legend = indent("\n".join(entries), "    ")
        return "\n".join(["map {", "  legend = {", legend, "  },", *(f'  "{row}",' for row in self.rows), "}"])

    def setting(self) -> str:
        place = self._place
        weather = next((said.slots["weather"] for said in self._game.said("weather")), place.weather)
        chosen = {
            "ground": place.ground,
            "walls": place.walls,
            "time_of_day": self._hour,
            "weather": weather or "clear",
        }
        return ", ".join(f'{name} = "{value}"' for name, value in chosen.items())

    def start(self) -> str:
        fights = [
            step for step in self._game.steps if step.level == self._number and step.verb in ("defeat", "survive")
        ]
        risky = self._game.rules or len(self._game.steps) > 2
        lines = [f'music "{"battle" if fights else "adventure" if risky else "calm"}"']
        if self._place.floor and "#" in "".join(self.rows):
            lines.append(self._slab(f'material = "{self._place.floor}"', 0.02))
        if self._roof:
            lines.append(self._slab(f'material = "{self._roof}", solid = true, z = {self._place.height:g}', 0.4))
        return "\n".join(lines)

    def _slab(self, fields: str, thickness: float) -> str:
        """As wide as the walls."""
        cells = [(x, y) for y, row in enumerate(reversed(self.rows)) for x, symbol in enumerate(row) if symbol in "#|"]
        (west, east), (south, north) = (
            (min(own) * layout.CELL, max(own) * layout.CELL) for own in zip(*cells, strict=True)
        )
        size, middle = (
            triple((east - west + 2, north - south + 2, thickness)),
            ((west + east) // 2, (south + north) // 2),
        )
        return f'spawn("scenery", {{ {fields}, x = {middle[0]}, y = {middle[1]}, size = {size} }})'

    def fill(self, source: Source, level: int | None, dressed: bool) -> None:
        game, dice, place = self._game, self._dice, self._place
        wishes = {name: wish_for(game, game.kinds[name], level, self._doors) for name in self._here}
        for name, wish in sorted(wishes.items(), key=lambda pair: (-pair[1].clearance, pair[1].place == "anywhere")):
            layout.add(source, name, self._here[name] - self._doors.count(name), wish, HERO, dice)
        if not dressed:
            return
        floor = "".join(self.rows).count(".")
        edge, among = layout.Wish("edge", None, 1, level), layout.Wish("anywhere", None, 1, level)
        if self._roof:
            light = f'light = {{ color = "{place.glow}", range = 16 }}'
            entry = f'{{ "scenery", visible = false, z = {place.height - 2.2:g}, {light} }}'
            layout.add(source, "light", min(floor // 22, 9), among, HERO, dice, entry)
        for lamp in self._unlike_the_cast([place.lamps or "torch", "lantern"])[
            : self.is_dark or self._hour == "sunset"
        ]:
            entry = f'{{ "scenery", look = "{lamp}", light = {{ range = 14 }} }}'
            layout.add(source, lamp, min(floor // 20, 8), edge if self._roof else among, HERO, dice, entry)
        inside = self._unlike_the_cast(place.inside) if not self._maze else []
        for i, look in enumerate([*inside[:1], *dice.sample(inside[1:], min(len(inside[1:]), 2))]):
            is_tall = Appearance(look).size[2] > 1 and not game.said("push")  # a crate would stick on it
            entry = f'{{ "scenery", look = "{look}", yaw = {dice.randrange(0, 360, 45)}{", solid = true" * is_tall} }}'
            spread = not i and not (is_tall and self._driven)
            layout.add(
                source, look, min(floor // (12 if spread else 24), 12), among if spread else edge, HERO, dice, entry
            )
