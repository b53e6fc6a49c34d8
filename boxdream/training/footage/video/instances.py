"""Following detections from frame to frame, so that each thing keeps one id through its clip."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from supervision import Detections
from trackers import BoTSORTTracker

from boxdream.agents.picture.detect import SURE, Detection

FAINT = 0.4  # a detection this sure may carry a track on, but not begin one
LEAST_SIGHTINGS, MOST_TRACKS = 4, 200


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
    kept = [own for own in sightings.values() if len(own) >= LEAST_SIGHTINGS][:MOST_TRACKS]
    return [
        Track(
            Counter(d.label for _, d in own).most_common(1)[0][0],
            np.array([frame for frame, _ in own]),
            np.array([d.box for _, d in own]),
        )
        for own in kept
    ]
