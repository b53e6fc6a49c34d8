"""The rays of a picture's pixels.

A pixel's ray has a forward component of 1, so the distance along it is depth.
"""

from typing import NamedTuple

import numpy as np

from boxdream.scene import Camera, Size, Vec3
from boxdream.scene.kernels import inline
from boxdream.scene.vectors import along, vec

NEAR = 0.02
FAR = 1e4  # the depth of the sky
GROUND, SKY = -1, -2  # what a ray meets when it meets no box
SUBPIXELS = ((-0.125, -0.375), (0.375, -0.125), (0.125, 0.375), (-0.375, 0.125))


class Grid(NamedTuple):
    """The pixels of a picture that are wanted: all of them in play, a sparse lattice in training."""

    size: Size
    xs: np.ndarray
    ys: np.ndarray

    @classmethod
    def full(cls, size: Size) -> "Grid":
        return cls(size, np.arange(size.width), np.arange(size.height))

    @classmethod
    def lattice(cls, size: Size, columns: int, rows: int, offset: tuple[float, float] = (0.5, 0.5)) -> "Grid":
        """One pixel from each cell of an even division, `offset` of the way across the cell."""
        xs = (np.arange(columns) + offset[0]) * size.width / columns
        ys = (np.arange(rows) + offset[1]) * size.height / rows
        return cls(size, xs.astype(np.int64), ys.astype(np.int64))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.ys), len(self.xs)

    @property
    def pixels(self) -> np.ndarray:
        """[rows, columns]: where each lies in the whole picture, flattened."""
        return self.ys[:, None] * self.size.width + self.xs


def lens(camera: Camera, size: Size) -> np.ndarray:
    """[4, 3]: the eye, the ray through pixel (0, 0), and that ray's change per column and per row."""
    right, down, forward = camera.axes()
    right, down = right / camera.focal(size), down / camera.focal(size)
    corner = forward + right * (0.5 - size.width / 2) + down * (0.5 - size.height / 2)
    return np.array([camera.position, corner, right, down], dtype=np.float64)


def pixel_rays(camera: Camera, size: Size) -> np.ndarray:
    """[height, width, 3]"""
    (_, corner, across, down), (ys, xs) = lens(camera, size), np.indices(size[::-1])
    return corner + xs[..., None] * across + ys[..., None] * down


@inline
def pixel_ray(view: np.ndarray, x: float, y: float) -> Vec3:
    return along(along(vec(view, 1, 0), vec(view, 2, 0), x), vec(view, 3, 0), y)
