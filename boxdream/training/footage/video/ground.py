"""One world frame for a clip: level ground at z = 0, and metres from things of a known size."""

import math
from collections.abc import Sequence

import numpy as np

from boxdream.agents.picture.detect import Detection
from boxdream.agents.picture.lift import EYE, fit_camera
from boxdream.agents.picture.things import THINGS
from boxdream.scene import Camera, Size
from boxdream.training.footage.video import Doubt
from boxdream.training.footage.video.instances import Track
from boxdream.training.footage.video.lifting import is_whole, stature
from boxdream.training.footage.video.poses import Path3D

SAMPLES, LEAST_ON_GROUND, TRIALS = 24, 30, 400
SUNK, MOST_SUNK = 0.25, 0.25  # a share of the camera's height; of a frame's points
STEEPEST, JUMP = 0.2, 8.0  # radians between the ground and the way the camera is held; times the usual step


def _cameras(rotations: np.ndarray, centres: np.ndarray, fov: float) -> list[Camera]:
    return [Camera.from_matrix(np.column_stack([r, c]), fov) for r, c in zip(rotations, centres, strict=True)]


def _fixed(path: Path3D, tracks: Sequence[Track], size: Size) -> list[Camera]:
    """The camera's height and pitch are those at which the things seen from one bearing have their usual sizes."""
    seen = [(frame, Detection(t.label, 1, box)) for t in tracks for frame, box in zip(t.frames, t.boxes, strict=True)]
    seen = [(frame, found) for frame, found in seen if is_whole(found.box, size)]
    if not seen:
        raise Doubt(
            "the camera stays in one place, and nothing of a known size stands wholly in view to give the scale"
        )
    ahead = path.rotations[:, :, 2]
    alike = ahead @ ahead[[frame for frame, _ in seen]].T > math.cos(math.radians(1))
    chosen = np.flatnonzero(alike[reference := alike.sum(axis=1).argmax()])
    chosen = chosen[np.unique(np.linspace(0, len(chosen) - 1, SAMPLES).astype(int))]
    camera = fit_camera([seen[i][1] for i in chosen], size, path.focal)
    rotations = camera.axes().T @ path.rotations[reference].T @ path.rotations
    return _cameras(rotations, path.centres + camera.position, camera.fov)


def _plane(path: Path3D) -> tuple[np.ndarray, float]:
    """The ground's normal and its offset. Cameras are held level, so up is near what their right axes all avoid."""
    right, held = path.rotations[:, :, 0], -path.rotations[:, :, 1].mean(axis=0)
    points, rng = np.unique(np.concatenate(path.points), axis=0), np.random.default_rng(0)
    below = points[(points - path.centres.mean(axis=0)) @ held < 0]
    best: tuple[int, np.ndarray] = 0, below
    for a, b, c in below[rng.integers(len(below), size=(TRIALS, 3))] if len(below) else ():
        normal = np.cross(b - a, c - a)
        normal *= np.sign(normal @ held) / max(np.linalg.norm(normal), 1e-12)
        heights = (path.centres - a) @ normal
        if heights.min() > 0 and normal @ held > 0.6 and np.abs(right @ normal).mean() < STEEPEST:
            rise = (below - a) @ normal / np.median(heights)
            on = np.abs(rise) < 0.04
            best = max(best, (on.sum() - (rise < -0.15).sum(), below[on]), key=lambda pair: pair[0])
    if best[0] < LEAST_ON_GROUND:
        raise Doubt("no level ground was found under the camera")
    normal = np.linalg.svd(best[1] - best[1].mean(axis=0), full_matrices=False)[2][2]
    normal *= np.sign(normal @ held)
    return normal, float(best[1].mean(axis=0) @ normal)


def place_cameras(path: Path3D, tracks: Sequence[Track], size: Size) -> tuple[list[Camera], list[np.ndarray]]:
    """Also each frame's points of the scenery. With nothing of a known size, a moving camera is at eye height."""
    if not path.points:
        return _fixed(path, tracks, size), []
    steps = np.linalg.norm(np.diff(path.centres, axis=0), axis=1)
    if steps.max() > JUMP * np.percentile(steps, 85):
        raise Doubt("the camera's path has a jump in it")
    (up, offset), first = _plane(path), path.rotations[0, :, 0]
    east = (first - up * (first @ up)) / np.linalg.norm(first - up * (first @ up))
    axes, origin = np.array([east, np.cross(up, east), up]), path.centres[0] - up * (path.centres[0] @ up - offset)
    fov = math.degrees(2 * math.atan(size.width / 2 / (path.focal or 1)))
    if not 10 < fov < 150:
        raise Doubt(f"the lens came out {fov:.0f} degrees wide")
    centres = (path.centres - origin) @ axes.T
    sunk = [
        ((own - origin) @ up < -SUNK * height).mean() for own, height in zip(path.points, centres[:, 2], strict=True)
    ]
    if np.percentile(sunk, 90) > MOST_SUNK:
        raise Doubt("the ground is not level, or the path's scale drifts: much of the scenery came out under it")
    scale = EYE / np.median(centres[:, 2])
    cameras = _cameras(axes @ path.rotations, centres * scale, fov)
    slim = [track for track in tracks if THINGS[track.label].size[1] < 1 and THINGS[track.label].spread <= 0.1]
    if ratios := [THINGS[t.label].size[2] / tall for t in slim if (tall := stature(t, cameras, size))]:
        scale *= np.median(ratios)
    return _cameras(axes @ path.rotations, centres * scale, fov), [(p - origin) @ axes.T * scale for p in path.points]
