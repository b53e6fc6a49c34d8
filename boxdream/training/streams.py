"""One training stream from the stage: two chunks in a row, and the history that play would hold before them.

Only the pixels on the transformer's lattice are traced. Its offset is random, so in time all are seen.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from boxdream.renderer.compiler import compile_scene
from boxdream.renderer.mini.figures import Figures, place_figures
from boxdream.renderer.mini.inputs import Frame, frame_inputs
from boxdream.renderer.mini.tokens import Sketch, lattice, sketch
from boxdream.scene import Scene, Size
from boxdream.training.stage.clips import TICKS, Clip, make_clip
from boxdream.training.stage.figures import figures, probe
from boxdream.training.stage.style import Style, random_style
from boxdream.training.stage.tracer import shoot

CLIPS = 3000  # places; the light, materials and markings are new each time
SIZES = (Size(320, 176),) * 5 + (Size(256, 144), Size(480, 264), Size(640, 352), Size(320, 240))
GAPS = (0, 1, 1, 1, 2, 2, 2, 3, 4, 8)  # ticks between frames: play drops frames

_clip = lru_cache(CLIPS)(make_clip)


class Still(NamedTuple):
    frame: Frame
    sketch: Sketch
    rgb: Tensor  # [rows, columns, 3], from 0 to 1
    marks: Tensor  # [pixels, 4]: what a perfect spatial memory would hold


class Stream(NamedTuple):
    setting: tuple[int, int]
    past: list[Still]  # the anchor, then one for each level, the most recent first
    chunks: list[list[Still]]


def still(scene: Scene, style: Style, size: Size, level: int, rng: np.random.Generator, device: torch.device) -> Still:
    grid = lattice(size, level, (rng.random(), rng.random()))
    frame, shot = frame_inputs(compile_scene(scene, grid), device), shoot(scene, style, grid, rays=1)
    return Still(frame, sketch(frame), frame.tensor(shot.rgb), frame.tensor(shot.marks.reshape(-1, 4)))


def _place(rng: np.random.Generator) -> tuple[Clip, Style, Size]:
    return _clip("train", int(rng.integers(CLIPS))), random_style(rng), SIZES[rng.integers(len(SIZES))]


def _as_anchor(first: Still) -> Still:
    return first._replace(sketch=first.sketch._replace(time=-np.inf))


def random_glimpse(rng: np.random.Generator, device: torch.device) -> Stream:
    """Only an anchor, and one other view of the same place."""
    clip, style, size = _place(rng)
    first, later = (
        still(clip.scene(tick), style, size, 0, rng, device) for tick in rng.integers(TICKS, size=2).tolist()
    )
    return Stream((style.time_of_day, style.palette), [_as_anchor(first)], [[later]])


def random_stream(rng: np.random.Generator, frames: int, device: torch.device, past: bool = True) -> Stream:
    clip, style, size = _place(rng)
    ticks = np.cumsum(rng.choice(GAPS, 2 * frames + 1))
    ticks += rng.integers(TICKS - ticks[-1])
    earlier = np.maximum(ticks[0] - [0, rng.integers(4, 30), rng.integers(20, 120)], 0)
    stills, before = [still(clip.scene(tick), style, size, 0, rng, device) for tick in ticks[1:].tolist()], []
    if past:
        before = [_as_anchor(still(clip.scene(int(rng.integers(TICKS))), style, size, 0, rng, device))]
        before += [still(clip.scene(t), style, size, level, rng, device) for level, t in enumerate(earlier.tolist())]
    return Stream((style.time_of_day, style.palette), before, [stills[:frames], stills[frames:]])


def true_figures(frame: Frame) -> Figures:
    """What perfect light fields would find. With these, the video phase need not wait for the figure phase."""
    fragments, drawn = frame.maps.fragments, frame.maps.drawn
    order = np.argsort(fragments.box, kind="stable")  # `probe` poses a figure again whenever it changes
    boxes = fragments.box[order]
    found = probe(figures(), drawn.look[boxes], drawn.motion[boxes], fragments.rays[order].astype(np.float64))
    live = found[:, 0] > 0
    return place_figures(frame, [(order[live], found[live, :11].astype(np.float32))])
