"""One training stream from the stage: two chunks in a row, and the history that play would hold before them.

Only the pixels on the transformer's lattice are traced. Its offset is random, so in time all are seen.
"""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from boxdream.renderer.compiler import compile_scene
from boxdream.renderer.compiler.maps import Surface
from boxdream.renderer.mini.inputs import Frame, frame_inputs
from boxdream.renderer.mini.painter import Hits
from boxdream.renderer.mini.tokens import LEVELS, Sketch, lattice, sketch
from boxdream.scene import Scene, Size
from boxdream.training.stage.clips import TICKS, make_clip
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
    marked: Tensor  # [rows, columns]


class Stream(NamedTuple):
    anchor: Still
    history: list[Still]  # one for each level, the most recent first
    chunks: list[list[Still]]


def still(scene: Scene, style: Style, size: Size, level: int, rng: np.random.Generator, device: torch.device) -> Still:
    grid = lattice(size, level, (rng.random(), rng.random()))
    frame, shot = frame_inputs(compile_scene(scene, grid), device), shoot(scene, style, grid, rays=1)
    return Still(frame, sketch(frame), frame.tensor(shot.rgb), frame.tensor(shot.marked))


def random_stream(rng: np.random.Generator, frames: int, device: torch.device) -> Stream:
    clip, style, size = _clip("train", int(rng.integers(CLIPS))), random_style(rng), SIZES[rng.integers(len(SIZES))]
    ticks = np.cumsum(rng.choice(GAPS, 2 * frames + 1))
    ticks += rng.integers(TICKS - ticks[-1])
    earlier = np.maximum(ticks[0] - [0, rng.integers(4, 30), rng.integers(20, 120)], 0)
    anchor = still(clip.scene(int(rng.integers(TICKS))), style, size, 0, rng, device)
    anchor = anchor._replace(sketch=anchor.sketch._replace(time=-np.inf))
    history = [still(clip.scene(tick), style, size, level, rng, device) for level, tick in enumerate(earlier.tolist())]
    stills = [still(clip.scene(tick), style, size, 0, rng, device) for tick in ticks[1:].tolist()]
    return Stream(anchor, history, [stills[:frames], stills[frames:]])


def poor_anchor_and_later_view(rng: np.random.Generator, candidates: int, device: torch.device) -> tuple[Still, Still]:
    """Of a few views, the one with the least sky or the least bare ground, and then any view of the same place."""
    clip, style, size = _clip("train", int(rng.integers(CLIPS))), random_style(rng), SIZES[rng.integers(len(SIZES))]

    def scarcest(scene: Scene) -> int:
        maps = compile_scene(scene, lattice(size, LEVELS - 1))
        return min(np.sum((maps.surface == kind) & (maps.layers[0] < 0)) for kind in (Surface.SKY, Surface.GROUND))

    later, *views = map(clip.scene, rng.integers(TICKS, size=candidates + 1).tolist())
    first = replace(min(views, key=scarcest), time=later.time - rng.uniform(0, 0.3))
    return still(first, style, size, 0, rng, device), still(later, style, size, 0, rng, device)


def true_hits(frame: Frame) -> Hits:
    """What perfect light fields would find. With these, the video phase need not wait for the figure phase."""
    fragments, drawn = frame.maps.fragments, frame.maps.drawn
    order = np.argsort(fragments.box, kind="stable")  # `probe` poses a figure again whenever it changes
    boxes = fragments.box[order]
    found = probe(figures(), drawn.look[boxes], drawn.motion[boxes], fragments.rays[order].astype(np.float64))
    live = found[:, 0] > 0
    return Hits(frame.tensor(order[live]), frame.tensor(found[live, :11]))
