"""Putting the place that was seen in a photograph into a new world, with the photograph as its first frame."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.ndimage import label

from boxdream.agents.author.writing.hooks import add_to_function, declared, set_field, triple
from boxdream.agents.author.writing.layout import CELL
from boxdream.agents.author.writing.source import Source
from boxdream.scene import Box, Camera
from boxdream.worlds.starter import lua_string

REACH, FINE = (
    20,
    8,
)  # cells to each side of the player that may be used, and the steps across one that a way is found in
HEAD_HIGH, TILTS = 2.5, (5, 15)  # the player looks up or down as a camera under that height did, within these degrees
BODY, CLEAR = 0.45, 0.7  # metres from what is solid: for the player to pass, and for a thing to stand
# By a box's look: the name of its kind, and its fields. Any other look is furniture's.
_SCENERY = {
    "wall": ("masonry", 'look = "wall", solid = true'),
    "ceiling": ("ceiling", 'look = "wall", solid = true'),
    "light": ("room_light", 'visible = false, size = {0.2, 0.2, 0.2}, light = { color = "#fff4e6", range = RANGE }'),
    "tree": ("foliage", 'look = "tree", solid = true'),
}


class Sighted(NamedTuple):
    """Places are from where the player stands. A box's `material` names the file of its own look, if it has one."""

    file: str  # the first frame's name
    files: dict[str, bytes]  # all that the world needs beside it, by name
    camera: Camera
    things: tuple[tuple[str, Box], ...]  # with their kinds
    seen: tuple[Box, ...]  # the scenery in the photograph
    unseen: tuple[Box, ...]  # and more of it, beside and behind the camera
    setting: dict[str, str]

    @property
    def png(self) -> bytes:
        return self.files[self.file]

    @property
    def counts(self) -> Counter[str]:
        return Counter(kind for kind, _ in self.things)

    @property
    def indoors(self) -> bool:
        return any(box.look == "ceiling" for box in self.seen)

    def describe(self) -> str:
        return ", ".join(f"{count} {kind}" for kind, count in self.counts.items())

    def describe_scenery(self) -> str:
        found = Counter(box.look for box in self.seen)
        return "a room" if self.indoors else ", ".join(f"{count} {look}" for look, count in found.items())


def gaps(spots: np.ndarray, box: Box) -> np.ndarray:
    """How far each of [..., 2] is from the box's footprint."""
    sin, cos = math.sin(math.radians(box.yaw)), math.cos(math.radians(box.yaw))
    own = (spots - box.position[:2]) @ np.array([[cos, -sin], [sin, cos]])
    return np.linalg.norm((np.abs(own) - np.array(box.size[:2]) / 2).clip(0), axis=-1)


def _player(rows: list[str]) -> tuple[int, int]:
    """In cells, east and north."""
    row = next(i for i, symbols in enumerate(rows) if "@" in symbols)
    return rows[row].index("@"), len(rows) - 1 - row


def _free_cells(sighted: Sighted) -> list[tuple[int, int]]:
    """Those that the player can walk to, each east and north of the player's."""
    steps = np.arange(-REACH * FINE, REACH * FINE + 1) * CELL / FINE
    spots = np.stack(np.meshgrid(steps, steps, indexing="ij"), axis=-1)
    room = np.full(spots.shape[:2], np.inf)
    for box in (*sighted.seen, *sighted.unseen, *(box for _, box in sighted.things)):
        if box.position[2] == 0:
            room = np.minimum(room, gaps(spots, box))
    room[middle := (REACH * FINE, REACH * FINE)] = np.inf
    regions = label(room > BODY)[0]
    free = ((regions == regions[middle]) & (room > CLEAR))[::FINE, ::FINE]
    return [(east, north) for east, north in (np.argwhere(free) - REACH).tolist() if east or north]


def clear_ground(rows: list[str], sighted: Sighted) -> list[str]:
    """New rows, with as many "." as before if there is room: free ground, ahead of the player if it can be."""
    wanted = "".join(rows).count(".")
    ahead = math.sqrt(wanted) / 2
    free = sorted(_free_cells(sighted), key=lambda cell: math.dist(cell, (0, ahead)))
    cells = dict.fromkeys(free[:wanted], ".") | {(0, 0): "@"}
    easts, norths = (range(min(own), max(own) + 1) for own in zip(*cells, strict=True))
    return ["".join(cells.get((east, north), " ") for east in easts) for north in reversed(norths)]


def _spawn(kind: str, box: Box, origin: tuple[int, int]) -> str:
    x, y, z = np.add(box.position, (*origin, 0)).round(2) + 0
    fields = [f"x = {x:g}, y = {y:g}", *[f"z = {z:g}"] * bool(z), *[f"yaw = {box.yaw % 360:.1f}"] * bool(box.yaw)]
    fields += [f"size = {triple(box.size)}"] * (box.look != "light")
    fields += [f'color = "#{bytes(round(part * 255) for part in box.color).hex()}"'] if box.color else []
    fields += [f"look = {lua_string(box.material)}"] * bool(box.material)
    return f"spawn({lua_string(kind)}, {{ {', '.join(fields)} }})"


def _write_scenery(source: Source, sighted: Sighted, origin: tuple[int, int]) -> None:
    """Its kinds are its own, so that no rule about a game's trees or walls counts them."""
    names: dict[str, str] = {}

    def declare(name: str, fields: str) -> str:
        if name not in names:
            names[name] = name
            while names[name] in source.kinds():
                names[name] = f"other_{names[name]}"
            source.declare(f"kind {lua_string(names[name])} {{ {fields} }}")
        return names[name]

    def line(box: Box) -> str:
        if box.look not in _SCENERY:
            kind = declare(f"spare_{box.look.replace('-', '_')}", f"look = {lua_string(box.look)}, solid = true")
            return _spawn(kind, box, origin)
        name, fields = _SCENERY[box.look]
        fields = fields.replace("RANGE", f"{5 + 3 * box.position[2]:.0f}")
        return _spawn(declare(name, fields), box, origin)

    def part(title: str, boxes: Iterable[Box]) -> str:
        lines = [f"  {line(box)}\n" for box in sorted(boxes, key=lambda box: box.look, reverse=True)]
        return f"  -- {title}\n{''.join(lines)}" if lines else ""

    body = part("The room" if sighted.indoors else "In the photograph", sighted.seen)
    if body := body + part("Beside and behind the camera", sighted.unseen):
        add_to_function(source, "start", "build_scenery()")
        source.append(f"function build_scenery()\n{body}end")


def write_sighted(source: Source, sighted: Sighted, rows: list[str]) -> None:
    (east, north), camera = _player(rows), sighted.camera
    x, y, z = np.add(camera.position, (*(origin := (east * CELL, north * CELL)), 0))
    view = f"{{ x = {x:.2f}, y = {y:.2f}, z = {z:.2f}, pitch = {camera.pitch:.2f}, fov = {camera.fov:.2f} }}"
    setting = {name: lua_string(value) for name, value in (sighted.setting | {"first_frame": sighted.file}).items()}
    for name, value in (setting | {"first_camera": view}).items():
        source.set_field(source.calls("world")[0][1][0], name, value)
    if abs(camera.pitch) > TILTS[0] and camera.position[2] < HEAD_HIGH:
        add_to_function(source, "start", f"player.pitch = {np.clip(camera.pitch, -TILTS[1], TILTS[1]):.0f}")
    for kind, box in sighted.things:
        if kind not in source.kinds():
            source.declare(f"kind {lua_string(kind)} {{ solid = true }}")
        if kind != box.look or declared(source, kind, "look"):
            set_field(source, kind, "look", lua_string(box.material or box.look))
        add_to_function(source, "start", _spawn(kind, box, origin))
    _write_scenery(source, sighted, origin)
