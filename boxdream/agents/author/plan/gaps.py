"""What a part of a request states, and the plan has left out."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from boxdream.agents.author.plan.appearance import appearance
from boxdream.agents.author.plan.cues import (
    CUES,
    OBJECT,
    Plan,
    allowed,
    commands_in,
    is_about,
    name_slots,
    nouns_at,
    number_slots,
    says,
)
from boxdream.agents.author.plan.phrases import FACTS, GOALS, LAYOUT, Forms, calls_in, pattern
from boxdream.agents.author.plan.places import without_the_place
from boxdream.agents.author.plan.request import numbers_in
from boxdream.looks import BOX
from boxdream.looks.library import library

_FORMS = {**GOALS, **FACTS, **LAYOUT}
_WHERE = ("in", "on", "at", "inside", "of", "as", "around", "with", "m", "am", "are", "have")  # before no game's thing
_PASSED = ("", "and", "past", "through", "across", "over", "from", "between", "near", "behind", "by", "is", "s")
_IMPERATIVE = r"(?:^|, |\b(?:and|then|finally) )\w+(?<!s)(?: up| down| out)? $"
_NUMBER = re.compile(r"\b(n|count)\b")


class Gap(NamedTuple):
    part: str
    text: str  # the words that state it
    at: int  # where they are in the part
    forms: Forms  # the calls that would fill it
    slots: dict[str, str]
    rule: str = ""  # the pattern of a rule that would

    @property
    def pattern(self) -> str:
        ways = "|".join(filter(None, [pattern(self.forms, self.slots), self.rule]))
        return ways and f"({ways})"


def needing(number: str, forms: Forms, slots: Mapping[str, str]) -> tuple[Forms, dict[str, str]]:
    """The calls that take a number, and their slots, held to that one."""
    taking = {verb: form.replace("?", "") for verb, form in forms.items() if _NUMBER.search(form) or "amount" in form}
    held = {slot: number * (number in way.split("|")) for slot, way in slots.items() if _NUMBER.search(slot)}
    return taking | {"cannot": ""}, {**slots, **held}


class _Part:
    def __init__(self, plan: Plan, index: int) -> None:
        parts, calls = list(plan), [calls_in(said) for said in plan.values()]
        self._text, self.here, self._all = parts[index], calls[index], list(chain(*calls))
        self._clause = " ".join(parts[max(index - (len(self._text.split()) < 5), 0) : index + 1])  # "then I lose"
        self._beside = list(chain(*calls[max(index - 1, 0) : index + 2]))
        self._slots = number_slots(self._text, " ".join(parts)) | name_slots(" ".join(parts[: index + 1]))

    def _gap(self, at: int, forms: Forms, slots: Mapping[str, str], text: str = "") -> Gap:
        return Gap(self._text, text or self._text, at, forms, {**self._slots, **slots})

    def _is_named(self, words: list[str]) -> bool:
        return any(is_about(said, words) for said in self._all)

    def demanded(self, is_edit: bool) -> Iterator[Gap]:
        for cue in CUES["demanded"]:
            calls = self._all if cue.get("anywhere") else self.here if cue.get("here") else self._beside
            enough = {*cue["verbs"], *cue.get("or", ()), *(cue.get("or_in_an_edit", ()) if is_edit else ())}
            if any(said.verb in enough for said in calls) or (is_edit and cue.get("anywhere")):
                continue
            if (found := says(cue["words"], self._text)) and not (
                "unless" in cue and says(cue["unless"], self._clause)
            ):
                held = [said.thing for said in self._all if said.verb in ("collect", "buy")]
                slots = {"bring thing": "|".join(held)} if held and says(r"(them|it)\b", found[0]) else {}
                if taker := says(rf"(?:it|them|\w+) (?:back |over )?to {OBJECT}", self._text[found.start() :]):
                    own = name_slots(" ".join(nouns_at(taker[1])))["other"]
                    slots |= {"bring other": own, "lead other": own} if own else {}
                yield self._gap(found.start(), {verb: _FORMS[verb] for verb in cue["verbs"]}, slots)

    def commanded(self) -> Iterator[Gap]:
        """One may also take a break, so what is taken must be a thing."""
        counted = [said for said in self._all if said.verb in (*GOALS, "needs", "worth", "heals", "deadly", "hurts")]
        for found, words, verbs in commands_in(self._text):
            again = says("return|back", found[0])  # an earlier visit does not count
            is_thing = len(verbs) < 3 or appearance(" ".join(words)).look != BOX or self._is_named(words)
            if is_thing and not any(is_about(said, words) for said in counted if not again or said in self.here):
                text = found[0].removesuffix(found[1]) + " ".join(found[1].split()[: len(words)])
                yield self._gap(found.start(), {v: GOALS[v] for v in verbs[:2]}, name_slots(" ".join(words)), text)

    def unnumbered(self) -> Iterator[Gap]:
        """A number may only tally the levels, or things that have their own names."""
        heads = [thing.rpartition(" ")[2] for thing in {said.thing for said in self._all}]
        levels = sum(said.verb == "level" for said in self._all)
        used = {1, levels, levels + 1, *map(heads.count, heads), *(said.number for said in self._beside)}
        forms = allowed(_FORMS, self._text, self._text)
        for number in (str(number) for number in numbers_in(self._text) if number not in used):
            yield self._gap(self._text.find(number), *needing(number, forms, self._slots))

    def unnamed(self) -> Iterator[Gap]:
        """A thing that can be drawn, that no call speaks of, and that is not where the game is."""
        text = without_the_place(self._text)
        for found in re.finditer(rf"(?:\b(\w+) |^)(?!my|your|his|her)(?={OBJECT})", text, re.I):
            words = nouns_at(found[2].rpartition(" of ")[2])  # of loaves of bread, the bread
            looks, before = appearance(" ".join(words)), (found[1] or "").lower()
            if (
                looks.look not in library()
                or before in _WHERE
                or self._is_named(words)
                or says(rf"{words[-1]}\Ws\b", text)
            ):
                continue
            goals = ("defeat", "talk") if looks.is_creature else ("collect" if looks.is_small else "reach", "use")
            is_told = before not in _PASSED and re.search(_IMPERATIVE, text[: found.end()], re.I)
            forms = allowed({verb: "thing" for verb in (*goals * bool(is_told), "there")}, self._text, self._text)
            yield self._gap(found.end(), forms, {"thing": name_slots(" ".join(words))["thing"]})


def demanded_of_an_edit(plan: Plan, index: int) -> list[Gap]:
    return list(_Part(plan, index).demanded(True))


def gaps_in(plan: Plan) -> list[Gap]:
    """One call often fills several, so the vaguer sorts are looked for only where there is no other."""
    gaps = list[Gap]()
    for part in (_Part(plan, index) for index in range(len(plan))):
        if all(said.verb != "cannot" for said in part.here):
            found = [gap for gap in part.demanded(False) if all(gap.forms != other.forms for other in gaps)]
            found = [*found, *part.commanded()] or [*chain(part.unnumbered(), part.unnamed())][:1]
            gaps += [gap for gap in found if gap.pattern]
    return gaps
