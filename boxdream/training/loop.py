"""The training loop: optimisers, schedule, progress, sample pictures, and a state that survives a kill.

A step's data depends only on the seed and the step's number, so a resumed run repeats an unbroken one.
"""

import json
import time
from collections import defaultdict
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from PIL import Image
from pydantic import BaseModel, ConfigDict, Field
from rich.progress import MofNCompleteColumn, Progress
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from boxdream.errors import UserError
from boxdream.files import replacing

STATE, STATE_VERSION = "state.safetensors", 1


class Schedule(BaseModel):
    """The rates warm up, hold, and then fall in a straight line to zero."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    steps: int = Field(ge=1)
    warmup: int = Field(200, ge=1)
    decay: float = Field(0.7, gt=0, le=1)  # the share of the steps over which the rates fall
    matrix_rate: float = Field(0.02, gt=0)  # Muon, for hidden matrices
    grid_rate: float = Field(0.02, gt=0)  # AdamW, for planes and textures
    rate: float = Field(0.004, gt=0)  # AdamW, for the rest

    def factor(self, step: int) -> float:
        return min(1.0, (step + 1) / self.warmup, (self.steps - step) / (self.steps * self.decay))


class Task(Protocol):
    """One phase of training."""

    @property
    def module(self) -> nn.Module: ...

    def losses(self, step: int, rng: np.random.Generator) -> dict[str, Tensor]:
        """The entry "loss" is minimised; the others are only shown."""

    def sample(self) -> np.ndarray:
        """A picture of how far training has come."""


def _optimisers(module: nn.Module, schedule: Schedule) -> list[torch.optim.Optimizer]:
    linear = {id(layer.weight) for layer in module.modules() if isinstance(layer, nn.Linear)}
    matrices, grids, rest = (list[nn.Parameter]() for _ in range(3))
    for p in filter(lambda p: p.requires_grad, module.parameters()):
        (grids if p.ndim == 4 else matrices if id(p) in linear and min(p.shape) >= 32 else rest).append(p)
    groups = [{"params": rest, "lr": schedule.rate}, {"params": grids, "lr": schedule.grid_rate}]
    adam = torch.optim.AdamW(groups, betas=(0.9, 0.99), eps=1e-12, weight_decay=0.01, fused=True)
    return [adam, torch.optim.Muon(matrices, lr=schedule.matrix_rate, weight_decay=0.01)] if matrices else [adam]


def _save(path: Path, step: int, recipe: str, module: nn.Module, optimisers: list[torch.optim.Optimizer]) -> None:
    tensors = {f"weights/{name}": value for name, value in module.state_dict().items()}
    for i, optimiser in enumerate(optimisers):
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{i}/{index}/{name}": value for name, value in state.items()}
    with replacing(path) as partial:
        header = {"version": str(STATE_VERSION), "step": str(step), "recipe": recipe}
        save_file({name: value.contiguous() for name, value in tensors.items()}, partial, header)


def restore(folder: Path, recipe: str, module: nn.Module, optimisers: list[torch.optim.Optimizer]) -> int:
    """Load the folder's state, if it has one. Returns the number of steps done."""
    if not (path := folder / STATE).exists():
        return 0
    try:
        with safe_open(path, "pt") as file:
            header, tensors = file.metadata() or {}, {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except SafetensorError as error:
        raise UserError(f"{path}: the training state is damaged ({error}).") from error
    if header.get("version") != str(STATE_VERSION):
        raise UserError(f"{path}: this training state was written by another release of Boxdream.")
    if header.get("recipe") != recipe:
        raise UserError(f"{path}: this run was started with other settings. Restore them, or choose another folder.")
    module.load_state_dict({k.removeprefix("weights/"): v for k, v in tensors.items() if k.startswith("weights/")})
    for i, optimiser in enumerate(optimisers):
        state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, value in tensors.items():
            if key.startswith(f"{i}/"):
                _, index, name = key.split("/")
                state[int(index)][name] = value
        optimiser.load_state_dict({"state": dict(state), "param_groups": optimiser.state_dict()["param_groups"]})
    return int(header["step"])


def fit(task: Task, schedule: Schedule, folder: Path, seed: int, recipe: str, save_seconds: float) -> None:
    """Train until the schedule ends, from where `folder` left off. `recipe` names all that must not change."""
    folder.mkdir(parents=True, exist_ok=True)
    optimisers = _optimisers(task.module, schedule)
    first = restore(folder, recipe, task.module, optimisers)
    rates = [(group, group["lr"]) for optimiser in optimisers for group in optimiser.param_groups]
    parameters = [p for group, _ in rates for p in group["params"]]
    history: dict[str, list[float]] = defaultdict(list)
    saved = time.monotonic()
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn()) as progress:
        bar = progress.add_task(folder.name, total=schedule.steps, completed=first)
        for step in range(first, schedule.steps):
            rng = np.random.default_rng([seed, step])
            torch.manual_seed(int(rng.integers(2**62)))
            losses = task.losses(step, rng)
            losses["loss"].backward()
            used = [p for p in parameters if p.grad is not None]
            nn.utils.clip_grad_norm_(used, 1.0, error_if_nonfinite=True, foreach=True)
            for group, rate in rates:
                group["lr"] = rate * schedule.factor(step)
            for optimiser in optimisers:
                optimiser.step()
            for parameter in used:
                parameter.grad = None
            for name, value in losses.items():
                history[name].append(value.item())
            progress.advance(bar)
            if step + 1 == schedule.steps or time.monotonic() - saved > save_seconds:
                _save(folder / STATE, step + 1, recipe, task.module, optimisers)
                Image.fromarray(task.sample()).save(folder / f"sample-{step + 1:07d}.png")
                line = json.dumps({"step": step + 1} | {k: round(float(np.mean(v)), 4) for k, v in history.items()})
                with (folder / "log.jsonl").open("a", encoding="utf-8") as log:
                    print(line, file=log)
                progress.console.print(folder.name, line, soft_wrap=True)
                history.clear()
                saved = time.monotonic()
