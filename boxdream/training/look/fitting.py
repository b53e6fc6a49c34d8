"""From footage's boxes to those that `mini` is given."""

from dataclasses import replace

import numpy as np

from boxdream.scene import Box, Scene
from boxdream.scene.drawn import hover
from boxdream.scene.looks import LOOKS, WALL

STOUTEST = 1.25  # times a look's own proportions


def _snug(box: Box) -> Box:
    """Footage's box bounds a figure, gun and all. A world's box is the body, which the figure reaches out of."""
    if not (look := LOOKS.get(box.look)):
        return box
    (x, y, z), (width, depth, height) = box.position, box.size
    wide, deep = (side * STOUTEST * height / look.size[2] for side in look.size[:2])
    size = min(width / min(look.bounds[3], 1), wide), min(depth, deep), height
    return box._replace(position=(x, y, z - look.pickup * float(hover(height / 2))), size=size)


def fit_scene(scene: Scene) -> tuple[Scene, np.ndarray]:
    """Also, for each value of the frame's mask, the index of its box: -1 for none, and -2 for one that was left out.

    A look that `mini` lacks would be drawn as a solid box, where the footage shows a shape. So those are left out.
    """
    kept = np.array([box.look in LOOKS or box.look == WALL for box in scene.boxes], bool)
    boxes = tuple(_snug(box) for box, keep in zip(scene.boxes, kept, strict=True) if keep)
    return replace(scene, boxes=boxes), np.append(-1, np.where(kept, np.cumsum(kept) - 1, -2))
