"""Filling in what lies beside and behind the camera, with more of what it saw."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from boxdream.agents.author.writing.sighted import gaps
from boxdream.agents.picture.lift import corners
from boxdream.agents.picture.skyline import View
from boxdream.agents.picture.stuff import MASONRY
from boxdream.scene import Box, Camera, Size

ELBOW_ROOM, MOST_COPIES = 1.2, 56  # metres round the player
TREES_TURNS = 90, -90, 125, -125, 60, -60
BUILT_UP = 0.15  # the share of both the picture's edges that buildings fill, in a town
_SHARES = np.stack(np.meshgrid(np.linspace(0.1, 0.9, 7), np.linspace(0.1, 0.9, 3)), axis=-1).reshape(-1, 2)


def _turned(box: Box, degrees: float) -> Box:
    x, y, z = box.position
    spot = complex(x, y) * np.exp(1j * math.radians(degrees))
    return box._replace(position=(spot.real, spot.imag, z), yaw=box.yaw + degrees)


def more_of(seen: Sequence[Box], view: View) -> list[Box]:
    """Mirrored behind the camera, so that a street runs on. Trees, and a town's walls, are also turned to the sides."""
    copies = [box._replace(position=(box.position[0], -box.position[1], 0), yaw=180 - box.yaw) for box in seen]
    if np.isin(view.stuff[:, [2, -3]], MASONRY).mean(axis=0).min() > BUILT_UP:
        turned = (_turned(box, turn) for turn in (90, -90) for box in seen if box.look == "wall")
        slope = math.tan(math.radians(view.camera.fov) / 2)
        copies += [box for box in turned if (np.abs(corners(box)[:, :2]) @ (1, -slope) > 0).all()]
    return copies + [_turned(box, turn) for turn in TREES_TURNS for box in seen if box.look == "tree"]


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
        crowded = any(
            (gaps(spots, other) == 0).mean() > 0.3
            for other in (*standing, *kept)
            if "tree" in (box.look, other.look) or box.look != "wall"
        )
        if not (shown.any() or crowded or gaps(np.zeros((1, 2)), box)[0] < ELBOW_ROOM):
            kept.append(box)
    return kept[:MOST_COPIES]
