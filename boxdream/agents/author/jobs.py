"""Creating a world and editing one, from the request to the proof. Neither touches the user's files."""

import tempfile
from functools import cache
from pathlib import Path

from boxdream.agents.author.chat import BadReply, Tell
from boxdream.agents.author.compose import Outline, compose_world
from boxdream.agents.author.freehand import Freehand
from boxdream.agents.author.models import Model, Way
from boxdream.agents.author.phrases import Words
from boxdream.agents.author.plan import Cast
from boxdream.agents.author.planner import EditPlanner, WorldPlanner
from boxdream.agents.author.proof import Proven, Writer, prove, write_and_prove
from boxdream.agents.author.sighted import Sighted
from boxdream.engine.rules import Rules
from boxdream.engine.world import World

_BARE = Cast(
    win="",
    lose=[],
    other_rules=[],
    things=[],
    title="",
    palette="meadow",
    time_of_day="noon",
    layout="open",
    player_hp=5,
    kinds=[],
)


def create_world(model: Model, way: Way, request: str, sighted: Sighted | None, tell: Tell) -> Proven:
    writer: Writer
    if way == "plan":
        writer = WorldPlanner(model, request, sighted, tell)
    elif sighted:
        writer = Freehand(model, request, compose_world(_BARE, [], Words(), sighted), tell, sighted.png)
    else:
        writer = Freehand(model, request, None, tell)
    with tempfile.TemporaryDirectory() as folder:
        for name, contents in sighted.files.items() if sighted else ():
            (Path(folder) / name).write_bytes(contents)
        return write_and_prove(writer, lambda source: prove(Rules.of(Path(folder, "world.lua"), source)), tell)


def edit_world(model: Model, way: Way, request: str, path: Path, source: str, known: str | None, tell: Tell) -> Proven:
    """`known` is the walkthrough that the world has."""
    writer: Writer
    if way == "plan":
        with World(Rules.of(path, source), log=lambda _: None) as world:
            writer = EditPlanner(model, request, Outline.of(source, world.state), tell)
    else:
        writer = Freehand(model, request, source, tell)

    def judge(edited: str) -> Proven:
        if edited == source:
            raise BadReply("The answer changes nothing.")
        return prove(Rules.of(path, edited), known, Rules.of(path, source))

    @cache
    def was_won() -> bool:
        """An edit is not to blame for a world that is beyond the bot."""
        try:
            return bool(prove(Rules.of(path, source)).walkthrough)
        except BadReply:
            return False

    return write_and_prove(writer, judge, tell, was_won)
