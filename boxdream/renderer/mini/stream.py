"""`mini` as a renderer. A chunk is one frame, so a turn of the mouse waits for nothing else."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch

from boxdream.renderer.base import Picture
from boxdream.renderer.compiler import ControlMaps, compile_scene
from boxdream.renderer.device import choose_device, mixed_precision
from boxdream.renderer.mini.albedo import paint_albedo
from boxdream.renderer.mini.checkpoint import SHIPPED, load_checkpoint
from boxdream.renderer.mini.edges import smooth_edges
from boxdream.renderer.mini.effects import Effects
from boxdream.renderer.mini.figures.hulls import Hulls
from boxdream.renderer.mini.layers import cast_for_play, working_type
from boxdream.renderer.mini.light.lattice import step_for
from boxdream.renderer.mini.light.sampling import Sampled, Sampler
from boxdream.renderer.mini.light.transformer import Cache, transformer_inputs
from boxdream.renderer.mini.light.upsampling import Lit, spread
from boxdream.renderer.mini.markings import NO_MARKINGS
from boxdream.renderer.mini.opening import SETTLING, Lifted, lift, read_setting
from boxdream.renderer.mini.painter import Shadows, paint_figures, paint_scenery, sun_on_scenery
from boxdream.renderer.mini.scenery import Scenery, imagine
from boxdream.renderer.mini.workers import Workers
from boxdream.scene import Scene, Setting, Size
from boxdream.scene.emitters import lights_of
from boxdream.scene.rays import Grid

LARGE = 400  # pixels across, from which the sky and the markings are made in full detail
STRIPS = 10  # that a picture is painted in


class MiniRenderer:
    frames = 1

    def __init__(self, folder: Path | None, size: Size, device: str = "auto", seed: int = 0) -> None:
        self.device, self.size, cores = choose_device(device, prefer_gpu=False), size, torch.get_num_threads()
        self.model = load_checkpoint(folder or SHIPPED)[0].to(self.device)
        with mixed_precision(self.device):
            cast_for_play(self.model, working_type(self.device))
        self._workers, self._hulls = Workers(self.device, cores), Hulls(self.model.finder())
        self.stopwatch, self._seed = self._workers.stopwatch, -1
        self._shown: tuple[Setting, bool] | None = None  # what the scenery was made for, and whether it is large
        self.reset(seed)

    def reset(self, seed: int) -> None:
        if seed % 2**63 != self._seed:
            self._seed, self._shown = seed % 2**63, None
        self._effects = Effects(self._seed)
        self._forget()

    def _forget(self) -> None:
        self._sampler = Sampler(self.model.finder(), self._hulls, self._workers, self._seed)
        self._cache: Cache | None = None

    def render(self, chunk: Sequence[Scene]) -> Iterator[Picture]:
        for scene in chunk:
            yield self._workers.lead(self._frame, scene)

    def _frame(self, scene: Scene) -> Picture:
        if not (self._shown and self._shown[0] == scene.setting and self._shown[1] >= (self.size.width >= LARGE)):
            self._workers.run("opening", self._open, scene)
        maps = self._workers.run("compile", self._compile, scene, self.size)
        return Picture(self._paint(maps), maps)

    def _compile(self, scene: Scene, size: Size) -> ControlMaps:
        maps = compile_scene(self.model.pin(scene), Grid.full(size))
        _ = maps.raster
        return maps

    def _open(self, scene: Scene) -> None:
        """At the start, and whenever the setting changes."""
        setting, shown, large = scene.setting, self._shown, self.size.width >= LARGE
        first = setting.first_frame
        before = (shown[0], self._scenery) if shown and shown[1] == large else None
        declared = read_setting(self.model, first, setting.declared, self._seed) if first else setting
        self._scenery: Scenery = imagine(self.model, declared, self._seed, large, before)
        self._lifted: Lifted | None = None
        if first:
            self._scenery = self._scenery._replace(markings=NO_MARKINGS)
            then = Scene(
                first.camera, first.boxes, 0, replace(declared, weather=None), scene.files, lights=scene.lights
            )
            lifted = lift(first.picture, then, self._settled)
            hour, palette = setting.time_of_day or declared.time_of_day, setting.palette or declared.palette
            now = replace(setting, time_of_day=hour, palette=palette)
            if now != declared:
                self._scenery = imagine(self.model, now, self._seed, large)._replace(markings=NO_MARKINGS)
            self._lifted = lifted.after(declared, now)
        self._shown = setting, large
        self._forget()

    def _settled(self, scene: Scene, size: Size, lifted: Lifted | None) -> Picture:
        self._lifted, maps = lifted, self._compile(scene, size)
        self._forget()
        return Picture([self._paint(maps) for _ in range(SETTLING)][-1], maps)

    def _paint(self, maps: ControlMaps) -> np.ndarray:
        workers, (light, _, patterns, _), drawn = self._workers, self._scenery, maps.drawn
        light = light._replace(horizon=self._lifted.air) if self._lifted and self._lifted.air else light
        lights = self._effects.flicker(lights_of(maps.scene, drawn))  # a frame late, so that they wait for no sampling
        sampled = self._sampler.sample(maps, step_for(maps.grid.size), light, lights, patterns.finishes(drawn))
        covers = sampled.figures.color
        lit, (shadows, beam), albedo = workers.together(
            light=partial(self._light, maps, sampled),
            sun=partial(self._sun, maps, sampled),
            albedo=partial(self._albedo, maps),
        )
        rgb, nearness = np.empty((*maps.grid.shape, 3), np.uint8), maps.raster.nearness.copy()

        def paint(rows: tuple[int, int]) -> None:
            paint_scenery(maps.raster, albedo, beam, covers, maps.view, lit, light, rows, rgb)
            paint_figures(
                sampled.figures, (drawn.axes, drawn.half), shadows, maps.view, lit, light, rows, rgb, nearness
            )

        workers.map("paint", paint, pairwise(np.linspace(0, len(rgb), STRIPS + 1).astype(int).tolist()))
        workers.run("paint", smooth_edges, maps.raster, covers, rgb)
        around = np.where(lit.points[::4, ::4, :1] > 0, lit.points[::4, ::4, :3], light.ambient)
        around = np.sqrt(around + np.multiply(light.sun, 0.2) + light.fill, dtype=np.float32)
        workers.run("effects", self._effects.draw, rgb, nearness, around)
        return rgb

    def _sun(self, maps: ControlMaps, sampled: Sampled) -> tuple[Shadows, np.ndarray]:
        heights, _, texels = sampled.shadows.result()
        return (heights, texels), sun_on_scenery(
            maps.raster, maps.view, self._scenery.light.direction, (heights, texels)
        )

    def _albedo(self, maps: ControlMaps) -> np.ndarray:
        self._effects.advance(maps.scene, maps.drawn)
        finishes = self._scenery.patterns.finishes(maps.drawn, self._effects.stir)
        albedo = paint_albedo(maps, finishes, self._scenery.markings, self._scenery.sky)
        if self._lifted:
            self._lifted.lay(maps, albedo)
        return albedo

    def _light(self, maps: ControlMaps, sampled: Sampled) -> Lit:
        inputs = transformer_inputs(sampled.lattice, self._sampler.gather(maps, sampled), self.device)
        light, self._cache = self.model.transformer(inputs, self._cache)
        return spread(sampled.lattice, light.cpu().numpy(), len(maps.drawn.look))
