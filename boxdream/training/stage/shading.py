"""The stage's colours: sky, patterns and light."""

import numpy as np

from boxdream.renderer.compiler.shelter import BEARING
from boxdream.scene import Vec3
from boxdream.scene.rays import along, dot, inline, kernel, scaled, unit, vec
from boxdream.training.stage.style import Daylight, Style
from boxdream.training.stage.textures import GROUND_PERIOD, LEVELS, SIDE, SKY_HEIGHT, SKY_WIDTH, WALL_PERIOD


@inline
def mix(a: Vec3, b: Vec3, share: float) -> Vec3:
    return along(scaled(a, 1 - share), b, share)


@inline
def times(a: Vec3, b: Vec3) -> Vec3:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inline
def clamp(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@inline
def sun_direction(light: Daylight) -> Vec3:
    return unit((BEARING[0], BEARING[1], light.slope))


@inline
def _texel(pictures: np.ndarray, picture: int, index: int) -> Vec3:
    return float(pictures[picture, index, 0]), float(pictures[picture, index, 1]), float(pictures[picture, index, 2])


@inline
def _bilinear(pictures: np.ndarray, picture: int, start: int, width: int, height: int, u: float, v: float) -> Vec3:
    """The sides are powers of two, and the picture repeats."""
    x, y = u * width - 0.5, v * height - 0.5
    column, row = int(np.floor(x)), int(np.floor(y))
    left, right = column & (width - 1), (column + 1) & (width - 1)
    top, bottom = start + (row & (height - 1)) * width, start + ((row + 1) & (height - 1)) * width
    upper = mix(_texel(pictures, picture, top + left), _texel(pictures, picture, top + right), x - column)
    lower = mix(_texel(pictures, picture, bottom + left), _texel(pictures, picture, bottom + right), x - column)
    return mix(upper, lower, y - row)


@inline
def _pattern(pictures: np.ndarray, picture: int, u: float, v: float, footprint: float) -> Vec3:
    level = min(max(np.log2(footprint * SIDE), 0.0), LEVELS - 1.001)
    color = (0.0, 0.0, 0.0)
    for k in range(int(level), int(level) + 2):
        start = (SIDE * SIDE - (SIDE >> k) ** 2) * 4 // 3
        color = along(color, _bilinear(pictures, picture, start, SIDE >> k, SIDE >> k, u, v), 1 - abs(level - k))
    return color


@inline
def ground_color(pictures: np.ndarray, style: Style, u: float, v: float, footprint: float) -> Vec3:
    color = _pattern(pictures, 2 * style.palette, u / GROUND_PERIOD, v / GROUND_PERIOD, footprint / GROUND_PERIOD)
    return times(color, style.ground_paint)


@inline
def wall_color(
    pictures: np.ndarray, style: Style, u: float, v: float, footprint: float, drop: float, paint: Vec3
) -> Vec3:
    color = _pattern(pictures, 2 * style.palette + 1, u / WALL_PERIOD, v / WALL_PERIOD, footprint / WALL_PERIOD)
    color = times(color, style.wall_paint) if paint[0] < 0 else scaled(paint, (color[0] + color[1] + color[2]) * 0.55)
    if drop < 0.3:  # a coping, and the shade under it
        return mix(color, (0.82, 0.8, 0.75), 0.55) if drop < 0.22 else scaled(color, 0.66)
    return color


@inline
def sky_color(layers: np.ndarray, light: Daylight, ray: Vec3) -> Vec3:
    height = np.sqrt(max(ray[2], 0.0))
    u, v = np.arctan2(ray[1], ray[0]) / (2 * np.pi), min(max(height, 0.003), 0.997)
    cloud, shading, stars = _bilinear(layers, 0, 0, SKY_WIDTH, SKY_HEIGHT, u, v)
    far, near, slopes = _bilinear(layers, 1, 0, SKY_WIDTH, SKY_HEIGHT, u, v)
    color = mix(light.horizon, light.zenith, clamp(ray[2] * 1.9) ** 0.8)
    closeness = max(dot(ray, sun_direction(light)), 0.0)
    color = along(color, light.sun, 0.45 * closeness**12)
    color = mix(color, (1.0, 0.98, 0.9), max(clamp((closeness - 0.9982) * 1500), stars * light.stars))
    color = mix(color, mix(light.cloud, light.zenith, 0.3 * shading), 0.9 * cloud)
    hills, clear = times(mix(light.zenith, (0.3, 0.42, 0.4), 0.6), light.ambient), np.exp(-light.fog * 32)
    color = mix(color, mix(light.horizon, hills, clear * (0.35 + 0.07 * slopes + 3 * ray[2])), far)
    return mix(color, mix(light.horizon, hills, clear * min(ray[2] * 45, 1.0)), near)


@kernel
def lit(light: Daylight, color: Vec3, normal: Vec3, ray: Vec3, sunlit: float, nearness: float, gloss: float) -> Vec3:
    sun = sun_direction(light)
    facing = dot(normal, sun)
    ambient = (0.9 + 0.14 * normal[2] + 0.09 * normal[0] + 0.04 * normal[1]) * (1 - 0.33 * nearness**2)
    ambient *= 0.88 - 0.2 * dot(normal, ray) * (1 - abs(normal[2]))  # a fill from the eye rounds what is in shade
    color = times(color, along(scaled(light.ambient, ambient * 1.08), light.sun, sunlit * clamp(facing * 1.3)))
    shine = max(dot(normal, unit(along(sun, ray, -1.0))), 0.0) ** 16
    return along(color, light.sun, gloss * shine * sunlit * 0.7)


@inline
def box_paint(colors: np.ndarray, painted: np.ndarray, box: int) -> Vec3:
    return vec(colors, box, 0) if painted[box] else (-1.0, -1.0, -1.0)
