"""`boxdream export`: scenes as training clips, or as the inputs of LingBot-World or SCoPE."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, islice
from pathlib import Path

import numpy as np
from PIL import Image

from boxdream.renderer.base import stream
from boxdream.renderer.camera_paths import FOREIGN_SIZE, near_depth
from boxdream.renderer.captions import in_view
from boxdream.renderer.choice import RendererChoice
from boxdream.renderer.compiler import compile_scene
from boxdream.renderer.compiler.maps import DEPTH, Surface
from boxdream.scene import Scene, Size
from boxdream.scene.rays import Grid
from boxdream.training.clip_format import ClipFrame, ClipWriter
from boxdream.training.stage.style import random_style
from boxdream.training.stage.tracer import shoot

FOREIGN_FPS, SCOPE_FRAMES = 16, 81
CLIP_FRAMES = 300
OUTPUTS = r"(clip|scope)-\d{4,}|poses\.npy|intrinsics\.npy|image\.jpg|prompt\.txt"

Painter = Callable[[Iterable[Scene]], Iterator[ClipFrame]]


def stage_painter(size: Size, seed: int) -> Painter:
    grid = Grid.full(size)

    def paint(scenes: Iterable[Scene]) -> Iterator[ClipFrame]:
        for scene in scenes:
            style = random_style(np.random.default_rng(seed % 2**64), scene.setting.time_of_day, scene.setting.palette)
            shot, maps = shoot(scene, style, grid), compile_scene(scene, grid)
            depth = (maps.scenery[DEPTH] * (maps.surface != Surface.SKY)).reshape(grid.shape)
            yield ClipFrame(scene, np.rint(shot.rgb * 255).astype(np.uint8), depth, (shot.owner + 1).clip(0))

    return paint


def renderer_painter(choice: RendererChoice) -> Painter:
    renderer = choice.open()

    def paint(scenes: Iterable[Scene]) -> Iterator[ClipFrame]:
        for rgb, maps in stream(renderer, scenes):
            yield ClipFrame(
                maps.scene, rgb, (maps.scenery[DEPTH] * (maps.surface != Surface.SKY)).reshape(rgb.shape[:2])
            )

    return paint


def _takes(scenes: Iterable[Scene], longest: int) -> Iterator[Iterator[Scene]]:
    """Runs of unbroken play. A load or a rewind is a cut, which no clip should hold."""
    take, length, last = 0, 0, math.inf

    def number(scene: Scene) -> int:
        nonlocal take, length, last
        if not last <= scene.time < last + 1.1 or length == longest:
            take, length = take + 1, 0
        length, last = length + 1, scene.time
        return take

    return (run for _, run in groupby(scenes, number))


def export_clips(scenes: Iterable[Scene], folder: Path, paint: Painter, size: Size, pictures: str) -> None:
    for number, take in enumerate(_takes(scenes, CLIP_FRAMES)):
        writer = ClipWriter(folder / f"clip-{number:04d}", size, pictures)
        for frame in paint(take):
            writer.add(frame)
        writer.close()


def _first_frame(scene: Scene, paint: Painter, picture: Path) -> str:
    """Save the picture that a video model starts from. Returns a prompt that names what is in it."""
    Image.fromarray(next(paint([scene])).rgb).resize(FOREIGN_SIZE).save(picture, quality=95)
    maps = compile_scene(scene, Grid.lattice(FOREIGN_SIZE, 104, 60))
    return f"A view in a colourful 3D game world, with {in_view([maps])}."


def export_lingbot(scenes: Iterable[Scene], folder: Path, paint: Painter) -> None:
    first = next(remaining := iter(scenes))
    cameras = [scene.camera for scene in chain([first], remaining)]
    intrinsics = [
        (*[camera.focal(FOREIGN_SIZE)] * 2, FOREIGN_SIZE.width / 2, FOREIGN_SIZE.height / 2) for camera in cameras
    ]
    np.save(folder / "poses.npy", np.array([camera.matrix() for camera in cameras], np.float32))
    np.save(folder / "intrinsics.npy", np.array(intrinsics, np.float32))
    (folder / "prompt.txt").write_text(_first_frame(first, paint, folder / "image.jpg") + "\n", encoding="utf-8")


def export_scope(scenes: Iterable[Scene], folder: Path, paint: Painter) -> None:
    """SCoPE takes exactly 81 poses, so a shorter take holds its last."""
    for number, take in enumerate(_takes(scenes, SCOPE_FRAMES)):
        run, case = list(islice(take, SCOPE_FRAMES)), folder / f"scope-{number:04d}"
        case.mkdir()
        poses = np.array([scene.camera.matrix() for scene in [*run, *run[-1:] * (SCOPE_FRAMES - len(run))]])
        poses, unit = (np.linalg.inv(poses[0]) @ poses)[:, :3], near_depth(run[0])
        poses[:, :, 3] /= unit
        np.save(case / "camera_poses.npy", poses.astype(np.float32))
        prompt = _first_frame(run[0], paint, case / "first_frame.png")
        about = {"prompt": prompt, "x_fov": math.radians(run[0].camera.fov), "near_depth": unit, "frames": len(run)}
        (case / "case.json").write_text(json.dumps(about, indent=2) + "\n", encoding="utf-8")
