"""What an errand changed, and whether that is progress: a fact that has not held before on the way here."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from boxdream.agents.bot.play import Play

COUNTED = 12  # values of one field that are progress, so that a mere toggle or tally cannot lead the search on
SAVED = 100  # values, if each is the highest yet; and what is taken or killed of a kind, beyond those at the start
_SHOW = {"light", "label", "bar", "look", "color", "pose", "inventory", "speed", "size", "shooter", "player"}
Owners = dict[int, dict[str, Any]]  # the fields of each entity. 0 is `game`, with the rest of the world's state.
Key = tuple[int | str, str]  # an entity or a kind, and a field or a fate


class Change(NamedTuple):
    owner: int
    kind: str
    name: str
    old: Any
    new: Any


def read_facts(play: Play) -> Owners:
    play.world.catch_up()
    play.survey()
    state, saved = play.state, json.loads(play.world.snapshot().decode(errors="replace"))
    world = state.game | {" level": state.level} | {f" {name} is under way": True for name in play.pending}
    for owner, pairs in (("", saved["locals"]), *((part["name"], part["pairs"]) for part in saved["changed"])):
        world |= {
            f" {owner}.{name}": value
            for name, value in zip(pairs[::2], pairs[1::2], strict=True)
            if not isinstance(value, list)
        }
    linked = {
        id_: state.entities[id_].fields | {" links": links}
        for id_, links in play.links.items()
        if id_ in state.entities
    }
    return {0: world} | {id_: entity.fields for id_, entity in state.entities.items()} | linked


def changes(before: Owners, after: Owners) -> Iterator[Change]:
    """An entity that comes or goes has a change in its `kind`, and one that is given also in `carried_by`."""
    for id_ in sorted(before.keys() | after.keys()):
        old, new = before.get(id_, {}), after.get(id_, {})
        if old != new and "shooter" not in (old or new):
            kind = (old or new)["kind"] if id_ else ""
            for name in (
                sorted((old.keys() | new.keys()) - _SHOW) if old and new else ["kind", *["carried_by"] * bool(new)]
            ):
                if old.get(name) != new.get(name):
                    yield Change(id_, kind, name, old.get(name), new.get(name))


class Known:
    """Each value that a field has had on one line of play, and how many of each kind have met each fate."""

    def __init__(self, values: dict[Key, tuple[Any, ...]], allowances: dict[Key, int], census: Counter[str]) -> None:
        self.values, self._allowances, self._census = values, allowances, census
        self.news: list[tuple[Key, str]] = []  # the progress since it was copied

    @classmethod
    def at_first(cls, facts: Owners) -> "Known":
        census = Counter(fields["kind"] for id_, fields in facts.items() if id_)
        return cls({(kind, "kind"): (kind,) for kind in census}, {}, census)

    def copy(self) -> "Known":
        return Known(dict(self.values), dict(self._allowances), self._census)

    def hear(self, change: Change, is_player: bool, is_restless: bool) -> None:
        """`is_restless` is for what has a life of its own, and was not the errand's target."""
        owner, kind, name, old, new = change
        if name == "kind" and new:
            self.note((kind, name), None, new)
        elif name in ("kind", "carried_by") or (name == "hp" and not is_player):
            lessened = name != "hp" or (new or 0) < (old or 0)
            if name == "carried_by":  # only the first time
                lessened = bool(new) and (owner, name) not in self.values
                self.values[owner, name] = ()
            if lessened and not is_player:
                self._count(kind, "hurt" if name == "hp" and new else name)
        elif name != "hp" and not (is_restless and not isinstance(new, bool)):
            self.note((owner, name), old, new)
        elif is_player and name == "hp" and (new or 0) > (old or 0):
            self._count("", "healed", COUNTED // 4)

    def note(self, key: Key, old: Any, new: Any) -> None:
        had = self.values.get(key, (old,))
        if (
            new is None or new in had or (isinstance(new, float) and not new.is_integer())
        ):  # the second is a time, as a rule
            return
        numbers = [value for value in had if isinstance(value, int | float)]
        is_record = isinstance(new, int | float) and all(new > value for value in numbers)
        # What has been saved up and now falls is being spent, and only what that buys is progress.
        is_spending = isinstance(new, int | float) and bool(numbers) and new < max(numbers) > numbers[0]
        if not is_spending and len(had) <= (SAVED if is_record else COUNTED):
            self.values[key] = *had, new
            self.news.append((key, repr(new)))

    def _count(self, kind: str, fate: str, most: int = SAVED) -> None:
        left = self._allowances[kind, fate] = self._allowances.get((kind, fate), most + self._census[kind]) - 1
        if left >= 0:
            self.news.append(((kind, fate), str(left)))
