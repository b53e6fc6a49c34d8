"""Feeding any number of pixels to a small network at a steady speed."""

from torch import Tensor
from torch.nn import functional as F

BATCH, STEP = 4096, 256


def in_batches(x: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    """A matrix in pieces whose hidden layers fit a CPU's cache. The caller cuts the padding off its result.

    The last piece is padded to a multiple of STEP, since the CPU's bfloat16 library builds and keeps a kernel
    for every shape that it meets.
    """
    *whole, last = x.split(BATCH, dim) if x.is_cpu else (x,)
    missing = -last.shape[dim] % STEP if last.shape[dim] else STEP
    return *whole, F.pad(last, (0, missing) if dim else (0, 0, 0, missing)) if missing else last
