"""`mini` with parts switched off. It is for benchmarks only."""

from collections.abc import Collection
from itertools import product
from pathlib import Path

import numpy as np
from torch import nn

from boxdream.renderer.base import Renderer
from boxdream.renderer.choice import RendererChoice
from boxdream.renderer.compiler import ControlMaps
from boxdream.renderer.compiler.samples import SIGNALS, THROUGHPUT
from boxdream.renderer.mini.effects import Effects
from boxdream.renderer.mini.light.filters import pyramid
from boxdream.renderer.mini.light.lattice import FIGURE_FACE, Lattice
from boxdream.renderer.mini.light.sampling import Sampled
from boxdream.renderer.mini.light.upsampling import Lit, light_at, spread
from boxdream.renderer.mini.markings import NO_MARKINGS
from boxdream.renderer.mini.stream import MiniRenderer
from boxdream.scene import Scene, Size
from boxdream.scene.drawn import Drawn
from boxdream.scene.kernels import kernel
from boxdream.scene.vectors import vec
from boxdream.training.stage.surfaces import DEPTH, NORMAL, POINT
from boxdream.training.stage.tracer import Stage

PARTS = ("transformer", "history", "kv_cache", "scope")
FILTER = ("transformer", "history")  # without these, the light is the classical filter of each frame's own samples
CHANCE = ("effects", "markings")  # these are sampled, so the stage has no one right picture of them
# The best mix of the filter's levels, for lamplight and for the rest: of one frame's samples; and of the quick and slow
# means in turn. Each is the least squares fit to the train split.
ONE_FRAME = (0, 0.06, 0.96, 0, 0), (0, 0, 0, 0.31, 0.72)
MEANS = (0, 0, 0.82, 0, 0.19, 0, 0, 0, 0, 0), (0, 0, 0, 0, 0, 0.01, 0.19, 0.54, 0.31, 0)


def filtered(lattice: Lattice, means: np.ndarray, history: bool) -> np.ndarray:
    """[3, rows, columns], with no network."""
    bank = pyramid(lattice.geometry, means[: SIGNALS * (1 + history)])[0].reshape(-1, SIGNALS, *lattice.face.shape)
    kinds = bank[:, :THROUGHPUT].reshape(-1, 2, 3, *lattice.face.shape)
    return np.einsum("kc,ckrxy->rxy", np.array(MEANS if history else ONE_FRAME, np.float32), kinds).clip(0)


@kernel
def _lay_light(lit: Lit, pixels: np.ndarray, faces: np.ndarray, owners: np.ndarray, surfaces: np.ndarray) -> np.ndarray:
    out = np.empty((len(pixels), 3), np.float32)
    for i, (y, x) in enumerate(pixels):
        point, normal = vec(surfaces, i, POINT), vec(surfaces, i, NORMAL)
        out[i, 0], out[i, 1], out[i, 2] = light_at(lit, x, y, faces[i], owners[i], point, normal, surfaces[i, DEPTH])
    return out


class _NoEffects(Effects):
    def advance(self, scene: Scene, drawn: Drawn) -> None:
        """With nothing sampled, nothing is drawn and no lamp flickers."""

    def stir(self, material: str, picture: np.ndarray) -> None:
        return None


class Without(MiniRenderer):
    """`parts` are from PARTS and CHANCE."""

    def __init__(self, parts: Collection[str], folder: Path | None, size: Size, device: str) -> None:
        self._parts = parts
        super().__init__(folder, size, device)
        for name, weight in self.model.transformer.named_parameters():
            if "scope" in parts and name.endswith(".alpha"):
                nn.init.zeros_(weight)

    def reset(self, seed: int) -> None:
        super().reset(seed)
        if "effects" in self._parts:
            self._effects = _NoEffects(seed)

    def _open(self, scene: Scene) -> None:
        super()._open(scene)
        if "markings" in self._parts:
            self._scenery = self._scenery._replace(markings=NO_MARKINGS)

    def _light(self, maps: ControlMaps, sampled: Sampled) -> Lit:
        if "history" in self._parts:
            self._sampler.history = None
        if "history" in self._parts or "kv_cache" in self._parts:
            self._cache = None
        if "transformer" in self._parts:
            light = filtered(sampled.lattice, self._sampler.gather(maps, sampled), "history" not in self._parts)
            lit = spread(sampled.lattice, light, len(maps.drawn.look))
        else:
            lit = super()._light(maps, sampled)
        self.lit, self.figures, self._raster = lit, sampled.figures, maps.raster
        return lit

    def light_on(self, stage: Stage) -> np.ndarray:
        """[pixels, 3]: the last frame's light, but for the sun's beam, as it would be laid on those surfaces."""
        (_, xs, ys), owners, surfaces = stage.maps.grid, stage.owners[0], stage.surfaces[0].copy()
        surfaces[:, POINT : POINT + 3] -= stage.maps.view[0]
        pixels, figure = np.array(list(product(ys, xs))), np.append(stage.maps.drawn.is_figure, [False] * 2)[owners]
        faces = np.where(figure, FIGURE_FACE, self._raster.face[*pixels.T])
        return _lay_light(self.lit, pixels, faces, owners, surfaces)


def steady(choice: RendererChoice, *parts: str) -> Renderer:
    """A `mini` model, without those parts and without what it leaves to chance. Any other renderer is as it is."""
    if choice.name == "boxes" or choice.is_wan:
        return choice.open()
    return Without((*parts, *CHANCE), choice.folder, choice.size, choice.device)
