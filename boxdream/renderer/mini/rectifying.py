"""A wall's face in a photograph, seen square on, and continued where the photograph does not show it."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from boxdream.renderer.compiler import ControlMaps
from boxdream.renderer.mini.inpainting import blurred, folded, grown, sampled

SIDES, COARSE = (8, 1024), 24  # texels across a face; and cells, in which its best part is looked for
UPRIGHT = 4  # the first of FACES are
POOR = 0.2  # a face that has this share of the best one's pixels is not worth repeating
# For each of a box's six faces, in the box's own frame: its middle, and the ways across it and up it.
FACES = np.array(
    [
        [(-1, 0, 0), (0, -1, 0), (0, 0, 1)],
        [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
        [(0, -1, 0), (1, 0, 0), (0, 0, 1)],
        [(0, 1, 0), (-1, 0, 0), (0, 0, 1)],
        [(0, 0, -1), (1, 0, 0), (0, 1, 0)],
        [(0, 0, 1), (1, 0, 0), (0, 1, 0)],
    ],
    float,
)


class Rectified(NamedTuple):
    """A face as the photograph shows it, from its foot upwards."""

    box: int
    side: int
    metres: np.ndarray
    picture: Tensor  # its fourth channel is where the sky shows through
    known: Tensor
    best: tuple[slice, slice]  # a rectangle of what is known
    worth: float  # about the pixels that that is made from
    sharpness: float  # and how many of them go to a metre across it


def _best_rectangle(known: Tensor, weights: Tensor) -> tuple[slice, slice]:
    """A heavy one, and by preference a high one. It is empty if there is none."""
    cells = F.adaptive_avg_pool2d(torch.stack([known.float(), weights]), (COARSE, COARSE)).numpy()
    sums = np.pad(np.stack([cells[0] > 0.97, cells[1]]).cumsum(1).cumsum(2), ((0, 0), (1, 0), (1, 0)))
    top, bottom, left, right = np.ix_(*[range(COARSE + 1)] * 4)
    count, weight = sums[:, bottom, right] - sums[:, top, right] - sums[:, bottom, left] + sums[:, top, left]
    score = weight * (bottom - top) * ((count == (bottom - top) * (right - left)) & (bottom > top) & (right > left))
    ends = np.reshape(np.unravel_index(score.argmax(), score.shape), (2, 2)) * np.reshape(known.shape, (2, 1)) // COARSE
    return slice(*ends[0]), slice(*ends[1])


def rectify(picture: Tensor, solid: np.ndarray, maps: ControlMaps, face: int) -> Rectified:
    """`face` is the raster's. `solid` is the pixels that show a wall itself."""
    drawn, raster, camera = maps.drawn, maps.raster, maps.scene.camera
    box, own = raster.owner[face], raster.face == face
    side = int((FACES[:, 0] @ drawn.axes[box] @ raster.normal[face]).argmax())
    middle, across, up = FACES[side] * drawn.half[box] @ drawn.axes[box]
    metres = 2 * np.linalg.norm([across, up], axis=1)
    wanted = metres * camera.focal(maps.grid.size) * np.median(raster.nearness[own])
    columns, rows = 2 ** np.ceil(np.log2(wanted.clip(*SIDES))).astype(int)
    v, u = (np.indices((rows, columns))[..., None] + 0.5) * 2 / np.reshape((rows, columns), (2, 1, 1, 1)) - 1
    x, y, _ = camera.project(drawn.centre[box] + middle + u * across + v * up, maps.grid.size)
    at = (y + 1).clip(0, len(own) + 1).astype(int), (x + 1).clip(0, own.shape[1] + 1).astype(int)
    known, whole = torch.tensor(np.pad(grown(torch.tensor(own), 1), 1)[at]), np.pad(solid * own, 1)[at]
    high, wide = (np.hypot(np.gradient(x, axis=axis), np.gradient(y, axis=axis)) * known.numpy() for axis in (0, 1))
    best = _best_rectangle(known, torch.tensor(np.minimum(high, wide) * whole).float())
    worth, sharpness = (
        (high * wide * whole)[best].sum(),
        wide[best].sum() / max(wide[best].size, 1) * columns / metres[0],
    )
    return Rectified(box, side, metres, sampled(picture, x, y), known, best, worth + 1, sharpness)


def _tiled(seen: Rectified, rows: np.ndarray, columns: np.ndarray) -> Tensor:
    """Its best rectangle, mirrored over and over. Above that is more of its top, or sky; below, more of its foot."""
    (low, high), band = (seen.best[0].start, seen.best[0].stop), (seen.best[0].stop - seen.best[0].start) // 3 + 1
    at = np.where(rows < low, folded(rows, low, low + band), rows)
    picture = seen.picture[:, folded(columns, seen.best[1].start, seen.best[1].stop)]
    tiled = picture[np.where(rows >= high, folded(rows, high - band, high), at)]
    tiled[rows >= high, :, 3] = tiled[rows >= high, :, 3].maximum(picture[high - 1, :, 3])
    return tiled


def completed(seen: Rectified, others: list[Rectified]) -> Tensor:
    """What is not known of it comes from itself. If that is little or a blur, it comes from the best of the others."""
    donor = max(others, key=lambda other: other.worth, default=seen)
    if seen.worth > POOR * donor.worth and seen.sharpness > 2 * POOR * donor.sharpness:
        donor = seen
    if not donor.picture[donor.best].numel():
        return seen.picture.where(seen.known[..., None], seen.picture[seen.known].mean(dim=0))
    rows, columns = (
        (np.arange(own) * theirs * repeats / own).astype(int)
        for own, theirs, repeats in zip(
            seen.known.shape, donor.known.shape, repeats_of(seen.metres, donor.metres)[::-1], strict=True
        )
    )
    share = (blurred(seen.known, 1 + min(seen.known.shape) // 64) * 2 - 1).clamp(0, 1) * seen.known
    tiled = _tiled(donor, rows, columns)
    if seen.side >= UPRIGHT:  # a ceiling is seen at a slant, and what hangs from it would repeat as streaks
        tiled = tiled.lerp(tiled.mean(dim=(0, 1)), 0.55)
    whole = tiled.lerp(seen.picture, share[..., None])
    whole[..., 3] = whole[..., 3].cummax(0).values  # nothing floats
    return whole


def repeats_of(metres: np.ndarray, picture: np.ndarray) -> np.ndarray:
    """A picture keeps its size on a face, unless it has to be stretched to reach the top."""
    return metres / picture / max(metres[1] / picture[1], 1)
