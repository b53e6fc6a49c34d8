"""Learned feature textures for ground, walls and sky.

They hold no one picture: the transformer's style mixes their channels into the pattern of the moment. Smaller
copies of each, read by the pixel's footprint, keep far surfaces from shimmering.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from boxdream.renderer.compiler.maps import FOOTPRINT, PLACE, RAY, Surface

CHANNELS, SIDE, LEVELS = 8, 256, 7
GROUND_PERIOD, WALL_PERIOD = 8.0, 4.0  # metres
SKY_WIDTH, SKY_HEIGHT = 1024, 88
BLUR = 0.6  # texels to a footprint

# The atlas: a row of the ground's levels and then the wall's, over the sky. Each has a border of one texel.
_STRIP = sum((SIDE >> level) + 2 for level in range(LEVELS))
_WIDTH, _HEIGHT = max(2 * _STRIP, SKY_WIDTH + 2), SIDE + 2 + SKY_HEIGHT


def _fill(picture: Tensor, width: int, height: int) -> Tensor:
    return F.pad(picture, (0, width - picture.shape[-1], 0, height - picture.shape[-2]))


class Textures(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tiles = nn.Parameter(torch.randn(2, CHANNELS, SIDE, SIDE) * 0.02)
        self.sky = nn.Parameter(torch.randn(1, CHANNELS, SKY_HEIGHT, SKY_WIDTH) * 0.02)

    def atlas(self) -> Tensor:
        levels: list[Tensor] = [self.tiles]
        for _ in range(LEVELS - 1):
            levels.append(F.avg_pool2d(levels[-1], 2))
        bordered = [F.pad(level, (1, 1, 1, 1), "circular") for level in levels]
        strips = torch.cat([_fill(level, level.shape[-1], SIDE + 2) for level in bordered], dim=-1)
        sky = torch.cat([self.sky[0, ..., -1:], self.sky[0], self.sky[0, ..., :1]], dim=-1)
        rows = _fill(torch.cat(strips.unbind(), dim=-1), _WIDTH, SIDE + 2), _fill(sky, _WIDTH, SKY_HEIGHT)
        return torch.cat(rows, dim=1)[None].contiguous(memory_format=torch.channels_last)


def read_atlas(atlas: Tensor, scenery: Tensor, kind: Tensor) -> Tensor:
    """[CHANNELS, pixels], for the compiler's rows and the one-hot rows of their surfaces."""
    wall, sky = kind[Surface.WALL], kind[Surface.SKY] > 0
    repeats = wall * (1 / WALL_PERIOD - 1 / GROUND_PERIOD) + 1 / GROUND_PERIOD
    u, v = (scenery[PLACE] * repeats).frac()
    level = (scenery[FOOTPRINT] * repeats * (SIDE * BLUR)).log2().clamp(0, LEVELS - 1.001)
    pair = torch.stack([level.floor(), level.floor() + 1])
    side = SIDE * torch.exp2(-pair)
    x, y = 2 * (SIDE - side + pair) + 1 + wall * _STRIP + u * side, 1 + v * side
    east, north, up = scenery[RAY]
    sky_x = 1 + (torch.atan2(north, east) / (2 * math.pi) + 0.5) * SKY_WIDTH
    sky_y = SIDE + 2.5 + up.clamp_min(0).sqrt() * (SKY_HEIGHT - 1)
    spots = torch.stack([torch.where(sky, sky_x, x) * (2 / _WIDTH), torch.where(sky, sky_y, y) * (2 / _HEIGHT)], -1)
    finer, coarser = F.grid_sample(atlas, spots[None] - 1, align_corners=False)[0].unbind(1)
    return torch.lerp(finer, coarser, level.frac())
