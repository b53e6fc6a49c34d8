"""The state in words, for models that read a prompt: who is in view, and who has fallen."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from PIL import ImageColor

from boxdream.renderer.compiler.compile import STILL
from boxdream.renderer.compiler.maps import ControlMaps, Surface
from boxdream.scene import Box, Pose

MOST_PHRASES, LONGEST_LOOK = 10, 60
_NUMBERS = ("a", "two", "three", "four", "five", "six", "many")
_COLORS = {"red": "#c22", "orange": "#e82", "yellow": "#ed3", "green": "#3a4", "blue": "#36c", "purple": "#84b"}
_COLORS |= {"brown": "#742", "black": "#111", "grey": "#888", "white": "#eee"}
WORDS = (*_NUMBERS, *_COLORS, "an", "fallen", "open", "moving", "attacking", "people", "walls", "ground")
_SWATCHES = np.array([ImageColor.getrgb(code) for code in _COLORS.values()]) / 255


def look_in_words(look: str) -> str:
    return look[:LONGEST_LOOK].replace("_", " ")


def _traits(box: Box) -> tuple[str, str, str]:
    """What comes before the look, the look, and what comes after."""
    color = list(_COLORS)[np.square(_SWATCHES - box.color).sum(axis=1).argmin()] if box.color else ""
    before, after = "", "moving" if np.linalg.norm(box.velocity) >= STILL else ""
    if box.pose == Pose.DEAD:
        before, after = ("fallen", "lying still on the ground") if box.progress >= 1 else ("", "falling down")
    elif box.pose == Pose.OPEN:
        before = "open"
    elif box.pose == Pose.ATTACK:
        after = "attacking"
    return f"{before} {color}", look_in_words(box.look), after


def _phrase(count: int, before: str, look: str, after: str) -> str:
    if count > 1:
        look = "people" if look == "person" else look + ("es" if look.endswith(("s", "x", "ch", "sh")) else "s")
    words = " ".join(f"{before} {look} {after}".split())
    return f"{'an' if count == 1 and words[:1] in 'aeiou' else _NUMBERS[min(count, len(_NUMBERS)) - 1]} {words}"


def in_view(frames: Iterable[ControlMaps]) -> str:
    """Each entity as it was last seen. What fills most of the picture comes first, after the fallen."""
    areas, last, walls = Counter[int](), dict[int, Box](), False
    for maps in frames:
        front = np.where((maps.layers[0] < 0) & (maps.surface == Surface.PLAIN), maps.owner, maps.layers[0])
        for index, area in zip(*np.unique(front[front >= 0], return_counts=True), strict=True):
            box = maps.scene.boxes[index]
            areas[box.id], last[box.id] = areas[box.id] + area, box
        walls = walls or bool((maps.surface == Surface.WALL).any())
    boxes = sorted((last[id_] for id_, _ in areas.most_common()), key=lambda box: box.pose != Pose.DEAD)
    phrases = [_phrase(count, *traits) for traits, count in Counter(map(_traits, boxes)).items()]
    return ", ".join(phrases[:MOST_PHRASES] + ["walls"] * walls) or "open ground"


def prompt_for(look: str, frames: Iterable[ControlMaps]) -> str:
    """`look` is the user's own prompt."""
    return f"{look.strip().rstrip('.')}. In view: {in_view(frames)}.".removeprefix(". ")
