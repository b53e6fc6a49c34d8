"""Running the light fields on a frame's fragments, and on as few of them as will do.

- Where a figure is magnified, its field is smooth from one pixel to the next. The first network then runs on one
  pixel in four, and the rest take the mean of their neighbours.
- In a crowd, the front layer goes first, and what it hides is not looked for.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from boxdream.renderer.compiler.maps import ControlMaps
from boxdream.renderer.mini.field import LightField
from boxdream.renderer.mini.figures import Hits, join_hits
from boxdream.renderer.mini.inputs import Frame
from boxdream.scene.rays import NEAR, kernel

JOB = 40_000  # fragments
MANY = 1024  # fewer fragments than this do not repay a shortcut
MAGNIFIED = 0.025  # a pixel's width, in the box's own frame
OPAQUE = 0.995


def searches(fields: Sequence[LightField], frame: Frame) -> list[Callable[[], Hits]]:
    """Jobs that each take a band of the picture. They can run side by side."""
    pixel = frame.maps.fragments.pixel
    bands = -(-len(pixel) // JOB) if frame.description.is_cpu else 1
    band = np.cumsum(np.bincount(pixel))[pixel] * bands // (len(pixel) + 1)
    return [partial(_search, fields, frame, np.flatnonzero(band == i)) for i in range(bands)]


def _search(fields: Sequence[LightField], frame: Frame, chosen: np.ndarray) -> Hits:
    fragments = frame.maps.fragments
    looks, behind = frame.maps.drawn.look[fragments.box[chosen]], fragments.layer[chosen] > 0
    behind &= np.bincount(looks[behind], minlength=len(fields))[looks] > MANY
    front = _run(fields, frame, chosen[~behind])
    if not behind.any():
        return front
    return join_hits([front, _run(fields, frame, _unhidden(frame.maps, front, chosen[behind]))])


def _unhidden(maps: ControlMaps, front: Hits, chosen: np.ndarray) -> np.ndarray:
    (live, found), (pixel, _, box, rays, scale, _) = front, maps.fragments
    depth, hidden_from = (found[:, 1] - rays[live, 6]) * scale[live], np.full(maps.layers.shape[1], np.inf)
    opaque = (found[:, 0] > OPAQUE) & (depth > NEAR)
    hidden_from[pixel[live[opaque]]] = depth[opaque]
    radius = np.linalg.norm(np.maximum(-maps.drawn.bounds[:, :3], maps.drawn.bounds[:, 3:]), axis=1)
    return chosen[(-radius[box[chosen]] - rays[chosen, 6]) * scale[chosen] < hidden_from[pixel[chosen]]]


def _run(fields: Sequence[LightField], frame: Frame, chosen: np.ndarray) -> Hits:
    fragments, drawn, grid, hits = frame.maps.fragments, frame.maps.drawn, frame.maps.grid, []
    starts = np.searchsorted(drawn.look[fragments.box[chosen]], np.arange(1, len(fields)))
    for field, own in zip(fields, np.split(chosen, starts), strict=True):
        if not len(own):
            continue
        rays, box, lenders = fragments.rays.take(own, axis=0), fragments.box[own], None
        magnified = rays[:, 8] < MAGNIFIED
        if grid.shape == grid.size[::-1] and magnified.sum() > MANY:
            lenders = tuple(map(frame.tensor, _find_lenders(fragments.pixel[own], box, magnified, *grid.shape)))
        live, found = field.hits(frame.tensor(rays), frame.tensor(drawn.motion.take(box, axis=0)), lenders)
        hits.append((own[live.cpu().numpy()], found.cpu().numpy()))
    return join_hits(hits)


@kernel
def _find_lenders(
    pixel: np.ndarray, box: np.ndarray, magnified: np.ndarray, rows: int, columns: int
) -> tuple[np.ndarray, np.ndarray]:
    """The fragments that are run, and [n, 4]: those of them whose mean stands for each fragment."""
    at = np.full((rows + 1, columns + 1), -1, np.int32)
    run, lenders, place = np.empty(len(box), np.int64), np.empty((len(box), 4), np.int64), np.empty_like(box)
    for i in range(len(box)):
        at[pixel[i] // columns, pixel[i] % columns] = i
    count = 0
    for i in range(len(box)):
        (y, x), borrows = divmod(pixel[i], columns), magnified[i]
        for k in range(4):
            other = lenders[i, k] = at[y + y % 2 * (k // 2 * 2 - 1), x + x % 2 * (k % 2 * 2 - 1)]
            borrows = borrows and other >= 0 and other != i and box[other] == box[i]
        if not borrows:
            lenders[i], run[count], place[i], count = i, i, count, count + 1
    for i in range(len(box)):
        for k in range(4):
            lenders[i, k] = place[lenders[i, k]]
    return run[:count], lenders
