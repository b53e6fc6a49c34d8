"""Creating a world and editing one, from the request to the proof. Neither touches the user's files."""

import tempfile
from functools import cache
from pathlib import Path

from boxdream.agents.author.chat import BadReply, Tell
from boxdream.agents.author.editing.outline import Outline
from boxdream.agents.author.freehand import Freehand
from boxdream.agents.author.models import Model, Way
from boxdream.agents.author.plan.game import Game
from boxdream.agents.author.planner import EditPlanner, WorldPlanner
from boxdream.agents.author.proof import Draft, Proven, Writer, prove, tested, write_and_prove
from boxdream.agents.author.writing.sighted import Sighted
from boxdream.agents.author.writing.world import Heading, write_world
from boxdream.engine.rules import Rules
from boxdream.engine.world import World


def bare_world(sighted: Sighted) -> str:
    """The place in a picture, with no game in it yet."""
    return write_world(Game([], {}, "", {}), Heading("", "", "meadow"), str, sighted)


def create_world(model: Model, way: Way, request: str, sighted: Sighted | None, tell: Tell) -> Proven:
    writer: Writer
    if way == "plan":
        writer = WorldPlanner(model, request, sighted, tell)
    elif sighted:
        writer = Freehand(model, request, bare_world(sighted), tell, sighted.png)
    else:
        writer = Freehand(model, request, None, tell)
    with tempfile.TemporaryDirectory() as folder:
        for name, contents in sighted.files.items() if sighted else ():
            (Path(folder) / name).write_bytes(contents)

        def judge(draft: Draft) -> Proven:
            rules = Rules.of(Path(folder, "world.lua"), draft.source)
            return tested(prove(rules), rules, draft)

        return write_and_prove(writer, judge, tell)


def edit_world(model: Model, way: Way, request: str, path: Path, source: str, known: str | None, tell: Tell) -> Proven:
    """`known` is the walkthrough that the world has."""
    writer: Writer
    if way == "plan":
        with World(Rules.of(path, source), log=lambda _: None) as world:
            writer = EditPlanner(model, request, Outline(source, world.state), tell)
    else:
        writer = Freehand(model, request, source, tell)

    def judge(draft: Draft) -> Proven:
        if draft.source == source:
            raise BadReply("The answer changes nothing.")
        rules = Rules.of(path, draft.source)
        return tested(prove(rules, known, Rules.of(path, source)), rules, draft)

    @cache
    def was_won() -> bool:
        """An edit is not to blame for a world that is beyond the bot."""
        try:
            return bool(prove(Rules.of(path, source)).walkthrough)
        except BadReply:
            return False

    return write_and_prove(writer, judge, tell, was_won)
