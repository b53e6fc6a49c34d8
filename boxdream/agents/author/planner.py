"""The way that a small model writes: it fills a plan, and we turn that into Lua.

Such a model says a game's rules well in English, and loses its way when asked for all of them in a form at once.
So it says them first, and then puts one sentence at a time into the form.
"""

import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from boxdream.agents.author.compose import Outline, compose_edit, compose_world, usable
from boxdream.agents.author.models import BadReply, Message, Model, Tell
from boxdream.agents.author.phrases import CHANGES, CONDITIONS, EFFECTS, EVENTS, SHAPES, Words
from boxdream.agents.author.plan import (
    MOST_OF_A_KIND,
    NO_RULE,
    Cast,
    Rule,
    kind_schema,
    read_rule,
    rule_schema,
    steps_schema,
)
from boxdream.agents.author.sighted import Sighted
from boxdream.agents.author.source import Source

Filled = TypeVar("Filled", bound=BaseModel)
PROMPTS = tomllib.loads(files(__package__).joinpath("prompts.toml").read_text(encoding="utf-8"))
_SHOWN = {"other": "KIND", "holder": "KIND", "amount": "N", "rule": "N", "view": "first or third"}


def opening(task: str) -> list[Message]:
    """The instructions, and the examples as earlier turns."""
    lists: dict[str, Iterable[str]] = {
        "events": EVENTS,
        "conditions": CONDITIONS,
        "effects": EFFECTS,
        "changes": CHANGES,
    }
    forms = {name: "; ".join(listed) for name, listed in lists.items()}
    shown = {k: re.sub(r"\{(\w+)\}", lambda slot: _SHOWN.get(slot[1], slot[1].upper()), v) for k, v in forms.items()}
    prompts = PROMPTS[task]
    messages = [Message("system", (prompts["system"] + PROMPTS["language"]).format(looks=", ".join(SHAPES), **shown))]
    for example in prompts["examples"]:
        asked = [prompts["ask"].format(**example), prompts["then"].format_map(defaultdict(str, example))]
        for question, answer in zip(asked, example["answers"], strict=False):
            messages += [
                Message("user", question),
                Message("assistant", json.dumps(json.loads(answer), ensure_ascii=False)),
            ]
    for sentence, rule in prompts.get("rules", {}).items():
        asked_rule = prompts["then"].format(sentence=sentence)
        messages += [Message("user", asked_rule), Message("assistant", json.dumps({"rule": rule}))]
    return messages


class _Planner:
    def __init__(self, model: Model, task: str, tell: Tell, picture: bytes | None = None, **asked: str) -> None:
        self._model, self._tell, self._prompts = model, tell, PROMPTS[task]
        self._first = Message("user", self._prompts["ask"].format(**asked), picture)
        self._messages, self._tries = opening(task), 0

    def _begin(self, schema: type[Filled], complaint: str | None) -> Filled:
        self._tries += 1
        again = Message("user", PROMPTS["again"].format(complaint=complaint) + self._first.text)
        return self._fill(again if complaint else self._first, schema)

    def _go_on(self, schema: type[Filled], **more: str) -> Filled:
        return self._fill(Message("user", self._prompts["then"].format(**more)), schema)

    def _fill(self, asked: Message, schema: type[Filled]) -> Filled:
        reply = self._model.answer([*self._messages, asked], schema.model_json_schema(), warm=self._tries > 1)
        reply = reply[reply.find("{") : reply.rfind("}") + 1]  # a server that ignores the schema may fence it
        self._messages += [asked, Message("assistant", reply or "{}")]
        try:
            return schema.model_validate_json(reply)
        except ValidationError as error:
            fault = error.errors()[0]
            cause = f'"{fault["input"][:80]}" is not allowed' if "pattern" in fault["type"] else fault["msg"]
            raise BadReply(f"The plan does not fit its form. {'.'.join(map(str, fault['loc']))}: {cause}.") from error


class WorldPlanner(_Planner):
    def __init__(self, model: Model, request: str, sighted: Sighted | None, tell: Tell) -> None:
        if sighted and sighted.things:
            request += "\n" + PROMPTS["sighted"].format(things=sighted.describe())
        super().__init__(model, "create", tell, sighted.png if sighted else None, request=request)
        self._sighted = sighted

    def write(self, complaint: str | None) -> str:
        self._tell("Choosing the kinds.")
        cast = self._begin(Cast, complaint)
        kinds, seen = usable(cast.kinds), list(self._sighted.counts if self._sighted else ())
        names = [*(kind.name for kind in kinds), *seen]
        held = [kind.name for kind in kinds if kind.pickup or not kind.count]
        taken = [kind.name for kind in kinds if kind.pickup and kind.look != "door"]
        mortal = [kind.name for kind in kinds if kind.hp or kind.moves != "no"]
        words = Words(kind=names, other=names, held=held, mortal=mortal, usable=[n for n in names if n not in taken])
        self._tell("Writing the rules.")
        rules = [rule for i, sentence in enumerate(cast.sentences) if (rule := self._rule(sentence, words, not i))]
        return compose_world(cast, _merged(rules), Words(kind=names, other=names), self._sighted, self._tries)

    def _rule(self, sentence: str, words: Words, must_win: bool) -> Rule | None:
        line = self._go_on(rule_schema(words, must_win), sentence=sentence).model_dump()["rule"]
        return None if line == NO_RULE else read_rule(line, words)


def _merged(rules: list[Rule]) -> list[Rule]:
    """Rules with one cause become one rule."""
    merged: dict[tuple[str, ...], Rule] = {}
    for rule in rules:
        if (first := merged.setdefault((rule.when, *rule.if_), rule)) is not rule:
            first.then = [*first.then, *rule.then]
    return list(merged.values())


class EditPlanner(_Planner):
    def __init__(self, model: Model, request: str, outline: Outline, tell: Tell) -> None:
        super().__init__(model, "edit", tell, request=request, world=outline.describe())
        self._outline = outline

    def write(self, complaint: str | None) -> str:
        self._tell("Choosing the changes.")
        words, known = self._outline.words(), list(Source(self._outline.source).kinds())
        steps = list(dict.fromkeys(self._begin(steps_schema(words), complaint).model_dump()["steps"]))
        rules, changes = (
            [read_rule(step, words.with_any_name()) for step in steps if step.startswith("when ")],
            list[str](),
        )
        new: dict[str, int] = {}  # how many of each
        for step in (step for step in steps if not step.startswith("when ")):
            slots = words.read(step, CHANGES).slots
            if "name" in slots and slots["name"] not in known and slots["name"].removesuffix("s") in known:
                changes.append(step.removesuffix("s"))
            elif "name" in slots and slots["name"] not in known:
                new[slots["name"]] = min(int(slots["n"]), MOST_OF_A_KIND)
            else:
                changes.append(step)
        for effect in (words.with_any_name().read(said, EFFECTS) for rule in rules for said in rule.then):
            if effect.form.startswith(("spawn", "give")) and effect.slots["kind"] not in known:
                new.setdefault(effect.slots["kind"], 0)
        kinds = []
        for name, count in new.items():
            self._tell(f'Describing "{name}".')
            kinds.append(self._go_on(kind_schema(name), name=name).model_copy(update={"count": count}))
        return compose_edit(self._outline, usable(kinds), changes, _merged(rules), self._tries)
