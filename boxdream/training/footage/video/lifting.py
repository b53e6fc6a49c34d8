"""From a track of detections to an upright box that stands on the ground, with its heading and its velocity."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from boxdream.agents.picture.lift import box_corners, outlines
from boxdream.agents.picture.things import THINGS
from boxdream.scene import SLOTS, Box, Camera, Size
from boxdream.scene.rays import lens
from boxdream.training.footage.video.instances import Track

SMOOTHING, WALKING, STRIDE = 0.25, 0.4, 1.45  # seconds; m/s; metres in two steps
PARKED = 0.2  # how far a static thing's detections stray from its box, as a share of their size
PARTLY = 0.15  # how far from its usual height a thing may seem, before it is taken to be partly hidden
FARTHEST, OUTSIZE = 150.0, 2.5  # metres; times its usual height, either way


def is_whole(box: np.ndarray, size: Size) -> bool:
    return bool(box[:2].min() > 2 and (box[2:] < np.subtract(size, 3)).all())


def _ray(camera: Camera, size: Size, x: float, y: float) -> np.ndarray:
    _, corner, across, down = lens(camera, size)
    return corner + (x - 0.5) * across + (y - 0.5) * down


def _foot(camera: Camera, size: Size, box: np.ndarray, height: float) -> np.ndarray:
    """Where the middle of a detection's lower edge meets the ground; or its upper, if the frame cuts off the feet."""
    cut = box[3] > size.height - 3
    ray, drop = _ray(camera, size, (box[0] + box[2]) / 2, box[1 if cut else 3]), height * cut - camera.position[2]
    along = drop / ray[2] if drop * ray[2] > 0 else np.inf
    if cut:  # a head near the horizon says little, and the feet are nearer than the frame's edge
        along = min(along, height * camera.focal(size) / max(box[3] - box[1], 1))
    return np.add(camera.position, ray * min(along, FARTHEST))[:2]


def _heights(track: Track, cameras: Sequence[Camera], size: Size) -> np.ndarray:
    """How tall each detection is, if it is flat and stands on the ground. NaN where it does not show that."""
    heights = np.full(len(track.frames), np.nan)
    for i, (frame, box) in enumerate(zip(track.frames, track.boxes, strict=True)):
        camera, top = cameras[frame], _ray(cameras[frame], size, (box[0] + box[2]) / 2, box[1])
        away = np.linalg.norm(_foot(camera, size, box, 0) - camera.position[:2])
        if is_whole(box, size) and away < FARTHEST / 2:
            heights[i] = camera.position[2] + top[2] * away / np.hypot(*top[:2])
    return np.where(heights > 0, heights, np.nan)


def stature(track: Track, cameras: Sequence[Camera], size: Size) -> float | None:
    heights = _heights(track, cameras, size)
    return None if np.isnan(heights).all() else float(np.nanmedian(heights))


class _Fit:
    def __init__(self, track: Track, cameras: Sequence[Camera], size: Size) -> None:
        self.cameras, self.size, self.seen = [cameras[frame] for frame in track.frames], size, track.boxes
        self.usual, self.whole = np.array(THINGS[track.label].size), [is_whole(box, size) for box in track.boxes]

    def feet(self, boxes: np.ndarray, height: float) -> np.ndarray:
        return np.array([_foot(c, self.size, box, height) for c, box in zip(self.cameras, boxes, strict=True)])

    def shown(self, places: np.ndarray, scale: float, yaws: np.ndarray) -> np.ndarray:
        points = box_corners(places, np.tile(self.usual * scale, (len(places), 1)), yaws)
        boxes = np.array([outlines(c, self.size, own) for c, own in zip(self.cameras, points, strict=True)])
        return boxes.clip(0, np.tile(self.size, 2))

    def settle(self, yaws: np.ndarray, static: bool) -> tuple[float, np.ndarray, float]:
        """Slide and scale the box until its outline stands where the detections do. Returns the misfit first."""
        scale, wanted = 1.0, self.feet(self.seen, self.usual[2])
        places = wanted
        for _ in range(4):
            places = np.tile(np.median(places, axis=0), (len(places), 1)) if static else places
            shown = self.shown(places, scale, yaws)
            misfit = np.abs(shown - self.seen).max(axis=1) / (self.seen[:, 2:] - self.seen[:, :2]).max(axis=1)
            result = float(np.percentile(misfit, 80)), places, scale
            ratios = (self.seen[:, 3] - self.seen[:, 1]) / (shown[:, 3] - shown[:, 1]).clip(1)
            scale *= float(np.median(ratios[self.whole])) if any(self.whole) else 1
            reach = self.usual.max() * scale
            places = places + (wanted - self.feet(shown, self.usual[2])).clip(-reach, reach)
        return result


def _course(track: Track, places: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Places, velocities and yaws in each frame of the track's span. Whatever pauses keeps its heading."""
    own = times[track.frames[0] : track.frames[-1] + 1]
    filled = np.column_stack([np.interp(own, times[track.frames], axis) for axis in places.T])
    weights = np.exp(-0.5 * ((own[:, None] - own) / SMOOTHING) ** 2)
    lines = np.array(
        [np.polyfit(own - time, filled, 1, w=np.sqrt(w + 1e-6)) for time, w in zip(own, weights, strict=True)]
    )
    velocities = gaussian_filter1d(lines[:, 0], 1, axis=0, mode="nearest")
    speeds = np.hypot(*velocities.T)
    going = speeds >= min(WALKING, speeds.max())
    yaws = np.interp(own, own[going], np.unwrap(np.arctan2(-velocities[going, 0], velocities[going, 1])))
    return lines[:, 1], velocities * (speeds >= WALKING / 2)[:, None], yaws


def _unhidden(track: Track, cameras: Sequence[Camera], size: Size) -> Track:
    """A detection of part of a thing would put it in the wrong place, so it is left out."""
    kept = ~(np.abs(_heights(track, cameras, size) / (stature(track, cameras, size) or 1) - 1) > PARTLY)
    return track._replace(frames=track.frames[kept], boxes=track.boxes[kept]) if kept.sum() >= 3 else track


def lift_track(id_: int, track: Track, cameras: Sequence[Camera], times: np.ndarray, size: Size) -> dict[int, Box]:
    """By frame. A static vehicle lasts the whole clip. Nothing, if no likely box on the ground would look like this."""
    track = _unhidden(track, cameras, size)
    thing, fit, count = THINGS[track.label], _Fit(track, cameras, size), len(track.frames)
    long, span = thing.size[1] > 1.4 * thing.size[0], range(track.frames[0], track.frames[-1] + 1)
    turns = np.radians(np.arange(0, 180, 15) if long else [cameras[span[0]].yaw + 180])
    (misfit, places, scale), yaw = min(((fit.settle(np.full(count, y), True), y) for y in turns), key=lambda f: f[0][0])
    course = _course(track, fit.feet(track.boxes, thing.size[2]), times)
    early, _, late = np.array_split(course[0], 3)
    # The detections of a vehicle that is half hidden jump about, but they get nowhere.
    nowhere = long and np.linalg.norm(np.median(late, axis=0) - np.median(early, axis=0)) < thing.size[1] / 2
    stays = np.hypot(*np.ptp(course[0], axis=0)) < max(1, thing.size[1])
    if (nowhere and misfit < 2.5 * PARKED) or (stays and misfit < PARKED):
        span = span if track.label == "person" else range(len(cameras))
        places, velocities, yaws = np.tile(places[0], (len(span), 1)), np.zeros((len(span), 2)), np.full(len(span), yaw)
    else:
        misfit, places, scale = fit.settle(course[2][track.frames - span[0]], False)
        places, velocities, yaws = _course(track, places, times)
    if not 1 / OUTSIZE < scale < OUTSIZE or misfit > 1:
        return {}
    walked = np.cumsum(np.hypot(*velocities.T) * np.gradient(times)[span]) / STRIDE
    look, (width, depth, height) = thing.look if thing.look in ("person", "car") else track.label, fit.usual * scale
    box = Box(id_, look, (0, 0, 0), (float(width), float(depth), float(height)), slot=id_ % SLOTS)
    return {
        frame: box._replace(position=(x, y, 0.0), yaw=yaw, gait=gait, velocity=(vx, vy, 0.0))
        for frame, (x, y, yaw, gait, vx, vy) in zip(
            span, np.column_stack([places, np.degrees(yaws), walked, velocities]).tolist(), strict=True
        )
    }
