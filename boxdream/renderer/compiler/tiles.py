"""Where on the scenery a pixel lies, in terms that outlast the view: a square tile, and a place in it.

A wall's tiles are laid out from the middle of each face's top edge, and named after the entity. So
they go where the wall goes. The ground's are fixed in the world, and the sky's lie on a cube around the eye.
Plain boxes and figures have none. Ground and walls that have a material have them only for a first frame.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from boxdream.renderer.compiler.maps import DEPTH, FOOTPRINT, ControlMaps, Surface
from boxdream.scene import Vec3
from boxdream.scene.kernels import bare_kernel, inline
from boxdream.scene.rays import GROUND, SKY, lens, pixel_ray
from boxdream.scene.solids import point_in, vector_in
from boxdream.scene.vectors import along, dot, scaled, vec

WALL_TILE, OPEN_TILE, SKY_CUBE = 2.0, 4.0, 16.0  # metres; the last is half a side
RANGE = 56.0  # metres of depth: further off, a tile is a few pixels wide
LEVEL, RELIEF_LAYER = 0.2, 1.37  # metres off the ground that still count as on it; and between tiles in depth
MOST_TILES = 1536  # in one frame
_BUCKETS = 4096


class Site(IntEnum):
    """What could be marked on a tile."""

    GROUND = 0
    BAY = 1  # the top of a wall, with room for something to hang
    BARE = 2


class Tiling(NamedTuple):
    """The tiles that one frame shows."""

    names: np.ndarray  # [tiles]
    sites: np.ndarray  # [tiles]
    planes: np.ndarray  # [tiles, 9]: a corner, and the two sides that leave it, in the world
    tile: np.ndarray  # [pixels]: an index into those, or -1
    # [4, pixels]: across and down the tile and the pixel's width, as shares of its side; then a fade towards RANGE.
    spots: np.ndarray


@inline
def _name(surface: int, column: int, row: int) -> int:
    return (surface * 0x2545F4914F6CDD1D + column) * 0x369DEA0F31A53F85 + row * 0x27BB2EE687B0B0FD


@inline
def _longest(v: Vec3) -> int:
    return 0 if abs(v[0]) >= max(abs(v[1]), abs(v[2])) else 1 if abs(v[1]) >= abs(v[2]) else 2


@inline
def on_ground(point: Vec3) -> tuple[int, float, float]:
    """The tile's name, and how far across and down it the point is."""
    x, y = point[0] / OPEN_TILE, point[1] / OPEN_TILE
    return _name(GROUND, int(np.floor(x)), int(np.floor(y))), x - np.floor(x), y - np.floor(y)


@inline
def on_wall(
    transforms: np.ndarray, halves: np.ndarray, ids: np.ndarray, box: int, point: Vec3, normal: Vec3
) -> tuple[int, float, float, int, Vec3, Vec3]:
    """As `on_ground`, then the tile's site and its two sides."""
    local, facing = point_in(transforms, box, point), vector_in(transforms, box, normal)
    axis = _longest(facing)
    first, second = 1 if axis == 0 else 0, 1 if axis == 2 else 2
    wide, high = halves[box, first], halves[box, second]
    bays = np.ceil(wide * (2 / WALL_TILE) - 1e-3)
    x = min(max(local[first] * wide / WALL_TILE + bays / 2, 0.0), bays - 1e-6)
    y = max(1 - local[second], 0.0) * high / WALL_TILE
    column, row = int(x), int(y)
    roomy = axis < 2 and row == 0 and high > 0.95 and abs(column + 0.5 - bays / 2) * WALL_TILE + 0.49 <= wide
    return (
        _name(ids[box] * 16 + 8 * roomy + 2 * axis + (facing[axis] > 0), 2 * column - int(bays), row),
        x - column,
        y - row,
        Site.BAY.value if roomy else Site.BARE.value,
        scaled(vec(transforms, box, 3 + 3 * first), wide * WALL_TILE),
        scaled(vec(transforms, box, 3 + 3 * second), -high * WALL_TILE),
    )


@inline
def _side(axis: int) -> Vec3:
    return OPEN_TILE * (axis == 0), OPEN_TILE * (axis == 1), OPEN_TILE * (axis == 2)


@inline
def _on_relief(point: Vec3, normal: Vec3) -> tuple[int, float, float, Vec3, Vec3]:
    """Scenery that came as a depth picture. Its tiles lie across the nearest axis, and lean with the surface."""
    axis = _longest(normal)
    first, second = 1 if axis == 0 else 0, 1 if axis == 2 else 2
    name, x, y = on_ground((point[first], point[second], 0.0))
    across = along(_side(first), _side(axis), -normal[first] / normal[axis])
    down = along(_side(second), _side(axis), -normal[second] / normal[axis])
    return _name(name, 2 * axis + (normal[axis] > 0), int(np.rint(point[axis] / RELIEF_LAYER))), x, y, across, down


@bare_kernel
def _find_tiles(
    transforms: np.ndarray,
    halves: np.ndarray,
    ids: np.ndarray,
    view: np.ndarray,
    xs: np.ndarray,
    ys: np.ndarray,
    surface: np.ndarray,
    owners: np.ndarray,
    scenery: np.ndarray,
    buckets: np.ndarray,
    out: Tiling,
) -> int:
    eye, angle, count = vec(view, 0, 0), np.sqrt(dot(vec(view, 2, 0), vec(view, 2, 0))), 0
    for row in range(len(ys) - 1, -1, -1):
        for column in range(len(xs)):
            pixel, ray = row * len(xs) + column, pixel_ray(view, xs[column], ys[row])
            owner, depth, out.tile[pixel] = owners[pixel], float(scenery[DEPTH, pixel]), -1
            point, width = along(eye, ray, depth), scenery[FOOTPRINT, pixel] / OPEN_TILE
            if owner == SKY:
                axis = _longest(ray)
                depth, first, second = SKY_CUBE / abs(ray[axis]), 1 if axis == 0 else 0, 1 if axis == 2 else 2
                name, x, y = on_ground((ray[first] * depth, ray[second] * depth, 0.0))
                name, site = _name(name, axis, ray[axis] > 0), Site.BARE.value
                point, across, down = along(eye, ray, depth), _side(first), _side(second)
                width = depth * angle / OPEN_TILE
            elif depth > RANGE or surface[pixel] == Surface.PLAIN.value:
                continue
            elif owner == GROUND and (abs(point[2]) > LEVEL or surface[pixel] != Surface.GROUND.value):
                normal = float(scenery[3, pixel]), float(scenery[4, pixel]), float(scenery[5, pixel])
                (name, x, y, across, down), site = _on_relief(point, normal), Site.BARE.value
            elif owner == GROUND:
                (name, x, y), site, across, down = on_ground(point), Site.GROUND.value, _side(0), _side(1)
            else:
                normal = float(scenery[3, pixel]), float(scenery[4, pixel]), float(scenery[5, pixel])
                name, x, y, site, across, down = on_wall(transforms, halves, ids, owner, point, normal)
                width *= OPEN_TILE / WALL_TILE
            bucket = (name >> 40) & (_BUCKETS - 1)
            while buckets[bucket] >= 0 and out.names[buckets[bucket]] != name:
                bucket = (bucket + 1) & (_BUCKETS - 1)
            if buckets[bucket] < 0 and count < MOST_TILES:
                corner = along(along(point, across, -x), down, -y)
                buckets[bucket], out.names[count], out.sites[count] = count, name, site
                for k in range(3):
                    out.planes[count, k], out.planes[count, 3 + k] = corner[k], across[k]
                    out.planes[count, 6 + k] = down[k]
                count += 1
            out.tile[pixel], out.spots[0, pixel], out.spots[1, pixel] = buckets[bucket], x, y
            out.spots[2, pixel], out.spots[3, pixel] = width, min(4 - 4 * depth / RANGE, 1.0)
    return count


def find_tiles(maps: ControlMaps, materials_too: bool = False) -> Tiling:
    """Rows are taken from the bottom up, so past MOST_TILES it is mostly far tiles that are left out."""
    drawn, (size, xs, ys), pixels = maps.drawn, maps.grid, len(maps.owner)
    out = Tiling(
        np.empty(MOST_TILES, np.int64),
        np.empty(MOST_TILES, np.int64),
        np.empty((MOST_TILES, 9)),
        np.empty(pixels, np.int32),
        np.empty((4, pixels), np.float32),
    )
    boxes, buckets = (drawn.transforms(), drawn.half, drawn.id.copy()), np.full(_BUCKETS, -1)
    view, surface = lens(maps.scene.camera, size), maps.surface if materials_too else maps.finish
    count = _find_tiles(*boxes, view, xs, ys, surface, maps.owner, maps.scenery, buckets, out)
    return out._replace(names=out.names[:count], sites=out.sites[:count], planes=out.planes[:count])
