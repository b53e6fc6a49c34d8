"""bench speed, bench quality and bench engine."""

import json
from enum import StrEnum
from typing import Annotated

import typer

from boxdream.app.commands import options as opt
from boxdream.errors import UserError
from boxdream.renderer.choice import RendererChoice, parse_size

bench = typer.Typer(help="Measure speed or quality. Close other programs first.", no_args_is_help=True)


class Split(StrEnum):
    TEST = "test"
    DEV = "dev"


def _print(results: dict[str, object], as_json: bool, indent: str = "") -> None:
    if as_json:
        print(json.dumps(results))
        return
    for name, value in results.items():
        if isinstance(value, dict):
            print(name.replace("_", " "))
            _print(value, False, "  ")
        else:
            print(f"{indent + name.replace('_', ' '):42}{round(value, 3) if isinstance(value, float) else value}")


@bench.command()
def speed(
    renderer: opt.Renderer = "mini",
    size: opt.PictureSize = opt.SIZE,
    device: opt.Device = "auto",
    as_json: opt.Json = False,
) -> None:
    """Play keep's walkthrough in real time, and time every stage."""
    from boxdream.app.speed import bench_speed

    _print(bench_speed(RendererChoice(renderer, parse_size(size), device)), as_json)


@bench.command()
def quality(
    renderer: opt.Renderer = "mini",
    size: opt.PictureSize = opt.SIZE,
    device: opt.Device = "auto",
    split: Annotated[Split, typer.Option(help="Tune on dev. Report test.")] = Split.TEST,
    clips: Annotated[int, typer.Option(min=1, max=10000)] = 24,
    as_json: opt.Json = False,
) -> None:
    """Score the model against the stage, on held-out clips."""
    from boxdream.renderer.mini.stream import MiniRenderer
    from boxdream.training.bench.quality import bench_quality

    opened = RendererChoice(renderer, parse_size(size), device).open()
    if not isinstance(opened, MiniRenderer):
        raise UserError(f'"{renderer}" is not a model, so it has no quality to score.')
    _print(bench_quality(opened, "dev" if split == Split.DEV else "test", clips), as_json)


@bench.command()
def engine(as_json: opt.Json = False) -> None:
    """Time the rules, Gymnasium and recordings, on one core."""
    from boxdream.training.bench.engine import bench_engine

    _print(bench_engine(), as_json)
