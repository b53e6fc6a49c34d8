"""Reading a checkpoint's weights, which are untrusted."""

from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from boxdream.errors import UserError

WEIGHTS = "weights.safetensors"


def read_weights(path: Path, like: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """They must have the names and the shapes of `like`."""
    try:
        tensors = load_file(path)
    except (OSError, SafetensorError) as error:
        raise UserError(f"{path}: the weights are missing or damaged ({error}).") from error
    if {k: v.shape for k, v in tensors.items()} != {k: v.shape for k, v in like.items()}:
        raise UserError(f"{path}: these weights do not fit the model that the checkpoint describes.")
    if not all(value.float().isfinite().all() for value in tensors.values()):
        raise UserError(f"{path}: the weights are damaged: some are not finite.")
    return tensors
