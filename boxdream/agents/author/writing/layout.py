"""Putting more or fewer of a kind on any world's map."""

import math
import random
import string
from collections.abc import Iterable
from typing import Literal, NamedTuple

from tree_sitter import Node

from boxdream.agents.author.plan.appearance import DOORS
from boxdream.agents.author.writing.hooks import add_to_function, look_of
from boxdream.agents.author.writing.source import Source, call, content, fields, parts, text, walk
from boxdream.looks import WALL
from boxdream.worlds.starter import lua_string

CELL = 2  # metres
Spot = tuple[int, int]  # a row and a column
SIDES = ((0, 1), (1, 0), (0, -1), (-1, 0))


class Wish(NamedTuple):
    """Where things should go."""

    place: Literal["anywhere", "near", "far", "edge"] = "anywhere"
    room: int | None = 0  # how many doors lie before it, if that matters
    clearance: int = 1  # the cells of bare floor all round it, and one
    level: int | None = None  # otherwise the largest map


class _Map:
    """A `map` as it is written: each cell's symbol, and where that is in the file."""

    def __init__(self, source: Source, table: Node) -> None:
        self.legend = fields(table).get("legend")
        entries = {symbol: next(filter(None, map(content, walk(v))), "") for symbol, v in fields(self.legend).items()}
        self.kinds, self.cells, self.offsets = entries, dict[Spot, str](), dict[Spot, int]()
        self.looks = {symbol: WALL if kind == WALL else look_of(source, kind) for symbol, kind in entries.items()}
        strings = (parts(item)[0] for item in parts(table) if not item.child_by_field_name("name"))
        blocks = [node for literal in strings if (node := literal.child_by_field_name("content"))]
        self.plain = bool(blocks and self.legend and self.legend.type == "table_constructor")
        self.plain &= not any("\\" in text(block) for block in blocks)
        row = 0
        for block in blocks:
            at = block.start_byte
            for line in text(block).split("\n"):
                for column, symbol in enumerate(line):
                    self.cells[row, column], self.offsets[row, column] = symbol, at
                    at += len(symbol.encode())
                row, at = row + 1, at + 1

    def ways_from(self, start: Spot) -> dict[Spot, tuple[int, int]]:
        """The steps to each cell, and the doors on the way."""
        ways, waiting = {start: (0, 0)}, [start]
        for row, column in waiting:
            for spot in ((row + down, column + across) for down, across in SIDES):
                if spot in self.cells and spot not in ways and (look := self.looks.get(self.cells[spot])) != WALL:
                    steps, doors = ways[row, column]
                    ways[spot] = steps + 1, doors + (look in DOORS)
                    waiting.append(spot)
        return ways


def _map_of(source: Source, level: int | None = None) -> _Map | None:
    """Of a world with levels, it is the first unless another is named."""
    levels = [given[-1] for _, given in source.calls("level")]
    within = [parts(item)[0] for item in parts(levels[level or 0])] if levels else parts(source.root)
    tables = (given[0] for name, given in map(call, within) if name == "map")
    maps = [_Map(source, table) for table in tables if table.type == "table_constructor"]
    return max((found for found in maps if found.plain), key=lambda found: len(found.cells), default=None)


def _paint(source: Source, drawn: _Map, spots: Iterable[Spot], symbol: str) -> None:
    for spot in sorted(spots, reverse=True):
        source.splice(drawn.offsets[spot], drawn.offsets[spot] + len(drawn.cells[spot].encode()), symbol)


def free_symbol(kind: str, taken: Iterable[str]) -> str:
    """Empty if there is none."""
    symbols = [
        *(c for c in kind[0].upper() + kind[0] + kind.upper() if c in string.ascii_letters),
        *string.ascii_letters,
    ]
    return next((symbol for symbol in [*symbols, *"!$%&*+=?^~0123456789"] if symbol not in taken), "")


def add(source: Source, kind: str, count: int, wish: Wish, player: str, dice: random.Random, entry: str = "") -> None:
    """On the map, where a live reload puts them at once. A world without room there gets them at its start.

    Things with an `entry` of their own for the legend are only decoration, and are left out if there is no room.
    """
    drawn = _map_of(source, wish.level)
    legend = drawn.kinds if drawn else {}
    symbol = next((symbol for symbol, name in legend.items() if name == kind and not entry), None)
    new = symbol or free_symbol(kind, legend)
    spots = _choose(drawn, count, wish, player, dice, bool(entry)) if drawn and new else []
    if drawn and spots:
        _paint(source, drawn, spots, new)
        if not symbol and (drawn := _map_of(source, wish.level)) and drawn.legend:
            source.set_field(drawn.legend, new, entry or lua_string(kind))
    if (left := count - len(spots)) > 0 and not entry:
        source.use_helper("spawn_near")
        add_to_function(source, "start", f"for _ = 1, {left} do spawn_near({lua_string(kind)}, player, 9) end")


def _choose(drawn: _Map, count: int, wish: Wish, player: str, dice: random.Random, is_scenery: bool) -> list[Spot]:
    empty = [spot for spot, symbol in drawn.cells.items() if symbol == "."]
    if not empty:
        return []
    start = next((spot for spot, symbol in drawn.cells.items() if drawn.kinds.get(symbol) == player), empty[-1])
    ways, doors = drawn.ways_from(start), [s for s, symbol in drawn.cells.items() if drawn.looks.get(symbol) in DOORS]
    free = [
        s for s in empty if s in ways and all(math.dist(s, own) >= max(wish.clearance, 2) for own in (start, *doors))
    ]
    in_room = [spot for spot in free if wish.room in (None, ways[spot][1])]
    taken = [spot for spot, symbol in drawn.cells.items() if drawn.looks.get(symbol, WALL) != WALL]
    worth, gaps, reach = dict[Spot, float](), dict[Spot, float](), range(1 - wish.clearance, wish.clearance)
    for row, column in in_room if len(in_room) >= count else free:
        steps, spot = ways[row, column][0], (row, column)
        hemmed = sum(drawn.cells.get((row + down, column + across)) != "." for down in reach for across in reach)
        beside_wall = any(drawn.looks.get(drawn.cells.get((row + d, column + a), "")) == WALL for d, a in SIDES)
        wanted = {"near": -steps, "far": steps, "edge": 4 * beside_wall, "anywhere": -3 * (steps < 4)}[wish.place]
        aside = column == start[1] if is_scenery else row >= start[0]  # the opening view is of what matters
        worth[spot] = wanted + 2 * dice.random() - 8 * hemmed - 4 * aside
        gaps[spot] = min((math.dist(spot, other) for other in taken), default=9.0)
    chosen, apart = list[Spot](), max(wish.clearance, 2) + (wish.place == "anywhere")
    while worth and len(chosen) < count:
        best = max(worth, key=lambda spot: worth[spot] + 6 * min(gaps[spot], apart))
        if is_scenery and gaps[best] < (1.4 if wish.place == "edge" else 2):
            break
        chosen.append(best)
        del worth[best]
        gaps = {spot: min(gap, math.dist(spot, best)) for spot, gap in gaps.items()}
    return chosen


def remove(source: Source, kind: str, count: int) -> None:
    """From the map. What the author's code makes is removed after it, so that no line of that is lost."""
    if drawn := _map_of(source):
        spots = [spot for spot, symbol in drawn.cells.items() if drawn.kinds.get(symbol) == kind][:count]
        _paint(source, drawn, spots, ".")
        count -= len(spots)
    if count:
        source.use_helper("thin_out")
        add_to_function(source, "start", f"thin_out({lua_string(kind)}, {count})")
