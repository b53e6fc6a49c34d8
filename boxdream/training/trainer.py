"""`boxdream train`: three phases, and the checkpoint that joins them."""

import json
from collections.abc import Collection
from pathlib import Path

import torch
from torch import Tensor

from boxdream.errors import UserError, first_line
from boxdream.renderer.mini.checkpoint import SHIPPED, VERSION, Header, load_checkpoint, save_checkpoint
from boxdream.renderer.mini.model import Mini
from boxdream.scene.drawn import FIGURES
from boxdream.training.config import TrainConfig
from boxdream.training.figure_task import FigureTask
from boxdream.training.loop import STATE, Schedule, Task, fit, restore
from boxdream.training.marking_task import MarkingTask
from boxdream.training.video_task import VideoTask

PHASES = ("figures", "markings", "video")


@torch.no_grad()
def embed_looks(encoder: str, width: int) -> Tensor:
    """[looks, width]: each look's name as a unit vector."""
    try:
        from transformers import AutoModel, AutoTokenizer
    except ImportError as error:
        raise UserError("Training needs an extra. In the checkout, run: pip install '.[train]'") from error
    try:
        tokenizer, model = (
            AutoTokenizer.from_pretrained(encoder),
            AutoModel.from_pretrained(encoder, use_safetensors=True),
        )
    except (OSError, ValueError) as error:
        raise UserError(f'The text encoder "{encoder}" could not be loaded: {first_line(error)}') from error
    vectors = torch.cat(
        [model(**tokenizer(f"a {look}", return_tensors="pt")).last_hidden_state.mean(1) for look in FIGURES]
    )
    if vectors.shape[1] != width:
        raise UserError(f'"{encoder}" needs model.transformer.text_width = {vectors.shape[1]}.')
    return torch.nn.functional.normalize(vectors)


def train(config: TrainConfig, folder: Path, device: torch.device, phases: Collection[str] = PHASES) -> Path | None:
    """Run `phases` to their ends. Returns the checkpoint's folder, once every network has weights."""
    torch.manual_seed(config.seed)
    torch.set_flush_denormal(True)
    model = Mini(config.model).to(device)
    if config.start_from:
        start, header = load_checkpoint(SHIPPED if config.start_from == "mini" else Path(config.start_from))
        if (header.model, header.text_encoder) != (config.model, config.text_encoder):
            raise UserError(f'"{config.start_from}" has another model or text encoder than the recipe describes.')
        model.load_state_dict(start.state_dict())
    elif "video" in phases and not (folder / "video" / STATE).exists():
        vectors = embed_looks(config.text_encoder, config.model.transformer.text_width)
        model.transformer.tokenizer.look_vectors.copy_(vectors)
    shapes = config.model.model_dump()
    plans: dict[str, tuple[Task, Schedule, object]] = {
        "figures": (FigureTask(model.fields, config.figures, device), config.figures, shapes["fields"]),
        "markings": (MarkingTask(model.marker, config.markings, device), config.markings, None),
        "video": (VideoTask(model, config.video, device), config.video, [shapes["transformer"], config.text_encoder]),
    }
    done = []
    for name, (task, schedule, shape) in plans.items():
        recipe = json.dumps([config.seed, config.start_from, schedule.model_dump(), shape])
        if name in phases:
            fit(task, schedule, folder / name, config.seed, recipe, config.save_seconds)
        done.append(restore(folder / name, recipe, task.module, []))
    if not (all(done) or config.start_from):
        return None
    header = Header(version=VERSION, model=config.model, sampler=config.sampler, text_encoder=config.text_encoder)
    save_checkpoint(folder / "checkpoint", model, header)
    return folder / "checkpoint"
