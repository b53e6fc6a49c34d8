"""VACE's control picture: inverse depth in grey, near in white, stretched to the full range in each frame.

VACE learned from the estimated depth of real video, and would paint a box as a crate. So figures take their shapes
from `mini`'s light fields, along the compiler's box-local rays.
"""

import numpy as np
import torch

from boxdream.renderer.compiler.maps import DEPTH, ControlMaps
from boxdream.renderer.mini.inputs import frame_inputs
from boxdream.renderer.mini.model import Mini
from boxdream.scene.rays import NEAR

SOFTENING = 2.0  # metres added to every depth, or one thing at the lens would leave all the rest black


def depth_picture(maps: ControlMaps, shapes: Mini) -> np.ndarray:
    """[rows, columns, 3] bytes"""
    depth, (pixel, _, _, rays, scale, _) = maps.scenery[DEPTH].copy(), maps.fragments
    for search in shapes.searches(frame_inputs(maps, torch.device("cpu"))):
        live, found = search()
        along = (found[:, 1] - rays[live, 6]) * scale[live]
        solid = (found[:, 0] > 0.5) & (along > NEAR)
        np.minimum.at(depth, pixel[live[solid]], along[solid])
    nearness = 1 / (depth + SOFTENING)
    grey = np.rint((nearness - nearness.min()) / max(np.ptp(nearness), 1e-6) * 255).astype(np.uint8)
    return np.repeat(grey.reshape(*maps.grid.shape, 1), 3, axis=2)
