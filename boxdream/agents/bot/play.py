"""A world as the bot plays it: the steps so far, marks to go back to, and what is about the player."""

import math
import random
import time
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from boxdream.agents.bot.lore import Lore
from boxdream.agents.bot.shapes import STEP, Bounds, Point, bounds, number, place
from boxdream.engine.entity import Entity
from boxdream.engine.inputs import RATE, Input, parse_step
from boxdream.engine.motions import MOVED
from boxdream.engine.world import World

REWIND = 80  # ticks that take about as long as going back to a mark
Step = tuple[str, int]  # a line of an inputs file without its seconds, and its ticks


class Interrupted(Exception):
    """The errand cannot go on: play has ended, a question is open, or the player is another or elsewhere."""


class Mark(NamedTuple):
    snapshot: bytes
    steps: tuple[Step, ...]


@lru_cache(1024)
def _inputs(text: str) -> tuple[Input, Input]:
    runs = parse_step(f"{text} 1" if text == "wait" else text)
    return runs[0][0], runs[-1][0]


class Play:
    def __init__(self, world: World, most_work: int, seconds: float) -> None:
        """Work is counted in ticks, so that the bot plays alike on every machine. `seconds` are of real time."""
        self.world, self.lore, self.steps, self.random = world, Lore(), list[Step](), random.Random(0)
        self.work, self.played, self._most_work, self._end = 0, 0, most_work, time.monotonic() + seconds
        self.culprit: Entity | None = None  # of the last harm
        self.harms, self.throws = 0, 0  # how often it has been hurt, and teleported
        self.boldness = 1.0  # varied from one try to the next
        self.wasted = Counter[str]()  # ticks of blows at each kind, since the last that hurt
        self.friends: frozenset[int] = frozenset()  # who may be following
        self.trail: list[Mark] | None = None  # while it is a list, a mark is added each second in danger
        self.player: Entity = world.state.entities[world.state.player]
        self._at: Mark | None = None
        self.survey()

    @property
    def spent(self) -> bool:
        return self.work > self._most_work or time.monotonic() > self._end

    @property
    def is_over(self) -> bool:
        return bool(self.state.outcome) or self.state.player not in self.state.entities

    def survey(self) -> None:
        state = self.state = self.world.state
        told, self._surveyed = self.world.ask("survey").json(), (state.tick, len(state.entities))
        self.hooks: dict[int, list[str]] = dict(told["hooks"])
        self.links, self.pending, self.timed = dict(told["links"]), dict(told["pending"]), told["timed"]
        self.gravity, self.void, self._pace = told["gravity"], told["void"], float(told["pace"])
        self.player = state.entities.get(state.player) or self.player
        self.others = [e for e in state.entities.values() if e is not self.player and "carried_by" not in e.fields]
        self.actors = [e for e in self.others if e.id in self.hooks or "hp" in e.fields]

    def mark(self) -> Mark:
        self._at = self._at or Mark(self.world.snapshot(), tuple(self.steps))
        return self._at

    def rewind(self, mark: Mark) -> None:
        if self._at is not mark:
            self.world.restart(self.world.rules, self.world.seed, mark.snapshot)
            self._at, self.steps, self.work = mark, list(mark.steps), self.work + REWIND
            self.survey()

    def do(self, text: str, ticks: int = 1) -> None:
        """`text` is keys, a turn, a look or "wait"."""
        state, player, level, (first, held) = self.state, self.player, self.state.level, _inputs(text)
        self.steps.append((text, ticks))
        self._at, asked = None, state.choices
        for tick in range(ticks):
            before = bounds(player)
            self.world.step(held if tick else first)
            self.work, self.played = self.work + 1, self.played + 1
            thrown = math.dist(before[:2], place(player)) > 1 + self.speed / 10 and state.level == level
            if thrown or state.outcome == "lose" or player.wounded == state.tick:
                self._blame(before, thrown)
            gone = state.player != player.id or player.id not in state.entities or state.level != level
            if gone or thrown or state.outcome or (state.choices and not asked) or self.spent:
                self.steps[-1] = text, tick + 1
                raise Interrupted
        if state.tick - self._surveyed[0] >= RATE or len(state.entities) > self._surveyed[1]:
            self.survey()
            if self.trail is not None and self.threats(8):
                self.trail.append(self.mark())

    def _blame(self, body: Bounds, thrown: bool) -> None:
        """Whoever struck, else what it touched, else what lives close by."""
        tick, ending = self.state.tick, self.state.ending if self.state.outcome else None
        near = sorted((e for e in self.actors if body.gap(bounds(e)) < 3), key=lambda e: body.gap(bounds(e)))
        touched = [e for e in near if body.touches(bounds(e), 0.7) and e.fields["kind"] not in self.lore.pickups]
        taken = [e for e in near if body.touches(bounds(e), 0.3)]
        alive = [] if thrown else [e for e in near if self.has(e, "on_tick")]
        self.culprit = next(iter([e for e in near if e.struck == tick] + touched + taken + alive), None)
        is_explained = bool(self.culprit and (taken or self.culprit.struck == tick))
        if ending is not None and self.lore.is_a_timeout(ending, tick, body[:2], is_explained):
            self.culprit = None
        self.throws, self.harms = self.throws + thrown, self.harms + (not thrown)
        if self.culprit:
            self.lore.fear(self.culprit.fields["kind"], ending)
            if "speed" in self.culprit.fields and "hp" not in self.culprit.fields and self.has(self.culprit, "on_tick"):
                self.lore.hunters.add(self.culprit.fields["kind"])

    def has(self, entity: Entity, hook: str) -> bool:
        return hook in self.hooks.get(entity.id, ())

    def is_there(self, entity: Entity) -> bool:
        return not entity.id or (entity.id in self.state.entities and "carried_by" not in entity.fields)

    def is_feared(self, entity: Entity) -> bool:
        return entity.fields.get("kind") in self.lore.feared and number(entity, "hp", 1) > 0

    def velocity(self, entity: Entity) -> Point:
        return entity.velocity[:2] if entity.table[entity.at + MOVED] == self.state.tick else (0, 0)

    def gap(self, entity: Entity) -> float:
        return math.dist(place(self.player), place(entity))

    @property
    def speed(self) -> float:
        return number(self.player, "speed", 4)

    @property
    def pace(self) -> float:
        """A vehicle's, which is negative in reverse. The news does not tell it until a tick has passed."""
        if self._surveyed[0] == self.state.tick:
            return self._pace
        (east, north), yaw = self.velocity(self.player), math.radians(self.player.yaw)
        return north * math.cos(yaw) - east * math.sin(yaw)

    @property
    def reach(self) -> float:
        return number(self.player, "reach", 2)

    @property
    def driving(self) -> bool:
        return bool(self.player.fields.get("drivable"))

    def threats(self, within: float) -> list[Entity]:
        """What is feared and gets about, nearest first."""
        feared = (e for e in self.actors if e.fields["kind"] in self.lore.feared and self.gap(e) < within)
        mobile = (e for e in feared if self.velocity(e) != (0, 0) or ("speed" in e.fields and self.has(e, "on_tick")))
        return sorted((e for e in mobile if self.is_feared(e) and self.is_there(e)), key=self.gap)

    def walls(self) -> list[Entity]:
        """The solids that stand in the player's way, at its height."""
        z, height = self.player.position[2], self.player.size[2]
        solids = (e for e in self.others if e.fields.get("solid") and not e.corners)
        return [e for e in solids if z + STEP - e.size[2] < e.position[2] < z + height]

    def hazards(self) -> list[Entity]:
        return [e for e in self.actors if self.is_feared(e) and "speed" not in e.fields and self.is_there(e)]
