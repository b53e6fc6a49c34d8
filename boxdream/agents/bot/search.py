"""The bot's head: a depth-first search over errands, which keeps those that make progress and takes back the rest.

It reads the state, and goes back to earlier ones, as a player with saves and the inspector could. It acts only
through the steps of an inputs file, and what it finds is played again from the start before it is believed.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from boxdream.agents.bot.agenda import LIKELY, Agenda
from boxdream.agents.bot.errands import REST, Option, by_leaps, options
from boxdream.agents.bot.facts import changes, read_facts
from boxdream.agents.bot.moments import Moment
from boxdream.agents.bot.pilot import Errand, Pilot
from boxdream.agents.bot.play import Interrupted, Play, Step
from boxdream.engine.inputs import MOVES, RATE, parse_inputs
from boxdream.engine.rules import Rules
from boxdream.engine.state import State
from boxdream.engine.world import World

MOST_TICKS, MOST_SECONDS = 150_000, 300  # of work, and of real time
PATIENCE = 5_000  # ticks of work since anything new, and as much again for each way in which it has lost
STALE = 25_000  # ticks of work since anything new, even with errands left to try
FATAL = 3  # losses on one errand, before it stops trying that from earlier moments


class Finding(NamedTuple):
    walkthrough: str | None  # the text of an inputs file
    ticks: int  # to the win
    account: str  # if it found none, how far it came


def play_through(rules: Rules, seed: int, walkthrough: str) -> State:
    with World(rules, seed, log=lambda _: None) as world:
        for keys in parse_inputs(walkthrough):
            if world.state.outcome:
                break
            world.step(keys)
        return world.state


def _lines(steps: list[Step]) -> Iterator[str]:
    """Steps that only hold the same moves are joined."""
    for text, group in groupby(steps, lambda step: step[0]):
        runs = [ticks for _, ticks in group]
        for ticks in [sum(runs)] if text == "wait" or set(text.split("+")) <= set(MOVES) else runs:
            yield f"{text}\n" if ticks == 1 and text != "wait" else f"{text} {round(ticks / RATE, 2):g}\n"


class _Search:
    def __init__(self, world: World) -> None:
        self.play = Play(world, MOST_TICKS, MOST_SECONDS)
        self.first = Moment.first(self.play)
        self.pilot, self.agenda = Pilot(self.play), Agenda(self.first, self.play.lore)
        self.losses, self.fatal, self.dead_ends = Counter[str](), Counter[Errand](), set[object]()
        self.ever, self.heartened = set[object](), 0  # the progress on every line, and when the last of it was made
        self.reached, self.missed, self.furthest = set[str](), set[str](), (0, self.play.state.hud)

    def run(self) -> bool:
        play, agenda = self.play, self.agenda
        with suppress(Interrupted):
            play.do("wait", 2 * RATE)
        idle = {(change.kind, change.name) for change in changes(self.first.facts, read_facts(play))}
        play.lore.restless = {key for key in idle if key[1] not in ("state", "hp", "kind", "carried_by")}
        while play.state.outcome != "win" and not play.spent and play.work - self.heartened < STALE:
            is_patient = play.work - self.heartened < PATIENCE * (1 + min(len(self.losses), 3))
            if not (chosen := agenda.choose() or (is_patient and agenda.revive())):
                break
            self._try(*chosen)
        return play.state.outcome == "win"

    def _try(self, moment: Moment, option: Option) -> Moment | None:
        play, errand = self.play, option.errand
        way: object = moment.situation[:3], moment.walls, errand.target, errand.leaping, errand.onto
        if errand.seconds > REST:  # one long wait is enough, until something new has happened
            way = errand, len(self.ever)
        if way in self.dead_ends:
            moment.options += by_leaps(option)
            return None
        play.rewind(moment.mark)
        play.friends = moment.friends(play, self.first)
        throws, crates, pending, played = play.throws, len(play.lore.pushed), play.pending, play.played
        done = self.pilot.run(errand, moment.watch(play, errand))
        if play.state.outcome == "win":
            return None
        if errand.seconds > REST:  # a long wait does not count against its patience
            self.heartened += play.played - played
        if len(play.lore.pushed) > crates:  # that push was only to find out
            play.rewind(moment.mark)
            moment.options = list(options(play, moment.done))
            return None
        thrower = play.culprit.id if play.throws > throws and play.culprit else None
        waylaid = (play.state.outcome or thrower) and play.culprit and play.culprit.id != errand.target
        if not done or waylaid:
            moment.options += by_leaps(option)
        if not play.is_over and (errand.seconds > REST or (not done and (play.played == played or errand.leaping))):
            self.dead_ends.add(way)
        outcome = None
        if not play.is_over and play.played > played and done:
            zone = thrower or (errand.target if errand.leaping and not play.void else moment.situation.zone)
            outcome = moment.after(self.pilot, errand, pending, zone)
        self._record(moment, option, done and not waylaid, outcome)
        return outcome

    def _record(self, moment: Moment, option: Option, done: bool, outcome: Moment | None) -> None:
        play, errand, lost = self.play, option.errand, self.play.state.outcome == "lose"
        if option.kind and not errand.onto:
            (self.reached if done else self.missed).add(option.kind)
        if lost:
            self.losses[play.state.ending] += 1
            self.fatal[errand] += FATAL if play.culprit and not errand.key else 1
        if not (moment.situation.menu or (errand.onto and not outcome) or (lost and self.fatal[errand] < FATAL)):
            self.agenda.settle(moment, option, play.work)
        if lost and not (play.culprit and play.culprit.id == errand.target and not errand.key):
            moment.losses += 1
        self.agenda.note(moment, option, done, outcome)
        if lost and option.doubt < LIKELY and errand.target and play.state.ending in play.lore.timeouts:
            self.agenda.hurry(play.work)
        if outcome and not self.ever.issuperset(outcome.known.news):
            self.ever.update(outcome.known.news)
            self.heartened, self.furthest = play.work, max(self.furthest, (outcome.depth, play.state.hud))

    def account(self) -> str:
        parts = [f"It got to: {', '.join(sorted(self.reached))}."] * bool(self.reached)
        if missed := self.missed - self.reached:
            parts.append(f"It found no way to: {', '.join(sorted(missed))}.")
        if hud := " ".join(self.furthest[1].split())[:200]:
            parts.append(f'At its furthest, the HUD read "{hud}".')
        parts += [f'It lost with "{ending[:200]}".' for ending, _ in self.losses.most_common(2)]
        return " ".join([f"The bot found no way to win in {self.play.played // RATE} s of play.", *parts])


def find_walkthrough(rules: Rules, seed: int = 0) -> Finding:
    """A rule that fails during play raises its RuleError."""
    with World(rules, seed, log=lambda _: None) as world:
        if world.state.outcome == "win":
            return Finding("wait 0\n", 0, "")
        if world.state.outcome or not world.state.player:
            return Finding(None, 0, "It is lost at the start." if world.state.outcome else "There is no player.")
        if not (search := _Search(world)).run():
            return Finding(None, 0, search.account())
    state = play_through(rules, seed, walkthrough := "".join(_lines(search.play.steps)))
    if state.outcome != "win":
        return Finding(None, 0, "The bot won, but the same steps did not win again from the start.")
    return Finding(walkthrough, state.tick, "")
