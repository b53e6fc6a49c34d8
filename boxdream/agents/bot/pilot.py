"""The bot's hands: one errand at a time. If it is killed on the way, it goes back a little and tries otherwise."""

import math
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from boxdream.agents.bot.dodging import DASH, dodge, free_runs
from boxdream.agents.bot.driving import stop
from boxdream.agents.bot.fighting import defend, in_reach, is_spared, strike
from boxdream.agents.bot.leaping import leap
from boxdream.agents.bot.play import Interrupted, Play
from boxdream.agents.bot.pushing import let_settle, push
from boxdream.agents.bot.shapes import Point, along, bounds, dot, heading, number, place, spot
from boxdream.agents.bot.steering import face, keys_to
from boxdream.agents.bot.travel import dangers, followers, travel
from boxdream.engine.entity import Entity
from boxdream.engine.inputs import RATE

RETRIES, LONGEST_FIGHT, LONGEST_STAY = 8, 60 * RATE, 15 * RATE  # the first is at one spot; the others are ticks


class Errand(NamedTuple):
    """Go to an entity or a point, and press `key` there, or touch it. With neither, stay alive for `seconds`."""

    target: int | Point | None = None
    key: str = ""
    seconds: float = 0.0
    onto: int = 0  # the entity to push the target to
    leaping: bool = False


class Pilot:
    def __init__(self, play: Play) -> None:
        self.play = play

    def run(self, errand: Errand, enough: Callable[[], bool] = lambda: False) -> bool:
        """Returns whether it was done. `enough` cuts a wait short."""
        play, lost_at, tries = self.play, -math.inf, 0
        trail = play.trail = [play.mark()]
        end, play.boldness = play.state.tick + errand.seconds * RATE, 1
        while True:
            feared, play.culprit = len(play.lore.feared), None
            play.wasted.clear()
            with suppress(Interrupted):
                return self._go(errand) if errand.target else self._stay(errand.key, end, enough)
            culprit = play.culprit
            if play.state.outcome != "lose" or not culprit or (culprit.id == errand.target and not errand.key):
                return True
            tries, lost_at = (0, play.state.tick) if play.state.tick > lost_at + 2 * RATE else (tries + 1, lost_at)
            if len(play.lore.feared) == feared:
                if tries >= RETRIES or len(trail) == 1 < tries + ("speed" not in culprit.fields) * 2:
                    return False
                play.boldness = play.random.uniform(0.3, 1.5)
            del trail[max(len(trail) - 1 - tries, 1) :]
            play.rewind(trail[-1])

    def _stay(self, key: str, end: float, enough: Callable[[], bool]) -> bool:
        play, looked = self.play, self.play.state.tick
        if key:
            if key == "e" and play.driving:
                stop(play)
            play.do(key)
        while play.state.tick < end:
            self.bide()
            if play.state.tick - looked > 2 * RATE:
                looked = play.state.tick
                play.wasted -= Counter(dict.fromkeys(play.wasted, DASH))  # a foe may have become mortal
                if enough():
                    break
        return True

    def bide(self) -> None:
        """Stay alive for a few ticks."""
        play = self.play
        threats = [] if play.driving else dangers(play)
        if not (defend(play) or (threats and dodge(play, threats, []))):
            play.do("wait", DASH)

    def _go(self, errand: Errand) -> bool:
        play, key = self.play, errand.key
        if isinstance(errand.target, tuple):
            return travel(play, spot(errand.target))
        entities = play.state.entities
        if not (target := entities.get(errand.target or 0)):
            return True
        if errand.onto:
            return errand.onto not in entities or push(play, target, entities[errand.onto])
        if errand.leaping:
            if not leap(play, target):
                return False
            if not (key and (target := play.state.entities.get(target.id))):
                return True
        if key and key != "e" and "hp" in target.fields:
            return self._fight(target, key)
        return self._use(target, key) if key else self._visit(target)

    def _fight(self, foe: Entity, key: str) -> bool:
        play, end = self.play, self.play.state.tick + LONGEST_FIGHT
        while play.is_there(foe) and number(foe, "hp", 0) > 0 and not is_spared(play, foe):
            close = in_reach(play, foe, key) or travel(play, foe, lambda: in_reach(play, foe, key))
            if not close or play.state.tick > end:
                return False
            if play.is_there(foe):
                strike(play, foe, key)
        return True

    def _use(self, target: Entity, key: str) -> bool:
        play, hook = self.play, "on_hit" if key == "f" else "on_use"
        rivals = [e for e in play.actors if e is not target and play.has(e, hook)]

        def is_nearest() -> bool:
            return (gap := play.gap(target)) < play.reach - 0.3 and all(gap < play.gap(e) - 0.2 for e in rivals)

        if not travel(play, target, is_nearest):
            return False
        face(play, place(target), 10)
        before = place(target)
        play.do(key)
        play.do("wait", 2)
        self._note_a_push(target, key, before)
        return True

    def _visit(self, target: Entity) -> bool:
        play, start = self.play, place(target)
        self._step_off(target)
        if target.fields.get("solid") and not play.driving:
            if not travel(play, target, lambda: bounds(play.player).gap(bounds(target)) < 1):
                return False
            if place(target) == start:
                travel(play, target, lambda: place(target) != start)
                if self._note_a_push(target, "", start):
                    return True
        if not travel(play, target):
            return False
        if not play.is_there(target):
            play.lore.pickups.add(target.fields["kind"])
        elif self._linger(target) and (friends := [e for e in play.actors if e.id in play.friends]):
            beyond = along(
                place(target), heading(place(min(friends, key=play.gap)), place(target)), max(target.size[:2]) / 2 + 2
            )
            travel(play, spot(beyond))  # which draws a follower in, and lets the touch begin anew
            self._linger(target)
            travel(play, target)
        return True

    def _step_off(self, target: Entity) -> None:
        play = self.play
        if play.has(target, "on_touch") and not play.driving and bounds(play.player).touches(bounds(target)):
            ends = free_runs(play)[0][::5, -1]
            furthest = max(ends, key=lambda end: math.dist(end, place(target)))
            for _ in range(RATE):
                if bounds(play.player).touches(bounds(target), 0.1):
                    play.do(keys_to(play, tuple(furthest)))

    def _linger(self, target: Entity) -> bool:
        """While a follower catches up, or a meter fills. Returns whether there was a follower."""
        play, led = self.play, False

        def meters() -> dict[tuple[str, str], float]:
            owners = ("", play.state.game), (target.fields["kind"], target.fields)
            return {(kind, name): v for kind, fields in owners for name, v in fields.items() if type(v) is float}

        end = play.state.tick + (0 if play.driving and "on_tick" not in play.hooks.get(target.id, ()) else LONGEST_STAY)
        while play.state.tick < end:
            before = meters()
            self.bide()
            led |= (coming := bool(followers(play, 0)))
            if not (
                coming or any(v > before.get(key, 0) for key, v in meters().items() if key not in play.lore.restless)
            ):
                break
        return led

    def _note_a_push(self, target: Entity, key: str, before: Point) -> bool:
        """A solid that gives way and then lies still is a crate."""
        play = self.play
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
