"""One piece of video, all the way to a clip."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from boxdream.agents.picture.depth import Estimator, scenery_depth
from boxdream.agents.picture.detect import SURE, Detector
from boxdream.agents.picture.ground import ground_points
from boxdream.agents.picture.lift import body_color
from boxdream.agents.picture.models import StuffSegmenter
from boxdream.agents.picture.things import THINGS
from boxdream.scene import Box, Camera, Scene, Size
from boxdream.training.clip_format import ClipFrame
from boxdream.training.footage.video import Doubt
from boxdream.training.footage.video.features import Follower
from boxdream.training.footage.video.ground import place_cameras
from boxdream.training.footage.video.instances import FAINT, Track, follow
from boxdream.training.footage.video.lifting import lift_track
from boxdream.training.footage.video.masks import Segmenter
from boxdream.training.footage.video.poses import Path3D, recover_path

UNEXPLAINED = 0.5  # the share of sightings that may fit no box on the ground


class Models(NamedTuple):
    detect: Detector
    segment: Segmenter
    depth: Estimator | None
    stuff: StuffSegmenter


def _masks(rgb: np.ndarray, outlines: dict[int, np.ndarray], segment: Segmenter) -> np.ndarray:
    """`outlines` is by the box's index. Where two overlap, the one that stands lower in the picture is nearer."""
    mask, order = np.zeros(rgb.shape[:2], np.uint16), sorted(outlines, key=lambda index: outlines[index][3])
    for index, own in zip(order, segment(rgb, np.array([outlines[i] for i in order])) if order else (), strict=True):
        mask[own] = index + 1
    return mask


def _colored(boxes: dict[int, Box], track: Track, pictures: Sequence[np.ndarray]) -> dict[int, Box]:
    """From the frame that shows the thing largest."""
    best = (track.boxes[:, 2:] - track.boxes[:, :2]).prod(axis=1).argmax()
    color = body_color(Image.fromarray(pictures[track.frames[best]]), track.boxes[best])
    return {frame: box._replace(color=color) for frame, box in boxes.items()}


def _depth(
    rgb: np.ndarray, camera: Camera, points: np.ndarray | None, figures: np.ndarray, models: Models
) -> np.ndarray:
    """A camera that stays in one place has no `points`. Its picture is read as a photograph is."""
    guess = models.depth(rgb) if models.depth else None
    if points is not None:
        return scenery_depth(camera, points, figures, guess)
    stuff = models.stuff(rgb)
    return scenery_depth(camera, ground_points(camera, stuff), figures, guess, stuff)


def _follow_camera(pictures: Sequence[np.ndarray], movers: list[list[np.ndarray]], size: Size) -> Path3D:
    """Clouds drift, and a game's sky is in no true perspective. So a second try leaves out the picture's top half."""
    paths = []
    for ignored in ([], [np.array([0, 0, size.width, size.height / 2])]):
        try:
            paths.append(recover_path(list(map(Follower(), pictures, (own + ignored for own in movers))), size))
        except Doubt:
            if ignored and not paths:
                raise
        if paths and len(paths[0].centres) > len(pictures) / 2:
            break
    return max(paths, key=lambda path: len(path.centres))


def recover(
    times: np.ndarray, pictures: Sequence[np.ndarray], models: Models, tell: Callable[[str, float], object]
) -> Iterator[ClipFrame]:
    """Any Doubt comes before the first frame. `tell` is given each step's name, and the share that is done."""
    count, size, detections = len(pictures), Size(*pictures[0].shape[1::-1]), []
    for i, rgb in enumerate(pictures):
        tell("Detecting", 0.6 * i / count)
        detections.append([d for d in models.detect(Image.fromarray(rgb), FAINT) if d.label in THINGS])
    tell("Following the camera", 0.6)
    path = _follow_camera(pictures, [[d.box for d in found if d.score > SURE] for found in detections], size)
    count, kept = len(path.centres), slice(path.first, path.first + len(path.centres))
    times, pictures, detections = times[kept], pictures[kept], detections[kept]
    tracks = follow(pictures, detections, still=path.focal is None)
    cameras, points = place_cameras(path, tracks, size)
    lifted = [(track, lift_track(id_, track, cameras, times, size)) for id_, track in enumerate(tracks, 1)]
    if sum(len(t.frames) for t, own in lifted if not own) > max(
        UNEXPLAINED * sum(len(t.frames) for t in tracks), count
    ):
        raise Doubt("most of what was detected does not stand on the ground that was found")
    outlines = [dict(zip(*track.filled(), strict=True)) for track, own in lifted if own]
    boxes, depth = [_colored(own, track, pictures) for track, own in lifted if own], None

    if path.focal is None:  # one depth serves, from the picture with all that moves taken out
        empty = np.median(pictures[:: -(-count // 9)], axis=0).astype(np.uint8)
        parked = {
            i: np.median(list(o.values()), axis=0)
            for i, o in enumerate(outlines)
            if len({b.position for b in boxes[i].values()}) == 1
        }
        hidden = _masks(empty, parked, models.segment) > 0
        depth = _depth(empty, cameras[0], None, hidden, models)
    for i, (rgb, camera) in enumerate(zip(pictures, cameras, strict=True)):
        tell("Masks and depth", 0.75 + 0.25 * i / count)
        present = [j for j, own in enumerate(boxes) if i in own]
        mask = _masks(rgb, {k: outlines[j][i] for k, j in enumerate(present) if i in outlines[j]}, models.segment)
        if path.focal is not None:
            depth = _depth(rgb, camera, points[i] if points else None, mask > 0, models)
        yield ClipFrame(Scene(camera, tuple(boxes[j][i] for j in present), float(times[i])), rgb, depth, mask)
