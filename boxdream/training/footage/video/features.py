"""Points of the scenery, followed through a clip by optical flow."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

POINTS, OLDEST, SLIP = 700, 40, 0.4  # in a frame; frames, since flow drifts; pixels between there and back


class Features(NamedTuple):
    ids: np.ndarray  # ascending
    spots: np.ndarray  # [n, 2] in pixels, from the picture's corner


def shared(first: Features, second: Features) -> tuple[np.ndarray, np.ndarray]:
    """The indexes, in each, of the points that both hold."""
    return np.intersect1d(first.ids, second.ids, assume_unique=True, return_indices=True)[1:]


def _flow(before: np.ndarray, after: np.ndarray, spots: np.ndarray, guess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the spots went, and which of them come back to where they were."""
    options = {"winSize": (15, 15), "maxLevel": 4, "flags": cv2.OPTFLOW_USE_INITIAL_FLOW}
    there, found, _ = cv2.calcOpticalFlowPyrLK(before, after, spots, guess.copy(), **options)  # type: ignore[call-overload]
    back, again, _ = cv2.calcOpticalFlowPyrLK(after, before, there, there + spots - guess, **options)  # type: ignore[call-overload]
    framed = ((there > 3) & (there < np.subtract(after.shape[::-1], 4))).all(axis=1)
    return there, (found & again).ravel().astype(bool) & framed & (np.linalg.norm(back - spots, axis=1) < SLIP)


def follow_features(pictures: Sequence[np.ndarray], movers: Sequence[np.ndarray]) -> list[Features]:
    """`movers` is each frame's boxes [n, 4], in which no point is kept."""
    ids, ages, spots, made, frames = np.zeros(0, int), np.zeros(0, int), np.zeros((0, 2), np.float32), 0, []
    gap, before = max(pictures[0].shape) // 90 + 2, None
    for rgb, boxes in zip(pictures, movers, strict=True):
        grey, free = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.full(rgb.shape[:2], 255, np.uint8)
        for left, top, right, bottom in np.rint(boxes).astype(int).tolist():
            free[max(top - 4, 0) : bottom + 4, max(left - 4, 0) : right + 4] = 0
        if before is not None and len(spots):
            there, good = _flow(before, grey, spots, spots)
            if good.sum() >= 8:  # a second try for the rest, from where the view as a whole went
                warp = cv2.findHomography(spots[good], there[good], cv2.RANSAC, 4)[0]
                if warp is not None and not good.all():
                    guess = cv2.perspectiveTransform(spots[None, ~good], warp)[0].clip(-1e4, 1e4)
                    there[~good], good[~good] = _flow(before, grey, spots[~good], guess)
            good[good] = (free[*there[good].astype(int).T[::-1]] > 0) & (ages[good] < OLDEST + ids[good] % OLDEST)
            ids, ages, spots = ids[good], ages[good] + 1, there[good]
        for x, y in spots.astype(int).tolist():
            cv2.circle(free, (x, y), gap, (0,), -1)
        if (
            len(spots) < POINTS
            and (new := cv2.goodFeaturesToTrack(grey, POINTS - len(spots), 0.004, gap, mask=free)) is not None
        ):
            ids, made = np.append(ids, made + np.arange(len(new))), made + len(new)
            ages, spots = np.append(ages, np.zeros(len(new), int)), np.vstack([spots, new.reshape(-1, 2)])
        frames.append(Features(ids, spots + 0.5))
        before = grey
    return frames
