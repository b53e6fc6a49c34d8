"""One training stream for `mini`: two chunks in a row, and the history that play would hold before them.

Only the pixels on the transformer's lattice are used. Its offset is random, so in time all are seen.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from torch import Tensor

from boxdream.renderer.mini.figures import Figures
from boxdream.renderer.mini.inputs import Frame
from boxdream.renderer.mini.tokens import Sketch, lattice, sketch
from boxdream.scene import Size
from boxdream.scene.rays import Grid

Rng = np.random.Generator
GAPS = (0, 1, 1, 1, 2, 2, 2, 3, 4, 8)  # ticks between frames: play drops frames


class Truth(NamedTuple):
    frame: Frame
    rgb: Tensor  # [rows, columns, 3], from 0 to 1
    marks: Tensor  # [pixels, 4]: what a perfect spatial memory would hold
    scored: Tensor  # [rows, columns, 1]: 0 where the picture shows something that the controls do not


class Still(NamedTuple):
    frame: Frame
    rgb: Tensor
    marks: Tensor
    scored: Tensor
    sketch: Sketch


class Take(NamedTuple):
    """One place in one style, through time."""

    ticks: int
    size: Size
    setting: tuple[int, int]
    shoot: Callable[[int, Grid], Truth]

    def still(self, tick: int, level: int, rng: Rng) -> Still:
        truth = self.shoot(min(tick, self.ticks - 1), lattice(self.size, level, (rng.random(), rng.random())))
        return Still(*truth, sketch(truth.frame))

    def anchor(self, rng: Rng) -> Still:
        first = self.still(int(rng.integers(self.ticks)), 0, rng)
        return first._replace(sketch=first.sketch._replace(time=-np.inf))


class Source(Protocol):
    def take(self, rng: Rng, preview: bool = False) -> Take: ...

    def figures(self, frame: Frame) -> Figures: ...


class Stream(NamedTuple):
    setting: tuple[int, int]
    past: list[Still]  # the anchor, then one for each level, the most recent first
    chunks: list[list[Still]]


def random_glimpse(take: Take, rng: Rng) -> Stream:
    """Only an anchor, and one other view of the same place."""
    return Stream(take.setting, [take.anchor(rng)], [[take.still(int(rng.integers(take.ticks)), 0, rng)]])


def random_stream(take: Take, rng: Rng, frames: int) -> Stream:
    ticks = np.cumsum(rng.choice(GAPS, 2 * frames + 1))
    ticks += rng.integers(max(take.ticks - ticks[-1], 1))
    earlier = np.maximum(ticks[0] - [0, rng.integers(4, 30), rng.integers(20, 120)], 0)
    stills = [take.still(tick, 0, rng) for tick in ticks[1:].tolist()]
    past = [take.anchor(rng), *(take.still(tick, level, rng) for level, tick in enumerate(earlier.tolist()))]
    return Stream(take.setting, past, [stills[:frames], stills[frames:]])
