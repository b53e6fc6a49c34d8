"""From Doom's screen to a true pinhole.

Doom fakes pitch by shearing its picture, and its pixels are not square. So its camera is held level, and each frame
is resampled into that of a camera that really tilts.
"""

import math

import numpy as np

from boxdream.scene import Camera, Size
from boxdream.scene.rays import lens

SCREEN, SCREEN_FOV = Size(1024, 768), 106  # degrees, across
FOCAL = SCREEN.width / 2 / math.tan(math.radians(SCREEN_FOV) / 2)  # pixels, both ways once heights are stretched
FOV, MOST_PITCH = 80.0, 18.0


def fov_for(size: Size) -> float:
    """FOV, but narrower for a picture so tall that it would pitch off the screen."""
    return 2 * math.degrees(math.atan(min(math.tan(math.radians(FOV) / 2), 0.47 * size.width / size.height)))


def sources(camera: Camera, size: Size) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel, its row and column on the screen."""
    _, corner, across, down = lens(Camera((0, 0, 0), 0, camera.pitch, 0, camera.fov), size).astype(np.float32)
    rays = corner + np.arange(size.height, dtype=np.float32)[:, None] * down
    ahead = rays[:, 1:2]
    columns = (rays[:, :1] + np.arange(size.width, dtype=np.float32) * across[0]) / ahead * FOCAL + SCREEN.width / 2
    rows = SCREEN.height / 2 - rays[:, 2:] / ahead * FOCAL
    return rows.astype(np.intp).clip(0, SCREEN.height - 1), columns.astype(np.intp).clip(0, SCREEN.width - 1)


def resample(screen: np.ndarray, camera: Camera, size: Size) -> np.ndarray:
    """The mean of four samples in each pixel."""
    rows, columns = sources(camera, Size(2 * size.width, 2 * size.height))
    fine = screen.reshape(-1, 3).take(rows * SCREEN.width + columns, axis=0).astype(np.uint16)
    return ((fine[::2, ::2] + fine[::2, 1::2] + fine[1::2, ::2] + fine[1::2, 1::2] + 2) // 4).astype(np.uint8)
