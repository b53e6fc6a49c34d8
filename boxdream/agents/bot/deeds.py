"""What the bot does with a thing once it sets out for it: fight it, use it, or touch it and stay a while."""

import math

from boxdream.agents.bot.dodging import DASH, dodge, free_runs
from boxdream.agents.bot.fighting import defend, in_reach, is_spared, strike
from boxdream.agents.bot.play import Play
from boxdream.agents.bot.pushing import let_settle
from boxdream.agents.bot.shapes import Point, along, bounds, dot, heading, number, place, spot
from boxdream.agents.bot.steering import face, keys_to
from boxdream.agents.bot.travel import dangers, travel
from boxdream.engine.entity import Entity
from boxdream.engine.inputs import RATE

LONGEST_FIGHT, LONGEST_STAY = 60 * RATE, 15 * RATE  # ticks


def bide(play: Play) -> None:
    """Stay alive for a few ticks."""
    threats = [] if play.driving else dangers(play)
    if not (defend(play) or (threats and dodge(play, threats, []))):
        play.do("wait", DASH)


def fight(play: Play, foe: Entity, key: str) -> bool:
    end = play.state.tick + LONGEST_FIGHT
    while play.is_there(foe) and number(foe, "hp", 0) > 0 and not is_spared(play, foe):
        close = in_reach(play, foe, key) or travel(play, foe, lambda: in_reach(play, foe, key))
        if not close or play.state.tick > end:
            return False
        if play.is_there(foe):
            strike(play, foe, key)
    return True


def use(play: Play, target: Entity, key: str) -> bool:
    hook = "on_hit" if key == "f" else "on_use"
    rivals = [e for e in play.actors if e is not target and play.has(e, hook)]

    def is_nearest() -> bool:
        return (gap := play.gap(target)) < play.reach - 0.3 and all(gap < play.gap(e) - 0.2 for e in rivals)

    if not travel(play, target, is_nearest):
        return False
    face(play, place(target), 10)
    before = place(target)
    play.do(key)
    play.do("wait", 2)
    _note_a_push(play, target, key, before)
    return True


def visit(play: Play, target: Entity) -> bool:
    start = place(target)
    _step_off(play, target)
    if target.fields.get("solid") and not play.driving:
        if not travel(play, target, lambda: bounds(play.player).gap(bounds(target)) < 1):
            return False
        if place(target) == start:
            travel(play, target, lambda: place(target) != start)
            if _note_a_push(play, target, "", start):
                return True
    if not travel(play, target):
        return False
    if not play.is_there(target):
        play.lore.pickups.add(target.fields["kind"])
    elif _linger(play, target) and (friends := [e for e in play.actors if e.id in play.friends]):
        beyond = along(
            place(target), heading(place(min(friends, key=play.gap)), place(target)), max(target.size[:2]) / 2 + 2
        )
        travel(play, spot(beyond))  # which draws a follower in, and lets the touch begin anew
        _linger(play, target)
        travel(play, target)
    return True


def _step_off(play: Play, target: Entity) -> None:
    if play.has(target, "on_touch") and not play.driving and bounds(play.player).touches(bounds(target)):
        ends = free_runs(play)[0][::5, -1]
        furthest = max(ends, key=lambda end: math.dist(end, place(target)))
        for _ in range(RATE):
            if bounds(play.player).touches(bounds(target), 0.1):
                play.do(keys_to(play, tuple(furthest)))


def _linger(play: Play, target: Entity) -> bool:
    """While a follower catches up, or a meter fills. Returns whether there was a follower."""
    led = False

    def meters() -> dict[tuple[str, str], float]:
        owners = ("", play.state.game), (target.fields["kind"], target.fields)
        return {(kind, name): v for kind, fields in owners for name, v in fields.items() if type(v) is float}

    end = play.state.tick + (0 if play.driving and "on_tick" not in play.hooks.get(target.id, ()) else LONGEST_STAY)
    while play.state.tick < end:
        before = meters()
        bide(play)
        led |= (coming := any(any(play.velocity(e)) for e in play.actors if e.id in play.friends and e is not target))
        if not (coming or any(v > before.get(key, 0) for key, v in meters().items() if key not in play.lore.restless)):
            break
    return led


def _note_a_push(play: Play, target: Entity, key: str, before: Point) -> bool:
    """A solid that gives way and then lies still is a crate."""
    if not target.fields.get("solid") or place(target) == before or "hp" in target.fields:
        return False
    if not let_settle(play, target) or not play.is_there(target):
        return False
    away, moved = (
        dot(heading(place(play.player), before), heading(before, place(target))),
        math.dist(before, place(target)),
    )
    if is_crate := away > 0.5 and moved < 4.5:
        play.lore.pushed[target.fields["kind"]] = key, round(moved, 1) if key or moved > 0.5 else 0
    return is_crate
