"""The bench commands that read clips."""

from pathlib import Path
from typing import Annotated

import typer

from boxdream.app.commands import options as opt
from boxdream.app.commands.benches import show
from boxdream.app.commands.writing import Terminal
from boxdream.app.writing import DEFAULT_DETECTOR
from boxdream.errors import needing
from boxdream.renderer.choice import RendererChoice, WanChoice

ClipFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder of clips.")]


def footage(
    folder: ClipFolder,
    renderer: opt.Renderer = "mini",
    model: opt.WanModel = None,
    device: opt.Device = "auto",
    as_json: opt.Json = False,
) -> None:
    """Score any renderer on clips that it was not trained on."""
    from boxdream.bench.footage import bench_footage
    from boxdream.training.clip_format import find_clips, read_clip

    clips = find_clips([folder])
    show(
        bench_footage(clips, RendererChoice(renderer, read_clip(clips[0]).size, device, wan=WanChoice(model=model))),
        as_json,
    )


def enclosure(folder: ClipFolder, as_json: opt.Json = False) -> None:
    """Count how many of each object's pixels fall inside its box."""
    from boxdream.bench.enclosure import bench_enclosure
    from boxdream.training.clip_format import find_clips

    show(bench_enclosure(find_clips([folder])), as_json)


def recovery(
    folder: ClipFolder,
    detector: opt.Detector = DEFAULT_DETECTOR,
    segmenter: opt.Segmenter = "grabcut",
    device: opt.Device = "auto",
    as_json: opt.Json = False,
) -> None:
    """Score footage video against clips whose cameras and boxes are known."""
    with needing("video", "Recovering footage from a video"):
        from boxdream.bench.recovery import bench_recovery
        from boxdream.training.footage.video.models import open_models
    from boxdream.training.clip_format import find_clips

    clips, talk = find_clips([folder]), Terminal(False, aside=True)
    show(bench_recovery(clips, open_models(detector, segmenter, "none", device, talk.agree)[0]), as_json)
