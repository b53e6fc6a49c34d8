"""The bench commands."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from boxdream.app.commands import options as opt
from boxdream.errors import UserError, needing
from boxdream.files import refuse_to_overwrite
from boxdream.renderer.choice import RendererChoice, parse_size

if TYPE_CHECKING:
    from boxdream.renderer.base import Renderer

bench = typer.Typer(help="Measure speed or quality. Close other programs first.", no_args_is_help=True)

Split = Annotated[Literal["test", "dev"], typer.Option(help="Tune on dev. Report test.")]
Count = Annotated[int, typer.Option(min=1, max=10000)]


def show(results: Mapping[str, object], as_json: bool, indent: str = "") -> None:
    if as_json:
        print(json.dumps(results))
        return
    for name, value in results.items():
        if isinstance(value, dict):
            print(indent + name.replace("_", " "))
            show(value, False, indent + "  ")
        else:
            print(f"{indent + name.replace('_', ' '):42}{f'{value:.4g}' if isinstance(value, float) else value}")


def _beside_baselines(renderer: str, size: str, device: str) -> dict[str, "Renderer"]:
    """By the names of their rows: the chosen one, `mini` with the classical filter for its light, and flat boxes."""
    from boxdream.bench.variants import FILTER, Without

    choice = RendererChoice(renderer, parse_size(size), device)
    rows = {renderer: choice.open(), "classical_filter": Without(FILTER, None, choice.size, device)}
    return rows | {"boxes": RendererChoice("boxes", choice.size).open()}


@bench.command()
def quality(
    renderer: opt.Renderer = "mini",
    size: opt.PictureSize = "640x352",
    device: opt.Device = "auto",
    split: Split = "test",
    clips: Count = 24,
    as_json: opt.Json = False,
) -> None:
    """Score a renderer's light and its frames against the path tracer, on held-out places."""
    from boxdream.bench.quality import bench_quality
    from boxdream.bench.variants import FILTER, steady

    choice = RendererChoice(renderer, parse_size(size), device)
    rows = {renderer: steady(choice), "filter": steady(replace(choice, name="mini"), *FILTER)}
    show(bench_quality(rows | {"boxes": steady(replace(choice, name="boxes"))}, split, clips), as_json)


@bench.command()
def state(
    renderer: opt.Renderer = "mini",
    size: opt.PictureSize = opt.SIZE,
    device: opt.Device = "auto",
    split: Split = "test",
    fights: Count = 50,
    as_json: opt.Json = False,
) -> None:
    """Have a judge check the pictures of held-out fights against the rules."""
    from boxdream.bench.state import bench_state

    show(bench_state(_beside_baselines(renderer, size, device), split, fights), as_json)


@bench.command()
def revisit(
    renderer: opt.Renderer = "mini",
    size: opt.PictureSize = opt.SIZE,
    device: opt.Device = "auto",
    split: Split = "test",
    loops: Count = 12,
    as_json: opt.Json = False,
) -> None:
    """Leave a view, come back to it, and compare the two pictures."""
    from boxdream.bench.revisit import bench_revisit

    scores = bench_revisit(_beside_baselines(renderer, size, device), split, loops)
    show({"split": split, "loops_of_each_kind": loops, "size": size, **scores}, as_json)


@bench.command()
def drift(
    renderer: opt.Renderer = "mini",
    size: opt.PictureSize = opt.SIZE,
    device: opt.Device = "auto",
    split: Split = "test",
    frames: Annotated[int, typer.Option(min=1, max=10**7, help="Rounded up to whole laps.")] = 10000,
    as_json: opt.Json = False,
) -> None:
    """Stream one long journey, and compare its end with its start."""
    from boxdream.bench.drift import bench_drift
    from boxdream.bench.variants import steady

    show(bench_drift(steady(RendererChoice(renderer, parse_size(size), device)), split, frames), as_json)


@bench.command()
def ablations(
    renderer: opt.Renderer = "mini",
    size: opt.PictureSize = "640x352",
    device: opt.Device = "auto",
    split: Split = "test",
    clips: Count = 24,
    against: Annotated[list[Path] | None, typer.Option(metavar="DIR", help="A checkpoint trained apart.")] = None,
    as_json: opt.Json = False,
) -> None:
    """Score the model with each of its parts switched off."""
    from boxdream.bench.quality import bench_quality
    from boxdream.bench.variants import PARTS, Without, steady

    choice = RendererChoice(renderer, parse_size(size), device)
    if not isinstance(whole := steady(choice), Without):
        raise UserError(f'"{renderer}" is not a mini model, and has no parts to switch off.')
    rows = {"whole": whole} | {f"without_{part}": steady(choice, part) for part in PARTS}
    rows |= {str(folder): steady(replace(choice, name=str(folder))) for folder in against or ()}
    show(bench_quality(rows, split, clips, steadiness=False), as_json)


@bench.command()
def create(
    model: opt.Model = None,
    endpoint: opt.Endpoint = None,
    write: opt.Write = None,
    device: opt.Device = "auto",
    split: Split = "test",
    every: Annotated[int, typer.Option(min=1, metavar="N", help="Take a sample: every Nth request.")] = 1,
    against: Annotated[Path | None, typer.Option(metavar="DIR", help="Also run another checkout, in turns.")] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", metavar="DIR", help="Keep the worlds here.")] = None,
    kept: Annotated[Path | None, typer.Option(metavar="DIR", help="Only score worlds that --out kept.")] = None,
    force: opt.Force = False,
    as_json: opt.Json = False,
) -> None:
    """Have a language model write and edit worlds, and check that they do and show what was asked."""
    from boxdream.bench.cases import cases
    from boxdream.bench.create import bench_create, score_kept

    if kept and (out or against):
        raise UserError("--kept writes no worlds, so it takes neither --out nor --against.")
    refuse_to_overwrite(out, force)
    given = {"model": model, "endpoint": endpoint, "write": write, "device": device}
    chosen, options = cases(split)[::every], [f"--{name}={value}" for name, value in given.items() if value]
    show(score_kept(chosen, kept) if kept else bench_create(chosen, options, out, against), as_json)


@bench.command()
def looks(
    art: Annotated[Path | None, typer.Option(metavar="DIR", help="The library's models, to score it against.")] = None,
    renderer: opt.Renderer = "mini",
    size: opt.PictureSize = opt.SIZE,
    as_json: opt.Json = False,
) -> None:
    """Score the library's looks and words, and time a crowd of different looks."""
    with needing("learn", "Scoring looks"):
        from boxdream.bench.looks import bench_looks

    show(bench_looks(art, RendererChoice(renderer, parse_size(size), "cpu").open()), as_json)


@bench.command()
def engine(
    against: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also time the crowds in another checkout.")
    ] = None,
    as_json: opt.Json = False,
) -> None:
    """Time the rules, Gymnasium and recordings, on one core."""
    from boxdream.bench.engine import bench_engine

    show(bench_engine(against), as_json)


@bench.command()
def effects(
    frames: Annotated[int, typer.Option(min=0, max=10**6, help="That each runs on its own output first.")] = 10000,
    chunks: Annotated[int, typer.Option(min=26, max=10000, help="That are then measured.")] = 600,
    split: Split = "test",
    as_json: opt.Json = False,
) -> None:
    """Compare the sampled fire, smoke, water and weather with their simulations."""
    with needing("train", "Simulating effects"):
        from boxdream.bench.effects import bench_effects

    show(bench_effects(frames, chunks, split), as_json)
