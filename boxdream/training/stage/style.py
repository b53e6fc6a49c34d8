"""All that a scene does not say: the time of day, the materials, their paint and their markings."""

from typing import NamedTuple

import numpy as np

from boxdream.scene import Vec3
from boxdream.scene.setting import PALETTES, TIMES_OF_DAY


class Daylight(NamedTuple):
    slope: float  # the tangent of the sun's or the moon's elevation
    sun: Vec3
    ambient: Vec3
    zenith: Vec3
    horizon: Vec3
    cloud: Vec3
    fog: float  # per metre
    stars: float = 0.0


DAYLIGHTS = {
    "noon": Daylight(1.3, (0.42, 0.39, 0.3), (0.66, 0.7, 0.8), (0.2, 0.45, 0.88), (0.74, 0.86, 0.96), (1, 1, 1), 0.011),
    "afternoon": Daylight(
        0.8, (0.56, 0.44, 0.24), (0.64, 0.64, 0.72), (0.3, 0.52, 0.8), (0.95, 0.88, 0.74), (1, 0.96, 0.88), 0.013
    ),
    "sunset": Daylight(
        0.5, (0.7, 0.38, 0.12), (0.58, 0.52, 0.66), (0.27, 0.27, 0.56), (0.98, 0.64, 0.46), (1, 0.72, 0.62), 0.015
    ),
    "night": Daylight(
        0.95, (0.2, 0.26, 0.32), (0.36, 0.41, 0.6), (0.03, 0.05, 0.17), (0.17, 0.24, 0.42), (0.24, 0.29, 0.45), 0.018, 1
    ),
    "mist": Daylight(
        1.1, (0.17, 0.16, 0.13), (0.78, 0.8, 0.82), (0.58, 0.67, 0.76), (0.82, 0.85, 0.86), (0.86, 0.88, 0.9), 0.036
    ),
}


class Style(NamedTuple):
    light: Daylight
    time_of_day: int
    palette: int
    ground_paint: Vec3  # multiplies the ground's pattern
    wall_paint: Vec3
    markings: int  # a seed


def _vec(values: object) -> Vec3:
    x, y, z = np.asarray(values, dtype=float).tolist()
    return x, y, z


def random_style(rng: np.random.Generator, time_of_day: str | None = None, palette: str | None = None) -> Style:
    """No two are alike: the light's colour, the sun's strength, the fog and the paints all vary."""
    time_of_day = time_of_day or str(rng.choice(TIMES_OF_DAY, p=[0.28, 0.28, 0.2, 0.12, 0.12]))
    base, cast = DAYLIGHTS[time_of_day], rng.uniform(0.9, 1.06) + rng.uniform(-0.045, 0.045, 3)
    sun, (ambient, zenith, horizon, cloud) = cast * base.sun * rng.uniform(0.7, 1.2), map(_vec, cast * base[2:6])
    fog = base.fog * float(rng.uniform(0.7, 1.3))
    # Floats throughout, so that the kernels compile once.
    light = Daylight(base.slope, _vec(sun), ambient, zenith, horizon, cloud, fog, float(base.stars))
    ground, wall = (_vec(rng.uniform(0.92, 1.05) + rng.uniform(-0.04, 0.04, 3)) for _ in range(2))
    index = PALETTES.index(palette) if palette else int(rng.integers(len(PALETTES)))
    return Style(light, TIMES_OF_DAY.index(time_of_day), index, ground, wall, int(rng.integers(2**62)))
