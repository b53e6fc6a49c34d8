"""The pretrained models that read a picture, from the user's words."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from boxdream.agents.picture.depth import Estimator, depth_model
from boxdream.agents.picture.detect import Detector
from boxdream.agents.picture.stuff import BACKBONE, Features, segment
from boxdream.hub import fetch

Agree = Callable[[str], bool]
StuffSegmenter = Callable[[np.ndarray], np.ndarray]


class Eyes(NamedTuple):
    detect: Detector
    stuff: StuffSegmenter
    depth: Estimator | None


def open_eyes(detector: str, depth: str, device: torch.device, agree: Agree, quick: bool = False) -> Eyes:
    """`depth` may be "none". `quick` is the detector's."""
    return Eyes(
        Detector(fetch(detector, agree), device, quick),
        partial(segment, Features(fetch(BACKBONE, agree), device)),
        None if depth.lower() == "none" else depth_model(fetch(depth, agree), device),
    )
