"""Points of the scenery, followed through a clip by optical flow."""

from collections.abc import Iterable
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


class Follower:
    def __init__(self) -> None:
        self._ids, self._ages, self._spots = np.zeros(0, int), np.zeros(0, int), np.zeros((0, 2), np.float32)
        self._before: np.ndarray | None = None
        self._made = self.carried = 0  # the last is the points that came through from the frame before

    def __call__(self, rgb: np.ndarray, movers: Iterable[np.ndarray] = ()) -> Features:
        """No point is kept inside the boxes of `movers`."""
        grey, free = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.full(rgb.shape[:2], 255, np.uint8)
        for left, top, right, bottom in (np.rint(box).astype(int) for box in movers):
            free[max(top - 4, 0) : bottom + 4, max(left - 4, 0) : right + 4] = 0
        if self._before is not None and len(self._spots):
            self._carry(self._before, grey, free)
        self._before, self.carried, gap = grey, len(self._ids), max(grey.shape) // 90 + 2
        for x, y in self._spots.astype(int).tolist():
            cv2.circle(free, (x, y), gap, (0,), -1)
        wanted = POINTS - self.carried
        if wanted and (new := cv2.goodFeaturesToTrack(grey, wanted, 0.004, gap, mask=free)) is not None:
            self._ids, self._made = np.append(self._ids, self._made + np.arange(len(new))), self._made + len(new)
            self._ages = np.append(self._ages, np.zeros(len(new), int))
            self._spots = np.vstack([self._spots, new.reshape(-1, 2)])
        return Features(self._ids, self._spots + 0.5)

    def _carry(self, before: np.ndarray, grey: np.ndarray, free: np.ndarray) -> None:
        spots = self._spots
        there, good = _flow(before, grey, spots, spots)
        if 8 <= good.sum() < len(good):  # a second try for the rest, from where the view as a whole went
            warp = cv2.findHomography(spots[good], there[good], cv2.RANSAC, 4)[0]
            if warp is not None:
                guess = cv2.perspectiveTransform(spots[None, ~good], warp)[0].clip(-1e4, 1e4)
                there[~good], good[~good] = _flow(before, grey, spots[~good], guess)
        young = self._ages < OLDEST + self._ids % OLDEST  # staggered, so that they do not all go at once
        good[good] = (free[*there[good].astype(int).T[::-1]] > 0) & young[good]
        self._ids, self._ages, self._spots = self._ids[good], self._ages[good] + 1, there[good]
