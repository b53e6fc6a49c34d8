"""What is worth trying from where the bot stands, and how likely each errand looks. Costs are in metres of walking."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from boxdream.agents.bot.footholds import Legs
from boxdream.agents.bot.pilot import Errand
from boxdream.agents.bot.play import Play
from boxdream.agents.bot.shapes import STEP, along, bounds, place
from boxdream.agents.bot.steering import turn_to
from boxdream.engine.entity import Entity
from boxdream.looks import WALL

REST, LONG_WAIT, LONGEST_WAIT = 15, 60, 310  # seconds
LAST_RESORT = 200  # metres
FAR, NAMED = 40, 20  # metres: the furthest that counts; what a mention on the screen is worth


class Option(NamedTuple):
    errand: Errand
    doubt: float  # grows with each try of its sort that comes to nothing
    way: float = 0.0
    kind: str = ""
    traits: str = ""  # what tells its target from others of that kind
    leap: float | None = None  # the further doubt in getting there by jumps, if the player can jump

    @property
    def sort(self) -> tuple[object, ...]:
        errand = self.errand
        return self.kind, self.traits, errand.key, errand.seconds, errand.onto, errand.leaping


def by_leaps(option: Option) -> list[Option]:
    """What to try once a walk has failed."""
    if option.leap is None or option.errand.leaping:
        return []
    return [option._replace(errand=option.errand._replace(leaping=True), doubt=2 * option.doubt + option.leap)]


def _traits(entity: Entity) -> str:
    return repr(sorted((name, v) for name, v in entity.fields.items() if isinstance(v, str | int)))


def _way(play: Play, entity: Entity, told: str) -> float:
    names = (name for name in map(entity.fields.get, ("kind", "label")) if isinstance(name, str) and len(name) > 1)
    if play.driving:
        return play.gap(entity) / 2 + max(abs(turn_to(play, place(entity))) - 60, 0) / 2
    return (
        min(play.gap(entity), FAR + play.gap(entity) / 20) - NAMED * any(name.lower() in told for name in names)
    )


def _with(play: Play, entity: Entity, keys: list[str], peers: int, nearest: bool) -> Iterator[tuple[Errand, float]]:
    """`peers` is the number of its kind."""
    id_, hooks, kind = entity.id, play.hooks.get(entity.id, []), entity.fields["kind"]
    if play.driving and bounds(play.player).gap(bounds(entity)) < 2:  # it is there, or about to be
        return
    if "on_touch" in hooks:
        yield Errand(id_), 150 * (kind in play.lore.feared)
    elif nearest or peers <= 4:  # the player's own hook, or `tick`, may notice it
        sought = play.has(play.player, "on_touch") or play.friends
        doubt = (
            25 + 55 * ("speed" in entity.fields) if "on_tick" in hooks else 40 + 4 * min(peers, 20) + 40 * (not sought)
        )
        yield Errand(id_), doubt + 150 * (kind in play.lore.feared)
    if not play.driving:
        yield from ((Errand(id_, key), 0) for hook, key in (("on_use", "e"), ("on_hit", "f")) if hook in hooks)
        alive = "hp" in entity.fields and "on_hit" not in hooks and entity.fields["hp"] != 0
        for key in keys if nearest or alive else ():
            if not (key == "f" and "on_hit" in hooks):
                doubt = 15 if "on_use" in hooks else 50 if hooks else 90 + 4 * min(peers, 20)
                yield Errand(id_, key), 10 * (key != play.lore.weapon and not play.is_feared(entity)) if alive else doubt


def _pushes(play: Play) -> Iterator[Option]:
    crates = [e for e in play.others if e.fields["kind"] in play.lore.pushed]
    marks = [e for e in play.others if crates and not e.fields.get("solid") and "speed" not in e.fields]
    peers = Counter(e.fields["kind"] for e in marks)
    marks = [
        e
        for e in marks
        if e.fields["kind"] not in play.lore.pickups and (e.id in play.hooks or peers[e.fields["kind"]] < 7)
    ]
    covered = {(crate.id, mark.id) for crate in crates for mark in marks if bounds(crate).touches(bounds(mark))}
    for mark in (e for e in marks if e not in crates and not any(e.id == id_ for _, id_ in covered)):
        for crate in crates:
            doubt = 30 * (mark.id not in play.hooks) + 20 * (mark.size[2] > 0.5)
            doubt += 80 * any(crate.id == id_ for id_, _ in covered)
            way = (play.gap(crate) + math.dist(place(crate), place(mark))) / 2
            yield Option(Errand(crate.id, onto=mark.id), doubt, way, crate.fields["kind"], str(crate.id))


def _waits(play: Play) -> Iterator[Option]:
    alive = any("on_tick" in hooks for hooks in play.hooks.values())
    if play.timed or alive:
        hunted = bool(play.threats(math.inf))
        yield Option(Errand(seconds=3), 45)
        yield Option(Errand(seconds=REST), 70 if hunted else 130)
        yield Option(Errand(seconds=LONGEST_WAIT if play.timed else LONG_WAIT), 80 if hunted else 300)


def _answers(play: Play) -> Iterator[Option]:
    """A number in a choice may be a price. One that it has just become able to pay is as good as untried."""
    owned = [
        value for value in (*play.state.game.values(), *play.player.fields.values()) if type(value) in (int, float)
    ]
    for i, text in enumerate(play.state.choices):
        price = max(map(int, re.findall(r"\d{1,9}", text)), default=0)
        is_payable = 0 < price <= max(owned, default=0)
        way = i / 10 - math.log1p(price) * is_payable
        yield Option(Errand(key=str(i + 1), seconds=0.05), 0, way, traits=f"{text} {is_payable}")


def options(play: Play) -> Iterator[Option]:
    state, here = play.state, place(play.player)
    if state.choices:
        yield from _answers(play)
        return
    keys, told = sorted({key for _, key in state.actions} - {"space"}), " ".join([state.hud, *state.messages]).lower()
    peers, seen, leaping = (
        Counter(e.fields["kind"] for e in play.others),
        set[str](),
        state.view == "side" and play.void,
    )
    jumps = Legs(play).once > 0 and not play.driving
    for entity in sorted(play.others, key=play.gap):
        kind, is_plain = entity.fields["kind"], entity.id not in play.hooks
        if (
            kind in play.lore.pushed
            or "shooter" in entity.fields
            or (is_plain and (entity.fields.get("look") == WALL or entity.terrain))
        ):
            continue
        for errand, doubt in _with(play, entity, keys, peers[kind], kind not in seen):
            high = play.void or max(entity.position[2], play.player.position[2]) > STEP
            leap = (
                LAST_RESORT * (not high)
                if jumps and (not is_plain or (high and not entity.fields.get("solid")))
                else None
            )
            yield Option(
                errand._replace(leaping=leaping),
                doubt,
                _way(play, entity, told),
                kind,
                _traits(entity) * (peers[kind] > 1),
                leap,
            )
        seen.add(kind)
    yield from _pushes(play)
    yield from _waits(play)
    yield from (Option(Errand(key=key, seconds=0.5), 30) for key in sorted({key for _, key in state.actions}))
    if play.driving and play.player.fields.get("inventory"):
        yield Option(Errand(key="e", seconds=0.1), 60)
    if play.timed or play.has(play.player, "on_tick"):
        ways = (0, 1), (1, 0), (-1, 0), (0, -1)
        yield from (Option(Errand(along(here, way, FAR)), LAST_RESORT, traits=str(way)) for way in ways)
