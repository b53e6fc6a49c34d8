"""Reading the pictures that the labels name: plain files, views of panoramas, and what Qt's resource files hold."""

import io
import re
from pathlib import Path

import av
import numpy as np
from PIL import Image
from scipy.ndimage import map_coordinates

from boxdream.pictures import read_picture
from boxdream.scene import Camera, Size
from boxdream.scene.rays import pixel_rays

VIEW = Size(512, 384)


def _view(path: Path, yaw: float, fov: float = 80) -> Image.Image:
    with av.open(path) as file:
        light = next(file.decode(video=0)).to_ndarray()[..., :3].astype(float).clip(0)
    light *= 0.18 / np.median(light)
    shown = (light / (1 + light / 2)).clip(0, 1) ** (1 / 2.2) * 255
    east, north, up = np.moveaxis(pixel_rays(Camera((0, 0, 0), yaw, -5, 0, fov), VIEW), -1, 0)
    rows = (0.5 - np.arctan2(up, np.hypot(east, north)) / np.pi) * shown.shape[0]
    columns = (0.5 + np.arctan2(east, north) / (2 * np.pi)) * shown.shape[1]
    planes = [map_coordinates(shown[..., i], [rows, columns], order=1, mode="grid-wrap") for i in range(3)]
    return Image.fromarray(np.dstack(planes).astype(np.uint8))


def read_sample(root: Path, name: str) -> Image.Image:
    """A file anywhere under `root`. After a "#" come a panorama's yaw and fov, or which of a resource's pictures."""
    file, _, number = name.partition("#")
    path = min(root.rglob(file))
    if path.suffix == ".exr":
        return _view(path, *map(float, number.split(",")))
    if path.suffix == ".rcc":
        start = [found.start() for found in re.finditer(rb"(?s)RIFF....WEBP", path.read_bytes())][int(number)]
        data = path.read_bytes()[start:]
        return Image.open(io.BytesIO(data[: 8 + int.from_bytes(data[4:8], "little")])).convert("RGB")
    return read_picture(path, 1024)
