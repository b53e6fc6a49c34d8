"""The phase that teaches a small backbone's autoencoder, from crops of footage."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import torch
from diffusers import AutoencoderKLWan
from diffusers.models.autoencoders.autoencoder_kl_wan import WanCausalConv3d
from pydantic import Field
from torch import Tensor
from torch.nn import functional as F

from boxdream.renderer.wan.codec import STRIDE, as_bytes, as_video
from boxdream.training.clip_format import read_clip
from boxdream.training.loop import Schedule

FRAMES, ROWS, COLUMNS = STRIDE + 1, 32, 48  # of a crop
BLUR = 0.05  # noise on the latents, so that the decoder forgives the transformer's misses


class AutoencoderPhase(Schedule):
    width: int = Field(16, ge=4, le=256, multiple_of=4)
    batch: int = Field(8, ge=1)


def small_autoencoder(width: int) -> AutoencoderKLWan:
    """It shrinks as Wan's does: eight times in space and four in time, to 16 channels."""
    shape = {"base_dim": width, "dim_mult": [1, 2, 2], "num_res_blocks": 1, "temperal_downsample": [True, True]}
    return AutoencoderKLWan(**shape, is_residual=True, patch_size=2, in_channels=12, out_channels=12)


def _present_only(layer: WanCausalConv3d, x: Tensor, cache_x: Tensor | None = None) -> Tensor:
    return F.conv3d(
        x, layer.weight[:, :, -1:], layer.bias, padding=(0, layer.kernel_size[1] // 2, layer.kernel_size[2] // 2)
    )


@torch.no_grad()
def _forget_the_past(vae: AutoencoderKLWan) -> None:
    """Wan's layers look back many latent frames, and would fail on any run longer than those that they had trained on.

    So their taps on earlier frames are zeroed, and left out of training. That also makes it three times cheaper.
    """
    for layer in vae.modules():
        if isinstance(layer, WanCausalConv3d) and layer.stride[0] == 1:
            layer.weight[:, :, :-1] = 0
            layer.weight.mul_(layer.kernel_size[0] ** 0.5)
            layer.forward = partial(_present_only, layer)


@lru_cache(1024)
def _opening_frames(folder: Path) -> np.ndarray:
    clip = read_clip(folder)
    return np.stack([clip.rgb(min(i, len(clip) - 1)) for i in range(6 * FRAMES)])


class AutoencoderTask:
    def __init__(self, clips: Sequence[Path], phase: AutoencoderPhase, device: torch.device) -> None:
        self.clips, self.phase, self.device = clips, phase, device
        self.module = small_autoencoder(phase.width)
        _forget_the_past(self.module)

    def _crop(self, rng: np.random.Generator) -> Tensor:
        frames = _opening_frames(self.clips[int(rng.integers(len(self.clips)))])
        t, y, x = rng.integers(np.maximum(np.subtract(frames.shape[:3], (FRAMES, ROWS, COLUMNS)), 0) + 1)
        return as_video(frames[t : t + FRAMES, y : y + ROWS, x : x + COLUMNS])

    def losses(self, step: int, rng: np.random.Generator) -> dict[str, Tensor]:
        video = torch.cat([self._crop(rng) for _ in range(self.phase.batch)]).to(self.device)
        latents = self.module.encode(video).latent_dist.mode().float()
        error = self.module.decode(latents + BLUR * torch.randn_like(latents)).sample.float() - video
        loss = error.abs().mean() + 2 * error.square().mean() + 1e-3 * latents.square().mean()
        return {"loss": loss, "psnr": -10 * (error.square().mean() / 4).log10()}

    def _whole(self, clip: Path) -> Tensor:
        return as_video(_opening_frames(clip)[: 4 * STRIDE + 1]).to(self.device)

    def sample(self) -> np.ndarray:
        """The footage above, and what the autoencoder keeps of it below."""
        videos = [self._whole(clip) for clip in self.clips[:4]]
        pairs = [[video, self.module(video).sample] for video in videos]
        return np.hstack([np.vstack([as_bytes(video)[-2] for video in pair]) for pair in pairs])

    @torch.no_grad()
    def standardise(self) -> None:
        """Note the latents' mean and spread in the config, where Wan's pipelines look for them."""
        latents = torch.cat([self.module.encode(self._whole(clip)).latent_dist.mode() for clip in self.clips[:64]])
        spread, mean = torch.std_mean(latents, dim=(0, 2, 3, 4))
        self.module.register_to_config(latents_mean=mean.tolist(), latents_std=spread.clamp_min(BLUR).tolist())
