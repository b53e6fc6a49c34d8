"""The picture that lets a user check a lift: stuff tinted, detections in yellow, and boxes and ground in blue."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from boxdream.agents.picture.detect import Detection
from boxdream.agents.picture.lift import corners
from boxdream.agents.picture.skyline import View
from boxdream.agents.picture.stuff import Stuff
from boxdream.scene import Box, Camera, Size

_EDGES = np.array([(i + up, (i + 1) % 4 + up) for i in range(4) for up in (0, 4)] + [(i, i + 4) for i in range(4)])
SQUARE, SQUARES = 2, 30  # metres, and how many to each side of the camera
TINTS = "cyan", "orange", "blue", "lime", "purple", "red", "red", "orange", "white", "yellow"  # for each Stuff


def draw_lift(picture: Image.Image, camera: Camera, boxes: Sequence[Box], captions: Sequence[str]) -> Image.Image:
    overlay = picture.copy()
    pen, size = ImageDraw.Draw(overlay, "RGBA"), Size(*picture.size)

    def lines(ends: np.ndarray, color: tuple[int, ...]) -> np.ndarray:
        x, y, depth = camera.project(ends, size)
        shown = (depth.min(axis=1) > 0.2) & (x.max(axis=1) > 0) & (x.min(axis=1) < size.width)
        for line in (drawn := np.stack([x, y], axis=-1)[shown].reshape(-1, 4)).tolist():
            pen.line(line, color)
        return drawn.reshape(-1, 2)

    knots = np.mgrid[-SQUARES:SQUARES, -SQUARES:SQUARES, :1].reshape(3, -1).T
    knots += np.rint(np.multiply(camera.position, (1, 1, 0)) / SQUARE).astype(int)
    for step in ((1, 0, 0), (0, 1, 0)):
        lines(np.stack([knots, knots + step], axis=1) * SQUARE, (90, 220, 255, 60))
    for box, caption in zip(boxes, captions, strict=True):
        if len(spots := lines(corners(box)[_EDGES], (60, 200, 255, 255))):
            left, top = spots.min(axis=0)
            spot = np.clip(left, 0, max(size.width - pen.textlength(caption, font_size=13) - 2, 0)), max(top - 16, 0)
            pen.text(spot, caption, "yellow", font_size=13, stroke_width=2, stroke_fill="black")
    return overlay


def draw_overlay(
    picture: Image.Image, view: View, detections: Sequence[Detection], things: Sequence[Box], scenery: Sequence[Box]
) -> Image.Image:
    tints = Image.fromarray(np.array([ImageColor.getrgb(TINTS[kind]) for kind in Stuff], np.uint8)[view.stuff])
    boxes, names = [*things, *scenery], [*(found.label for found in detections), *(box.look for box in scenery)]
    captions = [f"{name}, {np.hypot(*box.position[:2]):.0f} m" for name, box in zip(names, boxes, strict=True)]
    overlay = draw_lift(Image.blend(picture, tints.resize(picture.size), 0.3), view.camera, boxes, captions)
    for found in detections:
        ImageDraw.Draw(overlay).rectangle(found.box.tolist(), outline="yellow")
    return overlay
