"""Cutting out of a photograph what the library has no look for, and its trees."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps
from scipy.ndimage import find_objects, gaussian_filter, label, map_coordinates

from boxdream.agents.picture.detect import Detection
from boxdream.agents.picture.lift import facing_camera
from boxdream.agents.picture.skyline import View
from boxdream.agents.picture.stuff import Stuff
from boxdream.scene import Box, Camera, Size

SIDE, MARGIN = 256, 0.12  # pixels along a cut-out's longer side; what is shown round a detection, as a share of it
SCRAP, SPARSE = 0.1, 0.15  # the least piece, as a share of the largest; the least share of a box that a body fills
HAZY = 80  # what is bluer than green, and brighter than this, is sky or haze, and no leaf
CLOSE, BEHIND = 8, 1.35  # within these metres, depth parts a thing from clutter that is this many times as far
SHALLOW = 0.55  # of its width or its height, the most that a body is deep

Learner = Callable[[Image.Image], bytes]  # from a cut-out's picture to the file of a look that fills its box


class Cutout(NamedTuple):
    box: Box
    picture: Image.Image  # on a clear ground, as it is seen from the south


def _upright(camera: Camera, box: Box, size: Size) -> np.ndarray:
    """[2, rows, columns]: the pixels of the upright plane through the box's middle."""
    width, _, height = box.size
    columns, rows = (max(round(SIDE * side / max(width, height)), 4) for side in (width, height))
    down, across = (np.indices((rows, columns))[..., None] + 0.5) / np.reshape((rows, columns), (2, 1, 1, 1))
    right = np.array([math.cos(math.radians(box.yaw)), math.sin(math.radians(box.yaw)), 0])
    x, y, _ = camera.project(box.position + (across - 0.5) * width * right + (1 - down) * (0, 0, height), size)
    return np.stack([y, x]).clip(-4 * max(size), 4 * max(size)) - 0.5


def _main_pieces(mask: np.ndarray) -> np.ndarray:
    pieces = label(mask)[0]
    areas = np.bincount(pieces[mask], minlength=1)
    return mask & (areas > SCRAP * areas.max())[pieces]


def _colors(picture: Image.Image, at: np.ndarray) -> np.ndarray:
    return np.dstack([map_coordinates(band, at, order=1, mode="reflect") for band in picture.split()])


def _cut(rgb: np.ndarray, inside: np.ndarray, box: Box, depth: float) -> Cutout:
    """It is trimmed to what is `inside`, and stood on the ground."""
    ((rows, columns),), metre = find_objects(inside.astype(np.int8)), box.size[2] / len(inside)
    width, height = (max((own.stop - own.start) * metre, 0.05) for own in (columns, rows))
    shift = (columns.start + columns.stop - inside.shape[1]) / 2 * metre * np.exp(1j * math.radians(box.yaw))
    size = width, max(min(depth, width, height), 0.05), height
    box = box._replace(position=(box.position[0] + shift.real, box.position[1] + shift.imag, 0), size=size, color=None)
    return Cutout(box, ImageOps.expand(Image.fromarray(np.dstack([rgb, inside * np.uint8(255)])[rows, columns]), 1))


def _oval(shape: tuple[int, ...], seed: int) -> np.ndarray:
    """A crown's ragged outline. It is broad where it meets the ground."""
    down, across = (np.indices(shape) + 0.5) / np.reshape(shape, (2, 1, 1)) * 2 - 1
    noise = np.random.default_rng(seed).normal(size=shape)
    ragged = sum((own := gaussian_filter(noise, by)) / own.std() * share for by, share in ((12, 0.06), (3, 0.035)))
    return np.hypot(across, np.where(down < 0.2, (down - 0.2) / 1.17, (down - 0.2) / 1.2)) + ragged < 0.94


def cut_thing(
    picture: Image.Image, view: View, box: Box, found: Detection, segment: Callable[[np.ndarray], np.ndarray]
) -> Cutout:
    """The segmenter looks again, at the detection alone. If it finds no thing there, an oval of the picture serves."""
    size, margin = Size(*picture.size), np.tile(found.box[2:] - found.box[:2], 2) * MARGIN * (-1, -1, 1, 1)
    left, top, right, bottom = (found.box + margin).clip(0, size * 2).astype(int).tolist()
    thing = segment(np.asarray(picture.crop((left, top, right, bottom)))) == Stuff.THING
    stood = facing_camera(view.camera, size, box, found.box)
    at = _upright(view.camera, stood, size)
    inside = map_coordinates(thing * 1.0, at - np.reshape((top, left), (2, 1, 1)), order=1) > 0.5
    depth = map_coordinates(view.depth, at * len(view.depth) / size.height, order=0, mode="nearest")
    if inside.any() and 0 < (usual := np.percentile(depth[inside], 40)) < CLOSE:
        inside &= depth < usual * BEHIND
    inside = _main_pieces(inside) if inside.mean() > SPARSE else _oval(inside.shape, 0)
    return _cut(_colors(picture, at), inside, stood, min(*box.size[:2], SHALLOW * min(stood.size[::2])))


def cut_tree(picture: Image.Image, view: View, box: Box) -> Cutout | None:
    """None if there is too little foliage there to be one."""
    at = _upright(view.camera, box, Size(*picture.size))
    rgb, scale = _colors(picture, at), len(view.stuff) / picture.height
    leaves = map_coordinates((view.stuff == Stuff.TREE) * 1.0, at * scale, order=1, mode="reflect")
    leaves *= gaussian_filter(((rgb[..., 2] < rgb[..., 1]) | (rgb[..., 2] < HAZY)) * 1.0, 1.5)
    inside = _main_pieces((leaves > 0.6) & _oval(leaves.shape, round(box.size[2] * 100)))
    rooted = inside[-len(inside) // 8 :].any()
    return _cut(rgb, inside, box, box.size[1]) if rooted and inside.mean() > 2.5 * SPARSE else None
