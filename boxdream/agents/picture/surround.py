"""Filling in what lies beside and behind the camera, with more of what it saw."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from boxdream.agents.author.writing.sighted import gaps
from boxdream.agents.picture.lift import corners
from boxdream.scene import Box, Camera, Size

ELBOW_ROOM, MOST_COPIES = 1.2, 56  # metres round the player
TREES_TURNS, WALLS_TURNS = (90, -90, 135, -135, 55, -55), (90, -90)
BUILT_UP = 0.3  # the share of a picture that buildings fill in a town. Fewer are not repeated to the sides.
STRAY = 0.04  # and fewer than this are not repeated at all
_SHARES = np.stack(np.meshgrid(np.linspace(0.1, 0.9, 7), np.linspace(0.1, 0.9, 3)), axis=-1).reshape(-1, 2)


def _turned(box: Box, degrees: float) -> Box:
    x, y, z = box.position
    spot = complex(x, y) * np.exp(1j * math.radians(degrees))
    return box._replace(position=(spot.real, spot.imag, z), yaw=box.yaw + degrees)


def more_of(seen: Sequence[Box], built: float) -> list[Box]:
    """Mirrored behind, so that a street runs on, and then turned to the sides."""
    seen = [box for box in seen if box.look != "wall" or built > STRAY]
    copies = [box._replace(position=(box.position[0], -box.position[1], 0), yaw=180 - box.yaw) for box in seen]
    for turn in TREES_TURNS:
        copies += [
            _turned(box, turn) for box in seen if box.look != "wall" or (built > BUILT_UP and turn in WALLS_TURNS)
        ]
    return copies


def _footprint(box: Box) -> np.ndarray:
    start, across, _, back = corners(box)[:4, :2]
    return start + _SHARES @ [across - start, back - start]


def out_of_sight(copies: Iterable[Box], standing: Sequence[Box], camera: Camera, size: Size) -> list[Box]:
    """Those that the picture would not have shown, and that leave room for the player and for what stands already."""
    kept: list[Box] = []
    for box in copies:
        spots = _footprint(box)
        x, y, depth = camera.project(np.column_stack([spots, np.full(len(spots), min(box.size[2], 2))]), size)
        shown = (depth > 0) & (x > 0) & (x < size.width) & (y < size.height)
        crowded = any((gaps(spots, other) == 0).mean() > 0.3 for other in (*standing, *kept))
        if not (shown.any() or crowded or gaps(np.zeros((1, 2)), box)[0] < ELBOW_ROOM):
            kept.append(box)
    return kept[:MOST_COPIES]
