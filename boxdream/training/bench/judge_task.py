"""`boxdream train judge`: teach the judge from crops of the stage's frames, in the train split's fights."""

from functools import cache
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional as F

from boxdream.renderer.choice import DEFAULT_SIZE
from boxdream.renderer.device import mixed_precision
from boxdream.scene.rays import Grid
from boxdream.training.bench.fights import FIGHT_FRAMES, Thing, fight, sightings, thing_of
from boxdream.training.bench.judge import STRIDE, WEIGHTS, Judge
from boxdream.training.loop import Schedule, fit
from boxdream.training.stage.style import random_style
from boxdream.training.stage.tracer import shoot

SCHEDULE = Schedule(steps=14000, warmup=100, decay=0.8, grid_rate=0.004, rate=0.004)
FIGHTS, CROPS, BATCH, WIDTH, HEIGHT = 600, 18000, 24, 112, 96

_fight = cache(fight)


@cache
def _crop(index: int) -> tuple[np.ndarray, np.ndarray]:
    """Its pixels, and [2 * things, rows, columns]: a bump at the middle of each thing, and what each covers."""
    rng, size = np.random.default_rng(index), DEFAULT_SIZE
    scene = _fight("train", index % FIGHTS)[rng.integers(FIGHT_FRAMES * rng.choice([0.8, 1.1]))]
    left = int(np.clip(rng.normal(size.width / 2, 65) - WIDTH / 2, 0, size.width - WIDTH))
    top = int(np.clip(rng.normal(size.height / 2, 12) - HEIGHT / 2, 0, size.height - HEIGHT))
    grid = Grid(size, np.arange(left, left + WIDTH), np.arange(top, top + HEIGHT))
    shot = shoot(scene, random_style(rng), grid, rays=int(rng.choice([2, 4])))
    ys, xs = np.ogrid[: HEIGHT // STRIDE, : WIDTH // STRIDE]
    middles = np.zeros((len(Thing), ys.size, xs.size))
    for thing, x, y, pixels in sightings(scene, shot.owner).values():
        squared = (xs - x // STRIDE) ** 2 + ((ys - y // STRIDE) / 1.4) ** 2
        middles[thing] = np.maximum(middles[thing], np.exp(-squared / (1.2 + pixels / 400)))
    things = np.array([*(thing_of(box) for box in scene.boxes), None, None], float)[shot.owner]
    covers = (things == np.arange(len(Thing))[:, None, None]).reshape(-1, ys.size, STRIDE, xs.size, STRIDE)
    targets = np.concatenate([middles, covers.mean(axis=(2, 4))])
    return np.rint(shot.rgb * 255).astype(np.uint8), np.rint(targets * 255).astype(np.uint8)


class JudgeTask:
    def __init__(self, device: torch.device) -> None:
        self.module: nn.Module = Judge().to(device)
        self.device = device

    def losses(self, step: int, rng: np.random.Generator) -> dict[str, Tensor]:
        crops = zip(*map(_crop, rng.integers(CROPS, size=BATCH).tolist()), strict=True)
        rgb, targets = (torch.from_numpy(np.stack(arrays)).to(self.device) / 255 for arrays in crops)
        if step % 2:
            rgb, targets = rgb.flip(2), targets.flip(3)
        rgb = rgb * (1 + 0.07 * torch.randn_like(rgb[:, :1, :1]))
        with mixed_precision(self.device):
            logits, covers = self.module(rgb)
        (middles, covered), heat = targets.chunk(2, dim=1), logits.sigmoid()
        # CenterNet's focal loss.
        hits = (1 - heat).square() * F.logsigmoid(logits)
        misses = (1 - middles) ** 4 * heat.square() * F.logsigmoid(-logits)
        focal = -torch.where(middles == 1, hits, misses).sum() / (3 * BATCH)
        cover = F.binary_cross_entropy_with_logits(covers, covered)
        return {"loss": focal + 20 * cover, "focal": focal, "cover": cover}

    @torch.no_grad()
    def sample(self) -> np.ndarray:
        """Crops that it is not taught on, over where it finds the living, bodies and keys, in red, green and blue."""
        rgb = np.stack([_crop(CROPS + i)[0] for i in range(8)])
        heat = self.module.eval()(torch.from_numpy(rgb).to(self.device) / 255)[0][:, :3].sigmoid()
        self.module.train()
        found = (F.interpolate(heat, scale_factor=STRIDE) * 255).permute(0, 2, 3, 1).to(torch.uint8).cpu().numpy()
        return np.vstack([np.hstack(list(rgb)), np.hstack(list(found))])


def train_judge(folder: Path, device: torch.device) -> Path:
    torch.manual_seed(0)
    task = JudgeTask(device)
    fit(task, SCHEDULE, folder, 0, SCHEDULE.model_dump_json(), 180)
    save_file({name: value.half() for name, value in task.module.state_dict().items()}, folder / WEIGHTS.name)
    return folder / WEIGHTS.name
