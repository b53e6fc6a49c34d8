"""Holding a model to the words of a request: which calls, numbers and names a part may use."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files
from itertools import takewhile

from boxdream.agents.author.plan import phrases
from boxdream.agents.author.plan.appearance import appearance
from boxdream.agents.author.plan.names import PLAYER, singular
from boxdream.agents.author.plan.phrases import NAMING, Call, Forms, Statement
from boxdream.agents.author.plan.places import places_named, without_the_place
from boxdream.agents.author.plan.request import numbers_in, quotations
from boxdream.looks import BOX

Plan = Mapping[str, list[Statement]]  # by the part of the request
CUES, EDIT_CUES = (
    tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))
    for name in ("cues.toml", "edit_cues.toml")
)
NO_THINGS = {own for word in (*CUES["no_things"].split(), PLAYER) for own in (word, singular(word))}
_NOT_A_COMMAND = r"(?:if|when|once|not|n.t|never|without|they|it|he|she|that|which|can|will|may|could) (?:you |i )?$"
OBJECT = r"(?:the|an?|all|every|each|some|another|both|your|my|his|her|their|its|\d+) (?:the |\d+ )*((?:[\w-]+ ?){1,4})"
FREE_KEYS = "bcghijklmnopqtuxyz123456789"
_FILLERS = {"when", PLAYER, "the", "a", "is", "to", "of", "in", "it", "you", "and", "have", "say", "for", "with"}
_TIMED = ("time_limit", "survive", "appears", "every", "seconds")
_MEASURED = ("hp", "hurts", "heals", "worth", "score", "hurt", "heal")
_UNITS = re.compile(r"(hp|health|hit|point|damage|li(fe|ves)|heart|blow|strike|shot|time|swing|chop)s?\b", re.I)


def says(words: str, text: str) -> re.Match[str] | None:
    return re.search(rf"(?:(?<!\w)|(?=n't))(?:{words})", text, re.I)


def words_of(text: str) -> list[str]:
    return [singular(word) for word in re.findall(r"[^\W\d_]+", text)]


def allowed(forms: Forms, part: str, request: str) -> Forms:
    gates = ((CUES["allowed"], part), (CUES["allowed_anywhere"], request))
    return {v: form for v, form in forms.items() if all(says(cues.get(v, ""), text) for cues, text in gates)}


def rule_pattern(effects: Forms, slots: Mapping[str, str], part: str, before: str = "") -> str:
    """Its cause may be in the part `before`."""
    causes = {v: form for v, form in phrases.CAUSES.items() if says(CUES["causes"].get(v, ""), f"{before} {part}")}
    effects = {verb: form for verb, form in effects.items() if says(CUES["effects"].get(verb, ""), part)}
    return phrases.rule_pattern(causes, effects, slots)


def _is_a_heading(part: str) -> bool:
    """Such as "Prison break." It names the place, and no thing."""
    words = words_of(part)
    is_short = len(words) <= 3 and part.endswith((".", "!", ":")) and not numbers_in(part) and places_named(part, [])
    return bool(is_short) and not any(commands_in(part)) and not any(appearance(word).is_creature for word in words)


def part_pattern(forms: Forms, effects: Forms, slots: Mapping[str, str], part: str, request: str) -> str:
    slots, own = {**text_slots(part), **slots}, name_slots(part)["thing"]
    if own and slots.get("thing") and not says(CUES["pronouns"], part):  # a goal is then about a thing of its own
        slots |= {f"{verb} thing": own for verb in ("collect", "defeat", "use", "talk", "reach")}
    if any(appearance(word).is_creature for word in words_of(part)) and not says(r"(they|he|she|it)\b", part) and own:
        slots["chases thing"] = own
    if part != request and _is_a_heading(part):
        return "none[(][)]"
    rule = rule_pattern(effects, slots, part) if says(CUES["allowed"]["when"], part) else ""
    return phrases.statements_pattern(allowed(forms, part, request), slots, rule)


def text_slots(part: str) -> dict[str, str]:
    """What is said is what the part quotes, and a key is one that it names."""
    keys = re.findall(r"\bpress\w* (?:the )?(?:key )?“?(\w)\b|\b(\w)”? (?:key|button)\b", part.lower())
    quoted = quotations(part)
    return {
        "key": "|".join(key for pair in keys for key in pair if key and key in FREE_KEYS),
        "text": phrases.one_of(quoted) or phrases.TEXT,
        "reword text": phrases.one_of(quoted[-1:] if not says("instead of “", part) else quoted[:1]) or phrases.TEXT,
    }


def spoken_of(names: Mapping[str, str], text: str) -> dict[str, int]:
    """For each name whose description has words that `text` has, how many."""
    own = set(words_of(text)) | {word for word, others in CUES["also_called"].items() if says(others, text)}
    own |= {stem for word in own for stem in (word.removesuffix("ing"), word.removesuffix("ed"))}
    shared = {name: len(own.intersection(words_of(about)) - _FILLERS) for name, about in names.items()}
    return {name: count for name, count in shared.items() if count}


def _spelt(text: str) -> list[str]:
    return re.findall(r"[a-z]{2,20}", unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower())


def _has_a_look(word: str) -> bool:
    return word == BOX or appearance(word).look != BOX


def _nouns(text: str) -> list[str]:
    """Words that have a look, plurals, and those that follow an article or a number. Of one or two words, any."""
    words = [word for word in _spelt(text) if NO_THINGS.isdisjoint([word, singular(word)])]
    objects = re.findall(rf"\b(?={OBJECT})", text, re.I)
    phrased = {word for phrase in objects for word in nouns_at(" ".join(_spelt(phrase)))}
    phrased |= {singular(word) for word in re.findall(CUES["before_a_noun"], text.lower())}
    phrased |= {singular(word) for word in words if word.endswith("s") or len(text.split()) < 3}
    return [
        word
        for word in words
        if _has_a_look(word) or (singular(word) in phrased and not re.search(CUES["no_thing_ends"], word))
    ]


def name_slots(text: str, more: Iterable[str] = ()) -> dict[str, str]:
    """A model that can write only a request's own nouns cannot bring in a thing that nobody spoke of."""
    nouns = _nouns(without_the_place(text)) + [noun for noun, words in CUES["implied"].items() if says(words, text)]
    words = [word if word in nouns else "" for word in _spelt(text)]
    runs = [words[i : i + size] for size in (2, 3) for i in range(len(words) - size + 1)]
    runs = [run for run in runs if all(run) and (_has_a_look(run[-1]) or not appearance(run[0]).is_creature)]
    names = [*nouns, *map(" ".join, runs), *more]  # a spider problem is only spiders
    sorts = "|".join(sorted({*re.findall(r"(\w+) ones?\b", text.lower()), *phrases.COLORS} & {*_spelt(text)}))
    name = phrases.one_of(own for name in names for own in (singular(name), name))
    name = f"(({sorts}) )?({name})" if sorts and name else name
    mine = {f"{verb} thing": "|".join(filter(None, [name, PLAYER])) for verb in ("hp", "dies", "hurt", "shoots")}
    ridden = phrases.one_of(singular(own) for own in names if appearance(singular(own).rpartition(" ")[2]).is_vehicle)
    return dict.fromkeys(NAMING, name) | mine | {"drive thing": ridden or name}


def is_a_unit(word: str) -> bool:
    """So a number before it counts no things."""
    return word in ("second", "level") or bool(_UNITS.match(word))


def _measures(first: str, second: str) -> set[str]:
    """What a number may be, by the two words after it. "3 health potions" are things, and so may "3 hearts" be."""
    if first.startswith("second"):
        return {"seconds"}
    if not first:
        return {"bare"}
    if not _UNITS.match(first):
        return {"count"} if first == "of" or first not in NO_THINGS else {"bare", "count"}
    is_thing = first.startswith("heart") or (second and singular(second) not in NO_THINGS and not _UNITS.match(second))
    return {"amount", "count"} if is_thing else {"amount"}


def number_slots(part: str, request: str) -> dict[str, str]:
    """Nor can it invent a number or misplace one, if it has only a part's own, each where its unit fits."""
    uses: dict[str, set[str]] = {}
    for number in map(str, [*numbers_in(part), 1]):
        for words in re.findall(
            rf"\b(?:{number}{'|one' * (number == '1')})\b[ -]?(?:more |extra )?(\w*) ?(\w*)", part.lower()
        ):
            uses.setdefault(number, set()).update(_measures(*words))
    uses |= {"1": {"amount"}} if says("single|(an?|your|my) (life|heart|point|hit|blow)", part) else {}
    uses |= {"2": {"count"}} if says("both|twice|double", part) and "2" not in uses else {}

    def those(*measures: str) -> str:
        return "|".join(number for number, own in uses.items() if own.intersection(measures))

    things = [n for n, own in uses.items() if own & {"count", "bare"} and n != "1"]  # "one side" counts no things
    slots = {"n": those("count", "bare"), "count": "|".join([*things, "all"])}
    slots["there count"] = (
        slots["count"] if says("there", part) else "|".join([*(n for n in things if "count" in uses[n]), "all"])
    )
    slots |= dict.fromkeys(("buy n", "sells n"), slots["n"] or "|".join(map(str, numbers_in(request))))
    slots |= {f"{verb} n": those("amount", "bare") for verb in _MEASURED}
    slots |= {f"{verb} n": slots[f"{verb} n"] or slots["n"] for verb in ("worth", "score")}
    owned = re.findall(r"\b(?:has|have|got|with) (?:only |just )?(\d+)", part, re.I)  # so it is no damage
    slots["hurts n"] = "|".join(n for n in slots["hurts n"].split("|") if n not in owned)
    return slots | {f"{verb} n": those("seconds") for verb in _TIMED}


def commands_in(part: str) -> Iterator[tuple[re.Match[str], list[str], list[str]]]:
    """Each, with the words of its thing and the goals that would obey it."""
    for command, verbs in CUES["commands"].items():
        for found in re.finditer(rf"\b(?:{command}) {OBJECT}", part, re.I):
            if (words := nouns_at(found[1])) and not says(_NOT_A_COMMAND, part[: found.start()]):
                yield found, words, verbs


def nouns_at(text: str) -> list[str]:
    return list(takewhile(lambda word: word not in NO_THINGS, words_of(text)))


def is_about(said: Call, words: list[str]) -> bool:
    return any(word in words for slot in (*NAMING, "look", "place") for word in words_of(said.slots.get(slot, "")))
