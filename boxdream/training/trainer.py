"""`boxdream train`: three phases, and the checkpoint that joins them."""

import json
from collections.abc import Collection
from pathlib import Path

import torch
from torch import Tensor

from boxdream.errors import UserError
from boxdream.renderer.mini.checkpoint import VERSION, Header, save_checkpoint
from boxdream.renderer.mini.model import Mini
from boxdream.scene.drawn import FIGURES
from boxdream.training.anchor_task import AnchorTask
from boxdream.training.config import TrainConfig
from boxdream.training.figure_task import FigureTask
from boxdream.training.loop import STATE, Schedule, Task, fit, restore
from boxdream.training.video_task import VideoTask

PHASES = ("figures", "video", "anchors")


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
        raise UserError(f'The text encoder "{encoder}" could not be loaded: {str(error).splitlines()[0]}') from error
    vectors = torch.cat(
        [model(**tokenizer(f"a {look}", return_tensors="pt")).last_hidden_state.mean(1) for look in FIGURES]
    )
    if vectors.shape[1] != width:
        raise UserError(f'"{encoder}" needs model.transformer.text_width = {vectors.shape[1]}.')
    return torch.nn.functional.normalize(vectors)


def train(config: TrainConfig, folder: Path, device: torch.device, phases: Collection[str] = PHASES) -> Path | None:
    """Run `phases` to their ends. Returns the checkpoint's folder, once every phase has saved a state."""
    torch.manual_seed(config.seed)
    torch.set_flush_denormal(True)
    model = Mini(config.model).to(device)
    if "video" in phases and not (folder / "video" / STATE).exists():
        vectors = embed_looks(config.text_encoder, config.model.transformer.text_width)
        model.transformer.tokenizer.look_vectors.copy_(vectors)
    shapes = config.model.model_dump()
    plans: dict[str, tuple[Task, Schedule, object]] = {
        "figures": (FigureTask(model.fields, config.figures, device), config.figures, shapes["fields"]),
        "video": (VideoTask(model, config.video, device), config.video, [shapes["transformer"], config.text_encoder]),
        "anchors": (AnchorTask(model, config.anchors, device), config.anchors, config.video.model_dump()),
    }
    done: dict[str, int] = {}
    for name, (task, schedule, shape) in plans.items():
        recipe = json.dumps([config.seed, schedule.model_dump(), shape])
        if name in phases:
            if name == "anchors" and done["video"] < config.video.steps:
                raise UserError("The anchors phase goes on from the video phase, which has not finished.")
            fit(task, schedule, folder / name, config.seed, recipe, config.save_seconds)
        done[name] = restore(folder / name, recipe, task.module, [])
    if not all(done.values()):
        return None
    header = Header(version=VERSION, model=config.model, sampler=config.sampler, text_encoder=config.text_encoder)
    save_checkpoint(folder / "checkpoint", model, header)
    return folder / "checkpoint"
