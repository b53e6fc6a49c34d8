"""The steps that win a game: those that a plan states, those that they take for granted, and which wait for which."""

import math
from collections.abc import Mapping, Sequence

from boxdream.agents.author.chat import Impossible
from boxdream.agents.author.plan.appearance import Appearance
from boxdream.agents.author.plan.phrases import GOALS, Call, call
from boxdream.agents.author.plan.step import Step, price_of, step_that_gives

ANY_TIME = ("collect", "defeat", "score", "survive", "buy", "board")  # the rest wait for all that is before them
_WEAKER = {  # a goal that says no more than its neighbour does
    "reach": (*GOALS, "board"),
    "climb": ("collect", "use", "talk", "defeat"),
    "use": ("collect", "buy", "lead", "push", "board", "talk", "bring", "defeat"),
    "collect": ("buy", "lead", "push", "board"),
}
_DONE_BY = {
    **dict.fromkeys(("collect", "buy"), ("collect", "use", "reach")),
    "bring": ("collect", "bring"),
    "defeat": ("defeat", "collect", "use", "reach"),
}


def _repeats(step: Step, beside: Step, is_later: bool) -> bool:
    if step.level != beside.level:
        return False
    if step.verb == beside.verb:
        return is_later and step.thing == beside.thing and step.other in ("", beside.other)
    if step.verb == "talk":
        return is_later and beside.verb in ("bring", "buy") and step.thing == beside.other
    return beside.verb in _WEAKER.get(step.verb, ()) and step.thing in (beside.thing, beside.other)


class _Quest:
    def __init__(self, calls: Sequence[Call], looks: Mapping[str, Appearance]) -> None:
        self._calls, self._looks, self.steps = calls, looks, list[Step]()
        self._is_whole = call("edit") not in calls  # an edit's doors, bosses and gifts are no goals of themselves
        level, waits, first = 0, False, False
        for i, said in enumerate(calls):
            if said.verb == "level" and all(
                step.level < level for step in self.steps
            ):  # its way out may only be locked
                locked = dict.fromkeys(
                    own.thing for own in calls[:i] if own.verb == "needs" and not self._about(own.thing)
                )
                self.steps += [self._to_get(thing, None, level) for thing in locked]
            level += said.verb == "level" and any(step.level == level for step in self.steps)
            waits, first = waits or said.verb == "then", said.verb == "first" or (first and said.verb != "then")
            if (
                said.verb == "boss"
                and self._is_whole
                and all(own.thing != said.thing for own in calls if own.verb in GOALS)
            ):
                said = call("defeat", thing=said.thing)
            if said.verb == "gives" and self._is_whole and self._is_a_reward(said):
                self.steps.append(Step("talk", said.thing, level=level, said_at=i - 1))
            if said.verb in GOALS:
                last = self.steps[-1] if self.steps else None
                at = len(self.steps) - bool(first and last and last.verb == "reach" and last.level == level)
                self.steps[at:at] = new = self._steps_of(said, level)
                new[0].waits, new[0].said_at, waits = waits, i, False
        for step in reversed(self.steps[:]):
            self._drop_if_repeated(step)
        for step in self.steps[:]:
            self._drop_if_done(step)

    def _is_a_reward(self, gift: Call) -> bool:
        """It is said after some other deed, so the player must go to its giver again."""
        is_foe = any(own.verb == "defeat" and own.thing == gift.thing for own in self._calls)
        is_elsewhere = self.steps and not {gift.thing, gift.other} & {self.steps[-1].thing, self.steps[-1].other}
        return bool(is_elsewhere) and self._looks[gift.thing].is_creature and not is_foe

    def _steps_of(self, said: Call, level: int) -> list[Step]:
        verb, thing, other, count = said.verb, said.thing, said.other, said.number
        aboard = next((step.thing for step in self.steps if step.verb == "board" and step.level == level), "")
        if verb in ("drive", "board") and (verb == "drive" or self._looks[thing].is_vehicle):
            is_had = not other or any(step.verb == "collect" and step.thing == other for step in self.steps)
            steps = [Step("board", thing, count=1, level=level), Step("reach", other, thing, count, level)]
            return steps[aboard == thing : 2 - is_had] or steps[:1]
        if verb == "use" and self._looks[thing].look in ("key", "keycard"):
            verb = "collect"
        verb = verb.replace("board", "reach")
        if verb == "reach" and aboard and any(own.verb == "stay_aboard" for own in self._calls):
            return [Step(verb, thing, aboard, count, level)]
        if verb == "collect" and any(own.verb in ("sells", "buy") and own.thing == thing for own in self._calls):
            return [self._to_get(thing, count, level)]
        if verb == "reach" and (led := self._follower()) and led != thing:
            return [Step("lead", led, thing, None, level)]
        if verb == "collect" and self._looks[thing].is_large:
            verb = "reach"
        elif verb == "reach" and not count and self._looks[thing].is_small and self._is_carried(thing):
            verb = "collect"
        elif verb == "talk" and not self._looks[thing].is_creature:
            verb = "use"
        elif verb == "bring" and any(step.verb == "defeat" and step.thing == thing for step in self.steps):
            return [Step("talk" if self._looks[other].is_creature else "reach", other, level=level)]
        elif verb == "bring" and self._looks[thing].is_creature and not self._looks[other].is_creature:
            verb = "lead"
        return [Step(verb, thing, other, 1 if verb == "buy" else count, level)]

    def _is_carried(self, thing: str) -> bool:
        return any(said.verb in ("needs", "drops", "gives") and said.other == thing for said in self._calls)

    def _follower(self) -> str | None:
        """One that follows the player and is no danger is to be led to where the player goes."""
        spoken = {said.thing for said in self._calls if said.verb in ("lead", "deadly", "hurts", "defeat", "chases")}
        spoken |= {step.thing for step in self.steps if step.verb == "lead"}
        return next((said.thing for said in self._calls if said.verb == "follows" and said.thing not in spoken), None)

    def _drop_if_repeated(self, step: Step) -> None:
        at = self.steps.index(step)
        for i in (i for i in (at - 1, at + 1) if 0 <= i < len(self.steps)):
            is_driven = step.verb == "reach" and step.other and self.steps[i].verb not in ("bring", "reach")
            if _repeats(step, beside := self.steps[i], i < at) and not is_driven:
                beside.waits |= step.waits and (i > at or beside.said_at > step.said_at)
                beside.count = beside.count or (step.count if step.thing == beside.thing else None)
                self.steps.remove(step)
                return

    def _drop_if_done(self, step: Step) -> None:
        """What is carried, delivered or dead is not fetched, used or killed again."""
        at = self.steps.index(step)
        earlier = [own for own in self.steps[:at] if (own.thing, own.level) == (step.thing, step.level)]
        done = next((own for own in earlier if step.verb in _DONE_BY.get(own.verb, ())), None)
        is_more = done and step.count and done.count and (step.count != done.count or done.verb == "bring")
        if done and not is_more and (step.verb != "bring" or step.other == done.other):
            done.count = done.count or step.count
            for later in self.steps[at + 1 : at + 2]:
                later.waits |= step.waits
            self.steps.remove(step)

    def _to_get(self, thing: str, count: int | None, level: int) -> Step:
        """What is usually done with such a thing."""
        look, verbs = self._looks[thing], {own.verb: own for own in self._calls if own.thing == thing}
        if sold := verbs.get("sells") or verbs.get("buy"):
            return Step("buy", thing, sold.other, 1, level)
        handed = any(own.verb in ("drops", "gives") and own.other == thing for own in self._calls)
        if "drops" in verbs and look.look != "chest":
            return Step("defeat", thing, "", count, level)
        if look.is_creature and not handed:
            return Step("talk" if verbs.keys() & {"gives", "says"} else "defeat", thing, "", count, level)
        carried = handed or look.is_small or ((count or 1) > 1 and look.look not in ("lever", "button"))
        verb = "collect" if carried else "reach" if look.look == "portal" or look.is_large else "use"
        return Step(verb, thing, "", count, level)

    def _about(self, thing: str) -> list[Step]:
        return [step for step in self.steps if thing in (step.thing, step.other)]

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
