"""The network that imagines a marking for a tile that nobody has seen yet.

It is latent flow matching in small. A code is sampled in many cheap steps, and a decoder draws it flat and unlit.
Drawn once, on the surface, a marking is as sharp from near as it was from far.
"""

import math
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from boxdream.renderer.compiler.tiles import Site
from boxdream.renderer.mini.layers import Dense
from boxdream.renderer.mini.sampler import descend
from boxdream.scene.setting import PALETTES

CODE_WIDTH, WIDTH, LAYERS, PRIOR_WIDTH, OCTAVES, STEPS = 12, 64, 4, 192, 4, 24
SORTS = Site.BARE * len(PALETTES)  # a tile's sort is its site times the number of palettes, plus the palette


def _mlp(inputs: int, width: int, outputs: int, hidden: int) -> nn.Sequential:
    middle = [layer for _ in range(hidden) for layer in (nn.Linear(width, width), nn.SiLU())]
    return nn.Sequential(nn.Linear(inputs, width), nn.SiLU(), *middle, nn.Linear(width, outputs))


def tile_spots(side: int, device: torch.device) -> Tensor:
    """[side * side, 2]: the middle of each texel, across and down."""
    steps = (torch.arange(side, device=device) + 0.5) / side
    return torch.cartesian_prod(steps, steps).flip(1)


class Marker(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.odds = nn.Parameter(torch.zeros(SORTS))  # the log odds that a tile is marked at all
        self.prior = _mlp(CODE_WIDTH + SORTS + 4, PRIOR_WIDTH, CODE_WIDTH, 2)
        self.plan = _mlp(CODE_WIDTH + SORTS, 128, 3 + 2 * LAYERS * WIDTH, 1)
        self.layers = nn.ModuleList(Dense(WIDTH if i else 5 + 6 * OCTAVES, WIDTH) for i in range(LAYERS))
        self.last = Dense(WIDTH, 4)

    def denoise(self, sorts: Tensor, noisy: Tensor, sigma: Tensor | float) -> Tensor:
        waves = noisy.new_ones(len(noisy), 1) * sigma * torch.arange(1, 5, device=noisy.device) * math.pi
        return self.prior(torch.cat([noisy, F.one_hot(sorts, SORTS), waves.cos()], dim=1))

    def sample(self, sorts: Tensor, noise: Tensor) -> Tensor:
        """[tiles, CODE_WIDTH]"""
        return descend(partial(self.denoise, sorts), noise, torch.linspace(1, 0, STEPS + 1).tolist())

    def logits(self, sorts: Tensor, codes: Tensor, spots: Tensor) -> Tensor:
        """[tiles, points, 4]: colour and cover, at `spots` [..., points, 2]."""
        with torch.autocast(codes.device.type, enabled=False):  # 8 bits of a coordinate would blur the edges
            plan = self.plan(torch.cat([codes, F.one_hot(sorts, SORTS)], dim=1))[:, None]
            point = (spots * 2 - 1 + plan[..., :2] * 0.2) * (plan[..., 2:3] * 0.2).exp()
            axes = torch.cat([point, point.norm(dim=-1, keepdim=True)], dim=-1)
            waves = (axes[..., None] * (2.0 ** torch.arange(OCTAVES, device=codes.device) * math.pi)).flatten(-2)
            x = torch.cat([axes * 3, point.abs() * 3, waves.sin(), waves.cos()], dim=-1)
        for layer, film in zip(self.layers, plan[..., 3:].chunk(LAYERS, dim=-1), strict=True):
            x = layer(x)
            shift, scale = film.to(x.dtype).chunk(2, dim=-1)
            x = torch.addcmul(shift, x, 1 + scale).relu_()
        return self.last(x).float() * 4


def as_marks(logits: Tensor) -> Tensor:
    """Colour times cover, and cover."""
    color, cover = logits.sigmoid().split([3, 1], dim=-1)
    return torch.cat([color * cover, cover], dim=-1)
