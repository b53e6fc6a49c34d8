"""The language of a plan: calls such as `collect(3, coin)`, and the patterns that hold a model to them.

The verb comes first, so each choice that a model is forced into is a small one. A slot with a "?" may be left out.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from boxdream.agents.author.plan.places import PLACES
from boxdream.scene.setting import TIMES_OF_DAY, WEATHERS

Forms = Mapping[str, str]  # each verb's slots

GOALS: Forms = {
    **dict.fromkeys(("collect", "defeat", "use", "talk", "reach", "climb"), "count? thing"),
    **dict.fromkeys(("bring", "lead", "push"), "count? thing other"),
    "drive": "thing count? other",
    "board": "thing",
    "buy": "thing n? money other",
    "survive": "n",
    "score": "n",
}
FACTS: Forms = {
    "there": "count? thing",
    **dict.fromkeys(("chases", "flees", "wanders", "follows", "shoots", "boss", "deadly", "player_is"), "thing"),
    "attacks": "thing other",
    **dict.fromkeys(("hp", "worth"), "thing n"),
    **dict.fromkeys(("hurts", "heals", "appears"), "thing n?"),
    **dict.fromkeys(("drops", "gives", "needs"), "thing n? other"),
    "says": "thing text",
    "sells": GOALS["buy"],
    "time_limit": "n",
}
SETTING: Forms = {"time": "hour", "weather": "weather"}
LAYOUT: Forms = {"then": "", "level": "place", "maze": "", "wrong_order_loses": ""}
CHANGES: Forms = {
    **SETTING,
    "add": "n? thing",
    "remove": "n? holder",
    "set": "holder field amount",
    "constant": "constant amount",
    "color": "holder color",
    "look": "holder look",
    **dict.fromkeys(("ground", "walls"), "material"),
    "view": "view",
    "title": "text",
    "label": "holder text",
    "reword": "message text",
    **dict.fromkeys(("killable", "unlock"), "thing"),
    "delete_rule": "rule",
}
NOTHING: Forms = {"none": "", "cannot": ""}

# A rule is `when CAUSE and CONDITION then EFFECT and EFFECT`. A condition may be its cause.
EVENTS: Forms = {
    **dict.fromkeys(("touch", "use", "hit", "dies"), "thing"),
    "reaches": "thing other",
    "press": "key",
    "every": "n",
    "start": "",
}
CONDITIONS: Forms = {
    **dict.fromkeys(("has", "dead"), "count? thing"),
    **dict.fromkeys(("lacks", "opened", "used", "gone"), "thing"),
    **dict.fromkeys(("score", "seconds"), "n"),
    "count": "counter n",
}
EFFECTS: Forms = {
    **dict.fromkeys(("win", "lose", "restore"), ""),
    "earn": "n counter",
    **{verb: CHANGES[verb] for verb in ("set", "constant")},
    "say": "text",
    **dict.fromkeys(("open", "remove", "follow", "teleport"), "thing"),
    "hurt": "thing n",
    **dict.fromkeys(("spawn", "give", "take"), "n? thing"),
    **dict.fromkeys(("heal", "speed", "score"), "n"),
}
CAUSES: Forms = {**EVENTS, **CONDITIONS}

NAMING = ("thing", "other", "money", "holder")  # the slots that hold a kind's name
COLORS = (
    *("red", "orange", "yellow", "gold", "green", "cyan", "blue", "violet", "purple", "pink"),
    *("white", "silver", "gray", "grey", "black", "brown"),
)
NAME, TEXT = "[a-z][a-z -]{0,26}[a-z]", '[^";()\\\\\\n\\r]{1,100}'
SLOTS = {
    **dict.fromkeys((*NAMING, "look"), NAME),
    "place": "|".join(PLACES),
    "n": "[1-9][0-9]{0,3}",
    "count": "[1-9][0-9]{0,3}|all",
    "text": TEXT,
    "hour": "|".join(TIMES_OF_DAY),
    "weather": "|".join(WEATHERS),
}
MOST_CALLS = 7  # for one part of a request
_CALL = re.compile(r"(\w+)\(([^()]*)\)")


class Call(NamedTuple):
    verb: str
    slots: dict[str, str]

    def __str__(self) -> str:
        return f"{self.verb}({', '.join(self.slots.values())})"

    @property
    def thing(self) -> str:
        return self.slots.get("thing") or self.slots.get("holder", "")

    @property
    def other(self) -> str:
        return self.slots.get("other", "")

    @property
    def number(self) -> int | None:
        return next((int(said) for slot in ("n", "count") if (said := self.slots.get(slot, "")).isdecimal()), None)


def call(verb: str, **slots: object) -> Call:
    return Call(verb, {slot: str(value) for slot, value in slots.items() if value is not None})


class Rule(NamedTuple):
    when: Call
    if_: tuple[Call, ...]
    then: tuple[Call, ...]

    def __str__(self) -> str:
        return f"when {' and '.join(map(str, (self.when, *self.if_)))} then {' and '.join(map(str, self.then))}"


Statement = Call | Rule


def pattern(forms: Forms, slots: Mapping[str, str]) -> str:
    """Any one call. `slots` are narrower patterns than the usual, such as "n", or "hp n" for one verb alone.

    An empty one allows nothing, and so does an empty result.
    """
    slots, ways = {**SLOTS, **slots}, dict[str, list[str]]()
    for verb, form in forms.items():
        own = {slot: slots.get(f"{verb} {slot.rstrip('?')}", slots.get(slot.rstrip("?"))) for slot in form.split()}
        if all(filled for slot, filled in own.items() if "?" not in slot):
            inside = ""
            for slot, filled in ((slot, f"({filled})") for slot, filled in own.items() if filled):
                inside += (f"(, {filled})?" if inside else f"({filled}, )?") if "?" in slot else _next(inside, filled)
            ways.setdefault(inside, []).append(verb)
    calls = "|".join(f"({'|'.join(verbs)})[(]{inside}[)]" for inside, verbs in ways.items())
    return calls and f"({calls})"


def _next(before: str, filled: str) -> str:
    return filled if not before or before.endswith(", )?") else f", {filled}"


def rule_pattern(causes: Forms, effects: Forms, slots: Mapping[str, str]) -> str:
    """Empty if there can be no rule."""
    conditions = {verb: form for verb, form in causes.items() if verb in CONDITIONS}
    when, if_, then = (pattern(own, slots) for own in (causes, conditions, effects))
    return f"when {when}{f'( and {if_})?' * bool(if_)} then {then}( and {then}){{0,2}}" if when and then else ""


def statements_pattern(forms: Forms, slots: Mapping[str, str], rule: str = "") -> str:
    one = "|".join(filter(None, [pattern({v: form for v, form in forms.items() if v not in NOTHING}, slots), rule]))
    return pattern(NOTHING, {}) + f"|({one})(; ({one})){{0,{MOST_CALLS - 1}}}" * bool(one)


def one_of(choices: Iterable[str]) -> str:
    """A pattern for those that can be written without a backslash, which not every server takes."""
    plain = (choice for choice in choices if re.fullmatch(TEXT, choice) and not re.search(r"[][^]", choice))
    return "|".join(dict.fromkeys(re.sub(r"[.+*?|${}]", r"[\g<0>]", choice) for choice in plain))


def _read_call(found: re.Match[str], forms: Forms) -> Call:
    slots = forms[found[1]].split()
    given = found[2].split(", ", len(slots) - 1) if slots else []
    kept = [slot.rstrip("?") for slot in slots if len(given) == len(slots) or "?" not in slot]
    return Call(found[1], dict(zip(kept, given, strict=True)))


def read(line: str) -> list[Statement]:
    """For what a pattern has let through."""
    found: list[Statement] = []
    for said in dict.fromkeys(line.split("; ")):
        if not said.startswith("when "):
            found += _read_all(said, {**GOALS, **FACTS, **LAYOUT, **CHANGES, **NOTHING})
            continue
        before, _, after = said.partition(") then ")
        when, *conditions = _read_all(f"{before})", CAUSES)
        found.append(Rule(when, tuple(conditions), tuple(_read_all(after, EFFECTS))))
    return found


def _read_all(said: str, forms: Forms) -> list[Call]:
    return [_read_call(found, forms) for found in _CALL.finditer(said)]


def rule_of(like: Statement, calls: list[Call]) -> Statement:
    """The opposite of `calls_in`: a statement of the same shape."""
    ifs = 1 + len(like.if_) if isinstance(like, Rule) else 0
    return Rule(calls[0], tuple(calls[1:ifs]), tuple(calls[ifs:])) if ifs else calls[0]


def calls_in(statements: Iterable[Statement]) -> list[Call]:
    """With those inside rules."""
    return [own for s in statements for own in ((s.when, *s.if_, *s.then) if isinstance(s, Rule) else (s,))]
