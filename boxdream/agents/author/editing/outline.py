"""What is known of a world that exists, from its Lua and its opening state."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from boxdream.agents.author.editing import numbers
from boxdream.agents.author.plan.appearance import appearance
from boxdream.agents.author.plan.cues import spoken_of, words_of
from boxdream.agents.author.plan.names import PLAYER
from boxdream.agents.author.writing.hooks import code_of, has_code, look_of
from boxdream.agents.author.writing.source import Source, fields, text, walk
from boxdream.engine.state import State
from boxdream.looks import BOX

USUAL = {"speed": 4, "reach": 2, "jump_height": 1}  # the engine's, for a player
GRAVITY = 18


def _is_number(value: object) -> bool:
    return type(value) in (int, float)


class Outline:
    """The player is `PLAYER` here, whatever its kind."""

    def __init__(self, source: str, opening: State) -> None:
        self.source, self.code, self._game = source, Source(source), opening.game
        self._entities: dict[str, list[Mapping[str, Any]]] = {}
        for number, entity in opening.entities.items():
            name = PLAYER if number == opening.player else entity.fields["kind"]
            self._entities.setdefault(name, []).append(entity.fields)
        self.player: str = self._entities.get(PLAYER, [{"kind": ""}])[0]["kind"]
        self.counts = Counter({name: len(own) for name, own in self._entities.items()})

    def kind(self, name: str) -> str:
        return self.player if name == PLAYER else name

    @cached_property
    def looks(self) -> dict[str, str]:
        """Of each kind that an edit can change. The player's is among them only if it is shared, as in a race."""
        return {
            kind: look_of(self.code, kind) for kind in self.code.kinds() if kind != self.player or self.counts[kind]
        }

    @cached_property
    def active(self) -> list[str]:
        """Those that have rules."""
        return [name for name in self.looks if has_code(self.code, name, r"\bon_\w+")]

    def spoken_of(self, request: str) -> list[str]:
        """By a word of its name or its look, or by another word for its look."""
        drawn = {appearance(word).look for word in words_of(request)} - {BOX}
        request = re.sub(rf"\b{BOX}(es)?\b", "crate", request)
        named = spoken_of({name: f"{name} {look.rpartition(' ')[2]}" for name, look in self.looks.items()}, request)
        said = {*named, *request.split()}
        return [name for name, look in self.looks.items() if name in said or appearance(look).look in drawn]

    def colors(self, name: str) -> set[str]:
        return {str(own.get("color")) for own in self._entities.get(name, ())}

    @cached_property
    def foes(self) -> list[str]:
        """What walks and harms the player, or else the player's rivals."""
        side = self._entities.get(PLAYER, [{}])[0].get("faction")
        friends = {name for name, own in self._entities.items() if side and own[0].get("faction") == side}
        shots = set(re.findall(r'shoot[( ]+"(.+?)"', self.source))
        walkers = [
            name for name in self.looks if name not in friends and name not in shots and self.value(name, "speed")
        ]
        harmful = [name for name in walkers if self.value(name, "damage") or has_code(self.code, name, r"\blose\b")]
        return harmful or [name for name in walkers if name == self.player]

    @cached_property
    def counters(self) -> dict[str, str]:
        """The numbers that play keeps, such as `game.falls`, by their names."""
        kept = {"game": self._game, "player": self._entities.get(PLAYER, [{}])[0]}
        return {
            name: f"{holder}.{name}"
            for holder, own in kept.items()
            for name, value in own.items()
            if _is_number(value) and name not in (*USUAL, *numbers.PLACING, "id", "hp")
            if re.fullmatch(r"[a-z_]+", name) and re.search(rf"\b(?:{holder}|who)\.{name}\b", self.source)
        }

    def value(self, name: str, field: str) -> float | None:
        """What it is at first. A kind's damage, healing and worth may be numbers in its hooks."""
        kind, is_player = self.kind(name), name == PLAYER
        if field == "count":
            return self.counts[name]
        if _is_number(opening := self._entities.get(name, [{}])[0].get(field)) and opening:
            return opening
        written = numbers.given_to(self.code, kind, field, is_player)
        if field == "damage" and not written:
            written = [
                own
                for blow, _ in numbers.blows(self.code, kind, is_player)
                for own in numbers.literals(self.code, blow)[-1:]
            ]
        elif field in numbers.GAINS:
            written = numbers.gains(self.code, kind, field)
        values = [float(text(number)) for number in written]
        return next(filter(None, values), 0 if values else USUAL.get(field) if is_player else None)

    def numbers(self, name: str) -> dict[str, float]:
        own = [
            field for node in code_of(self.code, self.kind(name))[:1] for table in walk(node) for field in fields(table)
        ]
        own += ["hp", "speed", "damage", *([*USUAL, *self.counters] if name == PLAYER else [*numbers.GAINS, "count"])]
        values = {field: self.value(name, field) for field in own if re.fullmatch(r"\w+", field, re.A)}
        return {field: value for field, value in values.items() if value is not None and field not in numbers.PLACING}

    @cached_property
    def constants(self) -> dict[str, float]:
        return {"GRAVITY": GRAVITY} | {name: float(text(own)) for name, own in numbers.tunables(self.code).items()}

    def describe(self, name: str, wanted: Iterable[str]) -> str:
        """A kind, for a small model to read."""
        look = self.looks.get(name, name)
        traits = ", ".join(f"{field} {value:g}" for field, value in self.numbers(name).items() if field in wanted)
        return name + f" ({look})" * (look not in (name, "box")) + f": {traits}" * bool(traits)
