"""From noise to one chunk of latents, through the ControlNet."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from boxdream.renderer.wan.backbone import scheduler
from boxdream.renderer.wan.controlnet import ControlledWan, Past
from boxdream.renderer.wan.controls import Controls
from boxdream.renderer.wan.header import Sampler


def sample_chunk(
    model: ControlledWan,
    sampler: Sampler,
    noise: Tensor,
    text: Tensor,
    given: tuple[Controls, Tensor, Sequence[Past]],
    count: Callable[[int], object] = lambda step: None,
) -> Tensor:
    """Guidance leads away from no prompt at all, which training shows as zeros."""
    steps, x = scheduler(sampler.shift), noise
    steps.set_timesteps(sampler.steps, noise.device)
    for step, timestep in enumerate(steps.timesteps):
        count(step)
        flow = model(x, timestep.expand(len(x)), text, *given).float()
        if sampler.guidance > 1:
            flow = (
                model(x, timestep.expand(len(x)), torch.zeros_like(text), *given).float().lerp(flow, sampler.guidance)
            )
        with torch.autocast(x.device.type, enabled=False):
            x = steps.step(flow, timestep, x).prev_sample
    return x
