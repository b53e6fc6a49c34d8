"""The transformer's output head: it paints each pixel from its controls and the chunk's context.

The style sets the weights of a small per-pixel network. That network lights scenery and figures alike, and the
figures then blend over the scenery by their learned opacity and depth.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from boxdream.renderer.compiler.maps import DEPTH, LAYERS, RAY, Surface
from boxdream.renderer.mini.batches import in_batches
from boxdream.renderer.mini.inputs import GLOSS, GLOW, KIND, PAINTED, ROWS, Frame, describe
from boxdream.renderer.mini.textures import CHANNELS, Textures
from boxdream.renderer.mini.transformer import LOCAL_WIDTH, STYLE_WIDTH
from boxdream.scene.rays import NEAR

WIDTH = 64
INPUTS = ROWS + 4 + LOCAL_WIDTH
CONTACT = 0.05  # metres of error allowed in a figure's depth where it touches the scenery
_SHAPES = ((WIDTH, INPUTS + 1), (WIDTH, 1), (6, WIDTH + 1), (3 * 4, CHANNELS + 1))


class Hits(NamedTuple):
    """The fragments of a frame that may show, and what their light fields found."""

    fragment: Tensor
    found: Tensor  # [n, 11]: opacity, distance, normal, colour, tint, gloss, glow


class Brush(NamedTuple):
    """The weights for one chunk. The last column of each is its bias."""

    first: Tensor
    second: Tensor
    last: Tensor
    patterns: Tensor  # texture channels to colour and brightness, for sky, ground and wall


def _apply(weights: Tensor, x: Tensor) -> Tensor:
    return torch.addmm(weights[:, -1:], weights[:, :-1], x)


def _stretch(positions: np.ndarray, length: int, cells: int) -> np.ndarray:
    """[positions, cells]: the weights of linear interpolation."""
    at = ((positions + 0.5) * cells / length - 0.5).clip(0, cells - 1)
    return (1 - np.abs(at[:, None] - np.arange(cells))).clip(0)


class Painter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.textures = Textures()
        self.middle = nn.Linear(WIDTH, WIDTH, bias=False)
        spreads = (INPUTS**-0.5, 0.1, 0.01, 0.1)
        self.base = nn.Parameter(
            torch.cat([torch.randn(s).flatten() * k for s, k in zip(_SHAPES, spreads, strict=True)])
        )
        self.by_style = nn.Parameter(torch.randn(len(self.base), STYLE_WIDTH) * 0.05)
        rates = [torch.full(s, k).flatten() for s, k in zip(_SHAPES, (0.06, 0.06, 0.008, 0.06), strict=True)]
        self.rates: Tensor
        self.register_buffer("rates", torch.cat(rates))  # how strongly the style moves each weight

    def brush(self, style: Tensor) -> Brush:
        weights = self.base + (self.by_style * style).sum(dim=1) * self.rates
        parts = weights.split([rows * columns for rows, columns in _SHAPES])
        first, bias, last, patterns = (part.view(shape) for part, shape in zip(parts, _SHAPES, strict=True))
        return Brush(first, torch.cat([self.middle.weight, bias], dim=1), last, patterns)

    def forward(self, frame: Frame, texture: Tensor, hits: Hits, brush: Brush, local: Tensor) -> Tensor:
        """[3, pixels], about 0 to 1. `texture` is from `read_atlas`, and `local` is the frame's part of the context."""
        size, xs, ys = frame.maps.grid
        down, across = _stretch(ys, size.height, local.shape[1]), _stretch(xs, size.width, local.shape[2])
        with torch.autocast(local.device.type, enabled=False):
            local = (frame.tensor(down) @ local @ frame.tensor(across.T)).flatten(1) * 0.5
            sky, ground, wall = _apply(brush.patterns, texture).view(3, 4, -1).unbind()
        kind, own = frame.description[KIND], frame.description[PAINTED]
        pattern = sky * kind[Surface.SKY] + ground * kind[Surface.GROUND] + wall * kind[Surface.WALL]
        shade, brightness = pattern.split([3, 1])
        albedo = torch.lerp(shade + 0.5, frame.paint * (1 + brightness), torch.maximum(own, kind[Surface.PLAIN]))
        picture = self._light(brush, frame.description, albedo, brightness, local)
        if len(frame.maps.edges.pixel):
            pixel, sources = map(frame.tensor, frame.maps.edges)
            picture = picture.index_copy(1, pixel, picture[:, sources].mean(dim=2))
        return self._add_figures(picture, frame, hits, brush, local) if len(hits.fragment) else picture

    def _light(self, brush: Brush, description: Tensor, albedo: Tensor, brightness: Tensor, local: Tensor) -> Tensor:
        x = torch.cat([description, albedo * 2 - 1, brightness, local])
        out = [
            _apply(brush.last, _apply(brush.second, _apply(brush.first, batch).relu_()).relu_())
            for batch in in_batches(x, dim=1)
        ]
        gain, glow = torch.cat(out, dim=1)[:, : x.shape[1]].float().split(3)
        return torch.addcmul(glow, albedo, gain + 0.8)

    def _add_figures(self, picture: Tensor, frame: Frame, hits: Hits, brush: Brush, local: Tensor) -> Tensor:
        fragments, drawn, found = frame.maps.fragments, frame.maps.drawn, hits.found.T.contiguous()
        pixel, layer, box, start, scale, skyline = (
            frame.tensor(values).index_select(0, hits.fragment)
            for values in (*fragments[:3], fragments.rays[:, 6], fragments.scale, fragments.skyline)
        )
        boxes = frame.tensor(np.hstack([drawn.axes.reshape(-1, 9), drawn.color])).index_select(0, box).T.contiguous()
        normal = boxes[0:3] * found[2] + boxes[3:6] * found[3] + boxes[6:9] * found[4]
        depth, ray = (found[1] - start) * scale, frame.scenery[RAY].index_select(1, pixel)
        distance = depth.clamp_min(0) / (ray * frame.forward[:, None]).sum(dim=0)
        description = describe(ray, normal, distance, frame.maps.scene.camera.position[2] + ray[2] * distance, skyline)
        description[KIND.stop - 1], description[GLOSS], description[GLOW] = 1, found[9], found[10]
        albedo = torch.addcmul(found[5:8], boxes[9:], found[8])
        colors = self._light(brush, description, albedo, torch.zeros_like(found[:1]), local.index_select(1, pixel))

        clear = (frame.scenery[DEPTH].index_select(0, pixel) - depth) / CONTACT + 1.5
        opacity = found[0] * clear.clamp(0, 1) * (depth > NEAR)
        cells = layer * picture.shape[1] + pixel
        opacities, depths = (
            picture.new_zeros(LAYERS * picture.shape[1]).index_copy(0, cells, values).view(LAYERS, -1)
            for values in (opacity, depth + layer * 1e-4)
        )
        nearer = depths.index_select(1, pixel) < depth + layer * 1e-4
        share = opacity * (1 - opacities.index_select(1, pixel) * nearer).prod(dim=0)
        return (picture * (1 - opacities).prod(dim=0)).index_add(1, pixel, colors * share)
