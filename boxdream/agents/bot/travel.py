"""Getting to something by the engine's own routes, on foot or at the wheel."""

import math
from collections.abc import Callable

from boxdream.agents.bot.dodging import DASH, WARY, dodge
from boxdream.agents.bot.driving import back_out, drive_to
from boxdream.agents.bot.fighting import can_beat, defend
from boxdream.agents.bot.play import Play
from boxdream.agents.bot.shapes import Point, along, bounds, dot, heading, place
from boxdream.agents.bot.steering import keys_to, step_to, turn_to
from boxdream.engine.entity import Entity
from boxdream.engine.inputs import RATE

ROUTING, DEAD_END = 15, 150  # ticks that take about as long as finding a route, and as finding none
LEASH, LOST = 5.0, 9.0  # metres that a follower may fall behind; any further, and it was not following


def route(play: Play, target: Entity) -> list[Point]:
    """It goes round whatever a touch may set off, unless that is known to be a pickup, and round whoever stands."""

    def is_avoided(other: Entity) -> bool:
        if other is target or not play.is_there(other):
            return False
        if play.is_feared(other):
            return not can_beat(play, other) and ("speed" not in other.fields or play.gap(other) < WARY)
        sprung = play.has(other, "on_touch") and other.fields["kind"] not in play.lore.pickups and not play.driving
        return bool(sprung or (other.fields.get("solid") and "speed" in other.fields)) and not any(play.velocity(other))

    avoided = [e.id for e in play.others if (e.id in play.hooks or "speed" in e.fields) and is_avoided(e)]
    way = [(x, y) for x, y in play.world.ask("route", target.id, *place(target), avoided).json()]
    play.work += ROUTING if way else DEAD_END
    return way


def _stragglers(play: Play) -> list[Entity]:
    """The friends that have fallen behind, and are on their way here."""

    def is_coming(friend: Entity) -> bool:
        velocity = play.velocity(friend)
        return dot(velocity, heading(place(friend), place(play.player))) > 0.5 * math.hypot(*velocity)

    friends = (play.state.entities.get(id_) for id_ in sorted(play.friends))
    return [e for e in friends if e and LEASH < play.gap(e) < LOST and is_coming(e) and not play.is_feared(e)]


def dangers(play: Play, target: Entity | None = None) -> list[Entity]:
    return [e for e in play.threats(WARY) if e is not target and not can_beat(play, e)][:5]


class _Trip:
    def __init__(self, play: Play, target: Entity) -> None:
        self.play, self.target, self.way = play, target, route(play, target)
        self.began = self.planned = self.safe_until = play.state.tick
        self.aim, self.stuck, self.jams, self.stalls, self.waited = place(target), 0, 0, 0, 0
        length = sum(map(math.dist, self.way, [place(play.player), *self.way]))
        self.ticks = RATE * (12 + 3 * length / max(play.speed, 1))

    def run(self, enough: Callable[[], bool] | None) -> bool:
        play, target = self.play, self.target
        while self.way and self.jams < 4 and play.state.tick - self.began - self.waited < self.ticks:
            if not play.is_there(target) or (enough and len(self.way) == 1 and enough()):
                return True
            here, gap = place(play.player), play.gap(target)
            if gap < max(play.speed / RATE * 0.6, 0.1):
                return not target.id or bounds(play.player).touches(bounds(target))
            self._replan(gap)
            if not self._move(here):
                continue
            touching = target.id and gap < 10 and bounds(play.player).touches(bounds(target))
            self.stalls = self.stalls + (play.gap(target) > gap - 0.02) if touching else 0
            if touching and play.driving and play.has(target, "on_touch") and self._is_through():
                return True
            if self.stalls > (0 if play.driving else 8 if "speed" in target.fields else 2):
                return True
            self.stuck = self.stuck + 1 if math.dist(here, place(play.player)) < 0.1 * play.speed / RATE else 0
            if self.stuck > RATE // 3:
                self._unjam()
        return False

    def _is_through(self) -> bool:
        """A turned vehicle's bounds touch sooner than it does."""
        half = self.play.player.size[0] / 2
        return bounds(self.play.player)._replace(half_x=half, half_y=half).touches(bounds(self.target))

    def _replan(self, gap: float) -> None:
        play, tick = self.play, self.play.state.tick
        moved = math.dist(self.aim, place(self.target)) > max(1, gap / 4)
        if tick - self.planned > (RATE // 3 if moved else RATE if play.driving else 3 * RATE):
            way = route(play, self.target)
            self.way, self.planned, self.aim = way or self.way, tick, place(self.target)
            self.jams += not way
        close = max(1 + abs(play.pace) / 4, 2.5) if play.driving else 0.03 + 0.6 * play.speed / RATE
        while len(self.way) > 1 and math.dist(place(play.player), self.way[0]) < close * self._slack():
            del self.way[0]
        lead = min(gap / max(play.speed, 1) / 2, 0.5)
        self.way[-1] = along(place(self.target), play.velocity(self.target), lead)

    def _slack(self) -> float:
        """A vehicle does not turn back for a point that it has only just missed."""
        return 1.7 if self.play.driving and abs(turn_to(self.play, self.way[0])) > 50 and not self.jams else 1

    def _move(self, here: Point) -> bool:
        """Returns whether it kept to the way."""
        play, tick = self.play, self.play.state.tick
        if play.driving:
            drive_to(play, self.way[0])
            return True
        if tick >= self.safe_until:
            self.safe_until, threats = tick + DASH, dangers(play, self.target)
            if defend(play) or (threats and dodge(play, threats, self.way, 1 + (tick - self.began) / RATE / 10)):
                self.safe_until, self.planned = 0, min(self.planned, tick - 3 * RATE + 2 * DASH)
                return False
            if not threats and self.waited < 120 * RATE and any(e is not self.target for e in _stragglers(play)):
                play.do("wait", DASH)
                self.waited += DASH
                return False
        step_to(
            play, self.way[0], 8 if any(play.velocity(self.target)) else 2 + 2 / (math.dist(here, self.way[0]) + 0.1)
        )
        return True

    def _unjam(self) -> None:
        play, here = self.play, place(self.play.player)
        if play.driving:
            back_out(play, self.way[0], RATE + self.jams * RATE // 3)
        else:
            (east, north), side = heading(here, self.way[0]), (-1) ** self.jams
            play.do(keys_to(play, along(here, (north, -east), side)), RATE // 5)
        self.stuck, self.jams, self.planned = 0, self.jams + 1, -3 * RATE


def travel(play: Play, target: Entity, enough: Callable[[], bool] | None = None) -> bool:
    """Until it is on or against the target, or until `enough` holds on the last leg. Returns whether it got there."""
    return _Trip(play, target).run(enough)
