"""The scenery's depth: the ground plane, and whatever a depth model, known points or its stuff show to stand on it."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial import QhullError
from torch.nn import functional as F
from transformers import AutoModelForDepthEstimation

from boxdream.agents.picture.ground import fit_line, ground_nearness, size_of
from boxdream.agents.picture.stuff import LEVEL, Stuff
from boxdream.hub import load_for_pictures
from boxdream.scene import Camera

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
    if fit_line(known, nearness)[0] < 0:
        guess = 1 / guess.clip(1e-3)
    slope, intercept = fit_line(guess[rows, columns], nearness)
    return guess * slope + intercept


def _upright(stuff: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """Each pixel is as near as the first ground below it, or as the picture's foot."""
    rows = np.where(np.isin(stuff, LEVEL), np.arange(len(stuff))[:, None], len(stuff) - 1)
    return np.take_along_axis(ground, np.minimum.accumulate(rows[::-1])[::-1], axis=0)


def scenery_depth(
    camera: Camera, known: np.ndarray, figures: np.ndarray, guess: np.ndarray | None, stuff: np.ndarray | None = None
) -> np.ndarray:
    """In metres, with 0 for the sky. `known` [n, 3] is points of the scenery, and `figures` the pixels that hide it."""
    ground = ground_nearness(camera, size := size_of(figures))
    x, y, depth = camera.project(known, size)
    framed = np.flatnonzero((depth > 0.2) & (x >= 0) & (x < size.width) & (y >= 0) & (y < size.height))[:600]
    x, y, nearness, found = x[framed], y[framed], 1 / depth[framed], None
    if len(framed) >= 8 and guess is not None:
        found = _aligned(guess, y.astype(int), x.astype(int), nearness)
    elif len(framed) >= 8 and known[:, 2].any():
        try:
            found = LinearNDInterpolator(np.column_stack([x, y]), nearness, 0)(*np.indices(ground.shape)[::-1])
        except QhullError:
            found = None
    if stuff is None:
        best = ground if found is None else np.where((found > ground * STANDING) & ~figures, found, ground)
    else:
        standing = np.maximum(_upright(stuff, ground) if found is None else found, ground).clip(SKY * 1.01)
        best = np.where(np.isin(stuff, (Stuff.SKY, *LEVEL)) | figures, ground, standing)
    return np.where(best > SKY, 1 / best.clip(SKY), 0)
