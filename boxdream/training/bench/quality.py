"""`boxdream bench quality`: stream held-out clips on the model's own output, and compare with the stage."""

from collections import defaultdict
from itertools import chain

import numpy as np
from rich.console import Console
from rich.progress import track

from boxdream.renderer.base import stream
from boxdream.renderer.compiler.maps import Surface
from boxdream.renderer.mini.stream import MiniRenderer
from boxdream.scene import Scene, Size
from boxdream.scene.rays import Grid, lens
from boxdream.training.stage.clips import Split, make_clip, split_rng
from boxdream.training.stage.style import random_style
from boxdream.training.stage.tracer import Shot, shoot

FRAMES = 64


def unseen_markings(first: tuple[Scene, Shot], now: tuple[Scene, Shot], size: Size) -> np.ndarray:
    """The pixels of markings whose place the true first frame did not show. It is all that the model is given."""
    rows, columns = np.nonzero(now[1].marked)
    eye, corner, across, down = lens(now[0].camera, size)
    points = eye + (corner + columns[:, None] * across + rows[:, None] * down) * now[1].depth[rows, columns, None]
    x, y, depth = first[0].camera.project(points, size)
    framed = (depth > 0) & (x >= 0) & (x < size.width) & (y >= 0) & (y < size.height)
    there = first[1].depth[y.clip(0, size.height - 1).astype(int), x.clip(0, size.width - 1).astype(int)]
    unseen = np.zeros_like(now[1].marked)
    unseen[rows, columns] = ~framed | (there < depth * 0.9)
    return unseen


def gradient_energy(rgb: np.ndarray, mask: np.ndarray) -> float:
    """The summed squares of the differences between neighbouring pixels that are both in `mask`."""
    down = np.square(np.diff(rgb, axis=0))[mask[1:] & mask[:-1]].sum()
    return float(down + np.square(np.diff(rgb, axis=1))[mask[:, 1:] & mask[:, :-1]].sum())


def _psnr(error: float, count: float) -> float:
    return float(-10 * np.log10(max(error / count, 1e-10)))


def _score_clip(renderer: MiniRenderer, split: Split, index: int) -> dict[str, float]:
    clip, rng, grid = make_clip(split, index), split_rng(split, index).spawn(1)[0], Grid.full(renderer.size)
    style, ticks = random_style(rng), np.cumsum(rng.choice([1, 2, 3], FRAMES + 1)).tolist()
    first, *rest = [(scene, shoot(scene, style, grid)) for scene in map(clip.scene, ticks)]
    scenes, sums = [scene for scene, _ in rest], defaultdict[str, float](float)

    renderer.reset(index)
    renderer.start_from(first[0], (first[1].rgb * 255).round())
    for (rgb, maps), now in zip(stream(renderer, scenes), rest, strict=True):
        error = np.square(rgb / 255 - now[1].rgb).mean(axis=2)
        scored, boxed = ~unseen_markings(first, now, grid.size), maps.layers[0].reshape(grid.shape) >= 0
        for name, mask in (("frame", scored), ("figures", boxed)):
            sums[f"{name} error"] += error[mask].sum()
            sums[f"{name} pixels"] += mask.sum()
            if mask.any():
                sums[f"{name} psnr"] += _psnr(error[mask].sum(), mask.sum())
                sums[f"{name} frames"] += 1

    renderer.reset(index)
    for (rgb, maps), (_, shot) in zip(stream(renderer, scenes), rest, strict=True):
        bare = (np.isin(maps.surface, (Surface.GROUND, Surface.WALL)) & (maps.layers[0] < 0)).reshape(grid.shape)
        sums["model energy"] += gradient_energy(rgb / 255, bare)
        sums["stage energy"] += gradient_energy(shot.rgb, bare)
    return sums


def bench_quality(renderer: MiniRenderer, split: Split, clips: int) -> dict[str, object]:
    """Errors are pooled over every pixel of every clip before the logarithm, so bad clips weigh heavily.

    The mean of each frame's own PSNR, which papers usually give, is kinder. It is there for comparison.
    """
    indexes = track(range(clips), "Scoring", console=Console(stderr=True), transient=True)
    scores = [_score_clip(renderer, split, index) for index in indexes]
    total = {name: sum(score[name] for score in scores) for name in set(chain(*scores))}
    return {
        "split": split,
        "clips": clips,
        "frames_per_clip": FRAMES,
        "size": str(renderer.size),
        "steps": renderer.sampler.steps,
        "psnr_frame": _psnr(total["frame error"], total["frame pixels"]),
        "psnr_figures": _psnr(total["figures error"], total["figures pixels"]),
        "psnr_frame_mean_of_frames": total["frame psnr"] / total["frame frames"],
        "psnr_figures_mean_of_frames": total["figures psnr"] / total["figures frames"],
        "psnr_frame_worst_clip": min(_psnr(score["frame error"], score["frame pixels"]) for score in scores),
        "unseen_marking_share": float(1 - total["frame pixels"] / (clips * FRAMES * np.prod(renderer.size))),
        "gradient_energy_kept": total["model energy"] / total["stage energy"],
    }
