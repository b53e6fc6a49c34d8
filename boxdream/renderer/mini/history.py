"""`mini`'s temporal history holds each frame as the transformer's keys and values."""

import math

from torch import Tensor

from boxdream.renderer.history import ANCHOR, History
from boxdream.renderer.mini.tokens import Sketch, thin
from boxdream.renderer.mini.transformer import Memory, Transformer


def begin_history(transformer: Transformer, sketch: Sketch, colors: Tensor, usual: Tensor) -> History[Memory]:
    """`usual` is the same view in the setting's usual style."""
    history = History(transformer.remember([sketch._replace(time=-math.inf)], colors[None], ANCHOR, usual[None]))
    add_frame(history, transformer, sketch, colors)
    return history


def add_frame(history: History[Memory], transformer: Transformer, sketch: Sketch, colors: Tensor) -> None:
    """`colors` is a finished frame on the fine lattice, from -1 to 1."""

    def at_level(level: int) -> Memory:
        return transformer.remember([sketch.coarser(level)], thin(colors, level)[None], level)

    history.add(sketch.time, at_level)
