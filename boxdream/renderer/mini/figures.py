"""From what the light fields found to what the painter lights: each figure's share of a pixel, and its surface."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from torch import Tensor

from boxdream.renderer.compiler.maps import DEPTH, LAYERS, Fragments
from boxdream.renderer.mini.inputs import CHANNELS, FIGURE, GLOSS, GLOW, Frame, column, describe
from boxdream.scene import Vec3
from boxdream.scene.rays import NEAR, along, dot, kernel, scaled, vec

CONTACT = 0.05  # metres of error allowed in a figure's depth where it touches the scenery
UNSEEN = 0.002  # a smaller share of a pixel than this is not painted

# Some fragments' indexes, and [n, 11]: the opacity, distance, normal, colour, tint, gloss and glow found on them.
Hits = tuple[np.ndarray, np.ndarray]
_NONE = np.zeros(0, np.int64), np.zeros((0, 11), np.float32)


class Figures(NamedTuple):
    pixel: Tensor  # [n]
    share: Tensor  # [n, 1]
    description: Tensor  # [n, CHANNELS]
    albedo: Tensor  # [n, 3]
    clear: Tensor  # [pixels, 1]: the share that is left to the scenery


def join_hits(hits: Iterable[Hits]) -> Hits:
    live, found = map(np.concatenate, zip(_NONE, *hits, strict=True))
    return live, found


def place_figures(frame: Frame, hits: Iterable[Hits]) -> Figures:
    maps, camera = frame.maps, frame.maps.scene.camera
    boxes = np.hstack([maps.drawn.axes.reshape(-1, 9), maps.drawn.color])
    view = tuple(camera.axes()[2]), float(camera.position[2])
    return Figures(*map(frame.tensor, _place(maps.fragments, maps.scenery, boxes, *view, *join_hits(hits))))


@kernel
def _place(
    fragments: Fragments,
    scenery: np.ndarray,
    boxes: np.ndarray,
    forward: Vec3,
    eye_height: float,
    live: np.ndarray,
    found: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    count, pixels = len(live), scenery.shape[1]
    hits, clear = np.full((pixels, LAYERS), -1, np.int32), np.ones((pixels, 1), np.float32)
    opacities, depths = np.empty(count), np.empty(count)
    for i, fragment in enumerate(live):
        pixel, layer = fragments.pixel[fragment], fragments.layer[fragment]
        depth = (found[i, 1] - fragments.rays[fragment, 6]) * fragments.scale[fragment]
        opacities[i] = found[i, 0] * min(max((scenery[DEPTH, pixel] - depth) / CONTACT + 1.5, 0), 1) * (depth > NEAR)
        hits[pixel, layer], depths[i] = i, depth + layer * 1e-4

    shown, shares, n = np.empty(count, np.int64), np.empty((count, 1), np.float32), 0
    description, albedo = np.empty((count, CHANNELS), np.float32), np.empty((count, 3), np.float32)
    for i, fragment in enumerate(live):
        pixel, box, share = fragments.pixel[fragment], fragments.box[fragment], opacities[i]
        for layer in range(LAYERS):
            other = hits[pixel, layer]
            if other >= 0 and depths[other] < depths[i]:
                share *= 1 - opacities[other]
        if share < UNSEEN:
            continue
        normal = along(scaled(vec(boxes, box, 0), found[i, 2]), vec(boxes, box, 3), found[i, 3])
        normal, ray = along(normal, vec(boxes, box, 6), found[i, 4]), column(scenery, 0, pixel)
        distance = depths[i] / dot(ray, forward)
        height = eye_height + ray[2] * distance
        describe(description, n, FIGURE, ray, normal, distance, height, fragments.skyline[fragment])
        description[n, GLOSS], description[n, GLOW] = found[i, 9], found[i, 10]
        for k in range(3):
            albedo[n, k] = found[i, 5 + k] + boxes[box, 9 + k] * found[i, 8]
        clear[pixel, 0] -= share
        shown[n], shares[n, 0], n = pixel, share, n + 1
    return shown[:n], shares[:n], description[:n], albedo[:n], clear
