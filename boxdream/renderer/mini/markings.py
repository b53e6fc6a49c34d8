"""Filling the spatial memory: each tile gets its marking, or none, in the frame that first shows it."""

import numpy as np
import torch
from torch import Tensor

from boxdream.renderer.compiler.tiles import Site, Tiling
from boxdream.renderer.memory import SIDE, SpatialMemory
from boxdream.renderer.mini.marker import CODE_WIDTH, Marker, as_marks, tile_spots
from boxdream.scene.setting import PALETTES

RESERVE = 64  # codes sampled at once, which costs little more than one


class Markings:
    def __init__(self, marker: Marker, memory: SpatialMemory, palette: int, seed: int) -> None:
        self._marker, self._memory, self._device = marker, memory, marker.odds.device
        self._noise = torch.Generator().manual_seed(seed)  # its own, since it runs beside the transformer
        self._sorts = torch.arange(Site.BARE, device=self._device) * len(PALETTES) + palette
        self._chances = np.append(marker.odds[self._sorts].sigmoid().cpu().numpy(), 0)
        self._spots, self._codes = tile_spots(SIDE, self._device), [list[Tensor]() for _ in self._sorts]

    def imagine(self, tiling: Tiling) -> None:
        new = ~self._memory.visit(tiling.names)
        names, sites = tiling.names[new], tiling.sites[new]
        marked = torch.rand(len(names), generator=self._noise).numpy() < self._chances[sites]
        for name, site, is_marked in zip(names.tolist(), sites.tolist(), marked, strict=True):
            self._memory.write(name, self._draw(site) if is_marked else None)

    def _draw(self, site: int) -> np.ndarray:
        sort = self._sorts[site : site + 1]
        if not self._codes[site]:
            noise = torch.randn(RESERVE, CODE_WIDTH, generator=self._noise).to(self._device)
            with torch.autocast(self._device.type, enabled=False):
                self._codes[site] = list(self._marker.sample(sort.expand(RESERVE), noise).split(1))
        marks = as_marks(self._marker.logits(sort, self._codes[site].pop(), self._spots))
        return marks.view(SIDE, SIDE, 4).cpu().numpy()
