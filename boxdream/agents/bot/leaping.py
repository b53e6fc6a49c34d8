"""Getting to what no walk reaches: a best-first search over hops, each tried in the world itself."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator
from itertools import count

from boxdream.agents.bot.footholds import DOUBT, Footholds
from boxdream.agents.bot.hopping import Hop, hop
from boxdream.agents.bot.play import Interrupted, Mark, Play
from boxdream.agents.bot.shapes import STEP, bounds, place
from boxdream.agents.bot.travel import travel
from boxdream.engine.entity import Entity

PATIENCE, PATIENCE_IN_MOTION = 14, 150  # tries that bring it no nearer; the second is where timing may matter
DELAYS = (18, 36, 60, 90)  # ticks


class _Leap:
    def __init__(self, play: Play, target: Entity) -> None:
        self.play, self.target, self.footholds = play, target.id, Footholds(play, target)
        self.queue: list[tuple[float, int, Mark, int | None, int, Hop | None]] = []
        self.order, self.visits, self.nearest, self.tries = count(), Counter[object](), math.inf, 0
        self.timed = (play.void and any(play.has(e, "on_tick") for e in play.actors)) or self.footholds.moving.any()

    def run(self) -> bool:
        play = self.play
        self._branch()
        while self.queue and self.tries < (PATIENCE_IN_MOTION if self.timed else PATIENCE) and not play.spent:
            entry = *_, mark, row, end, plan = heapq.heappop(self.queue)
            play.rewind(mark)
            self.tries, feared, throws = self.tries + 1, len(play.lore.feared), play.throws
            try:
                if self._try(row, end, plan):
                    if not end and self._has_arrived():
                        return True
                    self._branch()
            except Interrupted:
                if play.state.outcome != "lose" and (play.throws == throws or self._is_the_culprit()):
                    raise
            if len(play.lore.feared) > feared:  # it knows better now
                heapq.heappush(self.queue, entry)
        return False

    def _is_the_culprit(self) -> bool:
        return bool(self.play.culprit and self.play.culprit.id == self.target)

    def _has_arrived(self) -> bool:
        target = self.play.state.entities.get(self.target)
        return not (target and self.play.is_there(target)) or bounds(self.play.player).touches(bounds(target), 0.011)

    def _try(self, row: int | None, end: int, plan: Hop | None) -> bool:
        play, footholds = self.play, self.footholds
        if not (goal := play.state.entities.get(plan.end if plan else self.target)):
            return not end
        if not plan:
            return travel(play, goal)
        if row is None and end and not plan.spring and play.state.view != "side":
            travel(play, goal, lambda: bounds(play.player).gap(bounds(goal)) < 0.8)
        return hop(play, footholds.legs, plan, bool(footholds.moving[end] or (row and footholds.moving[row])))

    def _branch(self) -> None:
        play, footholds = self.play, self.footholds
        row, (x, y, z) = footholds.under(play), play.player.position
        self.visits[where := row or (x // 3, y // 3)] += 1
        if self.visits[where] > (6 if self.timed else 1):
            return
        mark, again, onward = play.mark(), 4 * (self.visits[where] - 1), footholds.onward(play, row)
        if onward and onward[0][0] < self.nearest - 0.5:
            self.nearest, self.tries = onward[0][0], 0
        if play.state.view != "side" and z > footholds.tops[0, 5] - STEP and (row is not None or len(self.visits) > 1):
            heapq.heappush(self.queue, (again, next(self.order), mark, row, 0, None))
        for length, end in onward:
            for extra, plan in self._hops(end):
                heapq.heappush(self.queue, (length + again + extra, next(self.order), mark, row, end, plan))

    def _hops(self, end: int) -> Iterator[tuple[float, Hop]]:
        """The ways to make one jump, each with a cost that puts the likely ones first."""
        play, footholds = self.play, self.footholds
        entity, z = footholds.entities[end], play.player.position[2]
        plain = Hop(entity.id, onto=bool(end))
        if end and any(
            bounds(e).gap(bounds(entity)._replace(half_x=0.4, half_y=0.4)) == 0
            and abs(e.position[2] - footholds.tops[end, 5]) < STEP
            for e in play.hazards()
        ):
            return
        if footholds.tops[end, 5] - z > footholds.legs.height:
            below = (e for e in footholds.springs if abs(e.position[2] - z) < STEP and play.gap(e) < DOUBT)
            for i, spring in enumerate(sorted(below, key=lambda e: math.dist(place(e), place(entity)))[:2]):
                yield 3 * i - DOUBT / 2, plain._replace(spring=spring.id)
        yield 0, plain
        yield 3, plain._replace(high=True)
        for i, delay in enumerate(DELAYS if self.timed else ()):
            yield 2 + 2 * i, plain._replace(delay=delay)


def leap(play: Play, target: Entity) -> bool:
    """Returns whether it is now touching the target. Entities from before the call are stale after it."""
    trail, play.trail = play.trail, None
    try:
        return _Leap(play, target).run()
    finally:
        play.trail = trail
