"""Splitting a video into pieces that hold no cut, and are short enough to keep in memory."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from PIL import Image
from scenedetect import AdaptiveDetector, FrameTimecode

LONGEST = 81  # frames


def split(frames: Iterable[np.ndarray], fps: int) -> list[int]:
    """The length of each piece. A long shot is cut into even ones."""
    detector, cuts, count = AdaptiveDetector(min_scene_len=2), [0], 0
    for count, rgb in enumerate(frames, 1):
        small = np.asarray(Image.fromarray(rgb).resize((160, 96), Image.Resampling.BOX))[..., ::-1].copy()
        cuts += [cut.frame_num for cut in detector.process_frame(FrameTimecode(count - 1, float(fps)), small)]
    shots = [stop - start for start, stop in pairwise([*cuts, count]) if stop > start]
    return [len(piece) for shot in shots for piece in np.array_split(range(shot), -(-shot // LONGEST))]
