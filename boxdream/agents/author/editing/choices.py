"""Which of the world's messages and counters, and which colours and settings, a part of an edit speaks of."""

import re
from collections.abc import Mapping

from boxdream.agents.author.editing.outline import Outline
from boxdream.agents.author.editing.passages import messages
from boxdream.agents.author.plan.cues import EDIT_CUES, says, spoken_of, words_of
from boxdream.agents.author.plan.phrases import COLORS
from boxdream.agents.author.plan.request import numbers_in, quotations, unquoted
from boxdream.looks.words import material_named

MOST_SHOWN = 12  # of the world's constants, rules or messages, for one part
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]


def most_spoken(about: Mapping[str, str], part: str) -> list[str]:
    scores = spoken_of(about, part)
    most = max(scores.values(), default=0)
    return [name for name in scores if scores[name] == most][:MOST_SHOWN]


def messages_in(part: str, outline: Outline) -> dict[str, str]:
    """Those that it may reword, by their numbers. A quotation of one is enough to find it."""
    quoted = quotations(part)
    if not (says("message|text", part) or (quoted and says(EDIT_CUES["rewords"], part))):
        return {}
    found = {str(i): own for i, own in enumerate(messages(outline.code), 1)}
    cited = [i for i, own in found.items() if any(old.lower() in own.words.lower() for old in quoted[:-1])]
    endings = tuple(spoken_of({"win": "win", "lose": "lose"}, part))
    about = {i: f"{own.about} {own.words}" for i, own in found.items() if own.about.endswith(endings or "")}
    chosen = cited[:MOST_SHOWN] or most_spoken(about, unquoted(part))
    return {i: f"{found[i].about.strip()} “{found[i].words[:40]}”" for i in chosen}


def _colors(part: str, outline: Outline) -> list[str]:
    """Not those that tell which thing is meant, nor gold that is money."""
    any_color, words = "|".join(COLORS), unquoted(part).lower().replace("golden", "gold")
    words = re.sub(rf"\b(\d+|more|less|no|my) ({any_color})|\b(the|of) ({any_color}) \w", "", words)
    kinds = [] if says("paint|colou?r", part) else outline.looks
    return [color for color in COLORS if color not in kinds and says(rf"{color}\b", words)]


def choices_in(part: str, outline: Outline) -> dict[str, list[str]]:
    """By slot. More than 40 pushes are 41, and the third fall is 3."""
    counts = [
        n + bool(says(f"(more than|over|exceeds?) {n}", part))
        for n in numbers_in(part)
        if not says(f"{n} seconds", part)
    ]
    counts += [i for i, word in enumerate(_ORDINALS, 1) if says(rf"{word}\b", part)]
    setting = {
        slot: [own for own, cue in cues.items() if says(cue, part)] for slot, cues in EDIT_CUES["setting"].items()
    }
    return setting | {
        "color": _colors(part, outline),
        "material": [own for word in words_of(unquoted(part)) if (own := material_named(word))],
        "counter": [outline.counters[own] for own in spoken_of({name: name for name in outline.counters}, part)],
        "count n": list(map(str, counts)),
    }
