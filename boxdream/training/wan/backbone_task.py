"""The phase that pretrains a small `WanTransformer3DModel`, from prompts alone. It is shown no controls."""

import numpy as np
import torch
from diffusers import AutoencoderKLWan, WanTransformer3DModel
from pydantic import Field
from torch import Tensor

from boxdream.training.wan.examples import Examples
from boxdream.training.wan.flow import FlowPhase, beside_truth, draw, flow_losses

HEAD_WIDTH, TEXT_WIDTH, SHIFT = 32, 32, 3.0


class BackbonePhase(FlowPhase):
    width: int = Field(128, ge=HEAD_WIDTH, le=2048, multiple_of=HEAD_WIDTH)
    depth: int = Field(4, ge=1, le=48)
    frames: int = Field(2, ge=1, le=20)  # latent frames in a chunk


class BackboneTask:
    def __init__(self, vae: AutoencoderKLWan, examples: Examples, phase: BackbonePhase) -> None:
        self.vae, self.examples, self.phase = vae, examples, phase
        self.module = WanTransformer3DModel(
            num_attention_heads=phase.width // HEAD_WIDTH,
            attention_head_dim=HEAD_WIDTH,
            text_dim=TEXT_WIDTH,
            freq_dim=64,
            ffn_dim=3 * phase.width,
            num_layers=phase.depth,
        )
        self.module.rope.float()

    def losses(self, step: int, rng: np.random.Generator) -> dict[str, Tensor]:
        example = draw(self.examples, self.phase, rng)
        return flow_losses(lambda x, t: self.module(x, t, example.text).sample, example.latents, SHIFT)

    def sample(self) -> np.ndarray:
        """The model is given half of the signal."""
        example = self.examples.draw(np.random.default_rng(0), 6, False)
        noisy = example.latents.lerp(torch.randn_like(example.latents), 0.5)
        flow = self.module(noisy, noisy.new_full((len(noisy),), 500), example.text).sample
        return beside_truth(self.vae, example, noisy - flow / 2)
