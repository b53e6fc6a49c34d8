"""Splitting a video into pieces that hold no cut, and are short enough to keep in memory."""

from collections.abc import Iterable
from itertools import groupby, pairwise

import numpy as np
from PIL import Image
from scenedetect import AdaptiveDetector, FrameTimecode

from boxdream.training.footage.video import SHORTEST
from boxdream.training.footage.video.features import Follower

LONGEST, HELD = 81, 50  # frames; points that must carry over from one frame to the next


def split(frames: Iterable[np.ndarray], fps: int) -> list[tuple[int, bool]]:
    """Each piece's length, and whether it is usable. A long shot is cut into even pieces.

    Losing the view, in a whip pan or against a blank wall, counts as a cut.
    """
    detector, follow, cuts, count = AdaptiveDetector(min_scene_len=2), Follower(), {0}, 0
    for count, rgb in enumerate(frames, 1):
        small = np.asarray(Image.fromarray(rgb).resize((160, 96), Image.Resampling.BOX))[..., ::-1].copy()
        cuts |= {cut.frame_num for cut in detector.process_frame(FrameTimecode(count - 1, float(fps)), small)}
        follow(rgb)
        if follow.carried < HELD:
            cuts.add(count - 1)
    pieces = []
    for usable, shots in groupby((b - a for a, b in pairwise(sorted({*cuts, count}))), lambda shot: shot >= SHORTEST):
        if usable:
            pieces += [
                (len(piece), True) for shot in shots for piece in np.array_split(range(shot), -(-shot // LONGEST))
            ]
        else:
            pieces.append((sum(shots), False))
    return pieces
