"""Laying on the scenery a first frame that is unlike the painter's own pictures. It takes the place of the patterns."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from boxdream.renderer.compiler import ControlMaps, compile_scene
from boxdream.renderer.compiler.maps import Surface
from boxdream.renderer.compiler.tiles import find_tiles
from boxdream.renderer.daylight import as_vec
from boxdream.renderer.memory import SpatialMemory
from boxdream.scene import Camera, Scene, Size, Vec3
from boxdream.scene.rays import Grid, pixel_rays

KINDS = Surface.SKY, Surface.GROUND, Surface.WALL
TALL, FADE = 3.5, 0.08  # metres; and the share of a picture's width over which its edges fade
BANDS, CLOUDS = 60, 0.22  # from the horizon to the zenith; and the share of the painter's own sky that is left
_CUBE = (0, 0), (90, 0), (180, 0), (270, 0), (0, 90)  # the yaw and the pitch of each of the sky's faces


def grown(mask: Tensor, maps: ControlMaps, by: int) -> Tensor:
    return F.max_pool2d(mask.float().view(1, *maps.grid.shape), 2 * by + 1, 1, by).flatten() > 0


def air_of(rgb: np.ndarray, maps: ControlMaps) -> Vec3 | None:
    """The colour of what is just over the horizon. The far ground fades into that."""
    low = (_band(maps, 0) < 2) & (maps.surface == Surface.SKY)
    return as_vec(np.median(rgb.reshape(-1, 3)[low], axis=0) / 255) if low.any() else None


def cover(marks: Tensor, maps: ControlMaps, memory: SpatialMemory) -> Tensor:
    """`marks` without the figures, and faded at the edges. The colours of its sky go all round, in `memory`.

    What stands as tall as a tree stays put, so its part of the picture is left on whatever is behind it.
    """
    (rows, columns), drawn = maps.grid.shape, maps.drawn
    small = maps.per_pixel(drawn.is_figure & (2 * drawn.half[:, 2] < TALL), 0).any(axis=0)
    known, surface = ~grown(torch.tensor(small), maps, 1 + columns // 160), torch.tensor(maps.surface)
    for kind in KINDS:
        bridged = _bridged(marks.view(rows, columns, 4), (known & (surface == kind)).view(rows, columns))
        marks = torch.where((surface == kind)[:, None], bridged.flatten(0, 1), marks)
    down, across = ((torch.arange(side) + 0.5).minimum(side - 0.5 - torch.arange(side)) for side in (rows, columns))
    inside = (down[:, None].minimum(across) / columns).flatten()
    fade = (inside / torch.where(surface == Surface.WALL, FADE / 3, FADE)).clamp(0, 1)[:, None]
    around = _wrap_sky(marks.numpy(), maps, (known & (surface == Surface.SKY)).numpy(), memory)
    return (torch.tensor(around).float() * (surface == Surface.SKY)[:, None]).lerp(marks, fade * fade * (3 - 2 * fade))


def _band(maps: ControlMaps, hilly: float = 0.25) -> np.ndarray:
    """How high each pixel looks, in bands. The low ones rise and fall along the horizon."""
    east, north, up = pixel_rays(maps.scene.camera, maps.grid.size).reshape(-1, 3).T
    bearing = np.arctan2(east, north)
    swell = hilly * (np.sin(5 * bearing) + 0.5 * np.sin(13 * bearing + 1) + 0.2 * np.sin(37 * bearing))
    band = np.arctan2(np.abs(up), np.hypot(east, north)) * (2 * BANDS / np.pi)
    return band + swell * np.interp(band, (0, 5, 16), (0, 5, 0))


def _wrap_sky(marks: np.ndarray, maps: ControlMaps, sky: np.ndarray, memory: SpatialMemory) -> np.ndarray:
    """Each height takes the colour that the sky mostly has there: low down, that of far woods or hills."""
    bands = _band(maps, 0).astype(int)
    seen = np.flatnonzero(np.bincount(bands[sky], minlength=BANDS) > 0.15 * np.bincount(bands, minlength=BANDS).max())
    if not len(seen):
        return np.zeros_like(marks)
    colors = np.array([np.median(marks[sky & (bands == band)], axis=0) for band in seen])

    high = seen > 8  # up there, a difference between bands is only a cloud, which would become a stripe
    colors[high] = colors[high].mean(axis=0) if high.any() else 0

    def painted(view: ControlMaps) -> np.ndarray:
        at = _band(view)
        share = np.interp(at, (5, 12), (1, 1 - CLOUDS))
        return np.column_stack([np.interp(at, seen + 0.5, own) * share for own in colors.T])

    for yaw, pitch in _CUBE:
        face = compile_scene(Scene(Camera((0, 0, 1), yaw, pitch, 0, 92), ()), Grid.full(Size(256, 256)))
        memory.lift(face, find_tiles(face), painted(face), face.surface == Surface.SKY)
    return painted(maps)


def _bridged(marks: Tensor, known: Tensor) -> Tensor:
    """Fill each row's gaps from their ends. In a photograph, the painter's own ground would show there as holes."""
    width = known.shape[1]
    at = torch.arange(width, device=known.device).expand_as(known)
    left, right = at.where(known, -1).cummax(1).values, at.where(known, width).flip(1).cummin(1).values.flip(1)
    left, right = left.where(left >= 0, right), right.where(right < width, left)
    share = ((at - left) / (right - left).clamp_min(1)).clamp(0, 1)[..., None]
    for sides in ((left, right), (2 * left - at, 2 * right - at)):  # the ends' colours, and then their reflections
        ends = [marks.gather(1, side.clamp(0, width - 1)[..., None].expand_as(marks)) for side in sides]
        marks = ends[0].lerp(ends[1], share)
    return marks * known.any(dim=1)[:, None, None]
