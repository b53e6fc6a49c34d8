"""`mini` as a renderer: one chunk after another, each on the history of its own output."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from boxdream.renderer.base import Picture
from boxdream.renderer.compiler import compile_scene
from boxdream.renderer.device import choose_device, mixed_precision
from boxdream.renderer.mini.checkpoint import SHIPPED, load_checkpoint
from boxdream.renderer.mini.history import History
from boxdream.renderer.mini.inputs import KIND, Frame, frame_inputs
from boxdream.renderer.mini.sampler import descend
from boxdream.renderer.mini.textures import read_atlas
from boxdream.renderer.mini.tokens import Sketch, lattice, sketch
from boxdream.renderer.mini.transformer import Context, Memory
from boxdream.scene import Scene, Size
from boxdream.scene.rays import Grid
from boxdream.stopwatch import Stopwatch


class MiniRenderer:
    def __init__(self, folder: Path | None, size: Size, device: str = "auto", seed: int = 0) -> None:
        model, header = load_checkpoint(folder or SHIPPED)
        self.device, self.sampler = choose_device(device), header.sampler
        self.model, self.size, self.frames = model.to(self.device), size, header.sampler.frames
        self.stopwatch, self._atlas = Stopwatch(), model.painter.textures.atlas()
        self._grid, self._lattice = Grid.full(size), lattice(size)
        self._cells = self._lattice.ys[:, None] * size.width + self._lattice.xs
        self.reset(seed)

    def reset(self, seed: int) -> None:
        self._history, self._noise = History(self.model.transformer), torch.Generator().manual_seed(seed % 2**63)

    def start_from(self, scene: Scene, rgb: np.ndarray) -> None:
        """After `reset`: take this picture of `scene`, in bytes, as the first frame."""
        with self._stage("history"):
            frame = self._compile(scene, self._lattice)
            self._history.add(sketch(frame), frame.tensor(rgb.reshape(-1, 3)[self._cells] / 127.5 - 1))

    def render(self, chunk: Sequence[Scene]) -> Iterator[Picture]:
        scenes = [*chunk, *[chunk[-1]] * (self.frames - len(chunk))]
        with self._stage("compile"):
            frames = [self._compile(scene, self._grid) for scene in chunk]
            sketches = [sketch(frame, self._cells) for frame in frames]
            sketches += sketches[-1:] * (self.frames - len(chunk))
        with self._stage("denoise"):
            if not self._history.memories(chunk[0].time):
                self._imagine(scenes, sketches)
            context = self._denoise(scenes, sketches, self._history.memories(chunk[0].time), self.sampler.steps)
        for i, frame in enumerate(frames):
            colors = self._paint(frame, context, i)
            if frame is frames[-1]:
                with self._stage("history"):
                    self._history.add(sketches[i], colors[frame.tensor(self._cells)] * 2 - 1)
            with self._stage("paint"):
                rgb = (colors * 255 + 0.5).to(torch.uint8).contiguous().cpu().numpy()
            yield Picture(rgb.reshape(*self._grid.shape, 3), frame.maps)

    @contextmanager
    def _stage(self, name: str) -> Iterator[None]:
        with self.stopwatch(name), torch.inference_mode(), mixed_precision(self.device):
            yield

    def _compile(self, scene: Scene, grid: Grid) -> Frame:
        return frame_inputs(compile_scene(scene, grid), self.device)

    def _imagine(self, scenes: list[Scene], sketches: list[Sketch]) -> None:
        """Sample a first frame from nothing. This is where the seed chooses the hour and the materials."""
        context = self._denoise(scenes, sketches, [], self.sampler.first_steps)
        colors = self._paint(self._compile(scenes[0], self._lattice), context, 0)
        self._history.add(sketches[0], colors.view(*self._cells.shape, 3) * 2 - 1)

    def _denoise(self, scenes: list[Scene], sketches: list[Sketch], memories: list[Memory], steps: int) -> Context:
        """Only the lattice feeds back into the transformer, so steps before the last paint nothing else."""
        sparse = [self._compile(scene, self._lattice) for scene in scenes] if steps > 1 else []

        def attend(x: Tensor, sigma: float) -> Context:
            return self.model.transformer([sketches], x, x.new_full((1,), sigma), memories)

        def predict(x: Tensor, sigma: float) -> Tensor:
            context = attend(x, sigma)
            return torch.stack([self._paint(frame, context, i) for i, frame in enumerate(sparse)]).reshape(x.shape) * 2 - 1

        noise = torch.randn(1, self.frames, *self._cells.shape, 3, generator=self._noise).to(self.device)
        sigmas = self.sampler.sigmas(steps)
        return attend(descend(predict, noise, sigmas), sigmas[-1])

    def _paint(self, frame: Frame, context: Context, index: int) -> Tensor:
        """[pixels, 3], from 0 to 1."""
        with self._stage("figures"):
            hits = self.model.find_figures(frame)
        with self._stage("paint"):
            painter, texture = self.model.painter, read_atlas(self._atlas, frame.scenery, frame.description[KIND])
            return painter(frame, texture, hits, painter.brush(context.style[0]), context.local[0, index]).clamp(0, 1).T
