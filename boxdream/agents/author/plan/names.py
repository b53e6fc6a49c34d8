"""One name for each kind, however a model has called it: "the wolves", "grey wolf" and "wolf" are often the same."""

import re
from collections.abc import Iterable, Mapping

import inflection

from boxdream.agents.author.plan.appearance import appearance
from boxdream.agents.author.plan.phrases import GOALS, NAMING, Call, Statement, calls_in, rule_of
from boxdream.looks import BOX

PLAYER = "player"
_ME = ("player", "hero", "me", "you", "self", "myself", "yourself")
_ANY_FOE = ("boss", "enemy", "foe")
_OURS = ("wall", "scenery", "ledge", "shot", "floor", "terrain")  # the kinds that a new world declares for itself
_NO_THINGS = ("time", "timer", "clock", "score", "point", "level", "maze", "labyrinth", "game", "all", "none", "it")
_OF_THE_PLAYER = ("hp", "shoots", "dies", "hurt", "set", "color", "look", "label")
_AT_THE_PLAYER = {"attacks": "chases", "reaches": "touch", "lead": "follows"}
_HARMS = {"deadly", "hurts", "chases", "attacks"}


def singular(name: str) -> str:
    name = re.sub(r"^((the|an?|my|your|all|each|every|any) )+", "", " ".join(name.lower().replace("_", " ").split()))
    if name.endswith("cacti"):
        return f"{name[:-1]}us"
    if name.endswith(("ss", "us", "is", "gas")) or not name.endswith(("s", "men", "mice", "people", "children")):
        return name
    ways = name.removesuffix("s"), inflection.singularize(name), name  # a cookie is no "cooky", and stairs no stair
    return next((way for way in ways if appearance(way).look != BOX), ways[1])


def plural(name: str) -> str:
    return inflection.pluralize(name.replace("_", " "))


def names_in(statements: Iterable[Statement]) -> list[str]:
    calls = calls_in(statements)
    return list(dict.fromkeys(own.slots[slot] for own in calls for slot in own.slots if slot in NAMING))


def _is_short_for(short: str, long: str) -> bool:
    alike = appearance(short).look == appearance(long).look
    return long.endswith(f" {short}") or (long.startswith(f"{short} ") and alike)


class Names:
    def __init__(self, statements: list[Statement], known: Mapping[str, str]) -> None:
        """`known` are the kinds that the world has already, with their looks."""
        said = {name: singular(name) for name in names_in(statements)}
        self._verbs: dict[str, set[str]] = {name: set() for name in said.values()}
        for own in calls_in(statements):
            self._verbs.get(said.get(own.thing, ""), set()).add(own.verb)
        self._known, played = known, [said[own.thing] for own in calls_in(statements) if own.verb == "player_is"]
        self._me = {*_ME, *played}
        self._settled = {name: name if name in (*known, PLAYER) else self._settle(one) for name, one in said.items()}

    def _settle(self, name: str) -> str | None:
        """Nothing for what is no thing, and for a group whose members have their own names."""
        if same := next((kind for kind in self._known if singular(kind) == name), None):
            return same
        if name in self._me or name in _NO_THINGS:
            return PLAYER if name in self._me else "exit" if "reach" in self._verbs[name] else None
        if "add" not in self._verbs[name]:
            look = appearance(name).look
            alike = [kind for kind in self._known if _is_short_for(*sorted((singular(kind), name), key=len))]
            alike = alike or [kind for kind, own in self._known.items() if look != BOX and appearance(own).look == look]
            alike = alike or [kind for kind, own in self._known.items() if f" {name} " in f" {own} "]
            if len(alike) == 1:
                return alike[0]
        fought = [
            own
            for own, verbs in self._verbs.items()
            if own not in (*_ANY_FOE, *self._me) and verbs & {"hp", "boss", "defeat"}
        ]
        fought = [own for own in fought if appearance(own).is_creature]
        if name in _ANY_FOE and fought and self._is_the_same_foe(name, fought[-1]):
            return self._settle(fought[-1])
        longer = [other for other in self._verbs if _is_short_for(name, other)]
        if len(longer) > 1 and self._verbs[name] and self._verbs[name] <= {"there", "use", "collect", "reach"}:
            return None
        if len(longer) == 1 and not self._differ(name, longer[0]):
            return self._settle(longer[0])
        return f"great {name}" if name in _OURS else name

    def _is_the_same_foe(self, word: str, foe: str) -> bool:
        """The boss is the demon, unless each has its own fight."""
        shared = self._verbs[word] & self._verbs[foe] & {"defeat", "hp"}
        return "boss" in self._verbs[foe] or not (
            shared or ("hp" in self._verbs[word] and "defeat" in self._verbs[foe])
        )

    def _differ(self, *pair: str) -> bool:
        first, second = (self._verbs[name] for name in pair)
        wanted = {*GOALS} - {"defeat"}
        clash = any(one & wanted and other & _HARMS for one, other in ((first, second), (second, first)))
        return bool(clash or first & second or (first & {*GOALS} and second & {*GOALS}))

    def _in_call(self, said: Call) -> Call | None:
        if said.verb == "player_is":
            return Call(said.verb, {"look": said.thing})
        slots = {slot: self._settled[name] if slot in NAMING else name for slot, name in said.slots.items()}
        whole = {slot: name for slot, name in slots.items() if name}
        if whole.get("other") == PLAYER != whole.get("thing", PLAYER) and said.verb in _AT_THE_PLAYER:
            return Call(_AT_THE_PLAYER[said.verb], {"thing": whole["thing"]})
        if (
            "other" in whole
            and whole["other"] == whole.get("thing")
            and said.verb in ("needs", "lead", "bring", "push")
        ):
            return Call("follows", {"thing": whole["thing"]}) if said.verb == "lead" else None
        senseless = any(whole.get(slot) == PLAYER for slot in NAMING) and said.verb not in _OF_THE_PLAYER
        return None if senseless or len(whole) < len(slots) else Call(said.verb, whole)

    def settled(self, statements: Iterable[Statement]) -> list[Statement]:
        kept: list[Statement] = []
        for said in statements:
            calls = [own for own in map(self._in_call, calls_in([said])) if own]
            if len(calls) == len(calls_in([said])):
                kept.append(rule_of(said, calls))
        return kept
