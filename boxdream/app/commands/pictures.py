"""render, export and train."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from boxdream.app.commands import options as opt
from boxdream.app.sources import at_rate, open_recording, open_source
from boxdream.engine.inputs import RATE
from boxdream.files import refuse_to_overwrite, replacing_files
from boxdream.renderer.choice import RendererChoice, parse_size


class Format(StrEnum):
    CLIPS = "clips"
    LINGBOT = "lingbot"
    SCOPE = "scope"


class Phase(StrEnum):
    FIGURES = "figures"
    MARKINGS = "markings"
    VIDEO = "video"


def render(
    source: Annotated[
        str, typer.Argument(help="A world or a recording. Without --inputs, a world plays its walkthrough.")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="An .mp4, a .gif, or a folder for PNG frames.")],
    inputs: opt.InputsFile = None,
    renderer: opt.Renderer = "mini",
    fps: opt.Fps = RATE,
    seed: opt.ViewSeed = None,
    camera: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A SCoPE .npy, or a LingBot-World folder.")
    ] = None,
    third_person: Annotated[bool | None, typer.Option("--third-person/--first-person")] = None,
    size: opt.PictureSize = opt.SIZE,
    device: opt.Device = "auto",
    force: opt.Force = False,
) -> None:
    """Draw a world or a recording to a video or to frames."""
    from boxdream.app.render import render as draw
    from boxdream.renderer.camera_paths import read_camera_path

    refuse_to_overwrite(out, force, Path(source), inputs)
    path = read_camera_path(camera) if camera else None
    with open_source(source, inputs, seed or 0, stand=path is not None) as opened:
        choice = RendererChoice(renderer, parse_size(size), device, opened.seed if seed is None else seed)
        print(f"Wrote {draw(opened, out, choice, fps, path, third_person)} frames to {out}.")


def export(
    recording: opt.RecordingPath,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The folder to write.")],
    form: Annotated[Format, typer.Option("--format")] = Format.CLIPS,
    renderer: Annotated[str, typer.Option(help="stage (the ray-traced truth), mini, boxes or a checkpoint.")] = "stage",
    fps: Annotated[int | None, typer.Option(min=1, max=RATE, help="30 for clips, else 16.")] = None,
    seed: opt.ViewSeed = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="320x176 for clips, else 832x480.")] = None,
    device: opt.Device = "auto",
    force: opt.Force = False,
) -> None:
    """Write a recording as lossless training clips, or as inputs for LingBot-World or SCoPE."""
    from rich.console import Console
    from rich.progress import track

    from boxdream.renderer.camera_paths import FOREIGN_SIZE
    from boxdream.training import export as exports

    refuse_to_overwrite(out, force)
    pixels = parse_size(size or (opt.SIZE if form == Format.CLIPS else str(FOREIGN_SIZE)))
    fps = fps or (RATE if form == Format.CLIPS else exports.FOREIGN_FPS)
    with open_recording(recording) as source, replacing_files(out, exports.OUTPUTS) as folder:
        seed = source.seed if seed is None else seed
        if renderer == "stage":
            paint = exports.stage_painter(pixels, seed)
        else:
            paint = exports.renderer_painter(RendererChoice(renderer, pixels, device, seed))
        states = track(source.states, "Exporting", source.ticks, console=Console(stderr=True), transient=True)
        scenes = (state.scene() for state in at_rate(iter(states), fps))
        if form == Format.CLIPS:
            exports.export_clips(scenes, folder, paint, pixels, Path(renderer).name)
        else:
            (exports.export_lingbot if form == Format.LINGBOT else exports.export_scope)(scenes, folder, paint)
    print(f"Wrote {out}.")


def train(
    config: Annotated[str, typer.Argument(help="mini, the path of a .toml recipe, or judge.")],
    out: Annotated[Path | None, typer.Option("--out", "-o", metavar="DIR", help="By default runs/NAME.")] = None,
    phase: Annotated[Phase | None, typer.Option(help="Run one phase. They can run side by side.")] = None,
    device: opt.Device = "auto",
) -> None:
    """Train the mini model, or the judge of bench state. Run it again to resume."""
    from boxdream.renderer.device import choose_device
    from boxdream.training import trainer
    from boxdream.training.bench.judge_task import train_judge
    from boxdream.training.config import load_config

    folder = out or Path("runs") / Path(config).stem
    if config == "judge":
        print(f"Wrote {train_judge(folder, choose_device(device))}.")
        return
    checkpoint = trainer.train(load_config(config), folder, choose_device(device), [phase] if phase else trainer.PHASES)
    print(
        f"Play it: boxdream play --renderer {checkpoint}" if checkpoint else "Run the other phases to get a checkpoint."
    )
