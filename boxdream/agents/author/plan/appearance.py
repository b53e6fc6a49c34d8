"""What a thing's name says of how it looks, and so of what sort of thing it is."""

import tomllib
from importlib.resources import files
from typing import NamedTuple

from boxdream.looks import BOX, WALL
from boxdream.looks.lasting import LASTING
from boxdream.looks.library import first_look, library
from boxdream.looks.materials import MATERIALS
from boxdream.looks.words import COLORS, meaning
from boxdream.scene import Vec3

FLAT: Vec3 = (1.8, 1.8, 0.08)
DOORS = ("door", "gate")
_LISTED = tomllib.loads(files(__package__).joinpath("lookalikes.toml").read_text(encoding="utf-8"))
LOOKALIKES = {word: look for look, words in _LISTED.items() for word in words.split()}
_PEOPLE = (
    *("person", "man", "woman", "soldier", "king", "monk", "witch", "rogue", "adventurer", "farmer", "worker"),
    *("policeman", "businessman", "monster", "shaman"),
)
_VEHICLES = """
ambulance boat bulldozer canoe car cart donkey fire-engine garbage-truck horse longship mech pickup-truck pirate-ship
police-car race-car raft rover sailboat ship sled spaceship speedboat tank taxi tractor train truck tugboat ufo van
"""
_STILL_CREATURES = ("pirate", "vampire")  # their looks have no walk


class Appearance(NamedTuple):
    look: str  # in the library, an effect, a material, or BOX
    color: str | None = None

    @property
    def size(self) -> Vec3:
        if self.look in library():
            return first_look(self.look).size
        return LASTING[self.look].size if self.look in LASTING else (0.8, 0.8, 0.8) if self.look == BOX else FLAT

    @property
    def is_creature(self) -> bool:
        return self.look in _STILL_CREATURES or (self.look in library() and "walk" in first_look(self.look).moving)

    @property
    def is_door(self) -> bool:
        return self.look in DOORS

    @property
    def is_vehicle(self) -> bool:
        return self.look in _VEHICLES.split()

    @property
    def is_small(self) -> bool:
        """It would be carried, and not worked where it stands."""
        fixed = self.is_creature or self.look in ("lever", "button", "chest", "bell", "brazier", "computer", "radio")
        return self.look in library() and not fixed and max(self.size) < 1.35 and sorted(self.size)[1] < 0.95

    @property
    def is_large(self) -> bool:
        return not self.is_creature and max(self.size[:2]) > 2.5


def _look(words: str) -> str | None:
    found, last = meaning(words), words.rpartition(" ")[2]
    if found.look not in (BOX, WALL):
        return found.look if " " in words else LOOKALIKES.get(last, found.look)
    return LOOKALIKES.get(last) or found.material


def appearance(name: str) -> Appearance:
    """A box, if no word of it has a look. A zombie guard is a zombie, and a spike pit is spikes."""
    words = name.replace("_", " ").split()
    color = next((word.replace("golden", "gold") for word in words[:-1] if word in COLORS), None)
    others = [look for word in words[:-1] if word not in COLORS and (look := _look(word))]
    look = _look(" ".join(words))
    if look in (*_PEOPLE, "pirate") or (words and words[-1] == "boss"):
        look = next((own for own in others if own not in _PEOPLE and Appearance(own).is_creature), look)
    if look in MATERIALS:
        look = next(iter(others), look) if words[-1] in LOOKALIKES else look
    return Appearance(look or next(iter(others), BOX), color)


def stand_in(suggested: str, verbs: set[str], color: str | None) -> Appearance:
    """For a name with no look: the one that a model has `suggested`, if it suits what the plan's `verbs` do with it."""
    look = appearance(suggested)._replace(color=color)
    if verbs & {"talk", "says", "lead", "chases", "flees", "attacks", "boss"}:
        fits, otherwise = look.is_creature, "person" if verbs & {"talk", "says", "lead"} else "monster"
    elif verbs & {"collect", "bring", "buy"}:
        fits, otherwise = not (look.is_creature or look.is_large or look.look == BOX), "orb"
    else:
        fits, otherwise = look.look != BOX, "car" if "drive" in verbs else "crate" if verbs & {"use", "defeat"} else BOX
    return look if fits else Appearance(otherwise, color)
