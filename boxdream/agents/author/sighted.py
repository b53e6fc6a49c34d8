"""Putting what was seen in a picture into a new world, with the picture as its first frame."""

import math
from collections import Counter
from typing import NamedTuple

from boxdream.agents.author.kinds import declared, set_field, triple
from boxdream.agents.author.layout import CELL
from boxdream.agents.author.rules import add_to_function
from boxdream.agents.author.source import Source
from boxdream.scene import Box, Camera
from boxdream.worlds.starter import lua_string


class Sighted(NamedTuple):
    """Places are from where the player stands."""

    file: str  # the first frame's name, beside the world
    png: bytes
    camera: Camera
    things: tuple[tuple[str, Box], ...]  # with their kinds

    @property
    def counts(self) -> Counter[str]:
        return Counter(kind for kind, _ in self.things)

    def describe(self) -> str:
        return ", ".join(f"{count} {kind}" for kind, count in self.counts.items())


def _origin(rows: list[str]) -> tuple[int, int]:
    row = next(i for i, symbols in enumerate(rows) if "@" in symbols)
    return rows[row].index("@") * CELL, (len(rows) - 1 - row) * CELL


def clear_ground(rows: list[str], sighted: Sighted) -> list[str]:
    """Keep other things off the cells that the picture's stand on."""
    x, y = _origin(rows)

    def taken(row: int, column: int) -> bool:
        spot = column * CELL - x, (len(rows) - 1 - row) * CELL - y
        return any(math.dist(spot, box.position[:2]) < max(box.size[:2]) / 2 + 1 for _, box in sighted.things)

    return [
        "".join(" " if symbol == "." and taken(row, column) else symbol for column, symbol in enumerate(symbols))
        for row, symbols in enumerate(rows)
    ]


def write_sighted(source: Source, sighted: Sighted, rows: list[str]) -> None:
    (x, y), camera = _origin(rows), sighted.camera
    east, north, up = camera.position
    view = f"x = {east + x:.2f}, y = {north + y:.2f}, z = {up:.2f}, pitch = {camera.pitch:.2f}, fov = {camera.fov:.2f}"
    for name, value in (("first_frame", lua_string(sighted.file)), ("first_camera", f"{{ {view} }}")):
        source.set_field(source.calls("world")[0][1][0], name, value)
    for kind, box in sighted.things:
        if kind not in source.kinds():
            source.declare(f"kind {lua_string(kind)} {{ solid = true }}")
        if kind != box.look or declared(source, kind, "look"):
            set_field(source, kind, "look", lua_string(box.look))
        color = "".join(f"{round(part * 255):02x}" for part in box.color or ())
        place = f"x = {box.position[0] + x:.2f}, y = {box.position[1] + y:.2f}, yaw = {box.yaw % 360:.0f}"
        spawn = f'spawn({lua_string(kind)}, {{ {place}, size = {triple(box.size)}, color = "#{color}" }})'
        add_to_function(source, "start", spawn)
