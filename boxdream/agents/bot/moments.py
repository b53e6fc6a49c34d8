"""The moments between errands that the search keeps: those that are progress, and those that open a new situation."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from boxdream.agents.bot.errands import REST, Option, options
from boxdream.agents.bot.facts import Known, Owners, changes, read_facts
from boxdream.agents.bot.pilot import Errand, Pilot
from boxdream.agents.bot.play import Mark, Play
from boxdream.agents.bot.shapes import STEP, place
from boxdream.agents.bot.travel import LOST
from boxdream.engine.entity import Entity
from boxdream.engine.inputs import RATE

SOON = 5 * RATE  # ticks within which a timer or a sequence is worth waiting for


class Situation(NamedTuple):
    """What sets a moment apart from another with the same facts."""

    player: int
    level: str
    zone: object = None  # what last threw it somewhere, or what it last leapt to
    menu: tuple[str, ...] = ()
    rested: bool = False


@dataclass(eq=False)
class Moment:
    mark: Mark
    facts: Owners
    known: Known
    situation: Situation
    met: set[Situation]  # since the last progress
    done: dict[Errand, int]  # on the way here, each with the depth at which it last was
    options: list[Option]  # that are yet to be tried
    born: int  # the work by then
    walls: int  # a hash of all that blocks a way
    tick: int = 0
    depth: int = 0
    losses: int = 0  # from here, that the errand itself did not bring on
    kind: str = ""  # of the target of the errand that led here
    in_vain: dict[object, float] = field(default_factory=dict)  # tries from here, by sort

    @classmethod
    def first(cls, play: Play) -> "Moment":
        facts, situation = read_facts(play), Situation(play.state.player, play.state.level)
        known, offered = Known.at_first(facts), list(options(play, ()))
        return cls(play.mark(), facts, known, situation, {situation}, {}, offered, 0, _walls(play))

    def friends(self, play: Play, first: "Moment") -> frozenset[int]:
        """The walkers that may be following: those that it has dealt with and are close by, and those newly flagged."""

        def may_follow(other: Entity) -> bool:
            errands = [Errand(other.id, "e"), *[Errand(other.id)] * play.has(other, "on_touch")]
            before = first.facts.get(other.id, other.fields)
            is_flagged = any(value is True and not before.get(name) for name, value in other.fields.items())
            return is_flagged or (play.gap(other) < LOST and any(errand in self.done for errand in errands))

        walkers = (e for e in play.actors if "speed" in e.fields and not e.fields.get("drivable"))
        return frozenset(e.id for e in walkers if play.has(e, "on_tick") and not play.is_feared(e) and may_follow(e))

    def learn(self, play: Play, errand: Errand, facts: Owners) -> Known:
        """What is known once the errand has led from here to `facts`."""
        known, player = self.known.copy(), play.state.player
        for change in changes(self.facts, facts):
            owner, hooks = change.owner, play.hooks.get(change.owner, [])
            if (change.kind, change.name) in play.lore.restless or (owner and play.state.level != self.situation.level):
                continue
            if errand.onto and isinstance(change.new, dict | list):  # how it slides
                continue
            handled = owner == errand.target and bool(errand.key or errand.onto or hooks != ["on_tick"])
            is_lively = "on_tick" in hooks and not handled and owner != player and owner not in play.friends
            known.hear(change, owner == player, is_lively)
        mark = play.state.entities.get(errand.onto)
        if mark and isinstance(errand.target, int) and (mark.id in play.hooks or mark.size[2] <= STEP or known.news):
            known.note((errand.onto, " under"), None, self.facts[errand.target]["kind"])
        return known

    def watch(self, play: Play, errand: Errand) -> Callable[[], bool]:
        """A test of whether a wait has come to something. A count that rose by itself and has stopped is something."""
        last = self.facts

        def has_paid() -> bool:
            nonlocal last
            facts = read_facts(play)
            risen = {("", c.name) for c in changes(self.facts, facts) if not c.owner and type(c.new) is int}
            play.lore.restless -= risen - {("", change.name) for change in changes(last, facts)}
            last = facts
            return bool(self.learn(play, errand, facts).news)

        return has_paid

    def after(self, pilot: Pilot, errand: Errand, pending: dict[str, int], zone: object) -> "Moment | None":
        """The present, if it is worth keeping. What the errand has added to `pending` is first let run."""
        play = pilot.play
        known, end = self.learn(play, errand, facts := read_facts(play)), play.state.tick + 3 * SOON
        while not (known.news or play.state.choices) and play.state.tick < end:
            if not (waits := [due for name, due in play.pending.items() if name not in pending and 0 < due <= SOON]):
                break
            pilot.run(Errand(seconds=min(waits) / RATE))
            if play.is_over:
                return None
            known = self.learn(play, errand, facts := read_facts(play))
        state, rested = play.state, errand.seconds == REST and not known.news and bool(play.speed)
        menu = *state.choices, *[state.question] * (0 < len(state.choices) < 3)  # a long menu is a shop's
        menu += (state.hud,) * (not play.speed and bool(state.actions))  # a dialogue of the world's own making
        situation = Situation(state.player, state.level, zone, menu, rested)
        if not known.news and situation in self.met:
            return None
        met, done = set() if known.news else self.met, self.done | {errand: self.depth + 1}
        met.add(situation)
        offered = [
            option for option in options(play, done) if not rested or (option.errand.key and option.errand in done)
        ]
        return Moment(
            play.mark(),
            facts,
            known,
            situation,
            met,
            done,
            offered,
            play.work + 1,
            _walls(play),
            state.tick,
            self.depth + 1,
        )


def _walls(play: Play) -> int:
    return hash(tuple((e.id, place(e)) for e in play.others if e.fields.get("solid") and "speed" not in e.fields))
