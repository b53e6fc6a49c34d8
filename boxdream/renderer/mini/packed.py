"""A fine-tuned `mini`, small enough to ship beside it: only the tensors that changed, the large ones quantised.

To ship a new one: python -m boxdream.renderer.mini.packed runs/doom/checkpoint boxdream/renderer/mini/doom
"""

import shutil
import sys
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from boxdream.renderer.weights import WEIGHTS

SHIPPED, CHANGES = Path(__file__).parent / "shipped", "changes.safetensors"
LARGE = 4000  # numbers


def pack(checkpoint: Path, folder: Path) -> None:
    base, changes = load_file(SHIPPED / WEIGHTS), {}
    for name, value in load_file(checkpoint / WEIGHTS).items():
        if value.equal(base[name]):
            continue
        if value.numel() > LARGE:
            most = 15 if value.ndim == 4 else 127  # textures and planes lose nothing that shows in 5 bits
            changes[f"{name}/scale"] = scale = (value.abs().amax(dim=-1, keepdim=True) / most).clamp_min(1e-4)
            value = (value.float() / scale).round().clamp(-most, most).to(torch.int8)
        changes[name] = value
    save_file(changes, folder / CHANGES)
    shutil.copy(checkpoint / "config.json", folder)


def unpack(folder: Path) -> dict[str, Tensor]:
    changes, weights = load_file(folder / CHANGES), load_file(SHIPPED / WEIGHTS)
    return {name: changes.get(name, value).float() * changes.get(f"{name}/scale", 1) for name, value in weights.items()}


if __name__ == "__main__":
    pack(Path(sys.argv[1]), Path(sys.argv[2]))
