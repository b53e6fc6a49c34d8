"""`boxdream render`: draw a world or a recording without a window."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, tee
from pathlib import Path

import numpy as np
import pygame
from rich.console import Console
from rich.progress import Progress

from boxdream.app.hud import draw_hud
from boxdream.app.moment import Moment
from boxdream.app.sources import Source, at_rate, frame_count
from boxdream.renderer.base import stream
from boxdream.renderer.camera_paths import CameraPath
from boxdream.renderer.choice import RendererChoice
from boxdream.video import is_video, write_frames


def _with_hud(rgb: np.ndarray, moment: Moment) -> np.ndarray:
    rgb = rgb.copy()
    draw_hud(pygame.image.frombuffer(rgb.data, rgb.shape[1::-1], "RGB"), moment)
    return rgb


def _moments(
    source: Source, count: int, fps: int, path: CameraPath | None, third_person: bool | None
) -> Iterator[Moment]:
    cameras = None
    for frame, state in enumerate(islice(at_rate(source.states, fps), count)):
        scene = state.scene(third_person)
        if path:
            cameras = cameras or path.started_from(scene)
            camera = cameras(frame / max(count - 1, 1))
            player = state.entities.get(state.player)
            inside = player and np.linalg.norm(np.subtract(camera.position, player.position)[:2]) < max(player.size[:2])
            scene = replace(state.scene(False), camera=camera) if inside else state.scene(camera=camera)
        yield Moment.of(state, scene)


def render(
    source: Source, out: Path, choice: RendererChoice, fps: int, path: CameraPath | None, third_person: bool | None
) -> int:
    """Returns the number of frames. A camera path is spread over the whole of a recording or of the inputs."""
    count = len(path.poses) if path and source.ticks is None else frame_count(source.ticks or 1, fps)
    hud, written, bar = is_video(out), 0, Progress(console=Console(stderr=True), transient=True)
    moments, again = tee(_moments(source, count, fps, path, third_person))
    task, kept = bar.add_task("Rendering", total=count), out.absolute().with_name(f"{out.absolute().name}.chunks")
    wan = replace(choice.wan, report=lambda step: bar.update(task, description=step), kept=kept)
    renderer = replace(choice, wan=wan).open()

    def frames() -> Iterator[np.ndarray]:
        nonlocal written
        for picture in stream(renderer, (moment.scene for moment in moments)):
            moment, written = next(again), written + 1
            bar.advance(task)
            yield _with_hud(picture.rgb, moment) if hud else picture.rgb

    with bar:
        write_frames(out, frames(), choice.size, fps)
    if choice.is_wan:
        from boxdream.renderer.wan.kept import clear_chunks

        clear_chunks(kept)
    return written
