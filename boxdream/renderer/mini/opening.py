"""How a run begins: from a first frame that the model imagines, or from a picture that the world gives."""

from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from boxdream.pictures import decode_first_frame
from boxdream.renderer.compiler.maps import SHELTER, Surface
from boxdream.renderer.compiler.tiles import find_tiles
from boxdream.renderer.history import History
from boxdream.renderer.memory import SpatialMemory
from boxdream.renderer.mini.denoiser import Denoiser
from boxdream.renderer.mini.figures import Figures
from boxdream.renderer.mini.history import begin_history
from boxdream.renderer.mini.inputs import Frame
from boxdream.renderer.mini.tokens import lattice, sketch
from boxdream.renderer.mini.transformer import Memory
from boxdream.scene import FirstFrame, Scene, Setting, Size
from boxdream.scene.rays import Grid
from boxdream.scene.setting import PALETTES, TIMES_OF_DAY

EVEN_TINT, CHANNEL_TINT = 0.07, 0.04  # the most that a seed tints the light, the ground or the walls
IN_SHADE = 0.3  # the shelter map's value for a ray that grazes a figure
LEAST_SHARE = 0.05  # of a picture, for a kind of surface to be judged by it
FITTINGS = 3  # rounds in which the marks are brought nearer to a given picture
SLACK = 0.04  # a difference up to this is the painter's own error, and is not remembered
FOREIGN = 0.5  # a picture that differs from the painter's in more than this share is not one of its own kind


class Opening(NamedTuple):
    setting: tuple[int, int]  # indexes into TIMES_OF_DAY and PALETTES
    history: History[Memory]
    wash: Tensor | None = None  # [surfaces, 4]: added to the marks of all the sky, the ground or the walls


def _allowed(setting: Setting) -> list[tuple[int, int]]:
    times, palettes = (
        [names.index(chosen)] if chosen else range(len(names))
        for names, chosen in ((TIMES_OF_DAY, setting.time_of_day), (PALETTES, setting.palette))
    )
    return list(product(times, palettes))


def _usual(denoiser: Denoiser, frame: Frame, figures: Figures, setting: tuple[int, int]) -> Tensor:
    (style,), (local,) = denoiser.model.transformer.usual_context(frame.tensor(np.array([setting])), 1)
    return denoiser.paint(frame, None, figures, style, local[0])


def _history(denoiser: Denoiser, frame: Frame, colors: Tensor, usual: Tensor) -> History[Memory]:
    colors, usual = (rgb.view(*frame.maps.grid.shape, 3) * 2 - 1 for rgb in (colors, usual))
    return begin_history(denoiser.model.transformer, sketch(frame), colors, usual)


def imagine(denoiser: Denoiser, scene: Scene, size: Size, seed: int) -> Opening:
    """The seed picks what the world leaves open. A world that names both gets them as they usually are."""
    drawn, allowed = np.array([seed % len(TIMES_OF_DAY), seed % len(PALETTES)]), _allowed(scene.setting)
    setting = max(allowed, key=lambda pair: (drawn == pair).sum())  # so any twenty seeds in a row all differ
    frame = denoiser.compile(scene, lattice(size))
    usual = _usual(denoiser, frame, denoiser.model.find_figures(frame), setting)
    # Sampling this frame from noise gives next to no variety, since so small a model under-reads a faint signal.
    # So it is tinted, and the transformer finds the style that would have painted it so.
    rng, kinds = np.random.default_rng(seed), len(Surface) + 1
    tints = rng.uniform(-1, 1, (kinds, 1)) * EVEN_TINT + rng.uniform(-1, 1, (kinds, 3)) * CHANNEL_TINT
    tints[[Surface.SKY, Surface.PLAIN]] = 0  # they have no paint of their own; the last tint is the light's
    gains = 1 + (np.vstack([tints[:-1], np.zeros(3)]) + tints[-1]) * (len(allowed) > 1)
    return Opening(setting, _history(denoiser, frame, (usual * frame.tensor(gains[_kinds(frame)])).clamp_max(1), usual))


def adopt(denoiser: Denoiser, first: FirstFrame, wanted: Setting, memory: SpatialMemory) -> Opening:
    """The picture becomes the anchor. Of what the painter would not have drawn by itself, the broad colours reach
    the whole world, and the rest goes into the spatial memory.
    """
    rgb, scene = decode_first_frame(first.picture), Scene(first.camera, first.boxes)
    size = Size(*rgb.shape[1::-1])
    frame, sparse = (denoiser.compile(scene, grid) for grid in (Grid.full(size), lattice(size)))
    given, figures = frame.tensor(rgb.reshape(-1, 3) / 255), denoiser.model.find_figures(sparse)
    colors = given[sparse.maps.grid.pixels.ravel()]
    usuals = {setting: _usual(denoiser, sparse, figures, setting) for setting in _allowed(wanted)}
    setting = min(usuals, key=lambda setting: _unlikeness(sparse, usuals[setting] - colors))
    history = _history(denoiser, sparse, colors, usuals[setting])
    memories = history.memories(scene.time)
    (style,), (local,) = denoiser.denoise([(scene, sketch(sparse))], size, setting, memories, 1)

    figures, surface = denoiser.model.find_figures(frame), frame.tensor(frame.maps.surface)
    wash, marks, lasting = given.new_zeros(len(Surface), 4), given.new_zeros(len(given), 4), _lasting(frame)

    def missing() -> Tensor:
        return given - denoiser.paint(frame, marks + wash[surface], figures, style, local[0])

    for _ in range(FITTINGS):
        left = missing()
        for kind in (Surface.SKY, Surface.GROUND, Surface.WALL):
            if (shown := lasting & (surface == kind)).float().mean() > LEAST_SHARE:
                wash[kind, :3] += F.softshrink(left[shown].median(dim=0).values, SLACK)
    worth = _broad(missing().abs().amax(dim=1).view(1, *rgb.shape[:2])).flatten() * lasting
    for _ in range(FITTINGS):
        marks[:, :3] += missing() * worth[:, None]
    if worth.sum() > FOREIGN * lasting.sum():
        marks = _bridged(marks.view(*rgb.shape[:2], 4), lasting.view(rgb.shape[:2])).flatten(0, 1)
    memory.lift(frame.maps, find_tiles(frame.maps), marks.cpu().numpy())
    return Opening(setting, history, wash)


def _kinds(frame: Frame) -> np.ndarray:
    """[pixels]: each one's Surface, or the number after those in a figure's box."""
    return np.where(frame.maps.layers[0] < 0, frame.maps.surface, len(Surface))


def _unlikeness(frame: Frame, error: Tensor) -> float:
    """The light varies inside a setting, so an even tint counts for little."""
    kinds = frame.tensor(_kinds(frame))
    weights = kinds.bincount()[kinds].float().rsqrt()[:, None]  # a strip of ground says more than yet more sky
    return float(((error - 0.7 * error.median(dim=0).values).abs() * weights).sum())


def _lasting(frame: Frame) -> Tensor:
    """[pixels]: what is neither a figure nor its shadow, which will move on."""
    passing = (frame.maps.layers[0] >= 0) | (frame.maps.scenery[SHELTER][1:4].max(axis=0) > IN_SHADE)
    return F.max_pool2d(frame.tensor(passing).view(1, *frame.maps.grid.shape), 3, 1, 1).flatten() == 0


def _bridged(marks: Tensor, known: Tensor) -> Tensor:
    """Fill each row's gaps from their two ends. In a photograph, the painter's own ground would show there as holes."""
    width = known.shape[1]
    at = torch.arange(width, device=known.device).expand_as(known)
    left, right = at.where(known, 0).cummax(1).values, at.where(known, width - 1).flip(1).cummin(1).values.flip(1)
    ends = [marks.gather(1, side[..., None].expand_as(marks)) for side in (left, right)]
    return ends[0].lerp(ends[1], ((at - left) / (right - left).clamp_min(1))[..., None])


def _broad(difference: Tensor) -> Tensor:
    """0 to 1. A thin or faint difference is only the painter missing an edge."""
    return (F.max_pool2d(-F.max_pool2d(-difference, 3, 1, 1), 5, 1, 2) / SLACK - 1).clamp(0, 1)
