"""The ground's and the walls' materials: a patch of the photograph, seen square on, or else the library's nearest."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter, map_coordinates

from boxdream.agents.picture.ground import ground_points, size_of
from boxdream.agents.picture.lift import corners
from boxdream.agents.picture.skyline import View
from boxdream.agents.picture.stuff import MASONRY, Stuff
from boxdream.looks.materials import MATERIALS, PICTURE_HEIGHT, SIDE, seamless
from boxdream.scene import Box, Size

Material = str | Image.Image
GROUNDS = "grass", "road", "sand", "snow", "dirt", "gravel", "concrete"
FLOORS, WALLS = ("planks", "concrete", "carpet", "marble"), ("plaster", "brick", "stone", "sandstone", "concrete")
FLAT = 4  # of 255. A patch of ground that varies less is a blur.
MOST_PATCHES = 3000
PROBES, PURE, LEAST_PIXELS = 12, 0.95, 44  # points across a patch; the share of them on its stuff; its shorter side


def _nearest(color: Sequence[float], names: Sequence[str]) -> str:
    """Hue counts for more than brightness, which the light decides."""

    def unlikeness(name: str) -> float:
        ratio = np.log(np.add(color, 0.05) / np.add(MATERIALS[name].color, 0.05))
        return 4 * ratio.std() + abs(ratio.mean())

    return min(names, key=unlikeness)


def _project(view: View, patches: np.ndarray, columns: int, rows: int, size: Size) -> tuple[np.ndarray, np.ndarray]:
    """A patch is [3, 3]: its top left corner, and its two sides. Returns y and x, each [patches, rows, columns]."""
    down, across = (np.indices((rows, columns)) + 0.5) / np.reshape((rows, columns), (2, 1, 1))
    x, y, _ = view.camera.project(np.stack([np.ones_like(down), across, down], axis=-1) @ patches[:, None], size)
    return y, x


def _cut(picture: Image.Image, view: View, patches: np.ndarray, mask: np.ndarray, plain: float) -> np.ndarray | None:
    """The sharpest patch that is of the usual colour. `plain` is how much it matters that nothing in it stands out."""
    size, full = size_of(mask), Size(*picture.size)
    y, x = _project(view, patches, PROBES, PROBES, size)
    framed = ((x >= 0) & (x < size.width) & (y >= 0) & (y < size.height)).all(axis=(1, 2))
    patches, y, x = patches[framed], y[framed], x[framed]
    sides = [np.hypot(np.diff(x, axis=axis), np.diff(y, axis=axis)).mean(axis=(1, 2)) for axis in (1, 2)]
    pixels, spots = np.minimum(*sides) * PROBES * full.width / size.width, (y.astype(int), x.astype(int))
    if not (usable := (mask[spots].mean(axis=(1, 2)) >= PURE) & (pixels >= LEAST_PIXELS)).any():
        return None
    colors = gaussian_filter(view.rgb / 255, (1.5, 1.5, 0))[spots]
    strange = np.abs(colors.mean(axis=(1, 2)) - view.color(mask, 55)).mean(axis=1)
    worth = (
        np.log(pixels.clip(1, SIDE) * np.minimum(*sides) / np.maximum(*sides))
        - 12 * strange
        - plain * colors.std(axis=(1, 2)).mean(axis=1)
    )
    patch = patches[np.where(usable, worth, -np.inf).argmax()]
    columns = round(2 * SIDE * max(math.hypot(*patch[1]) / math.hypot(*patch[2]), 1))
    at = np.concatenate(_project(view, patch[None], columns, 2 * SIDE, full)) - 0.5
    return np.dstack(
        [map_coordinates(np.asarray(band, float), at, order=1, mode="nearest") for band in picture.split()]
    )


def _tile(rgb: np.ndarray, plain: bool) -> Image.Image:
    """Shadows are evened out, and in a `plain` one stains too. They would repeat as a grid."""
    broad = gaussian_filter(rgb[::8, ::8], (5 if plain else 12,) * 2 + (0,)).astype(np.float32) + 4
    broad = np.dstack([np.asarray(Image.fromarray(own).resize(size_of(rgb))) for own in broad.transpose(2, 0, 1)])
    rgb = (rgb + 4) / broad * broad.mean(axis=(0, 1)) - 4
    if plain:
        rgb = rgb.clip(*np.percentile(rgb, (4, 96), axis=(0, 1)))
    return seamless(Image.fromarray(rgb.clip(0, 255).astype(np.uint8)))


def ground_material(picture: Image.Image, view: View, indoors: bool) -> Material:
    land, water = np.isin(view.stuff, (Stuff.GROUND, Stuff.FLOOR)), view.stuff == Stuff.WATER
    if not len(spots := ground_points(view.camera, view.stuff)):
        return "planks" if indoors else "grass" if (view.stuff == Stuff.TREE).mean() > 0.1 else "concrete"
    near = slice(int(np.median(np.nonzero(land | water)[0])), None)
    wet = water[near].sum() > land[near].sum()
    for side in (PICTURE_HEIGHT, PICTURE_HEIGHT / 2):
        # A longer strip is squeezed into the square. At a grazing angle, a true one would be all streaks.
        patches = [
            [np.add(spot, (-side / 2, long / 2, 0)), (side, 0, 0), (0, -long, 0)]
            for spot, long in product(spots, np.multiply(side, (1, 2) if indoors else (1, 2, 4, 8)))
        ]
        cut = _cut(picture, view, np.array(patches), water if wet else land, 14)
        if cut is not None and (np.asarray(tile := _tile(cut, True)).std(axis=(0, 1)).mean() > FLAT or indoors):
            return tile
    return "water" if wet else _nearest(view.color(land), FLOORS if indoors else GROUNDS)


def _on_walls(walls: Sequence[Box], height: float, width: float) -> np.ndarray:
    patches = []
    for wall in walls:
        (left, right), (length, _, top) = corners(wall)[:2], wall.size
        along = (right - left) / length
        for x, z in product(np.arange(0, length - width, width / 6), np.arange(height, top, height / 6)):
            patches.append([left + along * x + (0, 0, z), along * width, (0, 0, -height)])
    return np.reshape(patches[:: 1 + len(patches) // MOST_PATCHES], (-1, 3, 3))


def wall_material(picture: Image.Image, view: View, walls: Sequence[Box], indoors: bool) -> Material:
    """A room's is as plain as can be found. A building's is a storey or so, with its windows."""
    mask = np.isin(view.stuff, MASONRY)
    for size in ((1.2, 1.2), (0.6, 0.6)) if indoors else ((5, 9), (4, 6), (3, 4), (2, 2), (1, 1.5)):
        if (cut := _cut(picture, view, _on_walls(walls, *size), mask, 40 if indoors else 0)) is not None:
            return _tile(cut, indoors)
    return "plaster" if indoors else _nearest(view.color(mask), WALLS)
