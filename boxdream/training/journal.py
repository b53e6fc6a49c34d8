"""What a run shows of itself: a progress bar, TensorBoard's curves, `log.jsonl` and sample pictures."""

import json
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from PIL import Image
from rich.progress import MofNCompleteColumn, Progress
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter

POINTS = 2000  # on a curve, at most about twice this


class Journal(ExitStack):
    """The leading process's own pieces stand for all."""

    def __init__(self, folder: Path, first: int, steps: int) -> None:
        super().__init__()
        self._folder, self._every, self._history = folder, max(steps // POINTS, 1), defaultdict[str, list[float]](list)
        self._board = self.enter_context(SummaryWriter(str(folder / "tensorboard"), purge_step=first + 1))
        self._progress = self.enter_context(Progress(*Progress.get_default_columns(), MofNCompleteColumn()))
        self._bar = self._progress.add_task(folder.name, total=steps, completed=first)

    def note(self, done: int, losses: dict[str, Tensor]) -> None:
        for name, value in losses.items():
            self._history[name].append(value.item())
        if done % self._every == 0:
            for name, values in self._history.items():
                self._board.add_scalar(name, np.mean(values[-self._every :]), done)
        self._progress.update(self._bar, completed=done)

    def report(self, done: int, sample: np.ndarray) -> None:
        Image.fromarray(sample).save(self._folder / f"sample-{done:07d}.png")
        self._board.add_image("sample", sample, done, dataformats="HWC")
        self._board.flush()
        line = json.dumps({"step": done} | {k: round(float(np.mean(v)), 4) for k, v in self._history.items()})
        with (self._folder / "log.jsonl").open("a", encoding="utf-8") as log:
            print(line, file=log)
        self.say(line)
        self._history.clear()

    def say(self, text: str) -> None:
        self._progress.console.print(self._folder.name, text, soft_wrap=True, markup=False)
