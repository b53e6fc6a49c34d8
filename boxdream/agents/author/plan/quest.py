"""The steps that win a game: those that a plan states, those that they take for granted, and which wait for which."""

import math
from collections.abc import Mapping, Sequence

from boxdream.agents.author.chat import Impossible
from boxdream.agents.author.plan.appearance import Appearance
from boxdream.agents.author.plan.phrases import Call, call
from boxdream.agents.author.plan.stated import StatedSteps
from boxdream.agents.author.plan.step import Step, price_of, step_that_gives

ANY_TIME = ("collect", "defeat", "score", "survive", "buy", "board")  # the rest wait for all that is before them


class _Quest(StatedSteps):
    def _put(self, step: Step, before: Step) -> Step:
        self.steps.insert(self.steps.index(before), step)
        step.waits, before.waits = before.waits, False
        return step

    def _openers(self, stated: list[Call]) -> list[Call]:
        """A door that needs nothing else needs the key or the lever that fits it. With no door, a chest does."""
        looks, spoken = self._looks, {own.other for own in stated}
        spare = [
            name for name in looks if looks[name].look in ("key", "keycard", "lever", "button") and name not in spoken
        ]
        locks = [name for name in looks if looks[name].is_door]
        locks = locks or [name for name in looks if looks[name].look == "chest" and self._about(name)]
        held = {(own.thing, own.other) for own in self._calls if own.verb in ("gives", "drops")}
        found = []
        for lock in (lock for lock in locks if all(own.thing != lock for own in stated)):
            keys = [name for name in spare if looks[name].color == looks[lock].color or len(locks) == 1]
            found += [call("needs", thing=lock, other=key) for key in keys if (lock, key) not in held]
            if not (keys or self._about(lock)) and len(self.steps) > 1 and self.steps[-2].thing:
                found.append(call("needs", thing=lock, other=self.steps[-2].thing))  # it opens by that step
        return found

    def meet_needs(self) -> None:
        stated = [said for said in self._calls if said.verb == "needs" and said.thing != said.other]
        for said in [*stated, *self._openers(stated) * self._is_whole]:
            if not self._about(said.thing):  # a door that is only spoken of stands before the last goal
                given = self._about(said.other)
                level = given[0].level if given else 0
                own = [step for step in self.steps if step.level == level]
                at = self.steps.index(own[-1]) + (own[-1] in given) if own else 0
                self.steps.insert(at, self._to_get(said.thing, None, level))
            step = self._about(said.thing)[-1]
            needed = next(iter(self._about(said.other)), None)
            needed = needed or self._put(self._to_get(said.other, said.number, step.level), step)
            needed.count = needed.count or said.number
            if self.steps.index(needed) > self.steps.index(step):
                if step in needed.needs:
                    raise Impossible(f'"{said.thing}" and "{said.other}" each need the other first.')
                self.steps.remove(needed)
                self._put(needed, step).level = step.level
            step.needs += [needed] * (needed is not step)

    def supply(self) -> None:
        """What is spent has been collected, and whoever holds what is collected has been dealt with."""
        held: dict[str, int] = {}
        for step in self.steps[:]:
            if step.verb in ("collect", "buy"):
                spent = (own.count for own in self.steps if own.verb == "bring" and own.thing == step.thing)
                step.count = step.count or next(spent, None) or self._price_in(step.thing)
                held[step.thing] = held.get(step.thing, 0) + (step.count or 10**6)
            if step.verb in ("bring", "buy"):
                thing, count = (step.thing, step.count) if step.verb == "bring" else price_of(step.thing, self._calls)
                if (short := (count or 1) - held.get(thing, 0)) > 0:
                    self._put(Step("collect", thing, "", count and short, step.level), step)
                held[thing] = max(-short, 0)
        for said in (said for said in self._calls if said.verb in ("drops", "gives")):
            for step in [step for step in self.steps if step.verb == "collect" and step.thing == said.other][:1]:
                count = step.count and math.ceil(step.count / (said.number or 1))
                holders = self._about(said.thing) or [self._put(self._to_get(said.thing, count, step.level), step)]
                holder = step_that_gives(said, self._calls, holders)
                if self.steps.index(holder) > self.steps.index(step) and step not in holder.needs:
                    self.steps.remove(holder)
                    self._put(holder, step)

    def _price_in(self, money: str) -> int | None:
        prices = [price_of(step.thing, self._calls) for step in self.steps if step.verb == "buy"]
        return sum(count for name, count in prices if name == money) or None

    def order(self) -> None:
        free, barrier = any(said.verb == "any_order" for said in self._calls), 0
        for i, step in enumerate(self.steps):
            keyed = step.needs and self._looks[step.target].is_door and step is not self.steps[-1]
            loose = step.verb in ANY_TIME or keyed or (free and step.verb in ("use", "talk", "bring", "lead", "push"))
            step.waits |= any(said.verb == "hidden" and said.thing == step.target for said in self._calls)
            step.waits |= bool(i) and self.steps[i - 1].verb == "board"
            barrier = i if step.waits or step.level != self.steps[max(i - 1, 0)].level else barrier
            wanted = [own for own in self.steps[:i] if not loose or own in step.needs or own in self.steps[:barrier]]
            if step.verb == "bring" and not step.waits:  # what one person wants may be brought in any order
                wanted = [
                    own for own in wanted if (own.verb, own.other) != ("bring", step.other) or own.thing == step.thing
                ]
            step.after = [own for own in wanted if not any(own in other.earlier() for other in wanted)]


def steps_of(calls: Sequence[Call], looks: Mapping[str, Appearance]) -> list[Step]:
    quest = _Quest(calls, looks)
    quest.meet_needs()
    quest.supply()
    quest.order()
    return quest.steps
