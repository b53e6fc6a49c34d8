"""What a small model is told of a world that exists."""

from collections import Counter
from typing import NamedTuple

from boxdream.agents.author.plan.names import PLAYER
from boxdream.agents.author.writing.hooks import declared, look_of
from boxdream.agents.author.writing.rules import written_rules
from boxdream.agents.author.writing.source import Source, fields, text, walk
from boxdream.engine.state import State

_UNTOLD = ("yaw", "x", "y", "z")


class Outline(NamedTuple):
    source: str
    player: str
    counts: Counter[str]

    @classmethod
    def of(cls, source: str, opening: State) -> "Outline":
        player = opening.entities[opening.player].fields["kind"] if opening.player in opening.entities else ""
        return cls(source, player, Counter(entity.fields["kind"] for entity in opening.entities.values()))

    def looks(self) -> dict[str, str]:
        """Of each kind that an edit can change, but the player's."""
        source = Source(self.source)
        shared = self.counts[self.player] > 1  # as the cars of a race are
        return {kind: look_of(source, kind) for kind in source.kinds() if kind != self.player or shared}

    def numbers(self) -> dict[str, dict[str, str]]:
        """Each kind's fields that are written as numbers."""
        source, found = Source(self.source), dict[str, dict[str, str]]()
        for kind, node in source.kinds().items():
            names = dict.fromkeys(name for own in walk(node) for name in fields(own) if name not in _UNTOLD)
            values = {name: value for name in names if (value := declared(source, kind, name))}
            found[kind] = {name: text(value) for name, value in values.items() if value.type == "number"}
        return found

    def describe(self) -> str:
        source, lines = Source(self.source), []
        for kind, numbers in self.numbers().items():
            traits = ({"speed": "4"} if kind == self.player else {"count": str(self.counts[kind])}) | numbers
            listed = ", ".join(f"{name} {value}" for name, value in traits.items())
            lines.append(f"{PLAYER if kind == self.player else kind}: {listed}")
        lines += [f"{name} = {text(value)}" for name, value in source.constants().items()]
        return "\n".join(lines + [f"rule {i}: {text(c)[3:]}" for i, (c, _) in enumerate(written_rules(source), 1)])
