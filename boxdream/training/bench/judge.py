"""The judge of `bench state`: a small detector that sees RGB alone, and has only ever seen the stage."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from boxdream.training.bench.fights import Thing

STRIDE, SURE = 4, 0.4
WEIGHTS = Path(__file__).with_name("judge.safetensors")


class Detection(NamedTuple):
    thing: Thing
    x: float
    y: float


def _layer(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True))


class Judge(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(nn.PixelUnshuffle(2), _layer(12, 32, 2), _layer(32, 32))
        self.middle = nn.Sequential(_layer(32, 64, 2), _layer(64, 64), _layer(64, 64))
        self.coarse = nn.Sequential(_layer(64, 96, 2), _layer(96, 96), _layer(96, 96), nn.Conv2d(96, 64, 1))
        self.rising = nn.Sequential(_layer(64, 64), nn.Conv2d(64, 32, 1))
        self.head = nn.Sequential(_layer(32, 32), nn.Conv2d(32, 2 * len(Thing), 3, padding=1))

    def forward(self, rgb: Tensor) -> tuple[Tensor, ...]:
        """From [batch, height, width, 3], 0 to 1: for each Thing and cell, the logits of its middle and its cover."""
        fine = self.fine((rgb * 4 - 2).permute(0, 3, 1, 2))
        middle = self.middle(fine)
        middle = self.rising(middle + F.interpolate(self.coarse(middle), middle.shape[2:]))
        return (self.head(fine + F.interpolate(middle, fine.shape[2:])).float() - 4).chunk(2, dim=1)

    @torch.no_grad()
    def detect(self, rgb: np.ndarray) -> list[Detection]:
        """`rgb` is in bytes, with even sides."""
        heat = self(torch.from_numpy(rgb / np.float32(255))[None])[0][0].sigmoid()
        peaks = (heat > SURE) & (heat == F.max_pool2d(heat, (5, 3), 1, (2, 1)))
        return [Detection(Thing(k), (x + 0.5) * STRIDE, (y + 0.5) * STRIDE) for k, y, x in peaks.nonzero().tolist()]


def load_judge() -> Judge:
    judge = Judge()
    judge.load_state_dict(load_file(WEIGHTS))
    return judge.eval()
