"""The footage commands."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from boxdream.app.commands import options as opt
from boxdream.app.commands.writing import Terminal
from boxdream.app.writing import DEFAULT_DEPTH, DEFAULT_DETECTOR
from boxdream.errors import UserError, needing
from boxdream.renderer.choice import parse_size

footage = typer.Typer(help="Make training clips. Run a command again to resume.", no_args_is_help=True)

Out = Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The folder to write.")]
Clips = Annotated[int, typer.Option(min=1, max=10**6, help="How many. A larger number later adds to them.")]
Frames = Annotated[int, typer.Option(min=2, max=120, help="In each clip.")]
Split = Annotated[Literal["train", "dev", "test"], typer.Option(help="No two splits share a place.")]


@footage.command()
def stage(
    out: Out,
    clips: Clips = 200,
    frames: Frames = 81,
    size: opt.PictureSize = opt.SIZE,
    split: Split = "train",
    force: opt.Force = False,
) -> None:
    """Ray trace generated places."""
    from boxdream.training.footage.folder import open_footage, shoot_clips
    from boxdream.training.footage.stage import shoot_stage

    pixels = parse_size(size)
    open_footage(out, {"source": "stage", "split": split, "size": str(pixels), "frames": frames}, force)
    shoot_clips(out, clips, partial(shoot_stage, split, pixels, frames))
    print(f"Wrote {clips} clips to {out}.")


@footage.command()
def doom(
    out: Out,
    clips: Clips = 200,
    frames: Frames = 81,
    size: opt.PictureSize = opt.SIZE,
    split: Split = "train",
    level: Annotated[
        str | None, typer.Option("--map", help="One of Freedoom's, MAP01 to MAP32, in place of arenas.")
    ] = None,
    force: opt.Force = False,
) -> None:
    """Record ViZDoom, with Freedoom's art. Boxes, identities and deaths are exact."""
    with needing("doom", "Recording Doom"):
        from boxdream.training.footage.doom.episode import level_name, shoot_doom
    from boxdream.training.footage.folder import open_footage, shoot_clips

    pixels, level = parse_size(size), level and level_name(level)
    open_footage(out, {"source": "doom", "map": level, "split": split, "size": str(pixels), "frames": frames}, force)
    shoot_clips(out, clips, partial(shoot_doom, split, level, pixels, frames))
    print(f"Wrote {clips} clips to {out}.")


@footage.command()
def video(
    file: Annotated[Path, typer.Argument(help="Any video that FFmpeg reads.")],
    out: Out,
    caption: Annotated[str, typer.Option(help="Its style in words, for training Wan.")] = "",
    start: Annotated[float, typer.Option(min=0, max=1e7, help="Skip this many seconds.")] = 0,
    seconds: Annotated[float | None, typer.Option(min=0.1, max=1e7, help="Use only this many.")] = None,
    fps: Annotated[int, typer.Option(min=1, max=60, help="At most.")] = 15,
    side: Annotated[int, typer.Option(min=128, max=2048, help="The frames' longer side in pixels, at most.")] = 768,
    detector: opt.Detector = DEFAULT_DETECTOR,
    segmenter: opt.Segmenter = "grabcut",
    depth_model: opt.DepthModel = DEFAULT_DEPTH,
    device: opt.Device = "auto",
    yes: opt.Yes = False,
    force: opt.Force = False,
) -> None:
    """Recover cameras, depth, boxes and identities from a video with no labels."""
    from boxdream.training.footage.video.reading import Video
    from boxdream.training.outputs import OVERLAY

    source, talk = Video(file, side, fps, start, seconds), Terminal(yes)
    source.check()
    if file.resolve() == (overlay := out / OVERLAY).resolve():
        raise UserError(f"{file} is being read, so it cannot also be the output.")
    with needing("video", "Recovering footage from a video"):
        from boxdream.training.footage.video.job import make_clips
        from boxdream.training.footage.video.models import open_models
        from boxdream.training.footage.video.overlay import write_overlay
    from boxdream.training.footage.folder import open_footage, replacing_overlay

    models, names = open_models(detector, segmenter, depth_model, device, talk.agree)
    open_footage(out, {"source": "video", "caption": caption} | source.identity() | names, force)
    kept = []
    for clip, doubt in make_clips(source, out, models, caption):
        if doubt:
            talk.tell(f"Dropped {doubt}")
        kept += [clip] if clip else []
    if not kept:
        raise UserError(f"No part of {file} made a clip. It takes level ground, and a steady camera or known things.")
    with replacing_overlay(out) as new:
        write_overlay(kept, new)
    print(f"Wrote {len(kept)} clips to {out}. Look at {overlay}, and then: boxdream train look --footage {out}")
