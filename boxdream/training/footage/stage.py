"""`boxdream footage stage`: generated places, ray traced."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from boxdream.scene import Setting, Size
from boxdream.scene.rays import Grid
from boxdream.scene.setting import PALETTES, TIMES_OF_DAY
from boxdream.training.clip_format import ClipFrame, ClipWriter
from boxdream.training.stage.clips import TICKS, Split, make_clip, split_rng
from boxdream.training.stage.style import random_style
from boxdream.training.stage.tracer import shoot

GAP = 2  # ticks between frames: 15 a second, near Wan's 16


def shoot_stage(split: Split, size: Size, frames: int, index: int, folder: Path) -> None:
    """The scenery is all boxes, so no depth is stored."""
    clip, rng = make_clip(split, index), split_rng(split, index).spawn(1)[0]
    style, start = random_style(rng), int(rng.integers(TICKS - GAP * (frames - 1)))
    setting = Setting(TIMES_OF_DAY[style.time_of_day], PALETTES[style.palette])
    writer = ClipWriter(folder, size, "stage", f"A colourful 3D game: {setting.palette}, {setting.time_of_day}.")
    for tick in range(start, start + GAP * frames, GAP):
        scene = replace(clip.scene(tick), setting=setting)
        shot = shoot(scene, style, Grid.full(size))
        writer.add(ClipFrame(scene, np.rint(shot.rgb * 255).astype(np.uint8), mask=(shot.owner + 1).clip(0)))
    writer.close()
