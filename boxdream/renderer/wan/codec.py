"""Between pictures and Wan's latents, as a stream.

The first latent frame stands for one picture, and each later one for four. `AutoencoderKLWan` empties its temporal
cache at every call, so a decoder here keeps its own.
"""

import numpy as np
import torch
from diffusers import AutoencoderKLWan
from diffusers.models.autoencoders.autoencoder_kl_wan import WanCausalConv3d, unpatchify
from torch import Tensor

STRIDE = 4  # pictures to a latent frame


def as_video(frames: np.ndarray) -> Tensor:
    """[frames, rows, columns, 3] bytes to [1, 3, frames, rows, columns], from -1 to 1."""
    return torch.tensor(frames).permute(3, 0, 1, 2)[None] / 127.5 - 1


def as_bytes(video: Tensor) -> np.ndarray:
    scaled = (video[0].float().nan_to_num().clamp(-1, 1) + 1) * 127.5
    return scaled.round().to(torch.uint8).permute(1, 2, 3, 0).contiguous().cpu().numpy()


def _moments(vae: AutoencoderKLWan) -> Tensor:
    moments = [vae.config["latents_mean"], vae.config["latents_std"]]
    return torch.tensor(moments, device=vae.device).view(2, -1, 1, 1, 1)


def encode(vae: AutoencoderKLWan, frames: np.ndarray) -> Tensor:
    """4k + 1 pictures to [1, channels, k + 1, rows, columns], standardised."""
    mean, spread = _moments(vae)
    return (vae.encode(as_video(frames).to(vae.device)).latent_dist.mode().float() - mean) / spread


class Decoder:
    """One video, a piece at a time."""

    def __init__(self, vae: AutoencoderKLWan) -> None:
        self._vae, self._first = vae, True
        self._cache = [None] * sum(isinstance(layer, WanCausalConv3d) for layer in vae.decoder.modules())

    def __call__(self, latents: Tensor) -> np.ndarray:
        vae, (mean, spread), pictures = self._vae, _moments(self._vae), []
        for frame in vae.post_quant_conv(latents.to(vae.device) * spread + mean).split(1, dim=2):
            video = vae.decoder(frame, feat_cache=self._cache, feat_idx=[0], first_chunk=self._first)
            pictures.append(as_bytes(unpatchify(video, vae.config["patch_size"] or 1)))
            self._first = False
        return np.concatenate(pictures)
