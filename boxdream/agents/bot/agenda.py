"""Which errand to try next: the cheapest at the latest moment, by what such errands have come to so far."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

from boxdream.agents.bot.errands import LAST_RESORT, Option
from boxdream.agents.bot.lore import Lore
from boxdream.agents.bot.moments import Moment

TWINS = 2  # of errands that look alike, those that may come to nothing before the rest are put off
DOOMED = 4  # losses from one moment
LIKELY = 50  # the most doubt in an errand that is worth trying in another order
DAWDLE, RESTARTS = 120, 4  # metres on for a kind that has used up a time limit; and how many kinds may have
NEW, EXIT, AGAIN = 15, 100, 120  # metres: off for an untried kind, or one that led to a level; on for a prompt repeat


class Agenda:
    def __init__(self, first: Moment, lore: Lore) -> None:
        self._lore = lore
        self.line, self._put_off = [first], list[tuple[Moment, Option]]()
        self._failures, self._revived = defaultdict[object, float](float), Counter[object]()
        self._last_resorts: dict[object, tuple[Moment, Option] | None] = {}  # for when every line has ended
        self._tried: dict[object, int] = {}  # when
        self._kinds, self._exits, self._dawdles = set[tuple[str, str]](), set[str](), set[str]()
        self._first = replace(first, options=list(first.options), met=set(first.met), in_vain={})

    def _cost(self, moment: Moment, option: Option) -> float:
        failures = self._failures[option.sort]
        failures += max(self._failures[option.kind, option.errand.key] - failures, 0) / 4  # those of its kin
        doubt = 12 + option.doubt + option.fear * (option.kind in self._lore.feared)
        doubt *= 2 if self._lore.hunters and option.doubt > LIKELY and not option.errand.seconds else 1
        lure = NEW * ((option.kind, option.errand.key) not in self._kinds and option.doubt < LIKELY) + EXIT * (
            option.kind in self._exits and not failures
        )
        lure -= DAWDLE * (option.kind in self._dawdles)
        again = AGAIN / (moment.depth - moment.done[option.errand] + 1) if option.errand in moment.done else 0
        return float(doubt * (1 + failures) ** 1.5 + option.way + again - lure)

    def choose(self) -> tuple[Moment, Option] | None:
        """What has been tried further along this line is put off, and so is the twin of what came to nothing."""
        while self.line:
            moment = self.line[-1]
            moment.options.sort(key=lambda option: -self._cost(moment, option))
            is_doomed = moment.losses >= DOOMED and len(self.line) > 1 and not moment.situation.menu
            while moment.options:
                option = moment.options.pop()
                is_fresh = self._tried.get((moment.situation, option.errand), -1) < moment.born
                if not is_fresh or is_doomed or moment.in_vain.get(option.sort, 0) >= TWINS:
                    self._put_off += [(moment, option)] * (option.doubt < LIKELY and not option.errand.seconds)
                elif option.doubt < LAST_RESORT:
                    return moment, option
                else:
                    self._last_resorts.setdefault((moment.situation, moment.walls, option.sort), (moment, option))
            self.line.pop()
        untried = (key for key, chosen in self._last_resorts.items() if chosen)
        if key := next(untried, None):
            chosen, self._last_resorts[key] = self._last_resorts[key], None
            return chosen
        return None

    def revive(self) -> tuple[Moment, Option] | None:
        """Something that was put off, from as early as can be, to do the same things in another order."""
        if not self._put_off:
            return None
        ranks = [(self._revived[option.sort] + option.doubt / 10, moment.born) for moment, option in self._put_off]
        moment, option = self._put_off.pop(ranks.index(min(ranks)))
        self._revived[option.sort] += 1
        return moment, option

    def hurry(self, now: int) -> None:
        """Time has run out. Begin again, and leave till last the kind that took the most of it."""
        spent = Counter[str]()
        for before, moment in pairwise(self.line):
            spent[moment.kind] += (moment.tick - before.tick) * (moment.kind not in self._dawdles | {""})
        if len(self._dawdles) < RESTARTS and len(spent) > 1 and +spent:
            self._dawdles.add(spent.most_common(1)[0][0])
            self._failures.clear()
            first = self._first
            self.line = [replace(first, options=list(first.options), met=set(first.met), in_vain={}, born=now + 1)]

    def settle(self, moment: Moment, option: Option, now: int) -> None:
        """The errand would go no better from an earlier moment."""
        self._tried[moment.situation, option.errand] = now

    def note(self, moment: Moment, option: Option, done: bool, outcome: Moment | None) -> None:
        """Not getting there tells less about its twins than getting there for nothing does."""
        self._kinds.add((option.kind, option.errand.key))
        if not outcome:
            self._failures[option.sort] += 1 if done else 0.5
            self._failures[option.kind, option.errand.key] += bool(done and option.kind)
            moment.in_vain[option.sort] = moment.in_vain.get(option.sort, 0) + (
                1 if done or option.errand.leaping else 0.1
            )
            return
        if outcome.known.news or outcome.situation.menu != moment.situation.menu:
            self._failures[option.sort] = self._failures[option.kind, option.errand.key] = 0
        else:
            self._failures[option.sort] += 0.5
        self.line.append(outcome)
        outcome.kind = option.kind
        if outcome.situation.level != moment.situation.level:
            self._exits.add(option.kind)
