"""Filling the gaps in a picture from what is round them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

CELLS, REFLECTIONS, ALIKE = 64, 8, 0.16  # across a picture whose gaps are being filled; tries; a difference of colour


class Layer(NamedTuple):
    rgb: Tensor  # [rows, columns, 3], with no gaps
    known: Tensor  # where it is the photograph's own


def grown(mask: Tensor, by: int) -> Tensor:
    return F.max_pool2d(mask[None].float(), 2 * by + 1, 1, by)[0] > 0


def blurred(plane: Tensor, by: int) -> Tensor:
    return F.avg_pool2d(plane[None].float(), 2 * by + 1, 1, by, count_include_pad=False)[0]


def sampled(picture: Tensor, x: np.ndarray, y: np.ndarray) -> Tensor:
    """[rows, columns, channels] at those pixels. Past its edges it is mirrored."""
    at = np.stack([x / picture.shape[1], y / picture.shape[0]], axis=-1).clip(-9, 9) * 2 - 1
    planes = picture.permute(2, 0, 1)[None].float()
    return F.grid_sample(planes, torch.tensor(at).float()[None], "bilinear", "reflection", False)[0].permute(1, 2, 0)


def _smoothly_filled(rgb: Tensor, known: Tensor) -> Tensor:
    """Each gap takes the colours round it, from a pyramid: more from its sides, which keeps a shore level."""
    if known.all() or max(known.shape) == 1:
        return rgb
    sums = torch.cat([rgb * known[..., None], known[..., None]], dim=2).permute(2, 0, 1)
    small = F.adaptive_avg_pool2d(sums, ((len(known) + 1) // 2, (known.shape[1] + 3) // 4))
    coarse = _smoothly_filled((small[:3] / small[3].clamp_min(1e-6)).permute(1, 2, 0), small[3] > 0)
    coarse = F.interpolate(coarse.permute(2, 0, 1)[None], known.shape, mode="bilinear")[0].permute(1, 2, 0)
    return rgb.where(known[..., None], coarse)


def in_cells(picture: Tensor) -> Tensor:
    return F.adaptive_avg_pool2d(picture.permute(2, 0, 1).float(), CELLS).permute(1, 2, 0)


def inpainted(rgb: Tensor, known: Tensor) -> Layer:
    """Gaps are filled smoothly, and then take the detail of reflections that have about the right colours."""
    filled, (rows, width) = _smoothly_filled(rgb, known), known.shape
    guess, whole = in_cells(filled), (in_cells(known[..., None])[..., 0] > 0.99).float()
    sources = torch.arange(1, 2 * CELLS - 1)[:, None] - 1 - torch.arange(CELLS)  # for each mirror, each column's
    fits = torch.exp(-(guess[:, sources % CELLS] - guess[:, None]).square().sum(dim=3) / ALIKE**2)
    fits = (fits * whole[:, sources % CELLS] * ((sources >= 0) & (sources < CELLS))).transpose(0, 1)
    wanted, left = 1 - whole, ~known
    broad = F.interpolate(
        F.avg_pool2d(guess.permute(2, 0, 1), 3, 1, 1, count_include_pad=False)[None], (rows, width), mode="bilinear"
    )[0].permute(1, 2, 0)
    for _ in range(REFLECTIONS):
        best = int((fits * wanted).sum(dim=(1, 2)).argmax())
        share = F.interpolate(blurred(fits[best], 1)[None, None], (rows, width), mode="bilinear")[0, 0]
        columns = (round((best + 1) * width / CELLS) - 1 - torch.arange(width)).clamp(0, width - 1)
        share = (share * 4 - 0.8).clamp(0, 1) * known[:, columns] * left
        filled, left = filled.lerp(broad + (rgb - broad)[:, columns], share[..., None]), left * (1 - share)
        wanted = wanted * (1 - (fits[best] * 4 - 0.8).clamp(0, 1))
    return Layer(filled.clamp(0, 1), known)


def folded(at: np.ndarray, low: int, high: int) -> np.ndarray:
    """Indices, mirrored back into that range."""
    return high - 1 - np.abs((at - low) % (2 * (high - low)) - (high - low) + 0.5).astype(int)
