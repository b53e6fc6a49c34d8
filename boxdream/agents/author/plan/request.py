"""An English request, made easy for a small model: in short parts, with numbers in digits and times in seconds."""

import math
import re

MOST_PARTS = 16
_SMALL = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_UNITS = {word: value for value, word in enumerate(f"one {_SMALL} eighteen nineteen".split(), 1)}
_TENS = {word: 10 * i for i, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2)}  # noqa: SIM905
HEALTH = "hp|health points?|health|hit points?|life points?|points? of (?:life|health|blood)|lives|life|hearts?"
_QUOTED = r"“[^”]*”"
_REWRITES = (  # in this order
    (r"(\w+)\u2019(t|s|m|re|ll|ve|d)", lambda word, ending: f"{word}'{ending}"),
    (r"(do|does|ca|should|wo|is|are|must|could|would)nt", lambda verb: f"{verb}n't"),
    (
        rf"({'|'.join(_TENS)})(?:[ -]({'|'.join(list(_UNITS)[:9])}))?",
        lambda tens, unit: _TENS[tens] + _UNITS.get(unit, 0),
    ),
    (rf"({'|'.join(list(_UNITS)[1:])})", lambda unit: _UNITS[unit]),
    (r"half a dozen", lambda: 6),
    (r"(?:(\d+)|an?|one) (dozen|hundred)", lambda n, unit: int(n or 1) * (12 if unit == "dozen" else 100)),
    (r"a (?:couple|pair) of(?! (?:boots|shoes|gloves|glasses))", lambda: 2),
    (r"half a minute", lambda: "30 seconds"),
    (r"(?:(\d+)|a|one) (?:and a half minutes|minutes? and a half)", lambda n: f"{int(n or 1) * 60 + 30} seconds"),
    (r"(\d+):([0-5]\d)", lambda minutes, seconds: f"{int(minutes) * 60 + int(seconds)} seconds"),
    (
        r"(?:(\d+(?:\.\d+)?)|a|one)[ -]?(?:full |whole )?min(?:ute)?s?",
        lambda n: f"{round(float(n or 1) * 60)} seconds",
    ),
    (r"(\d+) ?(?:s|secs?)", lambda n: f"{n} seconds"),
    (rf"(\d+) ({HEALTH}) for me", lambda n, unit: f"I have {n} {unit}"),
    (r"(?:one|a single) (hit|blow|strike|shot)(?! point)", lambda unit: f"1 {unit}"),
    (
        rf"(\d+|one) (?:out )?of (?:my |your |the )?(\d+) ({HEALTH})(?: (?:per|a|an|each|with each|on) (?!\d)\w+)?",
        lambda some, whole, unit: f"{some.replace('one', '1')} {unit}, and I have {whole} {unit}",
    ),
)
_IDLE = (
    rf"{_QUOTED}|\b(?:level|stage|floor|room|phase|step) \d\b|(?<![\w(])\d\)|\b\d (?:things|changes)\b"
    r"|\b(?:instead of|rather than|not|currently) (?:just |only |the )?\d+\b|\bfrom \d+(?= (?:\w+ )?to \d)"
    r"|\b\d+(?= (?:\w+ )?(?:is|are) (?:\w+ )?too )"
)
_CLAUSE = r"(?:then|and|but|while|finally|[Ll]evel|[io]n (?:level|the second))\b"
_BREAK = re.compile(
    r"(?:(?<=to level \d,)|(?<=to level \d:)|(?<=to the second level,)|(?<=to the second,)) |"
    rf"(?<=[.!?;]) |(?<=[.!?]”) |(?<=,) (?={_CLAUSE})|(?<!and)(?<!only) (?=(?:and )?(?:only )?then,? \w)"
)


def plain(request: str) -> str:
    """On one line, with quotation marks that need no escape. A line of a list becomes a sentence."""
    lines = [
        re.sub(r"^\s*(?:[-*•]|\d+[.)])\s+", "", line).strip() for line in request.lstrip("\ufeff").strip().splitlines()
    ]
    ended = [f"{line}." if line[-1].isalnum() else line for line in lines[:-1] if line] + lines[-1:]
    text = re.sub(r"[\s\\\x00-\x1f\x7f]+", " ", " ".join(ended)).strip()
    text = (
        re.sub(r"(?<!\w)['\u2018](\w.{0,100}?)['\u2019](?!\w)", r"“\1”", text) if not re.search('["“]', text) else text
    )
    return re.sub(r'["„«「“] ?([^"“”»」]*?) ?["“”»」]', r"“\1”", text).replace('"', "")


def quotations(text: str) -> list[str]:
    return [quoted[1:-1] for quoted in re.findall(_QUOTED, text)]


def unquoted(text: str) -> str:
    return re.sub(_QUOTED, "", text)


def _in_digits(text: str) -> str:
    for words, rewrite in _REWRITES:
        text = re.sub(
            rf"\b{words}\b",
            lambda found, rewrite=rewrite: str(rewrite(*((said or "").lower() for said in found.groups()))),  # type: ignore[misc]
            text,
            flags=re.I | re.A,
        )
    return text


def parts_of(request: str) -> list[str]:
    """What is quoted stays as it is, and in one piece."""
    parts = [""]
    for i, piece in enumerate(re.split(f"({_QUOTED})", request)):
        first, *more = [piece] if i % 2 else _BREAK.split(_in_digits(piece))
        parts[-1:] = [parts[-1] + first, *more]
    for i in range(len(parts) - 1, 0, -1):
        if re.match(r"(?:if|when|whenever|once)\b[^,.]*,?$", parts[i - 1], re.I) and parts[i].startswith("then"):
            parts[i - 1 : i + 1] = [f"{parts[i - 1]} {parts[i]}"]
    parts = list(dict.fromkeys(filter(None, map(str.strip, parts))))
    size = math.ceil(len(parts) / MOST_PARTS) or 1
    return [" ".join(parts[i : i + size]) for i in range(0, len(parts), size)]


def without_idle_numbers(text: str) -> str:
    """The 2 of "level 2" is only a name, and that of "3 instead of 2" is what there was."""
    return re.sub(_IDLE, "", text, flags=re.I)


def numbers_in(text: str) -> list[int]:
    """Those that a plan must account for."""
    found = re.findall(r"(?<![\w.])[1-9][0-9]{0,3}(?![0-9D]|[.][0-9]|st|nd|rd|th|d\b)", without_idle_numbers(text))
    return list(dict.fromkeys(map(int, found)))
