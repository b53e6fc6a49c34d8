"""Control maps as the tensors that the networks read. Per-pixel tensors are [channels, pixels]."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from boxdream.renderer.compiler.maps import (
    DEPTH,
    DROP,
    FOOTPRINT,
    HEIGHT,
    NORMAL,
    RAY,
    SHELTER,
    ControlMaps,
    Surface,
)

# The rows of a pixel's description, the same for scenery and figures.
KIND = slice(0, 5)  # one row for each Surface, then one for figures
RAY_ROWS, NORMAL_ROWS = slice(5, 8), slice(8, 11)
FACING, HAZE, FAR_HAZE, SKYLINE, FOOT, PAINTED, RIM = range(11, 18)
SHELTER_ROWS = slice(18, 22)
SCALE, GLOSS, GLOW = 22, 23, 24
ROWS = 25
_SKYLINE_MIDDLE = 0.85


@dataclass(frozen=True)
class Frame:
    """One frame's control maps on the model's device."""

    maps: ControlMaps
    scenery: Tensor  # the compiler's rows
    description: Tensor  # [ROWS, pixels]
    paint: Tensor  # [3, pixels]: the colour of the scenery's box
    forward: Tensor  # [3]

    def tensor(self, array: np.ndarray) -> Tensor:
        return to_tensor(array, self.scenery.device)


def to_tensor(array: np.ndarray, device: torch.device) -> Tensor:
    return torch.as_tensor(array, dtype=torch.float32 if array.dtype.kind in "fb" else torch.int64, device=device)


def describe(ray: Tensor, normal: Tensor, distance: Tensor, height: Tensor, skyline: Tensor) -> Tensor:
    """A description with the rows that all surfaces have filled in."""
    rows = ray.new_zeros(ROWS, ray.shape[1])
    rows[RAY_ROWS], rows[NORMAL_ROWS], rows[FACING] = ray, normal, (ray * normal).sum(dim=0)
    haze = (distance.clamp_max(1000) / -80).exp()
    rows[HAZE], rows[FAR_HAZE] = 2 - 2 * haze.square().square(), 2 - 2 * haze
    rows[SKYLINE], rows[FOOT] = 2 * (skyline - _SKYLINE_MIDDLE), (1 - height).clamp(0, 1)
    return rows


def frame_inputs(maps: ControlMaps, device: torch.device) -> Frame:
    scenery, forward = to_tensor(maps.scenery, device), to_tensor(maps.scene.camera.axes()[2], device)
    distance = scenery[DEPTH] / (scenery[RAY] * forward[:, None]).sum(dim=0)
    rows = describe(scenery[RAY], scenery[NORMAL], distance, scenery[HEIGHT], scenery[SHELTER][0])
    rows[: len(Surface)] = to_tensor(maps.surface == np.arange(len(Surface))[:, None], device)
    rows[RIM], rows[SHELTER_ROWS] = (4 - 10 * scenery[DROP]).clamp_min(0), scenery[SHELTER][1:] * 2
    rows[SCALE] = scenery[FOOTPRINT].clamp(0.004, 2).log() / 3 + 1
    boxes = np.zeros((4, len(maps.drawn.look) + 2), np.float32)  # the last two are the sky and the ground
    boxes[:3, :-2], boxes[3, :-2] = maps.drawn.color.T, maps.drawn.painted
    paint = to_tensor(boxes.take(maps.owner, axis=1), device)
    rows[PAINTED] = paint[3]
    return Frame(maps, scenery, rows, paint[:3], forward)
