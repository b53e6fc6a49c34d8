"""Which picture each face of a wall shows. Those that a photograph does not show borrow one that it does."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from boxdream.renderer.compiler import ControlMaps
from boxdream.renderer.mini.layering import Layers
from boxdream.renderer.mini.rectifying import FACES, UPRIGHT, Rectified, completed, rectify, repeats_of
from boxdream.renderer.patterns import pack_picture
from boxdream.scene.catalog import WALL_LOOK
from boxdream.scene.drawn import Drawn

LEAST_PIXELS, MOST_FACES, MOST_TEXELS = 24, 200, 2**22  # the first is of a face that counts as seen
# A face's row: its first texel, or -1; its columns and rows; texels to a metre; its repeats across and up; and
# the share of its height above which the sky shows through.
START, COLUMNS, ROWS, DENSITY, ACROSS, UP, TOP, PLACING = range(8)


class Facade(NamedTuple):
    box: int
    side: int
    metres: np.ndarray  # across and up
    worth: float  # about the pixels that it is made from
    eaves: float  # the share of its height that is solid, at its lower end
    texture: tuple[int, int, int]  # its first texel, its columns and its rows


def _mipmaps(picture: Tensor) -> np.ndarray:
    levels = [picture.permute(2, 0, 1)]
    while min(levels[-1].shape[1:]) > 1:
        levels.append(F.avg_pool2d(levels[-1], 2))
    return np.concatenate([pack_picture(level.permute(1, 2, 0).contiguous().numpy()) for level in levels])


class Facades:
    def __init__(self, layers: Layers, maps: ControlMaps) -> None:
        drawn, owners, counts = maps.drawn, maps.raster.owner, np.bincount(maps.raster.face.ravel())
        self._first, self._camera, self._seen = drawn, maps.scene.camera, list[Facade]()
        self._placings: dict[tuple[float, ...], np.ndarray] = {}
        picture, texels = torch.cat([layers.walls.rgb, layers.clear[..., None]], dim=2), [np.zeros(0, np.int64)]
        solid, faces = (layers.walls.known * (1 - layers.clear)).numpy(), list[Rectified]()
        for face in np.argsort(-counts)[: min((counts >= LEAST_PIXELS).sum(), MOST_FACES)]:
            box, texels_so_far = owners[face], sum(seen.known.numel() for seen in faces)
            if box >= 0 and drawn.look[box] == WALL_LOOK and not drawn.slopes[box, 0] and texels_so_far < MOST_TEXELS:
                faces.append(rectify(picture, solid, maps, face))
        for seen in filter(lambda seen: seen.known.any(), faces):
            alike = [own for own in faces if _finish(drawn, own.box) == _finish(drawn, seen.box)]
            texture = sum(map(len, texels)), seen.known.shape[1], seen.known.shape[0]
            whole = completed(seen, [own for own in alike if max(own.side, seen.side) < UPRIGHT])
            texels.append(_mipmaps(whole))
            eaves = 1 - float(whole[:, [0, -1], 3].mean(dim=0).max())
            self._seen.append(Facade(seen.box, seen.side, seen.metres, seen.worth, eaves, texture))
        self.texels = np.concatenate(texels)

    def placings(self, maps: ControlMaps) -> np.ndarray:
        """[boxes, 6, PLACING], for those in view."""
        drawn, owners = maps.drawn, maps.raster.owner
        table = np.full((len(drawn.id), len(FACES), PLACING), -1.0)
        if len(self._placings) > 4096:
            self._placings.clear()
        for box in np.unique(owners[owners >= 0]):
            if drawn.look[box] == WALL_LOOK:
                if (key := (drawn.id[box], *drawn.half[box], _finish(drawn, box))) not in self._placings:
                    self._placings[key] = self._place(drawn, box)
                table[box] = self._placings[key]
        return table

    def _place(self, drawn: Drawn, box: int) -> np.ndarray:
        """A face takes its own picture, or that of its like on a box of the same size, or the one that fits it best."""
        first, rows = self._first, np.full((len(FACES), PLACING), -1.0)
        alike = [seen for seen in self._seen if _finish(first, seen.box) == _finish(drawn, box)]
        kin = [seen for seen in alike if first.id[seen.box] == drawn.id[box]]
        twins = kin or [seen for seen in alike if np.abs(first.half[seen.box] - drawn.half[box]).max() < 0.01]
        turn = -1 if twins and not kin and self._is_reflection(drawn.centre[box], twins) else 1
        for side, face in enumerate(FACES):
            metres = np.abs(face[1:]) @ drawn.half[box] * 2
            if own := [seen for seen in twins if (FACES[seen.side, 0] * (turn, 1, 1) == face[0]).all()]:
                chosen, repeats, top = own[0], np.array([turn, 1]), 1.0
            elif upright := [seen for seen in alike if max(seen.side, side) < UPRIGHT]:
                chosen = max(upright, key=lambda seen: _fit(seen, metres))
                repeats, top = repeats_of(metres, chosen.metres), twins[0].eaves if twins else 1.0
            else:
                continue
            rows[side] = *chosen.texture, (np.abs(repeats) * chosen.texture[1:] / metres).max(), *repeats, top
        return rows

    def _is_reflection(self, centre: np.ndarray, twins: list[Facade]) -> bool:
        ahead = np.array([-math.sin(yaw := math.radians(self._camera.yaw)), math.cos(yaw), 0])
        reflected = centre - 2 * ahead * ((centre - self._camera.position) @ ahead)
        return any(math.dist(reflected, self._first.centre[seen.box]) < 0.1 for seen in twins)


def _finish(drawn: Drawn, box: int) -> int:
    pattern = drawn.patterns[drawn.pattern[box]] if drawn.pattern[box] >= 0 else None
    return hash((pattern, *drawn.color[box] * drawn.painted[box]))


def _fit(seen: Facade, metres: np.ndarray) -> float:
    """A large, sharp one, that need be neither stretched nor often repeated."""
    wide, high = np.log(metres / seen.metres)
    return math.log(seen.worth) - 3 * abs(high) - 0.5 * max(wide, 0)
