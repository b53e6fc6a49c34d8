"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from boxdream.agents.author.models import Way
from boxdream.renderer.choice import Attention

World = Annotated[str, Argument(help="A shipped world's name, or the path of a .lua file.")]
RecordingPath = Annotated[Path, Argument(help="A file made with --record.")]
InputsFile = Annotated[Path | None, Option("--inputs", metavar="FILE", help="Play the steps in this file.")]
Record = Annotated[Path | None, Option("--record", metavar="FILE", help="Write a recording as play goes on.")]
Seed = Annotated[int, Option("--seed", help="Seeds the rules, and the scenery that the model imagines.")]
ViewSeed = Annotated[int | None, Option("--seed", help="By default a recording's own seed, or 0.")]
Renderer = Annotated[
    str, Option("--renderer", help="mini, doom, boxes, live, wan, scope, lingbot, or a checkpoint's folder.")
]
PictureSize = Annotated[str, Option("--size", metavar="WxH", help="The picture's size in pixels.")]
WindowSize = Annotated[
    str | None,
    Option("--size", metavar="WxH", help="The picture's size in pixels. By default it follows the hardware."),
]
Device = Annotated[
    str, Option("--device", help="auto, cpu, cuda or mps. auto draws mini on the CPU, and prefers a GPU for the rest.")
]
Force = Annotated[bool, Option("--force", help="Replace an output that exists.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask before a download, or before applying an edit.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Fps = Annotated[int | None, Option("--fps", min=1, max=60, help="Frames a second: 30, or a Wan model's own.")]
Prompt = Annotated[str | None, Option("--prompt", help="For live and Wan: the style, in place of the world's.")]
WanModel = Annotated[str | None, Option("--model", help="For live and Wan: the model's hub id or folder.")]
Steps = Annotated[int | None, Option("--steps", min=1, max=1000, help="For Wan: denoising steps in each chunk.")]
WanAttention = Annotated[Attention, Option("--attention", help="For live and Wan. All but sdpa need CUDA.")]
FirstFrame = Annotated[
    Path | None,
    Option(metavar="FILE", help="The opening view, for live, scope, lingbot or a Wan checkpoint."),
]
Editor = Annotated[str | None, Option(help="For live: the FLUX.2 klein that paints a first frame. A hub id or folder.")]
Fp8 = Annotated[bool, Option("--fp8", help="For live: 8-bit weights, which save 5 GB of the card's memory.")]
Compile = Annotated[bool, Option("--compile", help="For live: torch.compile. It starts later, and runs faster.")]
Detector = Annotated[str, Option(help="An object detector of COCO's classes: a hub id or a folder.")]
Segmenter = Annotated[str, Option(help="grabcut, or the hub id or folder of a Segment Anything model.")]
DepthModel = Annotated[str, Option(help="What finds depth in a picture: a hub id, a folder or none.")]
Model = Annotated[
    str | None,
    Option(
        "--model", envvar="BOXDREAM_MODEL", help="The language model: a hub id, a folder, or its name at --endpoint."
    ),
]
Endpoint = Annotated[
    str | None,
    Option(
        "--endpoint",
        metavar="URL",
        envvar="BOXDREAM_ENDPOINT",
        help="An OpenAI-compatible server. Without one, nothing leaves this machine.",
    ),
]
Write = Annotated[
    Way | None,
    Option(
        "--write",
        envvar="BOXDREAM_WRITE",
        help="A plan suits small models, and is the default without --endpoint. Lua suits strong ones.",
    ),
]

SIZE = "320x176"
