"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

World = Annotated[str, Argument(help="A shipped world's name, or the path of a .lua file.")]
RecordingPath = Annotated[Path, Argument(help="A file made with --record.")]
InputsFile = Annotated[Path | None, Option("--inputs", metavar="FILE", help="Play the steps in this file.")]
Record = Annotated[Path | None, Option("--record", metavar="FILE", help="Write a recording as play goes on.")]
Seed = Annotated[int, Option("--seed", help="Seeds the rules, and the scenery that the model imagines.")]
ViewSeed = Annotated[int | None, Option("--seed", help="By default a recording's own seed, or 0.")]
Renderer = Annotated[str, Option("--renderer", help="mini, boxes, or a checkpoint's folder.")]
PictureSize = Annotated[str, Option("--size", metavar="WxH", help="The picture's size in pixels.")]
WindowSize = Annotated[
    str | None,
    Option("--size", metavar="WxH", help="The picture's size in pixels. By default it follows the hardware."),
]
Device = Annotated[str, Option("--device", help="auto, cpu, cuda or mps.")]
Force = Annotated[bool, Option("--force", help="Replace an output that exists.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Fps = Annotated[int, Option("--fps", min=1, max=60, help="Frames a second.")]

SIZE = "320x176"
