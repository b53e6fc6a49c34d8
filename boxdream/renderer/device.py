"""Where a model runs, and in what precision."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from boxdream.errors import UserError, is_out_of_memory


def choose_device(name: str = "auto") -> torch.device:
    """CUDA or Apple's MPS when present, else the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        return torch.ones(1, device=name).add(1).to("cpu").to(name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UserError(f'The device "{name}" cannot be used here. Try auto, cpu, cuda or mps.') from error


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bfloat16(device))


@contextmanager
def within_memory(advice: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        raise UserError(f"Out of memory. {advice}") from error
