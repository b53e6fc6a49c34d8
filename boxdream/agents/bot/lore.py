"""What play has taught the bot about a world. Going back to an earlier moment forgets none of it."""

import math
from dataclasses import dataclass, field

from boxdream.agents.bot.shapes import Point


@dataclass
class Lore:
    feared: set[str] = field(default_factory=set)  # these four are of kinds
    pickups: set[str] = field(default_factory=set)
    hunters: set[str] = field(default_factory=set)  # that are feared, and cannot be fought
    beaten: set[str] = field(default_factory=set)
    pushed: dict[str, tuple[str, float]] = field(default_factory=dict)  # by which key, if any, and how far
    restless: set[tuple[str, str]] = field(default_factory=set)  # fields that change by themselves; `game` is ""
    weapon: str = ""  # the key of an action that hurts what it is aimed at
    timeouts: set[str] = field(default_factory=set)  # the texts of losses that come wherever it stands
    _losses: dict[tuple[str, int], tuple[Point, bool]] = field(default_factory=dict)
    _charges: set[tuple[str, str | None]] = field(default_factory=set)  # a kind, and the loss that it is blamed for

    def fear(self, kind: str, ending: str | None) -> None:
        self._charges.add((kind, ending))
        self.feared.add(kind)

    def is_a_timeout(self, ending: str, tick: int, where: Point, is_explained: bool) -> bool:
        """Once a loss has come in the same tick at two places, not both by a touch, whatever was blamed is cleared."""
        first, was_explained = self._losses.setdefault((ending, tick), (where, is_explained))
        if math.dist(first, where) > 1 and not (is_explained and was_explained):
            self.timeouts.add(ending)
            self.feared = {kind for kind, loss in self._charges if loss not in self.timeouts}
            self.hunters &= self.feared
        return ending in self.timeouts
