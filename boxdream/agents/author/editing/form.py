"""Holding a model to the words of an edit and to the world: what it is shown, and what each part may say."""

import re
from collections.abc import Iterable

from boxdream.agents.author.editing.amounts import amounts_in, is_relative
from boxdream.agents.author.editing.choices import MOST_SHOWN, choices_in, messages_in, most_spoken
from boxdream.agents.author.editing.outline import Outline
from boxdream.agents.author.editing.passages import written_rules
from boxdream.agents.author.plan import phrases
from boxdream.agents.author.plan.appearance import appearance
from boxdream.agents.author.plan.cues import (
    EDIT_CUES,
    allowed,
    name_slots,
    number_slots,
    rule_pattern,
    says,
    spoken_of,
    text_slots,
    words_of,
)
from boxdream.agents.author.plan.names import PLAYER
from boxdream.agents.author.plan.phrases import Forms, one_of
from boxdream.agents.author.writing.source import text

FORMS = {**phrases.GOALS, **phrases.FACTS, **phrases.CHANGES}


def wishes_in(part: str) -> list[str]:
    """Cues are read in each part alone, so one that asks for two things is better as two."""
    return [part] if says(r"(if|when|whenever|once)\b|“", part) else re.split(EDIT_CUES["next_wish"], part)


class Part:
    def __init__(self, outline: Outline, parts: list[str], index: int, is_loose: bool = False) -> None:
        """If it `is_loose`, a call needs no cue word, though its names and numbers are still the request's."""
        self._is_loose = is_loose
        self._outline, self._request, self._so_far = outline, " ".join(parts), " ".join(parts[: index + 1])
        self.text, self._before = parts[index], " ".join(parts[max(index - 1, 0) : index])
        self._cues = f"{self._before} {self.text}" if re.match(EDIT_CUES["leans"], self.text, re.I) else self.text
        self.amounts = amounts_in(self.text, index == len(parts) - 1)
        self.rules = {str(i): text(own)[3:] for i, (own, _) in enumerate(written_rules(outline.code), 1)}
        self.messages = messages_in(self.text, outline)
        self._held = self._holders()
        self.fields = self._fields()
        self.constants = most_spoken({name: name for name in outline.constants}, self._so_far) if self.amounts else []
        self.slots = number_slots(self.text, self._request) | text_slots(self.text) | self._names() | self._choices()
        self.forms = self._forms()

    def _holders(self) -> list[str]:
        """Those that the request has spoken of, or else all that have rules."""
        outline = self._outline
        me = [PLAYER] * bool(says(EDIT_CUES["me"], self._so_far))
        groups = [word for word in EDIT_CUES["foes"] if word in words_of(self._so_far) and outline.foes]
        spoken = [*outline.spoken_of(self._so_far), *groups]
        strangers = (word for word in words_of(self._so_far) if word not in groups and not outline.spoken_of(word))
        if not says(EDIT_CUES["more_of"], self._so_far) and any(appearance(word).is_creature for word in strangers):
            spoken += outline.active  # "the boss" may be any of them
        return list(dict.fromkeys([*spoken, *me])) if spoken else [*outline.active, PLAYER]

    def _fields_of(self, holder: str) -> set[str]:
        """Anything can be given a size, hit points, a speed or damage."""
        own = self._outline.numbers(holder) if holder in (*self._outline.looks, PLAYER) else ["count"]
        return {*own, "hp", "damage", "size", "speed"}

    def _fields(self) -> list[str]:
        names = {field: field for holder in self._held for field in sorted(self._fields_of(holder))}
        cues = EDIT_CUES["not_the_field"].items()
        wrong = [field for field, (cue, but) in cues if says(cue, self.text) and not says(but, self.text)]
        found = spoken_of(names, self.text) or spoken_of(names, self._before) or [*names] * self._is_loose
        return [field for field in found if field not in wrong] if self.amounts else []

    def _names(self) -> dict[str, str]:
        """Only what is being added may have a name that the world lacks."""
        said, known = name_slots(self._so_far), one_of(name for name in self._held if name != PLAYER)
        tinted = re.findall(rf"\b(?:{'|'.join(phrases.COLORS)}) (?:{known})\b", self._so_far.lower()) if known else []
        new = said["thing"] if says(EDIT_CUES["more_of"], self._so_far) else ""

        def among(names: Iterable[str]) -> str:
            return "|".join(filter(None, [one_of([*names, *tinted]), new]))

        return {slot: "|".join(filter(None, [known, way])) for slot, way in said.items()} | {
            "holder": among(self._held),
            "remove holder": among(name for name in self._held if name != PLAYER),
            "set holder": among(name for name in self._held if self._fields_of(name).intersection(self.fields)),
            "look": said["thing"],
            "hurt thing": PLAYER,
        }

    def _choices(self) -> dict[str, str]:
        choices = choices_in(self.text, self._outline) | {
            "amount": self.amounts,
            "field": self.fields,
            "constant": self.constants,
            "message": list(self.messages),
            "rule": most_spoken(self.rules, self.text),
            "speed n": [amount for amount in self.amounts if amount.isdecimal()],
        }
        return {slot: one_of(own) for slot, own in choices.items()}

    def _is_each_time(self) -> bool:
        is_step = self.amounts and all(map(is_relative, self.amounts)) and {*self.fields} != {"damage"}
        return bool(is_step and says(EDIT_CUES["each_time"], self.text))

    def _forms(self) -> Forms:
        if re.match(EDIT_CUES["unchanged"], self.text, re.I):
            return {}
        if self._is_loose:
            return FORMS
        has_goals = says(EDIT_CUES["allowed_anywhere"]["goals"], self._request)
        barred = ["says"] * bool(self.messages and says(EDIT_CUES["rewords"], self.text))
        barred += ["hp"] * ("hp" not in self.fields) + ["set", "constant"] * self._is_each_time()
        return {
            verb: form
            for verb, form in {**allowed(FORMS, self._cues, self._request), **phrases.SETTING}.items()
            if says(EDIT_CUES["allowed"].get(verb, ""), self._cues) and (has_goals or verb not in phrases.GOALS)
            if verb not in barred
        }

    @property
    def rule(self) -> str:
        """A goal that must wait for another is no rule, and nor is a door that must wait."""
        is_besides = says(EDIT_CUES["wins_besides"], self._request) and not says(EDIT_CUES["wins_too"], self._request)
        barred = ["win"] * bool(is_besides and not says(r"after \d+ seconds", self.text))
        barred += ["say"] * ("says" not in self.forms and bool(self.messages))
        barred += ["open"] * bool(says("n't open|not open|only open|opens? only|until|unless", self.text))
        barred += ["set", "constant"] * (not says(EDIT_CUES["each_time"], self.text))
        effects = {verb: form for verb, form in phrases.EFFECTS.items() if verb not in barred}
        slots = self.slots | {
            "constant": one_of(own for own in self.constants if own in self._outline.code.constants())
        }
        slots["field"] = one_of(own for own in self.fields if own in ("speed", "jump_height", "damage", "reach"))
        if self._is_loose:
            return phrases.rule_pattern(phrases.CAUSES, effects, slots)
        return rule_pattern(effects, slots, self.text, self._before) if self.forms else ""

    @property
    def pattern(self) -> str:
        return phrases.statements_pattern(self.forms, self.slots, self.rule) if self.forms else "none[(][)]"


def shown(outline: Outline, parts: list[Part]) -> str:
    """Only what the request may bear on, since reading is most of a small model's time."""
    request, fields = " ".join(part.text for part in parts), {field for part in parts for field in part.fields}
    spoken = outline.spoken_of(request)
    lines = [outline.describe(PLAYER, fields), *(outline.describe(name, {*fields, "count"}) for name in spoken)]
    others = [name for name in outline.active if name not in spoken]
    lines += [f"also: {', '.join(others[: MOST_SHOWN * 2])}"] * bool(others)
    for part in parts:
        lines += [f"{name} = {outline.constants[name]:g}" for name in part.constants]
        lines += [f"message {i}: {about}" for i, about in part.messages.items()]
        if "delete_rule" in part.forms:
            lines += [f"rule {i}: {part.rules[i]}" for i in part.slots["rule"].split("|") if i]
    return "\n".join(dict.fromkeys(lines))
