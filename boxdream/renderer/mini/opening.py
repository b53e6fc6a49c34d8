"""Beginning from a picture that the world gives.

The setting nearest to it is chosen. Of what the painter would not have drawn by itself, the broad colours reach the
whole world, and the rest goes into the spatial memory. Both are changes of albedo, so new light falls on them.
A picture that is mostly unlike the painter's is left to photograph.py.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from boxdream.pictures import decode_first_frame
from boxdream.renderer.base import Picture
from boxdream.renderer.compiler import ControlMaps, compile_scene
from boxdream.renderer.compiler.maps import Surface
from boxdream.renderer.compiler.tiles import find_tiles
from boxdream.renderer.daylight import as_vec, daylight
from boxdream.renderer.memory import SpatialMemory
from boxdream.renderer.mini.inpainting import grown
from boxdream.renderer.mini.layering import layers_of
from boxdream.renderer.mini.model import Mini
from boxdream.renderer.mini.photograph import Photograph
from boxdream.renderer.mini.scenery import pictures_of
from boxdream.renderer.patterns import pack, unpack
from boxdream.scene import Camera, FirstFrame, Scene, Setting, Size, Vec3
from boxdream.scene.kernels import bare_kernel
from boxdream.scene.rays import Grid
from boxdream.scene.setting import PALETTES, TIMES_OF_DAY
from boxdream.scene.vectors import along, scaled, vec

KINDS = Surface.SKY, Surface.GROUND, Surface.WALL
SETTLING = 3  # frames in which a still view's light settles
LEAST_SHARE = 0.05  # of a picture, for a kind of surface to be judged by it
SLACK = 0.04  # a difference up to this is the painter's own error, and is not remembered
SHADED = 0.93  # a pixel that the figures darken to this share is in their shadow
FOREIGN = 0.5  # a picture that differs from the painter's in more than this share is not one of its own kind
FOREIGN_WITH_PICTURES = 0.15  # materials that were cut from a photograph make much of it agree
SEEDED = 0.1  # another seed's picture of a palette may differ everywhere, but by less than this on average
FLOOR = Size(64, 48)  # a view of the ground alone, for its material's mean colour
GREY, PROBE = 0.5, -0.15  # an albedo and a change of it, by which the light on each pixel is found


class Lifted(NamedTuple):
    tints: np.ndarray  # [Surface, 3]: added to all the sky, the ground or the walls
    memory: SpatialMemory | None = None  # its first three channels are added too
    air: Vec3 | None = None  # the colour that the distance fades to
    kept: np.ndarray = np.ones(len(Surface))  # for each Surface: 1 if it is still as the first frame shows it
    blank: bool = False  # every surface is GREY before its tint
    photograph: Photograph | None = None  # in place of the tints and the memory

    def lay(self, maps: ControlMaps, albedo: np.ndarray) -> None:
        if self.photograph:
            self.photograph.lay(maps, self.kept, albedo)
            return
        if self.blank:
            albedo[:] = pack((GREY, GREY, GREY), 0.0)
        marks = self.memory.read(find_tiles(maps, True)) if self.memory else np.zeros((albedo.size, 4), np.float32)
        _add(self.tints, self.kept, maps.surface, marks, albedo.ravel())

    def after(self, then: Setting, now: Setting) -> "Lifted":
        """A new hour brings its own sky, and a new material or palette its own ground or walls."""
        kept, palette = np.ones(len(Surface)), then.palette == now.palette
        kept[Surface.SKY] = (then.time_of_day, then.weather) == (now.time_of_day, now.weather)
        kept[Surface.GROUND] = then.ground == now.ground and (palette or bool(now.ground))
        kept[Surface.WALL] = then.walls == now.walls and (palette or bool(now.walls))
        return self._replace(kept=kept, air=self.air if kept[Surface.SKY] else None)


Paint = Callable[[Scene, Size, Lifted | None], Picture]


@bare_kernel
def _add(tints: np.ndarray, kept: np.ndarray, surface: np.ndarray, marks: np.ndarray, albedo: np.ndarray) -> None:
    for i in range(len(albedo)):
        if kept[surface[i]]:
            color, glow = unpack(albedo[i])
            color = along(along(color, vec(tints, surface[i], 0), 1.0), vec(marks, i, 0), 1.0)
            most = max(max(color), 1.0)  # what is brighter than its light allows has to glow
            albedo[i] = pack(scaled(color, 1 / most), max(glow, 2 * (most - 1)))


def read_setting(model: Mini, first: FirstFrame, setting: Setting, seed: int) -> Setting:
    """With what it leaves open chosen by the mean colours of its first frame's sky, ground and walls."""
    rgb = decode_first_frame(first.picture)
    maps = compile_scene(
        Scene(first.camera, first.boxes, setting=setting), Grid.lattice(Size(*rgb.shape[1::-1]), 48, 28)
    )
    colors, masks = (
        rgb.reshape(-1, 3)[maps.grid.pixels.ravel()] / 255,
        [(maps.finish == kind) & (maps.layers[0] < 0) for kind in KINDS],
    )

    def unlikeness(candidate: Setting) -> float:
        light, ground, wall, sky = pictures_of(model, candidate, seed, 64)
        lit = np.add(light.ambient, np.multiply(light.sun, light.direction[2] * 0.7)) + light.fill
        usual = (
            sky[: len(sky) * 2 // 3].mean((0, 1)),
            ground.mean((0, 1)) * np.sqrt(lit),
            wall.mean((0, 1)) * np.sqrt(lit * 0.7),
        )
        return sum(
            np.abs(colors[mask].mean(axis=0) - own).sum() * mask.mean() ** 0.5
            for mask, own in zip(masks, usual, strict=True)
            if mask.any()
        )

    times, palettes = (
        [own] if own else names for own, names in ((setting.time_of_day, TIMES_OF_DAY), (setting.palette, PALETTES))
    )
    return min(
        (replace(setting, time_of_day=time, palette=palette) for time, palette in product(times, palettes)),
        key=unlikeness,
    )


def _colors(rgb: np.ndarray) -> Tensor:
    return torch.tensor(rgb.reshape(-1, 3) / 255).float()


def lift(png: bytes, scene: Scene, paint: Paint) -> Lifted:
    """`scene` is what the picture shows."""
    rgb, memory = decode_first_frame(png), SpatialMemory()
    size, tints = Size(*rgb.shape[1::-1]), np.zeros((len(Surface), 3))
    whole, maps = paint(scene, size, None)
    bare = replace(
        scene, boxes=tuple(box for box, figure in zip(scene.boxes, maps.drawn.is_figure, strict=True) if not figure)
    )
    own, wanted = _colors(paint(bare, size, None).rgb), _colors(rgb)
    shaded = _colors(whole).sum(dim=1) < own.sum(dim=1) * SHADED - 0.02
    lasting = ~grown((shaded | torch.tensor(maps.layers[0] >= 0)).view(maps.grid.shape), 1).flatten()
    surface, darker = torch.tensor(maps.surface), _colors(paint(bare, size, Lifted(tints + PROBE)).rgb)
    missing = (wanted - own) / ((own - darker).mean(dim=1, keepdim=True) / -PROBE).clamp_min(0.25)
    for kind in KINDS:
        if (part := lasting & (surface == kind)).float().mean() > LEAST_SHARE:
            tints[kind] = F.softshrink(missing[part].median(dim=0).values, SLACK).numpy()
    missing -= torch.tensor(tints).float()[surface]
    worth = _broad(missing.abs().amax(dim=1).view(1, *maps.grid.shape)).flatten() * lasting
    pictured = any(isinstance(pattern, bytes) for pattern in maps.drawn.patterns)
    unlike = worth.sum() >= (FOREIGN_WITH_PICTURES if pictured else FOREIGN) * lasting.sum()
    if unlike and (maps.drawn.patterns or not missing[lasting].abs().mean() < SEEDED):
        return _photographed(wanted, maps, bare, scene, paint)
    memory.lift(maps, find_tiles(maps, True), F.pad(missing * worth[:, None], (0, 1)).numpy())
    return Lifted(tints, memory)


def _photographed(wanted: Tensor, maps: ControlMaps, bare: Scene, scene: Scene, paint: Paint) -> Lifted:
    """`bare` is the scene without its figures."""
    none = np.zeros((len(Surface), 3))

    def shown(which: Scene, lifted: Lifted) -> Tensor:
        return _colors(paint(which, maps.grid.size, lifted).rgb)

    grey, black = (shown(scene, Lifted(none + by, blank=True)) for by in (0, -GREY))
    covered = ((grey - black).amax(dim=1) < 0.03).view(maps.grid.shape)
    layers = layers_of(wanted.view(*maps.grid.shape, 3), maps, covered)
    floor = replace(scene, camera=Camera((0, 0, 4), pitch=-90), boxes=(), lights=())
    own, plain = (paint(floor, FLOOR, lifted).rgb.mean(axis=(0, 1)) for lifted in (None, Lifted(none, blank=True)))
    grain = GREY * own / plain.clip(1)
    fog = daylight(scene.setting.time_of_day or "noon", None, 0).fog
    photograph = Photograph.of(layers, maps, as_vec(grain), fog)
    lifted = Lifted(none, air=photograph.around.air, photograph=photograph)
    tried, gains = shown(bare, lifted), np.ones_like(none)
    for kind, layer in ((Surface.GROUND, layers.ground), (Surface.WALL, layers.walls)):
        if (known := (layer.known & (layers.clear == 0)).flatten()).float().mean() > 0.005:
            gains[kind] = ((wanted[known] + 0.01) / (tried[known] + 0.01)).median(dim=0).values.clamp(0.6, 2.5)
    return lifted._replace(photograph=photograph._replace(gains=gains))


def _broad(difference: Tensor) -> Tensor:
    """0 to 1. A thin or faint difference is only the painter missing an edge."""
    return (F.max_pool2d(-F.max_pool2d(-difference, 3, 1, 1), 5, 1, 2) / SLACK - 1).clamp(0, 1)
