"""A checkpoint is a folder: `config.json`, with a version and the sampler's settings, and `weights.safetensors`."""

from pathlib import Path

import torch
from pydantic import ConfigDict
from safetensors.torch import save

from boxdream.errors import UserError
from boxdream.files import read_text, replacing
from boxdream.headers import Versioned, parse_header
from boxdream.renderer.choice import DOOM, RendererChoice
from boxdream.renderer.mini.model import Mini, MiniConfig
from boxdream.renderer.mini.packed import SHIPPED, unpack
from boxdream.renderer.mini.sampler import SamplerConfig
from boxdream.renderer.weights import WEIGHTS, read_weights

VERSION = 2


class Header(Versioned):
    model_config = ConfigDict(extra="forbid")

    model: MiniConfig
    sampler: SamplerConfig
    text_encoder: str  # where the looks' vectors came from


def save_checkpoint(folder: Path, model: Mini, header: Header) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / WEIGHTS) as weights, replacing(folder / "config.json") as config:
        weights.write_bytes(save({name: value.half().contiguous() for name, value in model.state_dict().items()}))
        config.write_text(header.model_dump_json(indent=2) + "\n", encoding="utf-8")


def load_checkpoint(folder: Path) -> tuple[Mini, Header]:
    config = folder / "config.json"
    header = parse_header(Header, read_text(config), config, "checkpoint", VERSION)
    with torch.device("meta"):  # so that a config cannot claim more memory than its weights fill
        model = Mini(header.model)
    tensors = unpack(folder) if folder == DOOM else read_weights(folder / WEIGHTS, model.state_dict())
    model.load_state_dict({name: value.float() for name, value in tensors.items()}, assign=True)
    return model.eval().requires_grad_(False), header


def load_named(name: str) -> tuple[Mini, Header]:
    """`name` is as for --renderer."""
    choice = RendererChoice(name)
    if name == "boxes" or choice.is_wan:
        raise UserError(f'"{name}" is not a mini model.')
    return load_checkpoint(choice.folder or SHIPPED)
