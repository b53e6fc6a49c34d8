"""`mini` as a renderer: one chunk after another, each on the history of its own output.

A frame is hundreds of small operations, which torch's own threads hardly speed up. So the frames of a chunk are
worked on side by side instead, and their figures are found while the transformer runs.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from boxdream.renderer.base import Picture
from boxdream.renderer.compiler import compile_scene
from boxdream.renderer.device import choose_device, mixed_precision
from boxdream.renderer.mini.checkpoint import SHIPPED, load_checkpoint
from boxdream.renderer.mini.history import History
from boxdream.renderer.mini.inputs import KIND, Frame, frame_inputs
from boxdream.renderer.mini.painter import Hits
from boxdream.renderer.mini.sampler import descend
from boxdream.renderer.mini.textures import read_atlas
from boxdream.renderer.mini.tokens import Sketch, lattice, sketch
from boxdream.renderer.mini.transformer import Context, Memory
from boxdream.scene import Scene, Size
from boxdream.scene.rays import Grid
from boxdream.stopwatch import Stopwatch

T = TypeVar("T")


class MiniRenderer:
    def __init__(self, folder: Path | None, size: Size, device: str = "auto", seed: int = 0) -> None:
        model, header = load_checkpoint(folder or SHIPPED)
        self.device, self.sampler = choose_device(device), header.sampler
        self.model, self.size, self.frames = model.to(self.device), size, header.sampler.frames
        self.stopwatch, self._atlas = Stopwatch(), model.painter.textures.atlas()
        self._grid, self._lattice = Grid.full(size), lattice(size)
        self._cells = self._lattice.ys[:, None] * size.width + self._lattice.xs
        cores = torch.get_num_threads()
        workers = min(cores, self.frames + 1) if self.device.type == "cpu" else 1
        self._pool = ThreadPoolExecutor(workers, "mini", torch.set_num_threads, (cores // workers,))
        self.reset(seed)

    def reset(self, seed: int) -> None:
        self._history, self._noise = History(self.model.transformer), torch.Generator().manual_seed(seed % 2**63)

    def start_from(self, scene: Scene, rgb: np.ndarray) -> None:
        """After `reset`: take this picture of `scene`, in bytes, as the first frame."""
        frame = self._compile(scene, self._lattice)
        colors = frame.tensor(rgb.reshape(-1, 3)[self._cells] / 127.5 - 1)
        self._start("history", lambda: self._history.add(sketch(frame), colors)).result()

    def render(self, chunk: Sequence[Scene]) -> Iterator[Picture]:
        compiling = [self._start("compile", self._compile, scene, self._grid) for scene in chunk]
        frames = [job.result() for job in compiling]
        denoising = self._start("denoise", self._denoise_chunk, frames)
        finding = [self._start("figures", self.model.find_figures, frame) for frame in frames]
        painting = [self._pool.submit(self._finish, frames, i, finding[i], denoising) for i in range(len(frames))]
        yield from (job.result() for job in painting)

    def _run(self, stage: str, job: Callable[..., T], *arguments: object) -> T:
        with self.stopwatch(stage), torch.inference_mode(), mixed_precision(self.device):
            return job(*arguments)

    def _start(self, stage: str, job: Callable[..., T], *arguments: object) -> Future[T]:
        return self._pool.submit(self._run, stage, job, *arguments)

    def _compile(self, scene: Scene, grid: Grid) -> Frame:
        return frame_inputs(compile_scene(scene, grid), self.device)

    def _denoise_chunk(self, frames: list[Frame]) -> Context:
        frames = frames + frames[-1:] * (self.frames - len(frames))
        scenes, sketches = [frame.maps.scene for frame in frames], [sketch(frame, self._cells) for frame in frames]
        if not self._history.memories(scenes[0].time):
            self._imagine(scenes, sketches)
        return self._denoise(scenes, sketches, self._history.memories(scenes[0].time), self.sampler.steps)

    def _imagine(self, scenes: list[Scene], sketches: list[Sketch]) -> None:
        """Sample a first frame from nothing. This is where the seed chooses the hour and the materials."""
        frame, sampler = self._compile(scenes[0], self._lattice), self.sampler
        hits = self.model.find_figures(frame)
        tints = torch.randn(KIND.stop, 3, generator=self._noise).to(self.device) * sampler.variety
        context = self._denoise(scenes, sketches, [], sampler.first_steps, sketches[0].scenery[..., KIND] @ tints)
        for left in range(sampler.redraws, -1, -1):
            self._history = History(self.model.transformer)
            self._history.add(sketches[0], self._paint(frame, hits, context, 0).view(*self._cells.shape, 3) * 2 - 1)
            if left:
                context = self._denoise(scenes, sketches, self._history.memories(scenes[0].time), 1)

    def _denoise(
        self, scenes: list[Scene], sketches: list[Sketch], memories: list[Memory], steps: int, tint: Tensor | float = 0
    ) -> Context:
        """Only the lattice feeds back into the transformer, so steps before the last paint nothing else."""
        sparse = [self._compile(scene, self._lattice) for scene in scenes] if steps > 1 else []
        hits = [self.model.find_figures(frame) for frame in sparse]

        def attend(x: Tensor, sigma: float) -> Context:
            return self.model.transformer([sketches], x, x.new_full((1,), sigma), memories)

        def predict(x: Tensor, sigma: float) -> Tensor:
            context = attend(x, sigma)
            colors = [self._paint(frame, hits[i], context, i) for i, frame in enumerate(sparse)]
            return torch.stack(colors).reshape(x.shape) * 2 - 1

        noise = torch.randn(1, self.frames, *self._cells.shape, 3, generator=self._noise).to(self.device)
        sigmas = self.sampler.sigmas(steps)
        return attend(descend(predict, noise + tint, sigmas), sigmas[-1])

    def _paint(self, frame: Frame, hits: Hits, context: Context, index: int) -> Tensor:
        """[pixels, 3], from 0 to 1."""
        painter, texture = self.model.painter, read_atlas(self._atlas, frame.scenery, frame.description[KIND])
        return painter(frame, texture, hits, painter.brush(context.style[0]), context.local[0, index]).clamp(0, 1).T

    def _finish(self, frames: list[Frame], index: int, hits: Future[Hits], context: Future[Context]) -> Picture:
        frame = frames[index]
        colors = self._run("paint", self._paint, frame, hits.result(), context.result(), index)
        if frame is frames[-1]:
            self._run(
                "history",
                lambda: self._history.add(sketch(frame, self._cells), colors[frame.tensor(self._cells)] * 2 - 1),
            )
        rgb = (colors * 255 + 0.5).to(torch.uint8).contiguous().cpu().numpy()
        return Picture(rgb.reshape(*self._grid.shape, 3), frame.maps)
