"""The steps that a plan states, each once, and each as the deed that suits its thing."""

from collections.abc import Mapping, Sequence

from boxdream.agents.author.plan.appearance import Appearance
from boxdream.agents.author.plan.phrases import GOALS, Call, call
from boxdream.agents.author.plan.step import Step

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


class StatedSteps:
    def __init__(self, calls: Sequence[Call], looks: Mapping[str, Appearance]) -> None:
        self._calls, self._looks, self.steps = calls, looks, list[Step]()
        self._is_whole = call("edit") not in calls  # an edit's doors, bosses and gifts are no goals of themselves
        level, waits, first, aims = 0, False, False, {said.thing for said in calls if said.verb in GOALS}
        for i, said in enumerate(calls):
            if said.verb == "level":
                level += self._end_level(level, calls[:i])
            waits, first = waits or said.verb == "then", said.verb == "first" or (first and said.verb != "then")
            if said.verb == "boss" and self._is_whole and said.thing not in aims:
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

    def _end_level(self, level: int, before: Sequence[Call]) -> bool:
        """Whether it has a step. Of its way out, a plan may say only that it is locked."""
        if all(step.level < level for step in self.steps):
            locked = dict.fromkeys(own.thing for own in before if own.verb == "needs" and not self._about(own.thing))
            self.steps += [self._to_get(thing, None, level) for thing in locked]
        return any(step.level == level for step in self.steps)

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
        is_more = (
            done and step.count and done.count and (step.count != done.count or step.waits or done.verb == "bring")
        )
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
