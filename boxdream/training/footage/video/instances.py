"""Following detections from frame to frame, so that each thing keeps one id through its clip."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from supervision import Detections
from trackers import BoTSORTTracker

from boxdream.agents.picture.detect import SURE, Detection

FAINT = 0.4  # a detection this sure may carry a track on, but not begin one
LEAST_SIGHTINGS, MOST_TRACKS = 4, 200
LONGEST_GAP, PACE, ALIKE = 30, 0.08, 0.8  # frames that a thing may be hidden; its heights a frame; of two palettes


class Track(NamedTuple):
    label: str
    frames: np.ndarray  # those in which it was detected
    boxes: np.ndarray  # [frames, 4]: left, top, right and bottom

    def filled(self) -> tuple[np.ndarray, np.ndarray]:
        """Every frame from its first to its last, and its box in each."""
        frames = np.arange(self.frames[0], self.frames[-1] + 1)
        return frames, np.column_stack([np.interp(frames, self.frames, edge) for edge in self.boxes.T])


def follow(pictures: Sequence[np.ndarray], detections: Sequence[Sequence[Detection]], still: bool) -> list[Track]:
    """The tracker is BoT-SORT, which allows for a moving camera."""
    tracker = BoTSORTTracker(20, track_activation_threshold=SURE, high_conf_det_threshold=SURE, enable_cmc=not still)
    sightings = defaultdict[int, list[tuple[int, Detection]]](list)
    for frame, (rgb, found) in enumerate(zip(pictures, detections, strict=True)):
        boxes, scores = np.reshape([d.box for d in found], (-1, 4)), np.array([d.score for d in found])
        given = Detections(boxes, confidence=scores, class_id=np.arange(len(found)))
        tracked = tracker.update(given, None if still else np.ascontiguousarray(rgb[..., ::-1]))
        for id_, index in zip(tracked.tracker_id, tracked.class_id, strict=True) if len(tracked) else ():
            if id_ >= 0:
                sightings[int(id_)].append((frame, found[index]))
    tracks = [
        Track(
            Counter(d.label for _, d in own).most_common(1)[0][0],
            np.array([frame for frame, _ in own]),
            np.array([d.box for _, d in own]),
        )
        for own in sightings.values()
        if len(own) >= LEAST_SIGHTINGS
    ]
    return _rejoined(tracks[:MOST_TRACKS], pictures)


def _palette(track: Track, pictures: Sequence[np.ndarray]) -> np.ndarray:
    """The share of each colour down the middle of the thing, above and below, as a vector of unit length."""
    counts = np.zeros((2, 6**3))
    for frame, (left, top, right, bottom) in zip(track.frames, track.boxes, strict=True):
        middle = pictures[frame][
            int(top) : int(bottom) + 1, int(0.7 * left + 0.3 * right) : int(0.3 * left + 0.7 * right) + 1
        ]
        for own, half in zip(counts, np.array_split(middle // 43 @ (36, 6, 1), 2), strict=True):
            own += np.bincount(half.ravel(), minlength=len(own)) / max(half.size, 1)
    return np.sqrt(counts.ravel() / max(counts.sum(), 1e-9))


def _rejoined(tracks: list[Track], pictures: Sequence[np.ndarray]) -> list[Track]:
    """The tracker knows only outlines, and loses whoever passes behind something. Colours find them again."""
    palettes, likeness = [_palette(track, pictures) for track in tracks], np.zeros((len(tracks), len(tracks)))
    for (i, a), (j, b) in permutations(enumerate(tracks), 2):
        gap, height = b.frames[0] - a.frames[-1], np.median(a.boxes[:, 3] - a.boxes[:, 1])
        moved = np.abs((b.boxes[0] - a.boxes[-1]).reshape(2, 2).mean(axis=0)).max() / height
        if a.label == b.label and 0 < gap <= LONGEST_GAP and moved < 0.5 + PACE * gap:
            likeness[i, j] = palettes[i] @ palettes[j]
    pairs = linear_sum_assignment(likeness * (likeness > ALIKE), maximize=True)
    following, joined = {i: j for i, j in zip(*pairs, strict=True) if likeness[i, j] > ALIKE}, []
    for first in sorted({*range(len(tracks))} - {*following.values()}):
        chain = [first]
        while chain[-1] in following:
            chain.append(following[chain[-1]])
        labels, frames, boxes = zip(*(tracks[i] for i in chain), strict=True)
        joined.append(Track(labels[0], np.concatenate(frames), np.concatenate(boxes)))
    return joined
