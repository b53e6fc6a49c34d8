"""The phase that teaches the transformer and the painter: flow matching that predicts the clean chunk."""

from collections.abc import Sequence

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from boxdream.renderer.compiler import compile_scene
from boxdream.renderer.device import mixed_precision
from boxdream.renderer.mini.inputs import KIND, Frame, frame_inputs, to_tensor
from boxdream.renderer.mini.model import Mini
from boxdream.renderer.mini.textures import read_atlas
from boxdream.renderer.mini.tokens import sketch
from boxdream.renderer.mini.transformer import ANCHOR, Context, Memory
from boxdream.scene import Size
from boxdream.scene.rays import Grid
from boxdream.training.loop import Schedule
from boxdream.training.stage.clips import make_clip, split_rng
from boxdream.training.stage.style import random_style
from boxdream.training.stage.tracer import shoot
from boxdream.training.streams import Still, random_stream, still, true_hits

Rng = np.random.Generator
SIGNALS = (0.008, 1.5)  # the range of (1 - sigma) / sigma; the time of day is settled near the low end


class VideoPhase(Schedule):
    batch: int = Field(4, ge=1)
    frames: int = Field(2, ge=2)
    from_nothing: float = Field(0.4, ge=0, le=1)  # streams whose first chunk has no history, as in play
    pure_noise: float = Field(0.85, ge=0, le=1)  # chunks with history that start from sigma 1
    own_history: float = Field(0.6, ge=0, le=1)  # second chunks that follow the model's own first
    dropped: float = Field(0.2, ge=0, lt=1)  # frames of history that are hidden


class VideoTask:
    def __init__(self, model: Mini, phase: VideoPhase, device: torch.device) -> None:
        self.model, self.phase, self.device = model, phase, device
        self.module: nn.Module = nn.ModuleDict({"transformer": model.transformer, "painter": model.painter})

    def losses(self, step: int, rng: Rng) -> dict[str, Tensor]:
        phase, batch = self.phase, self.phase.batch
        streams = [random_stream(rng, phase.frames, self.device) for _ in range(batch)]
        chunks = [[stream.chunks[i] for stream in streams] for i in range(2)]
        known = rng.random(batch) >= phase.from_nothing
        with mixed_precision(self.device):
            anchor = self._remember([stream.anchor for stream in streams], ANCHOR, rng)
            history = [self._remember([s.history[i] for s in streams], i, rng) for i in range(len(streams[0].history))]
            first = self._denoise(chunks[0], anchor, history, known, rng)
            textures = self._textures([still.frame for turn in chunks for chunk in turn for still in chunk])
            pictures = self._paint(chunks[0], first, textures[: len(textures) // 2])

            own = known & (rng.random(batch) < phase.own_history)
            last = [
                chunk[-1]._replace(rgb=picture[-1].detach().clamp(0, 1)) if mine else chunk[-1]
                for chunk, picture, mine in zip(chunks[0], pictures, own, strict=True)
            ]
            history[0] = self._remember(last, 0, rng)
            second = self._denoise(chunks[1], anchor, history, np.ones(batch, bool), rng)
            pictures = torch.cat([pictures, self._paint(chunks[1], second, textures[len(textures) // 2 :])])

        stills = [still for turn in chunks for chunk in turn for still in chunk]
        error = pictures - torch.stack([s.rgb for s in stills]).view_as(pictures)
        # A marking that the model cannot know would only teach it to smear, so markings count for less.
        weight = 1 - 0.75 * torch.stack([s.marked for s in stills]).view(*error.shape[:-1], 1)
        squared, absolute = ((e * weight).flatten(1).mean(dim=1) for e in (error.square(), error.abs()))
        guided = to_tensor(np.append(known, np.ones(batch, bool)), self.device)
        # Without history the squared error keeps the prediction a mean, which the sampler relies on.
        loss = (guided * (absolute + 3 * squared) + (1 - guided) * 2 * squared).mean()
        return {"loss": loss, "psnr": (guided * -10 * squared.log10()).sum() / guided.sum()}

    def _remember(self, stills: Sequence[Still], role: int, rng: Rng) -> Memory:
        """History is noised, and all but the anchor is tinted, so that the anchor decides where they disagree."""
        colors = torch.stack([still.rgb for still in stills]) * 2 - 1
        amounts = to_tensor(rng.uniform(-1, 1, (2, len(stills), 1, 1, 1)).clip(0), self.device)
        colors = colors + torch.randn_like(colors) * amounts[0] * 0.08
        if role != ANCHOR:
            colors = colors + torch.randn_like(colors[:, :1, :1]) * amounts[1] * 0.06
        return self.model.transformer.remember([still.sketch for still in stills], colors, role)

    def _denoise(
        self, chunks: list[list[Still]], anchor: Memory, history: list[Memory], known: np.ndarray, rng: Rng
    ) -> Context:
        shown = known & (rng.random((len(history), len(known))) >= self.phase.dropped)
        memories = [
            memory._replace(present=torch.as_tensor(present, device=self.device))
            for memory, present in zip([anchor, *history], [known, *shown], strict=True)
        ]
        signal = np.exp(rng.uniform(np.log(SIGNALS[0]), np.log(SIGNALS[1]), len(known)))
        signal *= rng.random(len(known)) >= np.where(known, self.phase.pure_noise, 0.05)
        sigma = to_tensor(1 / (1 + signal), self.device)
        clean = torch.stack([torch.stack([still.rgb for still in chunk]) for chunk in chunks]) * 2 - 1
        noisy = torch.lerp(clean, torch.randn_like(clean), sigma.view(-1, 1, 1, 1, 1))
        return self.model.transformer([[still.sketch for still in chunk] for chunk in chunks], noisy, sigma, memories)

    def _textures(self, frames: list[Frame]) -> Sequence[Tensor]:
        """One read for all frames, since each read costs a gradient the size of the atlas."""
        scenery, kind = torch.cat([f.scenery for f in frames], 1), torch.cat([f.description[KIND] for f in frames], 1)
        return read_atlas(self.model.painter.textures.atlas(), scenery, kind).chunk(len(frames), dim=1)

    def _paint(self, chunks: list[list[Still]], context: Context, textures: Sequence[Tensor]) -> Tensor:
        """[batch, frames, rows, columns, 3]"""
        painter, pictures, remaining = self.model.painter, [], iter(textures)
        for chunk, style, locals_ in zip(chunks, *context, strict=True):
            brush = painter.brush(style)
            for (frame, *_), local in zip(chunk, locals_, strict=True):
                pictures.append(painter(frame, next(remaining), true_hits(frame), brush, local))
        return torch.stack(pictures).transpose(1, 2).reshape(len(chunks), -1, *chunks[0][0].rgb.shape)

    @torch.no_grad()
    def sample(self) -> np.ndarray:
        """Development clips, a second after a true anchor: the stage's above, the model's below."""
        size, painter, transformer, columns = Size(320, 176), self.model.painter, self.model.transformer, []
        for index in range(4, 20, 4):
            clip, rng = make_clip("dev", index), split_rng("dev", index)
            style, scene = random_style(rng), clip.scene(60)
            anchor, now = (still(s, style, size, 0, rng, self.device) for s in (clip.scene(30), scene))
            memory = transformer.remember([anchor.sketch._replace(time=-np.inf)], anchor.rgb[None] * 2 - 1, ANCHOR)
            noise = torch.randn(1, 2, *now.rgb.shape, device=self.device)
            context = transformer([[sketch(now.frame)] * 2], noise, noise.new_ones(1), [memory])
            frame = frame_inputs(compile_scene(scene, Grid.full(size)), self.device)
            brush, texture = painter.brush(context.style[0]), self._textures([frame])[0]
            picture = painter(frame, texture, true_hits(frame), brush, context.local[0, 0])
            truth = shoot(scene, style, Grid.full(size)).rgb
            columns.append(np.vstack([truth, picture.T.reshape(truth.shape).cpu().numpy()]))
        return (np.hstack(columns).clip(0, 1) * 255).astype(np.uint8)
