"""The picture that lets a user check the lift: detections in yellow, and the boxes and the ground in blue."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from PIL import Image, ImageDraw

from boxdream.agents.picture.detect import Detection
from boxdream.agents.picture.lift import corners
from boxdream.scene import Box, Camera, Size

_EDGES = [(i + up, (i + 1) % 4 + up) for i in range(4) for up in (0, 4)] + [(i, i + 4) for i in range(4)]
SQUARE, SQUARES = 2, 30  # metres, and how many to each side


def draw_overlay(
    picture: Image.Image, detections: Sequence[Detection], camera: Camera, boxes: Sequence[Box]
) -> Image.Image:
    overlay = picture.copy()
    pen, size = ImageDraw.Draw(overlay, "RGBA"), Size(*picture.size)

    def line(ends: np.ndarray, color: tuple[int, ...]) -> None:
        x, y, depth = camera.project(ends, size)
        if depth.min() > 0.2:
            pen.line([(x[0], y[0]), (x[1], y[1])], color)

    for x, y in product(range(-SQUARES, SQUARES), range(2 * SQUARES)):
        for end in ((x + 1, y, 0), (x, y + 1, 0)):
            line(np.array([(x, y, 0), end]) * SQUARE, (90, 220, 255, 60))
    for found, box in zip(detections, boxes, strict=True):
        pen.rectangle(found.box.tolist(), outline="yellow")
        for edge in _EDGES:
            line(corners(box)[list(edge)], (60, 200, 255, 255))
        caption = f"{found.label}, {np.hypot(*box.position[:2]):.0f} m"
        spot = min(found.box[0], size.width - pen.textlength(caption, font_size=13) - 2), max(found.box[1] - 16, 0)
        pen.text(spot, caption, "yellow", font_size=13, stroke_width=2, stroke_fill="black")
    return overlay
