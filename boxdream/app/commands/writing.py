"""create and edit."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from boxdream.agents.author.models import ModelChoice
from boxdream.app import revisions, writing
from boxdream.app.commands import options as opt
from boxdream.app.cutouts import learn_cutout
from boxdream.errors import UserError, printable
from boxdream.worlds import find_world


class Terminal:
    def __init__(self, yes: bool, aside: bool = False) -> None:
        """`aside` keeps it off standard output."""
        self._yes, self._aside = yes, aside

    def tell(self, text: str) -> None:
        typer.echo(printable(text), err=self._aside)

    def agree(self, question: str, diff: str = "") -> bool:
        """With nobody at the keyboard, a download goes ahead once its size has been stated. An edit needs a yes."""
        for line in printable(diff).splitlines():
            typer.secho(line, fg={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))
        if self._yes or not (diff or sys.stdin.isatty()):
            self.tell(f"{question} Yes.")
            return True
        return typer.confirm(printable(question), default=not diff, err=self._aside)


def create(
    text: Annotated[str, typer.Argument(help="The game, in plain words.")],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="WORLD", help="The .lua file to write.")],
    image: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A photograph of the place in which the game is set.")
    ] = None,
    model: opt.Model = None,
    endpoint: opt.Endpoint = None,
    write: opt.Write = None,
    detector: Annotated[str, typer.Option(help="A hub id or a folder, for --image.")] = writing.DEFAULT_DETECTOR,
    depth_model: opt.DepthModel = writing.DEFAULT_DEPTH,
    device: opt.Device = "auto",
    yes: opt.Yes = False,
    force: opt.Force = False,
) -> None:
    """Have a language model write a world, and a bot prove that it can be won."""
    photograph = writing.Photograph(image, learn_cutout, detector, depth_model) if image else None
    writing.create(text, out, photograph, ModelChoice(model, endpoint, write, device), force, Terminal(yes))


def edit(
    world: opt.World,
    text: Annotated[str | None, typer.Argument(help="The change, in plain words.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the last edit.")] = False,
    model: opt.Model = None,
    endpoint: opt.Endpoint = None,
    write: opt.Write = None,
    device: opt.Device = "auto",
    yes: opt.Yes = False,
) -> None:
    """Have a language model change a world. It shows the difference, and asks."""
    path, talk = find_world(world), Terminal(yes)
    if undo and text:
        raise UserError("Give a change or --undo, and not both.")
    if undo:
        revisions.undo(path)
        talk.tell(f"{path} is as it was before its last edit.")
    elif written := writing.edit(text or "", path, ModelChoice(model, endpoint, write, device), talk):
        talk.tell(f"Wrote {written}. To take it back: boxdream edit {written} --undo")
