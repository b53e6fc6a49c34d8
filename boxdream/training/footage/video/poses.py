"""The camera's path and lens, from features. It is in a frame and at a scale of its own, until ground.py places it."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pycolmap
from scipy.spatial.transform import Rotation

from boxdream.agents.picture.lift import usual_focal
from boxdream.scene import Size
from boxdream.training.footage.video import SHORTEST, Doubt
from boxdream.training.footage.video.alignment import misfit
from boxdream.training.footage.video.features import Features, shared

LEAST_POINTS, STILL, TRIPOD, BLURRED = 25, 0.6, 0.7, 1.2  # shared by two frames; then three limits, in pixels
SWAY = 0.1  # a share of the picture: a hand that sways less than this shows nothing of the lens
FIRM = 40  # reconstructed points in a frame
AGREED = 1.0, 0.02  # degrees, and a share of the path's length
GAPS = (1, 2, 4, 7, 11, 16, 24)  # between frames that are matched


class Path3D(NamedTuple):
    first: int  # of the frames that it covers
    rotations: np.ndarray  # [frames, 3, 3], camera to world
    centres: np.ndarray  # [frames, 3]
    focal: float | None  # in pixels; a still camera does not show it
    points: list[np.ndarray]  # [n, 3] for each frame: the scenery that it sees; none, if the camera stays in one place


def _pairs(features: Sequence[Features], gap: int) -> list[tuple[np.ndarray, np.ndarray]]:
    pairs = [(a, b, *shared(a, b)) for a, b in zip(features, features[gap:], strict=False)]
    return [(a.spots[i], b.spots[j]) for a, b, i, j in pairs if len(i) >= LEAST_POINTS]


def is_still(features: Sequence[Features]) -> bool:
    pairs = _pairs(features, min(len(features) - 1, 20))
    moved = [np.median(np.linalg.norm(a - b, axis=1)) for a, b in pairs]
    return len(pairs) >= len(features) - 20 and bool(moved) and max(moved) < STILL


def _turn(a: np.ndarray, b: np.ndarray, focal: float, size: Size) -> tuple[Rotation, np.ndarray]:
    """The rotation from the second view to the first, and what it leaves of each point's motion, in pixels."""
    first, second = (np.column_stack([spots - np.divide(size, 2), np.full(len(spots), focal)]) for spots in (a, b))
    first, second = (rays / np.linalg.norm(rays, axis=1, keepdims=True) for rays in (first, second))
    left = np.zeros(len(a))
    for _ in range(3):
        turn = Rotation.align_vectors(first, second, 1 / (1 + left) ** 2)[0]
        left = np.linalg.norm(turn.apply(second) - first, axis=1) * focal
    return turn, left


def _on_a_tripod(features: Sequence[Features], size: Size) -> Path3D | None:
    """A camera that only turns gives no parallax, so structure from motion cannot work."""
    pairs = _pairs(features, 8)[::4]

    def missed(focal: float) -> list[float]:
        return [float(np.percentile(_turn(a, b, focal, size)[1], 70)) for a, b in pairs]

    focal = min(np.geomspace(0.35, 2.5, 80) * max(size), key=lambda focal: sum(missed(focal)))
    if not pairs or max(missed(focal)) > TRIPOD:
        return None
    steps = _pairs(features, 1)
    if np.ptp(np.cumsum([np.median(b - a, axis=0) for a, b in steps], axis=0), axis=0).max() < SWAY * max(size):
        focal = usual_focal(size)
    turns = [Rotation.identity()]
    for a, b in steps:
        turns.append(turns[-1] * _turn(a, b, focal, size)[0])
    return Path3D(0, Rotation.concatenate(turns).as_matrix(), np.zeros((len(turns), 3)), float(focal), [])


def _reconstruct(features: Sequence[Features], size: Size) -> list[pycolmap.Reconstruction]:
    with tempfile.TemporaryDirectory() as folder:
        return _run_colmap(features, size, Path(folder))


def _run_colmap(features: Sequence[Features], size: Size, folder: Path) -> list[pycolmap.Reconstruction]:
    pycolmap.logging.minloglevel = 3
    pycolmap.set_random_seed(0)
    with pycolmap.Database.open(path := folder / "features.db") as database:
        lens = [0.7 * max(size), size.width / 2, size.height / 2]
        camera = database.write_camera(pycolmap.Camera(model="SIMPLE_PINHOLE", params=lens, **size._asdict()))
        for i, own in enumerate(features):
            database.write_image(pycolmap.Image(name=str(i), camera_id=camera, image_id=i + 1), True)
            database.write_keypoints(i + 1, own.spots.astype(np.float32))
            for j in (i - gap for gap in GAPS if gap <= i):
                if len(matches := np.column_stack(shared(features[j], own))) >= LEAST_POINTS:
                    database.write_matches(j + 1, i + 1, matches.astype(np.uint32))
    checks = {"ransac": {"max_error": 1.5, "random_seed": 0}, "detect_watermark": False}
    pycolmap.geometric_verification(path, two_view_geometry_options=checks)
    options = pycolmap.IncrementalPipelineOptions(
        extract_colors=False, random_seed=0, max_num_models=3, init_num_trials=30, max_runtime_seconds=300
    )
    options.mergedict({"ba_global_frames_ratio": 1.4, "ba_global_points_ratio": 1.4, "ba_global_max_refinements": 2})
    options.mergedict(
        {"ba_local_max_num_iterations": 10, "ba_global_max_num_iterations": 30, "ba_local_max_refinements": 1}
    )
    # Players and walkers go straight ahead, which COLMAP's defaults will not start from.
    options.mapper.mergedict({"init_min_tri_angle": 5, "init_max_forward_motion": 1, "init_min_num_inliers": 50})
    options.mapper.mergedict({"filter_max_reproj_error": 2, "abs_pose_max_error": 4, "abs_pose_min_num_inliers": 15})
    return list(pycolmap.incremental_mapping(path, folder, folder, options).values())


def _firm_run(model: pycolmap.Reconstruction, least: int = FIRM) -> range:
    """The longest run of frames that were each placed by enough points."""
    firm = sorted(id_ - 1 for id_ in model.reg_image_ids() if model.images[id_].num_points3D >= least)
    runs = np.split(firm, np.flatnonzero(np.diff(firm) > 1) + 1)
    return range(int(run[0]), int(run[-1]) + 1) if len(run := max(runs, key=len)) else range(0)


def _poses(model: pycolmap.Reconstruction, frames: Sequence[int]) -> np.ndarray:
    return np.array([model.images[i + 1].cam_from_world().inverse().matrix() for i in frames])


def _confirmed(model: pycolmap.Reconstruction, run: range, features: Sequence[Features], size: Size) -> range:
    """A wrong reconstruction can fit its points well. But it seldom comes out the same from half of them."""
    best = range(0)
    for parity in range(2):
        half = [Features(own.ids[own.ids % 2 == parity], own.spots[own.ids % 2 == parity]) for own in features]
        for other in _reconstruct(half, size) if len(best) < len(run) / 2 else ():
            second = _firm_run(other, FIRM // 2)
            both = range(max(run.start, second.start), min(run.stop, second.stop))
            if (
                len(both) > max(len(best), 2)
                and np.less(misfit(_poses(model, both), _poses(other, both))[:2], AGREED).all()
            ):
                best = both
    return best


def recover_path(features: Sequence[Features], size: Size) -> Path3D:
    count = len(features)
    if is_still(features):
        return Path3D(0, np.tile(np.eye(3), (count, 1, 1)), np.zeros((count, 3)), None, [])
    if len(_pairs(features, 1)) == count - 1 and (path := _on_a_tripod(features, size)):
        return path
    model = max(_reconstruct(features, size), key=lambda model: len(_firm_run(model)), default=None)
    if not model or len(run := _firm_run(model)) < SHORTEST:
        raise Doubt("the camera could not be placed: the scenery shows too little detail, or too little parallax")
    if (error := model.compute_mean_reprojection_error()) > BLURRED:
        raise Doubt(f"the scenery does not hold together: its points miss by {error:.1f} pixels")
    if len(run := _confirmed(model, run, features, size)) < SHORTEST:
        raise Doubt("two reconstructions of the camera's path disagree")
    images = [model.images[i + 1] for i in run]
    poses = _poses(model, run)
    places = {id_: point.xyz for id_, point in model.points3D.items()}
    points = [
        np.reshape([places[p.point3D_id] for p in image.points2D if p.has_point3D()], (-1, 3)) for image in images
    ]
    return Path3D(run.start, poses[:, :, :3], poses[:, :, 3], float(images[0].camera.focal_length), points)
