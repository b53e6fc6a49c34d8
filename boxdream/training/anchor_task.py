"""The phase that teaches the transformer to read the hour and the materials from one poor first frame.

The video phase nearly always shows several true views. Play shows one, which may hold no sky or no ground.
"""

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from boxdream.renderer.device import mixed_precision
from boxdream.renderer.mini.model import Mini
from boxdream.renderer.mini.tokens import LEVELS, thin
from boxdream.renderer.mini.transformer import ANCHOR
from boxdream.training.streams import poor_anchor_and_later_view
from boxdream.training.video_task import Rng, VideoPhase, VideoTask


class AnchorPhase(VideoPhase):
    anchors: int = Field(12, ge=1)  # in a step
    candidates: int = Field(3, ge=1)  # views, of which the one that shows least becomes the anchor
    video_every: int = Field(4, ge=1)  # one step in this many is the video phase's own, so that nothing is forgotten


class AnchorTask(VideoTask):
    """The painter stays as the video phase left it."""

    def __init__(self, model: Mini, phase: AnchorPhase, device: torch.device) -> None:
        super().__init__(model, phase, device)
        self.module, self.plan = model.transformer, phase

    def losses(self, step: int, rng: Rng) -> dict[str, Tensor]:
        plan, transformer = self.plan, self.model.transformer
        self.model.painter.requires_grad_(False)
        if step % plan.video_every == 0:
            return super().losses(step, rng)
        pairs = [poor_anchor_and_later_view(rng, plan.candidates, self.device) for _ in range(plan.anchors)]
        sketches, colors = [first.sketch for first, _ in pairs], torch.stack([first.rgb for first, _ in pairs]) * 2 - 1
        truth = torch.stack([later.rgb for _, later in pairs])
        with mixed_precision(self.device):
            memories = [transformer.remember([s._replace(time=-np.inf) for s in sketches], colors, ANCHOR)]
            for level in range(LEVELS) if rng.random() < 0.5 else ():  # at the start of play, it is all the history too
                thinned = torch.stack([thin(picture, level) for picture in colors])
                memories.append(transformer.remember([s.coarser(level) for s in sketches], thinned, level))
            noise = torch.randn(plan.anchors, plan.frames, *truth.shape[1:], device=self.device)
            chunks = [[later.sketch] * plan.frames for _, later in pairs]
            context = transformer(chunks, noise, noise.new_ones(plan.anchors), memories)
            textures = self._textures([later.frame for _, later in pairs])
            pictures = self._paint(
                [[later] for _, later in pairs], context._replace(local=context.local[:, :1]), textures
            )
        error = pictures[:, 0] - truth
        return {
            "loss": error.abs().mean() + 6 * error.square().mean(),
            "error from one frame": error.square().mean() * 1000,
        }
