"""Parting a photograph into its sky, its ground and its walls, and filling in what hides each."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from boxdream.looks.file import SUFFIX
from boxdream.renderer.compiler import ControlMaps
from boxdream.renderer.compiler.maps import Surface
from boxdream.renderer.compiler.raster import screen_rects
from boxdream.renderer.mini.inpainting import CELLS, Layer, blurred, folded, grown, in_cells, inpainted
from boxdream.scene import Box
from boxdream.scene.rays import pixel_rays

TALL = 3.5  # metres. What stands as tall as a tree stays put, so its part of the picture is left behind it.
DARK, OPEN = 0.72, 0.15  # what is no clear sky, by its brightness; the share of a horizon that is worth repeating
HIGH = 0.03  # the slope above which there may be clear sky
BINS = 16  # of each channel, in a histogram
LARGE = 0.04  # the share of a picture from which a figure's rectangle is trimmed to it


class Skies(NamedTuple):
    ahead: Layer
    behind: Layer  # without what would hang from nothing in a copy, such as a bough
    aside: Layer  # and as it would be with no walls


class Layers(NamedTuple):
    skies: Skies
    ground: Layer
    walls: Layer
    clear: Tensor  # 1 where the sky shows through a wall's box, as it does beside a dome
    foot: Tensor  # the colour of the picture's lowest part


def _skies(rgb: Tensor, known: Tensor, slopes: Tensor, walls: Tensor) -> Skies:
    """Far woods and hills go on from the widest stretch that no wall hides. If there is none, the sky is clear."""
    own, high, bright = inpainted(rgb, known), slopes > HIGH, rgb.amax(dim=2)
    rim, width = len(high) // 80 + 1, high.shape[1]
    if not (known := known & ~(walled := grown(walls, rim)))[high].any():
        return Skies(own, own, own)
    dark = known & (bright < DARK * bright[known & high].quantile(0.6))
    cells, rooted = (in_cells(mask[..., None])[..., 0] > 0.2 for mask in (dark, dark & (slopes < 3 * HIGH)))
    for _ in range(CELLS):
        rooted = grown(rooted, 1) & cells
    rooted = F.interpolate(grown(rooted, 1)[None, None].float(), high.shape)[0, 0] > 0
    tidy = inpainted(rgb, known & ~grown(dark & ~rooted, 2 * rim))
    if not walls.any():
        return Skies(own, tidy, tidy)
    plain = known & high & ~grown(dark, rim)
    rows = plain.float().mean(dim=1)
    clear = inpainted(rgb, ample := plain & (rows >= min(OPEN, float(rows.max())))[:, None])
    clear = inpainted(rgb, ample | (plain & ((rgb - clear.rgb).norm(dim=2) < 0.3)))  # it pales towards the horizon
    ends = np.flatnonzero(np.diff(~walled.any(dim=0).numpy(), prepend=False, append=False)).reshape(-1, 2)
    left, right = max(ends, key=np.ptp, default=(0, 0))
    aside = (
        tidy._replace(rgb=tidy.rgb[:, folded(np.arange(width), left, right)]) if right - left > OPEN * width else clear
    )
    # Behind a wall it is clear too, but for near its ends, and under a wood or a hill that rises above it.
    hidden = walled & ~(dark & rooted).cummax(0).values
    hidden = blurred(F.max_pool1d(-hidden[None].float(), 8 * rim + 1, 1, 4 * rim)[0] < 0, rim)[..., None]
    own = own._replace(rgb=own.rgb.lerp(clear.rgb, hidden * ~own.known[..., None]))
    return Skies(own, tidy._replace(rgb=tidy.rgb.lerp(clear.rgb, hidden)), aside)


def _outline(box: Box, maps: ControlMaps) -> Tensor:
    """The rectangle round an entity's whole box. Its look may be drawn slimmer than what it stands for."""
    turn, signs = np.exp(1j * np.radians(box.yaw)), np.indices((2, 2, 2)).reshape(3, -1).T[:, ::-1]
    x, y, z = ((signs - (0.5, 0.5, 0)) * box.size).T
    corners = np.column_stack([((x + 1j * y) * turn).real, ((x + 1j * y) * turn).imag, z]) + box.position
    left, right, top, bottom = screen_rects(corners[None], maps.scene.camera, maps.grid.size)[0][0]
    rows, columns = np.indices(maps.grid.shape)
    return torch.tensor((left <= columns) & (columns <= right) & (top <= rows) & (rows <= bottom))


def _likelier(rgb: Tensor, these: Tensor, those: Tensor, odds: float) -> Tensor:
    """Where a colour is commoner among `these` pixels than among `those`, by those odds."""
    cells = (rgb * (BINS - 0.01)).long() @ torch.tensor([BINS * BINS, BINS, 1])
    counts = torch.stack([cells[own].bincount(minlength=BINS**3) / max(int(own.sum()), 1) for own in (these, those)])
    counts += F.avg_pool3d(counts.view(2, BINS, BINS, BINS), 3, 1, 1).flatten(1)
    return (counts[0] > counts[1] * odds)[cells]


def _trimmed(rgb: Tensor, hole: Tensor) -> Tensor:
    """Without the background that runs in from its sides."""
    beside = hole.any(dim=1, keepdim=True) & ~hole
    alike = blurred(_likelier(rgb, beside, hole, 1) | ~hole, 1) > 0.6
    return hole & grown(~(alike.cummin(1).values | alike.flip(1).cummin(1).values.flip(1)), hole.shape[1] // 64)


def _hidden(rgb: Tensor, maps: ControlMaps, covered: Tensor) -> tuple[Tensor, Tensor]:
    """By things, and by scenery.

    A look of the world's own is taken to be cut from the picture, so it hides little more than it covers. One that the
    world repeats, such as a tree, is scenery.
    """
    hidden, uses = torch.zeros(2, *covered.shape, dtype=torch.bool), Counter(box.look for box in maps.scene.boxes)
    for i in maps.shown(maps.drawn.is_figure):
        if (box := maps.scene.boxes[i]).look.lower().endswith(SUFFIX):
            hidden[int(uses[box.look] > 1)] |= grown(covered & _outline(box, maps), maps.grid.shape[1] // 128)
        elif 2 * maps.drawn.half[i, 2] < TALL and maps.nearest[i] > 0:
            hole = _outline(box, maps)
            hidden[0] |= _trimmed(rgb, hole) | (hole & covered) if hole.float().mean() > LARGE else hole
    return grown(hidden[0], 1 + maps.grid.shape[1] // 160), hidden[1]


def _through(rgb: Tensor, sky: Tensor, walls: Tensor) -> Tensor:
    """The walls' pixels that have the sky's colours, and only such pixels above them."""
    found = torch.zeros_like(walls)
    for _ in range(3 * bool(sky.float().mean() > 0.02)):
        found = walls & (blurred(_likelier(rgb, sky | found, walls & ~found, 0.7) | ~walls, 1) > 0.45).cummin(0).values
    return found


def layers_of(rgb: Tensor, maps: ControlMaps, covered: Tensor) -> Layers:
    """`covered` is where the figures themselves are drawn. Trees are left on the sky, as more trees behind them."""
    surface, (things, scenery) = torch.tensor(maps.surface).view(maps.grid.shape), _hidden(rgb, maps, covered)
    sky, ground, walls = (~things & (surface == kind) for kind in (Surface.SKY, Surface.GROUND, Surface.WALL))
    high = (slopes := torch.tensor(pixel_rays(maps.scene.camera, maps.grid.size)[..., 2])) > HIGH
    through = _through(rgb, sky & high & ~torch.tensor(maps.layers[0] >= 0).view(sky.shape), walls & high)
    sky |= through & ~grown(walls & ~through, 2)
    skies = _skies(rgb, sky, slopes, (surface == Surface.WALL) & ~through)
    clear = blurred(grown(through, 1) | (high & (surface == Surface.SKY)), 1)
    foot = rgb[-len(rgb) // 8 :].flatten(0, 1).median(dim=0).values
    return Layers(skies, inpainted(rgb, ground & ~scenery), inpainted(rgb, walls & ~scenery), clear, foot)
