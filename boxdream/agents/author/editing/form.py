"""Holding a model to the words of an edit and to the world: what it is shown, and what each part may say."""

import re
from collections.abc import Mapping

from boxdream.agents.author.editing.amounts import amounts_in
from boxdream.agents.author.editing.outline import Outline
from boxdream.agents.author.editing.passages import messages, written_rules
from boxdream.agents.author.plan import phrases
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
from boxdream.agents.author.plan.request import numbers_in, quotations
from boxdream.agents.author.writing.hooks import has_code
from boxdream.agents.author.writing.source import text
from boxdream.looks.words import material_named

FORMS = {**phrases.GOALS, **phrases.FACTS, **phrases.CHANGES}
MOST_SHOWN = 12  # of the world's constants, rules or messages, for one part
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]


def _most_spoken(about: Mapping[str, str], part: str) -> list[str]:
    scores = spoken_of(about, part)
    return [name for name in scores if scores[name] == max(scores.values())][:MOST_SHOWN]


class Part:
    def __init__(self, outline: Outline, parts: list[str], index: int) -> None:
        self._outline, self._request, self._so_far = outline, " ".join(parts), " ".join(parts[: index + 1])
        self.text, self._before = parts[index], " ".join(parts[max(index - 1, 0) : index])
        self._cues = f"{self._before} {self.text}" if re.match(EDIT_CUES["leans"], self.text, re.I) else self.text
        self.amounts = amounts_in(self.text, index == len(parts) - 1)
        self.rules = {str(i): text(own)[3:] for i, (own, _) in enumerate(written_rules(outline.code), 1)}
        self.messages = self._messages()
        self.fields = self._fields()
        self.constants = _most_spoken({name: name for name in outline.constants}, self._so_far) if self.amounts else []
        self.slots = number_slots(self.text, self._request) | text_slots(self.text) | self._names() | self._choices()
        self.forms = self._forms()

    def _messages(self) -> dict[str, str]:
        """Those that it may reword. A quotation of one is enough to find it."""
        found, quoted = dict(enumerate(messages(self._outline.code), 1)), quotations(self.text)
        if not (quoted or says("message|text", self.text)) or not says(
            f"{EDIT_CUES['rewords']}|message|text", self.text
        ):
            return {}
        cited = [str(i) for i, own in found.items() if any(old.lower() in own.words.lower() for old in quoted[:-1])]
        about = {str(i): f"{own.about} {own.words}" for i, own in found.items()}
        ending = [word for word in ("win", "lose") if spoken_of({word: word}, self.text)]
        about = {i: own for i, own in about.items() if not ending or found[int(i)].about.endswith(tuple(ending))}
        chosen = cited[:MOST_SHOWN] or _most_spoken(about, re.sub("“.*?”", "", self.text))
        return {i: f"{found[int(i)].about.strip()} “{found[int(i)].words[:40]}”" for i in chosen}

    def _fields(self) -> list[str]:
        own = [field for name in (PLAYER, *self._outline.looks) for field in self._outline.numbers(name)]
        names = {field: field for field in (*own, "hp", "damage", "size")}
        wrong = [
            field
            for field, (cue, but) in EDIT_CUES["not_the_field"].items()
            if says(cue, self.text) and not says(but, self.text)
        ]
        found = spoken_of(names, self.text) or spoken_of(names, self._before)
        return [field for field in found if field not in wrong] if self.amounts else []

    def _names(self) -> dict[str, str]:
        """Only what is being added may have a name that the world lacks."""
        known = one_of([*self._outline.looks, *(word for word in EDIT_CUES["foes"] if word in words_of(self._so_far))])
        said = name_slots(self._so_far)
        slots = {slot: "|".join(filter(None, [known, way])) for slot, way in said.items()}
        tinted = one_of(re.findall(rf"\b(?:{'|'.join(phrases.COLORS)}) (?:{known})\b", self._so_far.lower()))
        new = said["thing"] if says(EDIT_CUES["allowed"]["add"], self._so_far) else ""
        holders = "|".join(filter(None, [known, tinted, new]))
        mine = "|".join(filter(None, [holders, PLAYER]))
        return slots | {"holder": mine, "remove holder": holders, "look": said["thing"], "hurt thing": PLAYER}

    def _colors(self) -> list[str]:
        """Not those that tell which thing is meant, nor gold that is money."""
        words = re.sub("“.*?”", "", self.text).lower().replace("golden", "gold")
        kinds = [] if says("paint|colou?r", words) else self._outline.looks
        meant = [color for color in phrases.COLORS if color not in kinds and says(rf"{color}\b", words)]
        return [color for color in meant if not says(rf"(\d+|more|less|no|my) {color}|(the|of) {color} \w", words)]

    def _choices(self) -> dict[str, str]:
        part, words = self.text, words_of(re.sub("“.*?”", "", self.text))
        counts = [*numbers_in(part), *(i for i, word in enumerate(_ORDINALS, 1) if word in words)]
        counts = [n + bool(says(f"(more than|over|exceeds?) {n}", part)) for n in counts]
        choices = {
            "amount": self.amounts,
            "field": self.fields,
            "constant": self.constants,
            "message": self.messages,
            "rule": _most_spoken(self.rules, part),
            "color": self._colors(),
            "material": filter(None, map(material_named, words)),
            "counter": [self._outline.counters[own] for own in spoken_of({n: n for n in self._outline.counters}, part)],
            "count n": map(str, counts),
            **{
                slot: [own for own, cue in cues.items() if says(cue, part)]
                for slot, cues in EDIT_CUES["setting"].items()
            },
        }
        return {slot: one_of(own) for slot, own in choices.items()}

    def _forms(self) -> Forms:
        if re.match(EDIT_CUES["unchanged"], self.text, re.I):
            return {}
        has_goals = says(EDIT_CUES["allowed_anywhere"]["goals"], self._request)
        is_reworded = self.messages and says(EDIT_CUES["rewords"], self.text)
        return {
            verb: form
            for verb, form in {**allowed(FORMS, self._cues, self._request), **phrases.SETTING}.items()
            if says(EDIT_CUES["allowed"].get(verb, ""), self._cues) and (has_goals or verb not in phrases.GOALS)
            if not (verb == "says" and is_reworded) and (verb != "hp" or verb in self.fields)
        }

    @property
    def rule(self) -> str:
        """A goal that must wait for another is no rule, and nor is a door that must wait."""
        is_besides = says(EDIT_CUES["wins_besides"], self._request) and not says(EDIT_CUES["wins_too"], self._request)
        barred = ["win"] * bool(is_besides and not says(r"after \d+ seconds", self.text)) + ["say"] * (
            "says" not in self.forms and bool(self.messages)
        )
        barred += ["open"] * bool(says("n't open|not open|only open|opens? only|until|unless", self.text))
        effects = {verb: form for verb, form in phrases.EFFECTS.items() if verb not in barred}
        return rule_pattern(effects, self.slots, self.text, self._before) if self.forms else ""

    @property
    def pattern(self) -> str:
        return phrases.statements_pattern(self.forms, self.slots, self.rule) if self.forms else "none[(][)]"


def shown(outline: Outline, parts: list[Part]) -> str:
    """Only what the request may bear on, since reading is most of a small model's time."""
    request, fields = " ".join(part.text for part in parts), {field for part in parts for field in part.fields}
    spoken = spoken_of({name: f"{name} {look}" for name, look in outline.looks.items()}, request)
    lines = [outline.describe(PLAYER, fields), *(outline.describe(name, {*fields, "count"}) for name in spoken)]
    others = [name for name in outline.looks if name not in spoken and has_code(outline.code, name, r"\bon_\w+")]
    lines += [f"also: {', '.join(others[: MOST_SHOWN * 2])}"] * bool(others)
    for part in parts:
        lines += [f"{name} = {outline.constants[name]:g}" for name in part.constants]
        lines += [f"message {i}: {about}" for i, about in part.messages.items()]
        if "delete_rule" in part.forms:
            lines += [f"rule {i}: {part.rules[i]}" for i in part.slots["rule"].split("|") if i]
    return "\n".join(dict.fromkeys(lines))
