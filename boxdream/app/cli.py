"""The `boxdream` command."""

import sys

import typer

from boxdream.app.commands import footage_benches, live_benches, serve_benches, speed_benches
from boxdream.app.commands.authoring import check, new, pack, sheet, test
from boxdream.app.commands.benches import bench
from boxdream.app.commands.doctor import doctor
from boxdream.app.commands.footage import footage
from boxdream.app.commands.looks import learn, looks
from boxdream.app.commands.pictures import export, render
from boxdream.app.commands.playing import play, replay, run, worlds
from boxdream.app.commands.serving import serve
from boxdream.app.commands.training import train
from boxdream.app.commands.writing import create, edit
from boxdream.errors import UserError, describe

app = typer.Typer(
    help="Lua rules decide what is true. A video model decides what it looks like.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    play,
    serve,
    worlds,
    new,
    create,
    edit,
    check,
    test,
    sheet,
    pack,
    looks,
    learn,
    run,
    replay,
    render,
    export,
    train,
    doctor,
):
    app.command()(command)
bench.command()(speed_benches.speed)
bench.command()(speed_benches.bot)
bench.command()(serve_benches.serve)
for measure in (footage_benches.footage, footage_benches.enclosure, footage_benches.recovery):
    bench.command()(measure)
for count in (live_benches.warp, live_benches.live):
    bench.command()(count)
app.add_typer(footage, name="footage")
app.add_typer(bench, name="bench")


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="boxdream")
    except (UserError, OSError) as error:
        print(describe(error), file=sys.stderr)
        sys.exit(1)
