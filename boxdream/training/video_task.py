"""The phase that teaches the transformer and the painter: flow matching that predicts the clean chunk."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from pydantic import Field
from torch import Tensor, nn

from boxdream.renderer.history import ANCHOR
from boxdream.renderer.mini.inputs import Frame, to_tensor
from boxdream.renderer.mini.model import Mini
from boxdream.renderer.mini.painter import finish, paint_scenery
from boxdream.renderer.mini.textures import atlas_spots, read_atlas
from boxdream.renderer.mini.transformer import Context, Memory
from boxdream.scene.rays import Grid
from boxdream.training.loop import Schedule
from boxdream.training.streams import Rng, Source, Still, Stream, random_glimpse, random_stream

SIGNALS = (0.03, 3.0)  # the range of (1 - sigma) / sigma; the light and the paints are settled near the low end


class VideoPhase(Schedule):
    batch: int = Field(4, ge=1)
    frames: int = Field(2, ge=2)
    from_nothing: float = Field(0.2, ge=0, le=1)  # streams whose first chunk has no history
    pure_noise: float = Field(0.92, ge=0, le=1)  # chunks with history that start from sigma 1
    own_history: float = Field(0.6, ge=0, le=1)  # second chunks that follow the model's own first
    dropped: float = Field(0.2, ge=0, lt=1)  # frames of history that are hidden
    # Every other step is this many anchors, each with one later view. A stream is dear, and holds only one style.
    glimpses: int = Field(10, ge=1)
    # Steps that leave the transformer out, and paint each setting's usual style. They teach textures cheaply.
    usual: float = Field(0, ge=0, le=1)
    transformer: bool = True  # false is the ablation: every step is of that kind, and so is play


class VideoTask:
    def __init__(self, model: Mini, phase: VideoPhase, device: torch.device, source: Source) -> None:
        self.model, self.phase, self.device, self.source = model, phase, device, source
        self.module: nn.Module = nn.ModuleDict({"transformer": model.transformer, "painter": model.painter})
        if not phase.transformer:
            model.transformer.silence()

    def losses(self, step: int, rng: Rng) -> dict[str, Tensor]:
        phase, device = self.phase, self.device
        usual, glimpsing = not phase.transformer or rng.random() < phase.usual, step % 2
        takes = [self.source.take(rng) for _ in range(phase.glimpses if usual or glimpsing else phase.batch)]
        if usual:
            streams = [Stream(t.setting, [], [[t.still(int(rng.integers(t.ticks)), 0, rng)]]) for t in takes]
        else:
            streams = [random_glimpse(t, rng) if glimpsing else random_stream(t, rng, phase.frames) for t in takes]
        chunks = [chunk for turn in zip(*(stream.chunks for stream in streams), strict=True) for chunk in turn]
        stills, known = [still for chunk in chunks for still in chunk], np.ones(len(chunks), bool)
        settings = to_tensor(np.array([stream.setting for stream in streams]), device)
        textures = self._textures([still.frame for still in stills])
        if usual:
            pictures = self._paint(chunks, self.model.transformer.usual_context(settings, 1), textures)
        elif glimpsing:
            context = self._denoise(chunks, settings, self._past(streams, settings, rng), known, rng)
            pictures = self._paint(chunks, context, textures)
        else:
            known[: phase.batch] = rng.random(phase.batch) >= phase.from_nothing
            pictures = self._two_chunks(streams, settings, textures, known[: phase.batch], rng)

        error = pictures.flatten(0, 1) - torch.stack([still.rgb for still in stills])
        error = (error * torch.stack([still.scored for still in stills])).view(len(chunks), -1)
        squared, absolute = error.square().mean(dim=1), error.abs().mean(dim=1)
        guided = to_tensor(known, self.device)
        # Without history the squared error keeps the prediction a mean, which the sampler relies on.
        loss = (guided * (absolute + 3 * squared) + (1 - guided) * 8 * squared).mean()
        name = "psnr of the usual style" if usual else "psnr of glimpses" if glimpsing else "psnr"
        return {"loss": loss, name: (guided * -10 * squared.log10()).sum() / guided.sum().clamp_min(1)}

    def _two_chunks(
        self, streams: list[Stream], settings: Tensor, textures: Sequence[Tensor], known: np.ndarray, rng: Rng
    ) -> Tensor:
        first, second = ([stream.chunks[turn] for stream in streams] for turn in range(2))
        half, past = len(textures) // 2, self._past(streams, settings, rng)
        pictures = self._paint(first, self._denoise(first, settings, past, known, rng), textures[:half])

        own = known & (rng.random(len(known)) < self.phase.own_history)
        last = [
            chunk[-1]._replace(rgb=picture[-1].detach().clamp(0, 1)) if mine else chunk[-1]
            for chunk, picture, mine in zip(first, pictures, own, strict=True)
        ]
        past[1] = self._remember(last, 0, rng)
        context = self._denoise(second, settings, past, np.ones_like(known), rng)
        return torch.cat([pictures, self._paint(second, context, textures[half:])])

    def _past(self, streams: list[Stream], settings: Tensor, rng: Rng) -> list[Memory]:
        anchors, *history = zip(*(stream.past for stream in streams), strict=True)
        with torch.no_grad():
            bare = [[anchor._replace(marks=torch.zeros_like(anchor.marks))] for anchor in anchors]
            textures = self._textures([anchor.frame for anchor in anchors])
            usual = self._paint(bare, self.model.transformer.usual_context(settings, 1), textures)[:, 0].clamp(0, 1)
        anchor = self._remember(anchors, ANCHOR, rng, usual * 2 - 1)
        return [anchor, *(self._remember(stills, level, rng) for level, stills in enumerate(history))]

    def _remember(self, stills: Sequence[Still], role: int, rng: Rng, usual: Tensor | None = None) -> Memory:
        """All but the anchor is noised and tinted, so that the anchor decides where they disagree."""
        colors = torch.stack([still.rgb for still in stills]) * 2 - 1
        amounts = to_tensor(rng.uniform(-1, 1, (2, len(stills), 1, 1, 1)).clip(0), self.device)
        if role != ANCHOR:
            colors = colors + torch.randn_like(colors) * amounts[0] * 0.08
            colors = colors + torch.randn_like(colors[:, :1, :1]) * amounts[1] * 0.1
        return self.model.transformer.remember([still.sketch for still in stills], colors, role, usual)

    def _denoise(
        self, chunks: list[list[Still]], settings: Tensor, past: list[Memory], known: np.ndarray, rng: Rng
    ) -> Context:
        shown = known & (rng.random((len(past) - 1, len(known))) >= self.phase.dropped)
        memories = [
            memory._replace(present=torch.as_tensor(present, device=self.device))
            for memory, present in zip(past, [known, *shown], strict=True)
        ]
        signal = np.exp(rng.uniform(np.log(SIGNALS[0]), np.log(SIGNALS[1]), len(known)))
        signal *= rng.random(len(known)) >= np.where(known, self.phase.pure_noise, 0.2)
        sigma = to_tensor(1 / (1 + signal), self.device)
        clean = torch.stack([torch.stack([still.rgb for still in chunk]) for chunk in chunks]) * 2 - 1
        noisy = torch.lerp(clean, torch.randn_like(clean), sigma.view(-1, 1, 1, 1, 1))
        sketches = [[still.sketch for still in chunk] for chunk in chunks]
        return self.model.transformer(sketches, settings, noisy, sigma, memories)

    def _textures(self, frames: list[Frame]) -> Sequence[Tensor]:
        """One read for all frames, since each read costs a gradient the size of the atlas."""
        spots = np.concatenate([atlas_spots(frame.maps) for frame in frames])
        return read_atlas(self.model.painter.textures.atlas(), spots).chunk(len(frames))

    def _paint(self, chunks: list[list[Still]], context: Context, textures: Sequence[Tensor]) -> Tensor:
        """[batch, frames, rows, columns, 3]"""
        painter, pictures, remaining = self.model.painter, [], iter(textures)
        for chunk, style, locals_ in zip(chunks, *context, strict=True):
            brush = painter.brush(style)
            for (frame, _, marks, *_), local in zip(chunk, locals_, strict=True):
                scenery = paint_scenery(frame, next(remaining), marks, brush, local)
                pictures.append(finish(scenery, frame, self.source.figures(frame), brush, local))
        return torch.stack(pictures).view(len(chunks), -1, *chunks[0][0].rgb.shape)

    @torch.no_grad()
    def sample(self) -> np.ndarray:
        """Four views, each after a true anchor: the truth above, the model's below."""
        transformer, columns = self.model.transformer, []
        for rng in map(np.random.default_rng, range(4)):
            stream = random_glimpse(take := self.source.take(rng, preview=True), rng)
            now, truth = take.still(take.ticks // 2, 0, rng), take.shoot(take.ticks // 2, Grid.full(take.size))
            noise, setting = (
                torch.randn(1, 2, *now.rgb.shape, device=self.device),
                now.frame.tensor(np.array([take.setting])),
            )
            context = transformer(
                [[now.sketch] * 2], setting, noise, noise.new_ones(1), self._past([stream], setting, rng)
            )
            whole, textures = Still(*truth, now.sketch), self._textures([truth.frame])
            picture = self._paint([[whole]], context._replace(local=context.local[:, :1]), textures)[0, 0]
            pair = (torch.cat([truth.rgb, picture]).clamp(0, 1) * 255).to(torch.uint8).cpu().numpy()
            columns.append(np.asarray(Image.fromarray(pair).resize((352 * take.size.width // len(pair), 352))))
        return np.hstack(columns)
