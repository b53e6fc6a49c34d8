"""A picture's whole way to what the author puts in a world."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from boxdream.agents.author.sighted import Sighted
from boxdream.agents.picture.detect import Detector
from boxdream.agents.picture.lift import lift
from boxdream.agents.picture.overlay import draw_overlay
from boxdream.agents.picture.things import THINGS
from boxdream.pictures import as_png
from boxdream.scene import Box, Camera, Size
from boxdream.scene.setting import PICTURE_SIDE

MOST_THINGS, HEAD_HIGH = 40, 2.5


class Sight(NamedTuple):
    sighted: Sighted
    overlay: bytes  # a PNG file
    left_out: list[str]  # classes that were found, and have no place on the ground


def _standpoint(camera: Camera, size: Size, boxes: Sequence[Box]) -> float:
    """How far north the player starts: at the camera's foot, or where a high one's view of the ground begins."""
    dip = math.atan(size.height / 2 / camera.focal(size)) - math.radians(camera.pitch)
    north = camera.position[2] / math.tan(dip) if camera.position[2] > HEAD_HIGH and dip > 0.1 else 0
    return min([north, *(box.position[1] - math.hypot(*box.size[:2]) / 2 - 0.5 for box in boxes)])


def look_at(picture: Image.Image, detector: Path, file: str) -> Sight:
    """`file` is the name that the first frame will have."""
    found = Detector(detector)(picture)
    kept = [detection for detection in found if detection.label in THINGS][:MOST_THINGS]
    camera, boxes = lift(picture, kept)
    overlay, north = draw_overlay(picture, kept, camera, boxes), _standpoint(camera, Size(*picture.size), boxes)
    things = tuple(
        (detection.label.replace(" ", "_"), box._replace(position=(box.position[0], box.position[1] - north, 0)))
        for detection, box in zip(kept, boxes, strict=True)
    )
    (first := picture.copy()).thumbnail((PICTURE_SIDE, PICTURE_SIDE), Image.Resampling.LANCZOS)
    sighted = Sighted(file, as_png(first), replace(camera, position=(0, -north, camera.position[2])), things)
    return Sight(sighted, as_png(overlay), sorted({detection.label for detection in found} - THINGS.keys()))
