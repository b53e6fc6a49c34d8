"""Worlds and edits from plans of our own."""

import json

from boxdream.agents.author.editing.changes import as_changes
from boxdream.agents.author.editing.edit import write_edit
from boxdream.agents.author.editing.outline import Outline
from boxdream.agents.author.language import LANGUAGE
from boxdream.agents.author.plan.appearance import appearance
from boxdream.agents.author.plan.game import Game
from boxdream.agents.author.plan.names import Names, names_in
from boxdream.agents.author.plan.phrases import read
from boxdream.agents.author.proof import Draft, failing
from boxdream.agents.author.writing.claims import as_scenarios, claims_of
from boxdream.agents.author.writing.world import Heading, write_world
from boxdream.engine.rules import Rules
from boxdream.engine.world import World


class Scripted:
    """A model whose plans are given, as the calls for each part. It writes English, and draws unknown things as crates."""

    def __init__(self, *plans, language="English", place="meadow", is_a_game=True):
        self.plans, self.language, self.asked = [list(plan) for plan in plans], language, []
        self.whole = {"place": place, "title": "A Game"}
        self.others = {"game": "a game" if is_a_game else "not a game", "looks": "crate"}

    def answer(self, messages, schema, warm):
        task, keys = messages[0].task, schema["properties"]
        self.asked.append((task, messages[-1].text, schema))
        if task in ("create", "edit"):
            calls = self.plans.pop(0) if len(self.plans) > 1 else self.plans[0][:]
            return json.dumps({key: self.whole.get(key) or calls.pop(0) for key in keys})
        if task == "english":
            name, _, english = self.language.partition(": ")
            return json.dumps(dict.fromkeys(keys, english or name) | {LANGUAGE: name})
        return json.dumps({key: self.others.get(task, key.upper()) for key in keys})


def _game(statements, known, present):
    return Game(statements, {name: appearance(known.get(name, name)) for name in names_in(statements)}, "", present)


def drafted(calls, request="", place="meadow"):
    statements = read(calls) if isinstance(calls, str) else calls
    game = _game(Names(statements, {}).settled(statements), {}, {})
    return Draft(write_world(game, Heading(request, "A Game", place), str), claims_of(game))


def outline_of(source):
    with World(Rules("w.lua", source), log=lambda _: None) as world:
        return Outline(source, world.state)


def edited(source, calls, request=""):
    outline = outline_of(source)
    statements, present = (
        as_changes(read(calls), outline, request),
        {name: outline.counts[name] for name in outline.looks},
    )
    return write_edit(outline, _game(statements, outline.looks, present), str)


def broken_claims(draft, source=None):
    return failing(Rules("w.lua", source or draft.source), as_scenarios(list(draft.claims)))
