"""An English request, made easy for a small model: in short parts, with numbers in digits and times in seconds."""

import math
import re

MOST_PARTS = 16
_SMALL = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_UNITS = {word: value for value, word in enumerate(f"one {_SMALL} eighteen nineteen".split(), 1)}
_TENS = {word: 10 * i for i, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2)}  # noqa: SIM905
_QUOTED = r"“[^”]*”"
_REWRITES = (  # in this order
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
)
_CLAUSE = r"(?:then|and|but|while|finally|[Ll]evel|[io]n (?:level|the second))\b"
_BREAK = re.compile(rf"(?<=[.!?;]) |(?<=[.!?]”) |(?<=,) (?={_CLAUSE})|(?<!and)(?<!only) (?=(?:and )?(?:only )?then\b)")


def plain(request: str) -> str:
    """On one line, with quotation marks that need no escape. A line of a list becomes a sentence."""
    lines = [
        re.sub(r"^\s*(?:[-*•]|\d+[.)])\s+", "", line).strip() for line in request.lstrip("\ufeff").strip().splitlines()
    ]
    ended = [f"{line}." if line[-1].isalnum() else line for line in lines[:-1] if line] + lines[-1:]
    text = re.sub(r"[\s\\\x00-\x1f\x7f]+", " ", " ".join(ended)).strip()
    return re.sub(r'["„«「“] ?([^"“”»」]*?) ?["“”»」]', r"“\1”", text).replace('"', "")


def quotations(text: str) -> list[str]:
    return [quoted[1:-1] for quoted in re.findall(_QUOTED, text)]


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
    parts = list(dict.fromkeys(filter(None, map(str.strip, parts))))
    size = math.ceil(len(parts) / MOST_PARTS) or 1
    return [" ".join(parts[i : i + size]) for i in range(0, len(parts), size)]


def numbers_in(text: str) -> list[int]:
    """Those that a plan must account for. The 2 of "level 2" is only a name."""
    text = re.sub(rf"{_QUOTED}|\b(?:level|stage|floor|room|phase|step) \d\b", "", text, flags=re.I)
    return list(
        dict.fromkeys(map(int, re.findall(r"(?<![\w.])[1-9][0-9]{0,3}(?![0-9D]|[.][0-9]|st|nd|rd|th|d\b)", text)))
    )
