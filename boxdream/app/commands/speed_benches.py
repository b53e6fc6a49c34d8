"""bench speed and bench bot."""

from pathlib import Path
from typing import Annotated

import typer

from boxdream.app.commands import options as opt
from boxdream.app.commands.benches import show
from boxdream.errors import needing, printable
from boxdream.renderer.choice import RendererChoice, parse_size

COLUMNS = {
    "play_fps": "play fps",
    "render_fps": "render fps",
    "gym_fps": "gym fps",
    "key_to_screen_p95_ms": "key ms",
    "peak_memory_gb": "peak GB",
    "first_frame_seconds": "start s",
}


def speed(
    renderer: opt.Renderer = "mini",
    size: opt.PictureSize = "640x352",
    device: opt.Device = "auto",
    world: Annotated[
        list[str] | None, typer.Option(help="A world with a walkthrough, or crowd. May be repeated. By default, all.")
    ] = None,
    seconds: Annotated[float, typer.Option(min=0, max=3600, help="For each world and measure.")] = 2,
    against: Annotated[Path | None, typer.Option(metavar="DIR", help="Also time another checkout, in turns.")] = None,
    as_json: opt.Json = False,
) -> None:
    """Time play, render and Gymnasium with no cap on the frame rate, and key to screen in real time."""
    with needing("gym", "Timing Gymnasium"):
        import gymnasium  # noqa: F401

        from boxdream.bench.speed.bench import bench_speed

    results = bench_speed(RendererChoice(renderer, parse_size(size), device), world or (), seconds, against)
    tables = {} if as_json else {name: results.pop(name) for name in ("worlds", "against", "ratios") if name in results}
    show(results, as_json)
    for title, rows in tables.items():
        print(f"\n{title:12}" + "".join(f"{heading:>11}" for heading in COLUMNS.values()))
        for name, row in rows.items():
            print(f"{printable(name):12}" + "".join(f"{row[column]:11.2f}" for column in COLUMNS))


def bot(
    world: Annotated[list[str] | None, typer.Option(help="May be repeated. By default, all that are shipped.")] = None,
    seed: opt.Seed = 0,
    as_json: opt.Json = False,
) -> None:
    """Have the bot play worlds, and time it."""
    from boxdream.bench.bot import bench_bot

    rows = bench_bot(world or (), seed)
    if as_json:
        return show(rows, as_json)
    print(f"{'':12}{'won':>5}{'game s':>9}{'processor s':>13}")
    for name, row in rows.items():
        figures = f"{'yes' if row['won'] else 'no':>5}{row['game_seconds']:9.0f}{row['processor_seconds']:13.1f}"
        print(printable(f"{name:12}{figures}  {row['account']}".rstrip()))
