"""Flow matching in pixels. The model predicts the clean chunk from x = (1 - sigma) * clean + sigma * noise."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor


class SamplerConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    frames: int = Field(2, ge=2, le=16)  # in a chunk
    steps: int = Field(1, ge=1, le=100)
    # (1 - sigma) / sigma after the first step and before the last. Thousands of pixels share one light, so it is
    # settled while the signal is still faint.
    least_signal: float = Field(0.05, gt=0, allow_inf_nan=False)
    most_signal: float = Field(2.0, gt=0, allow_inf_nan=False)

    def sigmas(self, steps: int) -> list[float]:
        return [1.0, *(1 / (1 + np.geomspace(self.most_signal, self.least_signal, steps - 1)[::-1])).tolist()]


def descend(predict: Callable[[Tensor, float], Tensor], noise: Tensor, sigmas: list[float]) -> Tensor:
    """Euler steps from pure noise to the last sigma. The caller makes the final prediction, at full size."""
    x = noise
    for sigma, following in pairwise(sigmas):
        x = torch.lerp(predict(x, sigma).to(x.dtype), x, following / sigma)
    return x
