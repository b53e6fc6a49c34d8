"""All that follows from a plan: its steps, its rules, and what each kind is and does, and how many there are."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from boxdream.agents.author.chat import Impossible
from boxdream.agents.author.plan.appearance import FLAT, Appearance
from boxdream.agents.author.plan.names import PLAYER, names_in, plural
from boxdream.agents.author.plan.phrases import GOALS, Call, Rule, Statement, call, calls_in
from boxdream.agents.author.plan.quest import steps_of
from boxdream.agents.author.plan.step import Step, price_of

MOST_KINDS, MOST_OF_A_KIND, SEVERAL = 20, 100, 4
MOVES = ("attacks", "flees", "chases", "follows", "wanders")  # of two, the first counts
_FIGHTING = re.compile(r"\b(kill|defeat|shoot|sla[yi]|destroy|smash|fight|beat)", re.I)


@dataclass
class Kind:
    name: str
    looks: Appearance
    facts: dict[str, Call]  # what the plan says of it, by verb
    deeds: set[str]  # what the player does with it, as steps' verbs
    is_new: bool
    counts: dict[int, int] = field(default_factory=dict)  # by level

    def number(self, verb: str, otherwise: int = 0) -> int:
        return (self.facts[verb].number if verb in self.facts else None) or otherwise

    @property
    def moves(self) -> str | None:
        return next((verb for verb in MOVES if verb in self.facts), None)

    @property
    def is_hazard(self) -> bool:
        return bool(self.facts.keys() & {"deadly", "hurts"})


class Game:
    def __init__(
        self, statements: Sequence[Statement], looks: Mapping[str, Appearance], request: str, present: Mapping[str, int]
    ) -> None:
        """`present` counts the kinds that the world has already."""
        self.calls = [said for said in statements if isinstance(said, Call)]
        self.rules = [said for said in statements if isinstance(said, Rule)]
        self.steps, self._request = steps_of(self.calls, looks), request
        self.kinds = {name: self._kind(name, looks[name], name not in present) for name in names_in(statements)}
        self.player = self.kinds.pop(PLAYER, Kind(PLAYER, Appearance("person"), {}, set(), False))
        if len(self.kinds) > MOST_KINDS:
            raise Impossible(f"It has {len(self.kinds)} kinds of thing, and a plan holds {MOST_KINDS}.")
        for said in self.calls:
            self.rules += self._rules_for(said)
        self._find_deeds()
        for kind in self.kinds.values():
            kind.counts = self._count(kind, statements) if kind.is_new else {0: present[kind.name]}
        self._count_steps()
        self._refuse_contradictions()

    def said(self, verb: str) -> list[Call]:
        return [said for said in self.calls if said.verb == verb]

    def steps_at(self, name: str) -> list[Step]:
        return [step for step in self.steps if step.target == name]

    def may_wait(self, step: Step) -> bool:
        """Some step with its deed does."""
        return any(own.after for own in self.steps if own.deed == step.deed)

    def _kind(self, name: str, looks: Appearance, is_new: bool) -> Kind:
        in_turn = self.calls if name == PLAYER else reversed(self.calls)  # the player's own words come last
        facts = {said.verb: said for said in in_turn if said.thing == name}
        return Kind(name, looks, facts, {step.verb for step in self.steps if step.thing == name}, is_new)

    def gifts(self, kind: Kind) -> list[Call]:
        """What it hands over when it is used. A chest does not die to drop what it holds."""
        dies = "defeat" in kind.deeds or kind.looks.is_creature or not (kind.deeds or kind.looks.look == "chest")
        verbs = ("gives",) * ("defeat" not in kind.deeds) + ("drops",) * (not dies)
        return [said for said in self.calls if said.verb in verbs and said.thing == kind.name]

    def _rules_for(self, said: Call) -> list[Rule]:
        """Most facts are only short for a rule."""
        verb, thing, n = said.verb, said.thing, said.number
        if verb == "time_limit" and not any(step.verb == "survive" and step.count == n for step in self.steps):
            return [Rule(call("seconds", n=n), (), (call("lose"),))]
        if not (kind := self.kinds.get(thing)):
            return []
        fought = "defeat" in kind.deeds or ("collect" not in kind.deeds and _FIGHTING.search(self._request))
        fought = fought and not kind.looks.is_small
        when, then = call("touch", thing=thing), []
        if verb == "deadly":
            then = [call("lose")]
        elif verb == "heals":
            eaten = kind.is_new and not kind.deeds and max(kind.looks.size) < 1.35
            when = call("use", thing=thing) if kind.looks.is_creature else when
            then = [call("heal", n=n or 3), *[call("remove", thing=thing)] * (eaten and when.verb == "touch")]
        elif verb == "worth":
            when, then = call("dies", thing=thing) if fought else when, [call("score", n=n)]
        elif verb in ("drops", "gives") and said not in self.gifts(kind):
            when, then = call("dies", thing=thing), [call("spawn", n=n, thing=said.other)]
        elif verb == "says":
            when, then = call("use", thing=thing), [call("say", text=said.slots["text"])]
        elif verb == "appears":
            when, then = call("every", n=n or 10), [call("spawn", thing=thing)]
        elif verb == "attacks" and "hp" not in self.kinds[said.other].facts:
            when, then = call("reaches", thing=thing, other=said.other), [call("lose")]
        return [Rule(when, (), tuple(then))] * bool(then)

    def _find_deeds(self) -> None:
        """What must die can be fought, and what must be held can be picked up."""
        causes = [said for rule in self.rules for said in (rule.when, *rule.if_)]
        guarded = {said.other for said in self.said("attacks")}
        held = {said.slots.get("money") for said in self.calls} | {said.thing for said in causes if said.verb == "has"}
        held |= {said.other for said in self.calls if said.verb in ("drops", "gives")}
        for name, kind in self.kinds.items():
            dies = any(said.verb in ("dies", "dead") and said.thing == name for said in causes)
            if name not in guarded and (dies or kind.facts.keys() & {"hp", "boss", "attacks"}):
                kind.deeds |= {"defeat"} if "collect" not in kind.deeds else set()
            if "defeat" not in kind.deeds and not kind.is_hazard and (name in held or "worth" in kind.facts):
                kind.deeds |= {"collect"} if not kind.looks.is_creature or "worth" in kind.facts else set()

    def is_plural(self, kind: Kind) -> bool:
        last = plural(kind.name).rpartition(" ")[2]
        many = last != kind.name.rpartition(" ")[2] and re.search(rf"\b{re.escape(last)}\b", self._request, re.I)
        alone = sum(name.endswith(kind.name.rpartition(" ")[2]) for name in self.kinds) == 1
        spread = (
            kind.is_hazard and not kind.moves and (kind.looks.size == FLAT or kind.looks.look in ("fire", "spikes"))
        )
        return bool(many and alone) or spread or any(said.slots.get("count") == "all" for said in kind.facts.values())

    def _count(self, kind: Kind, statements: Sequence[Statement]) -> dict[int, int]:
        name, stated, needed, level, seen = kind.name, dict[int, int](), Counter[int](), 0, list[int]()
        last, has_goal = max((step.level for step in self.steps), default=0), False
        for said in statements:
            if isinstance(said, Call) and said.verb == "level":
                level, has_goal = min(level + has_goal, last), False
            has_goal |= isinstance(said, Call) and said.verb in (*GOALS, "needs")
            seen += [level for own in calls_in([said]) if name in own.slots.values()]
            if isinstance(said, Call) and said.verb in ("there", "add") and said.thing == name and said.number:
                stated[level] = said.number
        for step in (step for step in self.steps if name in (step.thing, step.other)):
            own = (step.count or 0) * (step.thing == name and step.verb != "bring")
            again = step.verb in ("collect", "defeat") or own > 1
            needed[step.level] = needed[step.level] + own if again else max(needed[step.level], own)
        first = min(needed or seen)
        for said in (said for said in self.said("sells") if said.slots["money"] == name):
            needed[first] += price_of(said.thing, self.calls)[1] * ("buy" not in self.kinds[said.thing].deeds)
        for said in (said for rule in self.rules for said in (rule.when, *rule.if_) if said.thing == name):
            needed[first] = max(needed[first], said.number or 0)
        if worth := kind.number("worth"):
            points = max([step.count or 0 for step in self.steps if step.verb == "score"], default=0)
            needed[first] = max(needed[first], 0 if stated else math.ceil(points / worth))
        if self.is_made(name):
            return stated or ({first: 1} if "appears" in kind.facts else {})
        if short := [level for level in stated if 1 < stated[level] < needed[level]]:
            raise Impossible(f"It needs {needed[short[0]]} {plural(name)}, and there are only {stated[short[0]]}.")
        usual = SEVERAL if self.is_plural(kind) else 1
        return {level: max(stated.get(level, 0), needed[level]) or usual for level in {first, *stated, *needed}}

    def is_made(self, name: str) -> bool:
        """It comes into the world during play."""
        made = [said.thing for rule in self.rules for said in rule.then if said.verb in ("spawn", "give")]
        made += [said.thing for said in self.calls if said.verb in ("sells", "buy")]
        return name in made or any(said.other == name for kind in self.kinds.values() for said in self.gifts(kind))

    def _count_steps(self) -> None:
        """What others hold counts. If they hold too few, the rest lie about."""
        for step in (step for step in self.steps if step.thing):
            kind = self.kinds[step.thing]
            handed = [said for said in self.calls if said.verb in ("drops", "gives") and said.other == step.thing]
            there = sum((said.number or 1) * sum(self.kinds[said.thing].counts.values()) for said in handed)
            there += kind.counts.get(step.level, 0)
            endless = any("appears" in self.kinds[name].facts for name in (step.thing, *(own.thing for own in handed)))
            is_one = handed and not self.is_plural(kind) and bool(self._request)  # of the keys that several guards drop
            step.count = step.count or (SEVERAL if endless else 1 if is_one else there or 1)
            if handed and step.verb == "collect" and there < step.count and not endless:
                kind.counts[step.level] = kind.counts.get(step.level, 0) + step.count - there

    def _refuse_contradictions(self) -> None:
        limit = min((said.number or 0 for said in self.said("time_limit")), default=math.inf)
        for step in self.steps:
            kind = self.kinds.get(step.thing)
            if step.verb == "survive" and (step.count or 0) > limit:
                raise Impossible(f"It is won after {step.count} seconds, and lost after {limit}.")
            if kind and step.verb in ("collect", "reach") and "deadly" in kind.facts:
                raise Impossible(f'It is won by touching "{kind.name}", and lost by the same.')
        for kind in self.kinds.values():
            if (count := sum(kind.counts.values())) > MOST_OF_A_KIND and kind.is_new:
                raise Impossible(f"It has {count} {plural(kind.name)}, and a plan holds {MOST_OF_A_KIND} of a kind.")
