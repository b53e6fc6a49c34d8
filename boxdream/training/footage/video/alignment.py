"""Comparing two camera paths that are each in a frame and at a scale of their own."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation


class Misfit(NamedTuple):
    rotation: float  # the median, in degrees
    path: float  # the root mean square, as a share of the first path's length
    scale: float  # what the second path was multiplied by


def length(centres: np.ndarray) -> float:
    return float(np.linalg.norm(np.diff(centres, axis=0), axis=1).sum())


def misfit(first: np.ndarray, second: np.ndarray) -> Misfit:
    """Of poses [n, 3 or 4, 4], after the one rotation, scale and shift that best lay the second on the first."""
    offsets = Rotation.from_matrix(first[:, :3, :3] @ second[:, :3, :3].transpose(0, 2, 1))
    turn = offsets.mean()
    there, here = (poses[:, :3, 3] - poses[:, :3, 3].mean(axis=0) for poses in (first, second))
    here = turn.apply(here)
    scale = max(float((there * here).sum() / max(np.square(here).sum(), 1e-12)), 0)
    path = np.sqrt(np.square(there - scale * here).sum(axis=1).mean()) / max(length(there), 1e-9)
    return Misfit(float(np.degrees(np.median((offsets * turn.inv()).magnitude()))), float(path), scale)
