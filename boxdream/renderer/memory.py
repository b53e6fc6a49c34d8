"""Spatial memory: what has been seen on the scenery, kept on its surfaces and reprojected into later views.

- It holds four channels on the tiles of compiler/tiles.py. What they mean is the renderer's business.
- Figures and plain boxes have no tiles, so it can never bring back a key that was taken.
- It knows nothing of time, and a wall's tiles go where the wall goes. A rewind, a load or a teleport needs no care.
- Its size is fixed. The tiles seen longest ago are forgotten first.
"""

from collections import OrderedDict

import numpy as np

from boxdream.renderer.compiler import ControlMaps
from boxdream.renderer.compiler.tiles import Tiling
from boxdream.scene.rays import bare_kernel, inline

SIDE, LEVELS = 64, 5  # texels across a tile, and how many copies of it are kept, each half as wide
PAGES, TILES = 2048, 32768  # tiles with something on them, and tiles in all
BLANK = -1
_TEXELS, _UNIT = sum((SIDE >> level) ** 2 for level in range(LEVELS)), 127


class SpatialMemory:
    def __init__(self, pages: int = PAGES, tiles: int = TILES) -> None:
        self._pages, self._most = np.full((pages, _TEXELS, 4), 0, np.int8), tiles
        self.wipe()

    def wipe(self) -> None:
        self._known, self._free = OrderedDict[int, int](), list(range(len(self._pages)))

    def __len__(self) -> int:
        return len(self._known)

    def visit(self, names: np.ndarray) -> np.ndarray:
        """Note that these tiles are in view. Returns which of them are known."""
        known = np.zeros(len(names), bool)
        for i, name in enumerate(names.tolist()):
            if name in self._known:
                self._known.move_to_end(name)
                known[i] = True
        return known

    def write(self, name: int, texels: np.ndarray | None) -> None:
        """`texels` is [SIDE, SIDE, 4], from -1 to 1. None says that the tile is blank."""
        self._release(self._known.pop(name, BLANK))
        while len(self._known) >= self._most or (texels is not None and not self._free):
            self._release(self._known.popitem(last=False)[1])
        self._known[name] = page = BLANK if texels is None else self._free.pop()
        if texels is not None:
            _fill_page(np.array(texels, np.float32, order="C"), self._pages[page])

    def read(self, tiling: Tiling) -> np.ndarray:
        """[pixels, 4], zero where nothing is known."""
        pages = np.array([*(self._known.get(name, BLANK) for name in tiling.names.tolist()), BLANK])
        out = np.zeros((len(tiling.tile), 4), np.float32)
        _read(self._pages, pages, tiling.tile, tiling.spots, out)
        return out

    def lift(self, maps: ControlMaps, tiling: Tiling, values: np.ndarray) -> None:
        """Put a whole frame's `values` [pixels, 4] onto the tiles that it shows, in place of what they held."""
        size, steps = maps.grid.size, (np.arange(SIDE) + 0.5) / SIDE
        for name, plane in zip(tiling.names.tolist(), tiling.planes, strict=True):
            points = plane[:3] + steps[:, None] * plane[3:6] + steps[:, None, None] * plane[6:]
            x, y, depth = maps.scene.camera.project(points, size)
            framed = (depth > 0) & (x >= 0) & (x < size.width) & (y >= 0) & (y < size.height)
            pixel = np.where(framed, y // 1 * size.width + x // 1, 0).astype(np.int64)
            # The pixel may belong to the next tile along, but not to something that stands in the way.
            there = tiling.tile[pixel]
            seen = framed & (there >= 0) & _in_plane(tiling.planes, plane)[there]
            texels = values[pixel] * seen[..., None]
            self.write(name, texels if np.abs(texels).max() * _UNIT > 0.5 else None)

    def _release(self, page: int) -> None:
        if page != BLANK:
            self._free.append(page)


def _in_plane(planes: np.ndarray, plane: np.ndarray) -> np.ndarray:
    normal = np.cross(plane[3:6], plane[6:])
    offsets = (planes.reshape(-1, 3, 3) - [plane[:3], (0, 0, 0), (0, 0, 0)]) @ (normal / np.linalg.norm(normal))
    return np.abs(offsets).max(axis=1) < 0.02


@bare_kernel
def _fill_page(texels: np.ndarray, page: np.ndarray) -> None:
    """Each level is averaged into the corner of `texels` for the next."""
    start = 0
    for level in range(LEVELS):
        side = SIDE >> level
        for y in range(side):
            for x in range(side):
                for k in range(4):
                    if level:
                        top = texels[2 * y, 2 * x, k] + texels[2 * y, 2 * x + 1, k]
                        texels[y, x, k] = (top + texels[2 * y + 1, 2 * x, k] + texels[2 * y + 1, 2 * x + 1, k]) / 4
                    page[start + y * side + x, k] = np.rint(min(max(texels[y, x, k], -1.0), 1.0) * _UNIT)
        start += side * side


@inline
def _add_level(page: np.ndarray, level: int, u: float, v: float, share: float, out: np.ndarray, pixel: int) -> None:
    side = SIDE >> level
    start = (SIDE * SIDE - side * side) * 4 // 3
    x, y = min(max(u * side - 0.5, 0.0), side - 1.001), min(max(v * side - 0.5, 0.0), side - 1.001)
    at, right, down = start + int(y) * side + int(x), x - int(x), y - int(y)
    for k in range(4):
        upper = page[at, k] * (1 - right) + page[at + 1, k] * right
        lower = page[at + side, k] * (1 - right) + page[at + side + 1, k] * right
        out[pixel, k] += (upper * (1 - down) + lower * down) * share


@bare_kernel
def _read(store: np.ndarray, pages: np.ndarray, tiles: np.ndarray, spots: np.ndarray, out: np.ndarray) -> None:
    for pixel in range(len(tiles)):
        page = pages[tiles[pixel]]
        if page != BLANK:
            u, v, strength = spots[0, pixel], spots[1, pixel], spots[3, pixel] / _UNIT
            level = min(np.log2(max(spots[2, pixel] * SIDE * 0.7, 1.0)), LEVELS - 1.001)
            finer = int(level)
            _add_level(store[page], finer, u, v, strength * (1 + finer - level), out, pixel)
            if level > finer:
                _add_level(store[page], finer + 1, u, v, strength * (level - finer), out, pixel)
