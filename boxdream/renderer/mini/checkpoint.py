"""A checkpoint is a folder: `config.json`, with a version and the sampler's settings, and `weights.safetensors`."""

from pathlib import Path

import torch
from pydantic import ConfigDict
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from boxdream.errors import UserError
from boxdream.files import read_text, replacing
from boxdream.headers import Versioned, parse_header
from boxdream.renderer.mini.model import Mini, MiniConfig
from boxdream.renderer.mini.sampler import SamplerConfig

VERSION = 2
SHIPPED = Path(__file__).parent / "shipped"


class Header(Versioned):
    model_config = ConfigDict(extra="forbid")

    model: MiniConfig
    sampler: SamplerConfig
    text_encoder: str  # where the looks' vectors came from


def save_checkpoint(folder: Path, model: Mini, header: Header) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / "weights.safetensors") as weights, replacing(folder / "config.json") as config:
        weights.write_bytes(save({name: value.half().contiguous() for name, value in model.state_dict().items()}))
        config.write_text(header.model_dump_json(indent=2) + "\n", encoding="utf-8")


def load_checkpoint(folder: Path) -> tuple[Mini, Header]:
    config, weights = folder / "config.json", folder / "weights.safetensors"
    header = parse_header(Header, read_text(config), config, "checkpoint", VERSION)
    try:
        tensors = load_file(weights)
    except (OSError, SafetensorError) as error:
        raise UserError(f"{weights}: the weights are missing or damaged ({error}).") from error
    with torch.device("meta"):  # so that a config cannot claim more memory than its weights fill
        model = Mini(header.model)
    if {k: v.shape for k, v in tensors.items()} != {k: v.shape for k, v in model.state_dict().items()}:
        raise UserError(f"{weights}: these weights do not fit the model that config.json describes.")
    if not all(value.float().isfinite().all() for value in tensors.values()):
        raise UserError(f"{weights}: the weights are damaged: some are not finite.")
    model.load_state_dict({name: value.float() for name, value in tensors.items()}, assign=True)
    return model.eval().requires_grad_(False), header
