"""Painting the scenery from a first frame that is unlike the painter's own pictures, such as a photograph.

A photograph has its own light and haze. So until the hour changes, what it paints partly glows, and the fog is undone.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional as F

from boxdream.renderer.compiler import ControlMaps
from boxdream.renderer.compiler.maps import Surface
from boxdream.renderer.compiler.raster import Raster
from boxdream.renderer.daylight import KNEE, as_vec
from boxdream.renderer.mini.facades import ACROSS, COLUMNS, DENSITY, ROWS, START, TOP, UP, Facades
from boxdream.renderer.mini.inpainting import Layer
from boxdream.renderer.mini.layering import Layers
from boxdream.renderer.mini.rectifying import FACES
from boxdream.renderer.mini.sky import Panorama, sky_place
from boxdream.renderer.mini.surroundings import ground_around, sky_around
from boxdream.renderer.patterns import COLOR_BITS, ONE, bilinear, blend, pack, unpack
from boxdream.scene import Vec3
from boxdream.scene.kernels import bare_kernel, inline
from boxdream.scene.rays import FAR, GROUND, SKY, pixel_ray
from boxdream.scene.solids import as_seen, point_in, vector_in
from boxdream.scene.vectors import along, dot, luminance, mix, scaled, times, vec

GROUND_GLOW, WALL_GLOW, GLOWING = 0.45, 0.7, 1.15  # the last is how bright the painter shows what wholly glows
WIDTHS = 512, 4096  # of the panoramas
_SKY, _GROUND, _WALL = Surface.SKY.value, Surface.GROUND.value, Surface.WALL.value


class Surroundings(NamedTuple):
    eye: Vec3  # the photograph's
    sky: Panorama
    ground: Panorama
    blurred: Panorama  # the ground, for where it is seen from much further off than it was taken
    grain: Vec3  # the mean albedo of the ground's own material
    air: Vec3
    fog: float


def _unseen_ground(layers: Layers, grain: Vec3) -> Layer:
    """Its material, drawn towards the colour of the picture's foot. So it is dim in a picture of the dusk."""
    color = torch.tensor(grain).lerp(layers.foot * 0.8, 0.75)
    return Layer(color.expand_as(layers.ground.rgb), torch.ones_like(layers.ground.known))


class Photograph(NamedTuple):
    around: Surroundings
    facades: Facades
    shown: np.ndarray  # whether it paints the sky, the ground and the walls
    gains: np.ndarray = np.ones((len(Surface), 3))  # from a colour to the albedo that shows as it

    @classmethod
    def of(cls, layers: Layers, maps: ControlMaps, grain: Vec3, fog: float) -> "Photograph":
        camera = maps.scene.camera
        width = int(2 ** np.round(np.log2(np.clip(maps.grid.size.width * 360 / camera.fov, *WIDTHS))))
        shown = np.array([bool(layer.known.float().mean() > 0.002) for layer in (layers.skies.ahead, *layers[1:3])])
        layer = layers.ground if shown[_GROUND] else _unseen_ground(layers, grain)
        layer = layers.skies.ahead if maps.scene.setting.void and shown[_SKY] else layer
        sky, ground = sky_around(layers.skies, camera, width), ground_around(layer, grain, camera, width)
        # The air is neither so dark nor so pale that the fog could not be undone, for the sky or for the ground.
        far, shown[_GROUND] = ground[: width // 64, :, :3].mean(dim=(0, 1)), True
        air = as_vec(far.lerp(sky[width // 32 :, :, :3].mean(dim=(0, 1)), 0.5 * shown[_SKY] * shown[_WALL]))
        blurred = F.avg_pool2d(ground.permute(2, 0, 1), 8).permute(1, 2, 0)
        above, below, coarse = (Panorama.of(own.numpy()) for own in (sky, ground, blurred))
        return cls(
            Surroundings(as_vec(camera.position), above, below, coarse, grain, air, fog), Facades(layers, maps), shown
        )

    def lay(self, maps: ControlMaps, kept: np.ndarray, albedo: np.ndarray) -> None:
        walls = self.facades.texels, self.facades.placings(maps), maps.transforms
        wanted, above = kept[:3] * self.shown > 0, np.zeros(albedo.shape[1] + 2, np.int64)
        _lay(maps.raster, maps.view, self.around, walls, self.gains, wanted, kept[_SKY] > 0, above, albedo)


@inline
def _towards(panorama: Panorama, ray: Vec3) -> int:
    u, v = sky_place(panorama, ray)
    return bilinear(panorama.texels, 0, panorama.width, panorama.height, u, v)


@inline
def _ground(around: Surroundings, point: Vec3, far: float, own: int) -> Vec3:
    """Seen from nearer than it was taken, it is a blur, and the material gives it a grain."""
    ray = along(point, around.eye, -1.0)
    zoom, texel = np.sqrt(dot(ray, ray)) / far, _towards(around.ground, ray)
    if zoom < 0.6 or zoom > 1.8:
        texel = blend(texel, _towards(around.blurred, ray), int(min(max(2 - zoom / 0.3, zoom / 1.8 - 1), 0.9) * ONE))
    color, plain = unpack(texel)
    share = max(plain, min(zoom - 1.05, 1.0)) * min(luminance(color) / (luminance(around.grain) + 0.02), 1.5)
    return along(color, along(unpack(own)[0], around.grain, -1.0), share)


@inline
def _mirrored(share: float, texels: int) -> float:
    return min(max(1 - abs(share - 2 * np.floor(share / 2) - 1), 0.5 / texels), 1 - 0.5 / texels)


@inline
def _facade(texels: np.ndarray, row: np.ndarray, u: float, v: float, footprint: float) -> int:
    start, columns, rows, wide = int(row[START]), int(row[COLUMNS]), int(row[ROWS]), footprint * row[DENSITY]
    u, v = u * row[ACROSS] + (row[ACROSS] < 0), v * row[UP]
    while wide > 2 and min(columns, rows) > 2:
        start, columns, rows, wide = start + columns * rows, columns // 2, rows // 2, wide / 2
    texel = bilinear(texels, start, columns, rows, _mirrored(u, columns), _mirrored(v, rows))
    if wide <= 1:
        return texel
    start, columns, rows = start + columns * rows, columns // 2, rows // 2
    coarser = bilinear(texels, start, columns, rows, _mirrored(u, columns), _mirrored(v, rows))
    return blend(texel, coarser, int(min(wide - 1, 1) * ONE))


@inline
def _unrolled(channel: float) -> float:
    """What the painter rolls off to that."""
    over = min(max(channel - KNEE, 0.0), 0.15)
    return channel + over * over / (1.08 - KNEE - over)


@inline
def _unfogged(around: Surroundings, color: Vec3, far: float) -> Vec3:
    haze = min(around.fog * far, 1.0)
    color = _unrolled(color[0]), _unrolled(color[1]), _unrolled(color[2])
    return mix(around.air, color, 1 + haze * (1 + haze * (0.5 + haze * 0.25)))


@inline
def _side(facing: Vec3) -> int:
    axis = 0 if abs(facing[0]) > max(abs(facing[1]), abs(facing[2])) else 1 if abs(facing[1]) > abs(facing[2]) else 2
    return 2 * axis + (facing[axis] > 0)


@inline
def _spread(above: np.ndarray, x: int) -> Vec3:
    """A new hour's sky is not known behind a wall, so it is spread down from the last seen in each column, or 0."""
    left, right = above[x - 1], above[x + 1]
    above[x] = blend(left, right, ONE // 2) if left and right else above[x] or left
    return unpack(above[x])[0]


@bare_kernel
def _lay(
    raster: Raster,
    view: np.ndarray,
    around: Surroundings,
    walls: tuple[np.ndarray, np.ndarray, np.ndarray],
    gains: np.ndarray,
    wanted: np.ndarray,
    same_hour: bool,
    above: np.ndarray,
    albedo: np.ndarray,
) -> None:
    (texels, placings, transforms), eye, pixel = walls, vec(view, 0, 0), np.sqrt(dot(vec(view, 2, 0), vec(view, 2, 0)))
    for y in range(len(albedo)):
        for x in range(albedo.shape[1]):
            face, ray = raster.face[y, x], pixel_ray(view, x, y)
            owner, depth = as_seen(transforms, raster.owner[face]), 1 / max(raster.nearness[y, x], 1 / FAR)
            point, far, through = along(eye, ray, depth), depth * np.sqrt(dot(ray, ray)), 0.0
            if owner == SKY:
                above[x + 1] = albedo[y, x]
            if not wanted[_SKY if owner == SKY else _GROUND if owner == GROUND else _WALL]:
                continue
            if owner == SKY:
                texel = _towards(around.sky, ray) if ray[2] > -0.01 else _towards(around.ground, ray) & COLOR_BITS
                albedo[y, x] = blend(texel, albedo[y, x], texel >> 48)
                continue
            if owner == GROUND:
                color, gain, glow = _ground(around, point, far, albedo[y, x]), vec(gains, _GROUND, 0), GROUND_GLOW
            else:
                normal, at = vec(raster.normal, face, 0), point_in(transforms, owner, point)
                side = _side(vector_in(transforms, owner, normal))
                if placings[owner, side, START] < 0:
                    continue
                u, v = dot(at, vec(FACES[side], 1, 0)) / 2 + 0.5, dot(at, vec(FACES[side], 2, 0)) / 2 + 0.5
                footprint = 0.6 * pixel * depth / np.sqrt(abs(dot(normal, ray)) + 0.02)
                color, through = unpack(_facade(texels, placings[owner, side], u, v, footprint))
                through = max(through, v > placings[owner, side, TOP] + 1e-3)
                gain, glow = vec(gains, _WALL, 0), WALL_GLOW
            if not same_hour:
                color = mix(color, scaled(_spread(above, x + 1), 1 / GLOWING), through) if through > 0 else color
                albedo[y, x] = pack(color, through)
                continue
            color = times(_unfogged(around, color, far), gain)
            if through > 0 and wanted[_SKY]:
                sky = scaled(_unfogged(around, unpack(_towards(around.sky, ray))[0], far), 1 / GLOWING)
                color, glow = mix(color, sky, through), glow + (1 - glow) * through
            albedo[y, x] = pack(color, glow)
