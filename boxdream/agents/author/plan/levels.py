"""Which level each part of a request is about. A request need not speak of them in order."""

import re
from itertools import groupby

from boxdream.agents.author.plan.cues import Plan
from boxdream.agents.author.plan.phrases import GOALS, Call, Statement, call
from boxdream.agents.author.plan.places import places_named

_NUMBERS = {"first": 0, "1st": 0, "1": 0, "one": 0, "second": 1, "2nd": 1, "2": 1, "third": 2, "3rd": 2, "3": 2}
_LEVEL = re.compile(
    r"\b(?P<onward>(?:to|into|reach|enter|unlocks?|begins?|starts?) (?:the |an? )?)?"
    r"(?:(?P<before>first|1st|second|2nd|third|3rd|next) (?:level|stage|floor)"
    r"|(?:level|stage|floor) (?P<after>[123]|one)\b"
    r"|(?:(?<=in the )|(?<=^the )|(?<=, the ))(?P<bare>first|second|third)(?= one\b|,| (?:is|has|you|i)\b))",
    re.I,
)


def levels_of(parts: list[str]) -> list[set[int]]:
    """For each part, those that it is set in. One that leads on to the next level is set in the last."""
    found, level = list[set[int]](), 0
    for part in parts:
        own, ahead = set[int](), level
        for said in _LEVEL.finditer(part):
            ahead = _NUMBERS.get((said["before"] or said["after"] or said["bare"]).lower(), ahead + 1)
            own.add(ahead - 1 if said["onward"] and ahead else ahead)
        found.append(own or {level})
        level = ahead
    return found


def first_level_text(parts: list[str]) -> str:
    return " ".join(part for part, levels in zip(parts, levels_of(parts), strict=True) if 0 in levels)


def _is_mark(said: Statement) -> bool:
    return isinstance(said, Call) and said.verb == "level"


def by_level(plan: Plan) -> Plan:
    """In their order, with one mark before each. It is left to the model if a part has the goals of two."""
    levels = dict(zip(plan, levels_of(list(plan)), strict=True))
    has_goals = {
        part for part, said in plan.items() if any(isinstance(s, Call) and s.verb in (*GOALS, "needs") for s in said)
    }
    if any(len(levels[part]) > 1 for part in has_goals) or len({min(levels[part]) for part in has_goals}) < 2:
        return plan
    chosen = [said.slots["place"] for own in plan.values() for said in own if isinstance(said, Call) and _is_mark(said)]
    ordered = dict[str, list[Statement]]()
    for level, group in groupby(sorted(plan, key=lambda part: min(levels[part])), lambda part: min(levels[part])):
        first, *_ = parts = list(group)
        ordered |= {part: [said for said in plan[part] if not _is_mark(said)] for part in parts}
        if level:
            others = [name for part in plan for name in places_named(part, [])][1:]  # one may be named with the first
            named = places_named(" ".join(parts), [*others[-1:], *chosen[-1:], "cave"])
            ordered[first].insert(0, call("level", place=named[0]))
    return ordered
