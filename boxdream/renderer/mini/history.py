"""Temporal history: the first frame for ever, the last one fine, and two older ones coarser. Its size is fixed."""

import math

from torch import Tensor

from boxdream.renderer.mini.tokens import Sketch, thin
from boxdream.renderer.mini.transformer import ANCHOR, Memory, Transformer

PERIODS = {1: 0.4, 2: 1.6}  # level: seconds. The frame that a level shows is one to two periods old.


class History:
    def __init__(self, transformer: Transformer) -> None:
        self._transformer = transformer
        self._anchor: list[Memory] = []
        self._shown: dict[int, Memory] = {}
        self._waiting: dict[int, Memory] = {}

    def memories(self, now: float) -> list[Memory]:
        if self._shown and not 0 <= now - self._shown[0].placing.times[0] < 2 * max(PERIODS.values()):
            self._shown, self._waiting = {}, {}  # a rewind or a load: those frames are not this one's past
        return [*self._anchor, *self._shown.values()]

    def begin(self, sketch: Sketch, colors: Tensor, usual: Tensor) -> None:
        """`usual` is the same view in the setting's usual style."""
        self._anchor = [
            self._transformer.remember([sketch._replace(time=-math.inf)], colors[None], ANCHOR, usual[None])
        ]
        self.add(sketch, colors)

    def add(self, sketch: Sketch, colors: Tensor) -> None:
        """`colors` is a finished frame on the fine lattice, from -1 to 1."""
        remember = self._transformer.remember
        self._shown[0] = remember([sketch], colors[None], 0)
        for level, period in PERIODS.items():
            waiting = self._waiting.get(level)
            if not waiting or sketch.time - waiting.placing.times[0] >= period:
                self._waiting[level] = remember([sketch.coarser(level)], thin(colors, level)[None], level)
                self._shown[level] = waiting or self._waiting[level]
