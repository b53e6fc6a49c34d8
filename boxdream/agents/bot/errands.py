"""What is worth trying from where the bot stands, and how likely each errand looks. Costs are in metres of walking."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from boxdream.agents.bot.footholds import Legs
from boxdream.agents.bot.pilot import Errand
from boxdream.agents.bot.play import Play
from boxdream.agents.bot.pushing import lies_on
from boxdream.agents.bot.shapes import STEP, along, bounds, number, place, traits_of
from boxdream.agents.bot.steering import turn_to
from boxdream.engine.entity import Entity
from boxdream.looks import WALL

REST, LONG_WAIT, LONGEST_WAIT = 15, 60, 310  # seconds
FEARED, LAST_RESORT = 150, 200  # metres
FEW = 8  # of a kind, that are each tried by itself
FAR, NAMED = 40, 20  # metres: the furthest that counts; what a mention on the screen is worth


class Option(NamedTuple):
    errand: Errand
    doubt: float  # grows with each try of its sort that comes to nothing
    way: float = 0.0
    kind: str = ""
    traits: str = ""  # what tells its target from others of that kind
    leap: float | None = None  # the further doubt in getting there by jumps, if the player can jump
    fear: float = 0.0  # the further doubt, once its kind has done harm

    @property
    def sort(self) -> tuple[object, ...]:
        errand = self.errand
        return self.kind, self.traits, errand.key, errand.seconds, errand.onto, errand.leaping


def by_leaps(option: Option) -> list[Option]:
    """What to try once a walk has failed."""
    if option.leap is None or option.errand.leaping:
        return []
    return [option._replace(errand=option.errand._replace(leaping=True), doubt=2 * option.doubt + option.leap)]


def _is_named(play: Play, entity: Entity) -> bool:
    told = " ".join([play.state.hud, *play.state.messages]).lower()
    return any(
        isinstance(name, str) and len(name) > 2 and name.lower() in told
        for name in map(entity.fields.get, ("kind", "label"))
    )


def _way(play: Play, entity: Entity) -> float:
    if play.driving:
        return play.gap(entity) / 2 + max(abs(turn_to(play, place(entity))) - 60, 0) / 2
    return min(play.gap(entity), FAR + play.gap(entity) / 20)


def _touch(play: Play, entity: Entity, peers: int) -> float:
    """The doubt in going up to it. Without a hook of its own, the player's, a follower's or `tick` may notice."""
    if play.has(entity, "on_touch"):
        return 0
    if play.has(entity, "on_tick"):
        return 80 if "speed" in entity.fields else 25
    return 4 * min(peers, 20) + (20 if play.friends or play.has(play.player, "on_touch") else 80)


def _with(play: Play, entity: Entity, peers: int, nearest: bool) -> Iterator[tuple[Errand, float]]:
    """`peers` is the number of its kind."""
    id_, hooks, is_feared = entity.id, play.hooks.get(entity.id, []), entity.fields["kind"] in play.lore.feared
    is_passing = play.driving and bounds(play.player).touches(bounds(entity))
    if ("on_touch" in hooks or nearest or peers <= 4) and not is_passing:
        yield Errand(id_), _touch(play, entity, peers)
    if play.driving:
        return
    yield from ((Errand(id_, key), 0) for hook, key in (("on_use", "e"), ("on_hit", "f")) if hook in hooks)
    is_game = number(entity, "hp", 0) > 0 and "on_hit" not in hooks
    for key in sorted({key for _, key in play.state.actions} - {"space", "f" * ("on_hit" in hooks)}):
        if is_game:
            yield Errand(id_, key), 0 if key == play.lore.weapon or is_feared else 10
        elif nearest:
            yield Errand(id_, key), 15 if "on_use" in hooks else 50 if hooks else 120 + 4 * min(peers, 20)


def _visits(play: Play, peers: Counter[str]) -> Iterator[Option]:
    seen, jumps = set[str](), Legs(play).once > 0 and not play.driving
    for entity in sorted(play.others, key=play.gap):
        kind, is_plain = entity.fields["kind"], entity.id not in play.hooks
        if kind in play.lore.pushed or "shooter" in entity.fields or (is_plain and _is_scenery(entity)):
            continue
        if not (errands := list(_with(play, entity, peers[kind], kind not in seen))):
            continue
        seen.add(kind)
        is_high = play.void or max(entity.position[2], play.player.position[2]) > STEP
        may_leap = jumps and (not is_plain or (is_high and not entity.fields.get("solid")))
        is_named, traits = _is_named(play, entity), traits_of(entity) if peers[kind] > FEW else str(entity.id)
        for errand, doubt in errands:
            is_the_aim = is_named and not (errand.key or {"on_use", "on_hit"} & {*play.hooks.get(entity.id, ())})
            yield Option(
                errand._replace(leaping=play.state.view == "side" and play.void),
                doubt / 4 if is_the_aim else doubt,
                _way(play, entity) - NAMED * is_named,
                kind,
                f"{traits} {play.driving}",
                LAST_RESORT * (not is_high) if may_leap else None,
                0 if errand.key else FEARED / (1 + 3 * is_named),
            )


def _is_scenery(entity: Entity) -> bool:
    return entity.fields.get("look") == WALL or entity.terrain


def _pushes(play: Play, peers: Counter[str], done: Collection[Errand]) -> Iterator[Option]:
    crates = [e for e in play.others if e.fields["kind"] in play.lore.pushed]
    for mark in play.others if crates else ():
        kind, is_plain = mark.fields["kind"], mark.id not in play.hooks
        if kind in play.lore.pickups or kind in play.lore.pushed or "speed" in mark.fields:
            continue
        if is_plain and (peers[kind] > 6 or _is_scenery(mark)):
            continue
        doubt = 0 if _is_named(play, mark) else 10 * is_plain + (mark.size[2] > STEP) * (10 + 30 * peers[kind])
        doubt += 30 * any(lies_on(crate, mark) for crate in crates)
        for crate in (crate for crate in crates if not lies_on(crate, mark)):
            is_placed = any(errand.target == crate.id and errand.onto for errand in done)
            way = (play.gap(crate) + math.dist(place(crate), place(mark))) / 2
            yield Option(
                Errand(crate.id, onto=mark.id), doubt + 120 * is_placed, way, crate.fields["kind"], str(crate.id)
            )


def _waits(play: Play) -> Iterator[Option]:
    alive = any("on_tick" in hooks for hooks in play.hooks.values())
    if play.timed or alive:
        yield Option(Errand(seconds=3), 45)
        yield Option(Errand(seconds=REST), 130)
        yield Option(Errand(seconds=LONGEST_WAIT if play.timed else LONG_WAIT), 150)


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


def options(play: Play, done: Collection[Errand]) -> Iterator[Option]:
    state, here = play.state, place(play.player)
    if state.choices:
        yield from _answers(play)
        return
    peers = Counter(e.fields["kind"] for e in play.others)
    if play.speed:
        yield from _visits(play, peers)
        yield from _pushes(play, peers, done)
    yield from _waits(play)
    allowed = {key for name, key in state.actions if name in (state.hints or ())}
    yield from (Option(Errand(key=key, seconds=0.5), 30) for key in sorted(allowed))
    if play.driving and play.player.fields.get("inventory"):
        yield Option(Errand(key="e", seconds=0.1), 110)
    if play.speed and (play.timed or play.has(play.player, "on_tick")):
        ways = (0, 1), (1, 0), (-1, 0), (0, -1)
        yield from (
            Option(Errand(along(here, way, FAR)), 100 if play.driving else LAST_RESORT, traits=str(way)) for way in ways
        )
