"""The places that a new world can be in."""

import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files
from typing import NamedTuple


class Place(NamedTuple):
    ground: str
    walls: str
    inside: list[str]
    outside: list[str] = []  # noqa: RUF012
    fence: str | None = None
    floor: str | None = None
    roof: str | None = None
    glow: str = "white"  # of the lights under a roof
    height: float = 2.6  # of its walls
    lamps: str | None = None
    hours: list[str] = ["noon", "afternoon", "sunset"]  # noqa: RUF012
    weather: str | None = None
    hero: str = "adventurer"
    words: str = ""  # for it, besides its name


_LISTED = tomllib.loads(files(__package__).joinpath("places.toml").read_text(encoding="utf-8"))
PLACES = {name: Place(**fields) for name, fields in _LISTED.items()}


_WORDS = {name: "|".join([*[name] * (name != "house"), *place.words.split()]) for name, place in PLACES.items()}


def places_named(request: str, otherwise: Iterable[str] = PLACES) -> list[str]:
    """Those of the first sentence that names any. Snow covers any other."""
    for sentence in re.split(r"[.;!?]", request):
        if named := [name for name in PLACES if re.search(rf"\b(?:{_WORDS[name]})\b", sentence, re.I)]:
            return ["snow"] if "snow" in named else named
    return list(otherwise)


def without_the_place(text: str) -> str:
    """A game that is "in a cave" has no cave among its things."""
    where = r"\b(?:in|on|at|inside|along|across|around|through) (?:an?|the) (?:\w+ )?"
    where += r"|\b(?:setting|place|location):(?: an?| the)? |(?:^|(?<=[.!?] ))"
    return re.sub(rf"(?:{where})(?:{'|'.join(_WORDS.values())})\b", "", text, flags=re.I)
