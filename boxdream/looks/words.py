"""From an author's words to a look or a material. A wrong thing is worse than a box, so spelling is never guessed at.

A phrase means what its longest known ending does: "old sailing ship" is a ship. English words that the library lacks
are looked up in a table of kinds, made from WordNet, in which a poodle is a dog and a sea horse is no horse.
"""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from boxdream.looks import BOX, WALL
from boxdream.looks.lasting import LASTING
from boxdream.looks.library import FOLDER, library
from boxdream.looks.materials import MATERIALS

KINDS = "kinds.json"
LONGEST = 200  # characters; a longer text names nothing
Color = tuple[float, float, float]
COLORS: dict[str, Color] = {
    word: color
    for words, color in {
        "red 红": (0.82, 0.16, 0.14),
        "green 绿": (0.3, 0.66, 0.24),
        "blue 蓝": (0.2, 0.42, 0.85),
        "yellow 黄": (0.95, 0.83, 0.2),
        "purple 紫": (0.55, 0.27, 0.72),
        "pink 粉": (0.96, 0.56, 0.7),
        "brown 棕": (0.48, 0.3, 0.16),
        "black 黑": (0.12, 0.12, 0.14),
        "white 白": (0.94, 0.94, 0.94),
        "grey gray 灰": (0.55, 0.55, 0.57),
        "gold golden 金": (1.0, 0.8, 0.2),
        "silver 银": (0.78, 0.8, 0.84),
    }.items()
    for word in words.split()
}
_SCENERY = {
    **dict.fromkeys([WALL, "rampart", "墙", "墙壁", "城墙"], WALL),
    **dict.fromkeys([BOX, "block", "cube", "floor", "platform", "slab", "path", "ceiling", "方块", "地板"], BOX),
}
_IRREGULAR = {"people": "person", "children": "child", "mice": "mouse", "geese": "goose", "oxen": "ox"}
_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man"), ("i", "us"))
_JOINTS = {"with", "in", "on", "at", "from", "of", "for", "wearing", "holding", "riding", "carrying", "that", "who"}
_AMOUNTS = {"pile", "heap", "stack", "bunch", "herd", "flock", "pack", "swarm", "piece", "slice", "pair", "patch"}
# One character often ends the word for another thing: a hippopotamus is a river horse. It counts only after these.
_DESCRIBING = {*"的色大小老旧新野飞巨木石铁银只个匹头条把辆棵朵座艘", *COLORS}


class Meaning(NamedTuple):
    look: str = BOX  # a name in the library or in LASTING, or WALL or BOX
    material: str | None = None  # for a wall or a box, and for a look that is given a flat one
    color: Color | None = None
    variant: int | None = None  # from 1
    known: bool = True


def spell(text: str) -> list[str]:
    """Its words, without case or accents. Each Chinese character is one."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[: LONGEST + 1])
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)).casefold()
    return re.findall(r"[\u3400-\u9fff]|\d+|[^\W\d_\u3400-\u9fff]+", re.sub(r"['\u2019]s\b", "", plain))


def _keys(words: Sequence[str]) -> Iterator[str]:
    """The phrase as one word, and then what it may be the plural of."""
    yield (key := "".join(words))
    if words and words[-1] in _IRREGULAR:
        yield "".join(words[:-1]) + _IRREGULAR[words[-1]]
    for plural, singular in _ENDINGS:
        if key.endswith(plural) and not key.endswith("ss") and (plural != "es" or re.search("[sxho]es$", key)):
            yield key.removesuffix(plural) + singular


def _find(table: Mapping[str, str], words: Sequence[str]) -> str | None:
    return next((table[key] for key in _keys(words) if key in table), None)


@cache
def look_words() -> dict[str, str]:
    synonyms = {"".join(spell(word)): name for name, entry in library().items() for word in entry.words}
    lasting = {word: name for name, own in LASTING.items() for word in (name, *own.words)}
    return lasting | synonyms | {name.replace("-", ""): name for name in library()} | _SCENERY


@cache
def _material_words() -> dict[str, str]:
    return {"".join(spell(word)): name for name, own in MATERIALS.items() for word in (name, *own.words.split(","))}


@cache
def _kinds() -> dict[str, str]:
    """A look of "" marks a phrase that does not mean what its last word does."""
    return {word: name for name, words in json.loads((FOLDER / KINDS).read_bytes()).items() for word in words.split()}


def _exact(words: Sequence[str]) -> Meaning | None:
    look, material = _find(look_words(), words), _find(_material_words(), words)
    return Meaning(look or BOX, material) if look or material else None


def _head(words: list[str]) -> list[str]:
    """Of "a knight with a sword", the knight. Of "a pile of apples", the apples."""
    joint = next((i for i, word in enumerate(words) if i and word in _JOINTS), len(words))
    if words[joint : joint + 1] == ["of"] and _AMOUNTS.intersection(_keys(words[joint - 1 : joint])):
        return _head(words[joint + 1 :])
    return words[:joint]


def _described(words: list[str]) -> Meaning | None:
    for start in range(len(words)):
        before, ending = words[:start], words[start:]
        found = _exact(ending)
        if not found and ending[-1] not in _SCENERY and (kind := _find(_kinds(), ending)) is not None:
            return Meaning(kind, color=_color(before)) if kind else None
        if found and found.look in (WALL, BOX):
            material = material_named(" ".join(before)) or found.material
            return Meaning(found.look, material, _color(before))
        if found and (len("".join(ending)) > 1 or not before or before[-1] in _DESCRIBING):
            return found._replace(color=_color(before))
    return None


def _color(words: list[str]) -> Color | None:
    return next((COLORS[word] for word in reversed(words) if word in COLORS), None)


@lru_cache(4096)
def meaning(text: str, written: bool = True) -> Meaning:
    """Words that were not `written` as a look are a kind's name, which is matched exactly or as a synonym."""
    words = spell(text) if len(text) <= LONGEST else []
    found = _exact(words)
    if written and not found:
        number = int(words.pop()) if words and words[-1].isdecimal() else 0
        found = _exact(words) or _described(_head(words))
        if found and found.look in library() and 1 <= number <= library()[found.look].variants:
            return found._replace(variant=number)
    return found or Meaning(known=False)


@lru_cache(4096)
def material_named(text: str) -> str | None:
    words = _head(spell(text)) if len(text) <= LONGEST else []
    spans = ((start, end) for end in range(len(words), 0, -1) for start in range(max(end - 4, 0), end))
    return next(filter(None, (_find(_material_words(), words[start:end]) for start, end in spans)), None)
