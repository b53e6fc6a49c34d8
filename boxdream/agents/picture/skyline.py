"""What stands round the camera, degree by degree: how far off it is, and how high it reaches."""

from typing import NamedTuple

import numpy as np

from boxdream.agents.picture.ground import size_of
from boxdream.scene import Camera, Vec3
from boxdream.scene.rays import pixel_rays

STEP = np.radians(1.0)
NEAREST, FAR, FARTHEST = 2.5, 32.0, 54.0  # metres. Past the last, the haze is too thick to undo.
THINNEST = 0.03  # of a picture's height: less of some stuff than this, in one direction, is noise
APART = 0.03  # a gap of this slope parts two stretches of it


class View(NamedTuple):
    """A photograph as it has been read. The camera is over the origin, and faces north."""

    rgb: np.ndarray
    camera: Camera
    stuff: np.ndarray
    depth: np.ndarray

    def points(self) -> np.ndarray:
        return self.camera.position + pixel_rays(self.camera, size_of(self.stuff)) * self.depth[..., None]

    def color(self, mask: np.ndarray, brighter_than: float = 50) -> Vec3:
        """That of the pixels at this percentile of brightness. It is grey if there are none."""
        pixels = self.rgb[mask] if mask.any() else np.full((1, 3), 150)
        order = pixels.sum(axis=1).argsort()
        low, high = (int(len(order) * (brighter_than + side) / 100) for side in (-15, 15))
        red, green, blue = np.median(pixels[order[low : high + 1]], axis=0) / 255
        return float(red), float(green), float(blue)


class Skyline(NamedTuple):
    """From left to right, in the directions that have any."""

    bearing: np.ndarray  # radians to the right of north
    reach: np.ndarray  # metres along the ground
    top: np.ndarray  # metres
    cut: np.ndarray  # whether it goes on above the picture


def bearings(view: View) -> np.ndarray:
    rays = pixel_rays(view.camera, size_of(view.stuff))
    return np.arctan2(rays[..., 0], rays[..., 1])


def _largest_stretch(mask: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    ordered = np.sort(slopes[mask])
    stretch = max(np.split(ordered, np.flatnonzero(np.diff(ordered) > APART) + 1), key=len)
    return mask & (slopes >= stretch[0]) & (slopes <= stretch[-1])


def skyline(view: View, mask: np.ndarray, beyond: float = 40, nearest: float = NEAREST, whole: bool = True) -> Skyline:
    """The reach is `beyond` that percentile of the pixels. What is far is brought nearer, and so is made smaller.

    What is `whole` is not joined to a stray patch above or below it, such as a cloud that was taken for leaves.
    """
    size, eye = size_of(mask), view.camera.position[2]
    rays, steps = pixel_rays(view.camera, size), np.floor(bearings(view) / STEP).astype(int)
    along = np.hypot(rays[..., 0], rays[..., 1])
    slopes = rays[..., 2] / along
    spare, found = FARTHEST - FAR, []
    mask = mask & (view.depth > 0) & (np.abs(steps) * STEP < 1.3)
    for step in np.unique(steps[mask]):
        own = mask & (steps == step)
        own = _largest_stretch(own, slopes) if whole else own
        if own.sum() > THINNEST * size.height * STEP * view.camera.focal(size):
            reach = max(float(np.percentile(along[own] * view.depth[own], beyond)), nearest)
            reach = reach if reach < FAR else FARTHEST - spare * spare / (reach - FAR + spare)
            found.append(((step + 0.5) * STEP, reach, eye + reach * slopes[own].max(), own[:3].any()))
    table = np.array(found).reshape(-1, 4).T
    return Skyline(table[0], table[1], table[2], table[3] > 0)


def runs(line: Skyline, jump: float) -> list[np.ndarray]:
    """Its indices, split at each gap, and wherever the reach changes by that factor."""
    breaks = (np.diff(line.bearing) > 2.5 * STEP) | (np.abs(np.diff(np.log(line.reach))) > np.log(jump))
    return [run for run in np.split(np.arange(len(line.reach)), np.flatnonzero(breaks) + 1) if len(run) > 1]


def heading(bearing: np.ndarray | float) -> np.ndarray:
    return np.stack([np.sin(bearing), np.cos(bearing)], axis=-1)
