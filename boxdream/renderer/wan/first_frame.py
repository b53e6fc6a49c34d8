"""A world's first frame, at the size that Wan is working in."""

import math
from dataclasses import replace

import numpy as np
from PIL import Image, ImageOps

from boxdream.pictures import decode_first_frame
from boxdream.scene import FirstFrame, Scene, Size


def fitted(first: FirstFrame, size: Size, time: float) -> tuple[Scene, np.ndarray]:
    """The middle of the picture, and the view that shows just that."""
    picture = Image.fromarray(decode_first_frame(first.picture))
    kept = min(picture.height * size.width / size.height / picture.width, 1)  # the share of the width
    fov = 2 * math.degrees(math.atan(kept * math.tan(math.radians(first.camera.fov) / 2)))
    return Scene(replace(first.camera, fov=max(fov, 1)), first.boxes, time), np.asarray(ImageOps.fit(picture, size))
