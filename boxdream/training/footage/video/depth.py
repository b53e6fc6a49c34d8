"""The scenery's depth: the ground plane, and whatever a depth model or the reconstructed points show to stand on it."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial import QhullError
from scipy.stats import theilslopes
from torch.nn import functional as F
from transformers import AutoModelForDepthEstimation

from boxdream.hub import load_for_pictures
from boxdream.scene import Camera, Size
from boxdream.scene.rays import lens

Estimator = Callable[[np.ndarray], np.ndarray]  # a picture to depth or its inverse, at any scale
STANDING, SKY = 1.15, 1 / 200  # how much nearer than the ground a thing must be; the least inverse depth


def depth_model(folder: Path, device: torch.device) -> Estimator:
    model, processor = load_for_pictures(folder, AutoModelForDepthEstimation, "a depth model", device)

    @torch.inference_mode()
    def estimate(rgb: np.ndarray) -> np.ndarray:
        found = model(processor(images=rgb, return_tensors="pt")["pixel_values"].to(device)).predicted_depth
        return F.interpolate(found[None].float(), rgb.shape[:2], mode="bilinear")[0, 0].cpu().numpy()

    return estimate


def _aligned(guess: np.ndarray, rows: np.ndarray, columns: np.ndarray, nearness: np.ndarray) -> np.ndarray | None:
    """A model's output as inverse metres, from pixels where that is known. Models give depth or its inverse."""
    known = guess[rows, columns]
    if np.ptp(known) == 0 or np.ptp(nearness) == 0:
        return None
    if theilslopes(nearness, known).slope < 0:
        guess = 1 / guess.clip(1e-3)
    line = theilslopes(nearness, guess[rows, columns], method="joint")
    return guess * line.slope + line.intercept


def scenery_depth(
    rgb: np.ndarray, camera: Camera, known: np.ndarray, figures: np.ndarray, estimate: Estimator | None
) -> np.ndarray:
    """In metres, with 0 for the sky. `known` [n, 3] is points of the scenery, and `figures` the pixels that hide it."""
    size, (ys, xs) = Size(*rgb.shape[1::-1]), np.indices(rgb.shape[:2])
    _, corner, across, down = lens(camera, size)
    ground = (-(corner[2] + xs * across[2] + ys * down[2]) / max(camera.position[2], 0.05)).clip(0)
    x, y, depth = camera.project(known, size)
    framed = np.flatnonzero((depth > 0.2) & (x >= 0) & (x < size.width) & (y >= 0) & (y < size.height))[:600]
    x, y, nearness, found = x[framed], y[framed], 1 / depth[framed], None
    if len(framed) >= 8 and estimate:
        found = _aligned(estimate(rgb), y.astype(int), x.astype(int), nearness)
    elif len(framed) >= 8 and known[:, 2].any():
        try:
            found = LinearNDInterpolator(np.column_stack([x, y]), nearness, 0)(xs, ys)
        except QhullError:
            found = None
    best = ground if found is None else np.where((found > ground * STANDING) & ~figures, found, ground)
    return np.where(best > SKY, 1 / best.clip(SKY), 0)
