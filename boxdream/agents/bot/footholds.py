"""The tops of solids as a graph of jumps, and how far each is from a target."""

import math

import numpy as np

from boxdream.agents.bot.play import Play
from boxdream.agents.bot.shapes import STEP, bounds, clearance, number, table
from boxdream.engine.entity import Entity

LEDGE = 0.2  # metres that a body in the air still steps up
SWAY, THROW = 5.0, 7.0  # metres: that a platform may move, and that a spring may throw
DOUBT = 12.0  # metres that a jump counts for, if it needs either
_SPOTS = np.array([(0, 0), (0.8, 0), (-0.8, 0), (0, 0.8), (0, -0.8)])  # on a top, as shares of its half sides
MOST = 600  # footholds, of those nearest to the player or the target


class Legs:
    """What the player's jump can do. An action on Space is taken to add a second jump, until a try shows otherwise."""

    def __init__(self, play: Play) -> None:
        self.twice = any(key == "space" for _, key in play.state.actions)
        self.once = number(play.player, "jump_height", 1) * (play.player.fields.get("falls") is not False)
        self.height, self._gravity = self.once * (1 + 0.9 * self.twice) + LEDGE, max(play.gravity, 0.1)
        self._speed, self._width = play.speed * (1 + 0.3 * self.twice), play.player.size[0]

    def span(self, rise: np.ndarray) -> np.ndarray:
        """The widest gap that it clears to something so much higher. It is negative if that is too high."""
        fall = np.sqrt(2 * np.maximum(self.height - rise, 0) / self._gravity)
        seconds = math.sqrt(2 * self.height / self._gravity) + fall
        return np.where(rise < self.height, self._speed * seconds * 0.92 + self._width / 2, -1)


def _is_someone(play: Play, solid: Entity) -> bool:
    """A platform that moves is wider than it is tall."""
    return "hp" in solid.fields or (play.has(solid, "on_tick") and solid.size[2] > 0.7 * max(solid.size[:2]))


class Footholds:
    """Row 0 stands for the target. `left` is the length of the way to it from each row."""

    def __init__(self, play: Play, target: Entity) -> None:
        self.legs, body, goal = Legs(play), bounds(play.player), bounds(target)
        solids = [e for e in play.others if e.fields.get("solid") and e is not target and not _is_someone(play, e)]
        solids = sorted(solids, key=lambda e: min(body.gap(bounds(e)), goal.gap(bounds(e))))[:MOST]
        self._walls = walls = table(solids)
        self._tall = body.top - body.bottom

        def has_room(top: np.ndarray) -> bool:
            over = walls[(walls[:, 4] < top[5] + self._tall) & (walls[:, 5] > top[5] + STEP)]
            return bool((clearance(top[:2] + _SPOTS * top[2:4], over) > 0).any() or max(top[2:4]) > 2)

        lane = play.state.view == "side"
        kept = [
            e
            for e, top in zip(solids, walls, strict=True)
            if has_room(top) and not (lane and abs(top[1] - body.y) > top[3] + body.half_y)
        ]
        self.entities, self.tops = [target, *kept], table([target, *kept])
        self.tops[0, 5] = goal.bottom - self._tall / 2 * (not self._rests(goal.bottom))
        self.moving = np.array([False, *(play.has(e, "on_tick") or any(play.velocity(e)) for e in kept)])
        harmless = (e for e in play.actors if e.fields["kind"] not in play.lore.feared | play.lore.pickups)
        self.springs = [e for e in harmless if play.has(e, "on_touch") and e is not target and e.size[2] < 1.5]
        springs = table(self.springs)
        self._sprung = np.array(
            [clearance(t[:2], springs[springs[:, 5] < t[5]]) < 2 + THROW / 2 + max(t[2:4]) for t in self.tops]
        )
        self.on_the_floor = not play.void and goal.bottom < STEP
        self.left = self._distances()

    def _rests(self, z: float) -> bool:
        return z < STEP or bool((np.abs(self._walls[:, 5] - z) < 0.1).any())

    def jumps(self, starts: np.ndarray, ends: np.ndarray, moving: np.ndarray, sprung: np.ndarray) -> np.ndarray:
        """What each jump costs beyond its length: nothing, `DOUBT` or infinity. One side has a single row."""
        apart = np.maximum(np.abs(starts[..., :2] - ends[..., :2]) - starts[..., 2:4] - ends[..., 2:4], 0)
        gap, rise = np.hypot(apart[:, 0], apart[:, 1]), ends[..., 5] - starts[..., 5]
        carried = moving & (gap - SWAY <= self.legs.span(rise - SWAY * 0.8))
        thrown = sprung & (rise > self.legs.height) & (rise < THROW) & (gap < THROW)
        return np.where(gap <= self.legs.span(rise), 0, np.where(carried | thrown, DOUBT, math.inf))

    def is_walled(self, start: np.ndarray, end: np.ndarray) -> bool:
        """Whether something between them is too high to jump."""
        walls, low = self._walls, min(start[5], end[5])
        high = walls[(walls[:, 5] > max(start[5] + self.legs.height, end[5] + STEP)) & (walls[:, 4] < low + self._tall)]
        if not len(high):
            return False
        line = np.linspace(start[:2], end[:2], 12)
        return bool(((clearance(line, high) < 0) & (clearance(line, np.array([start, end])) > 0)).any())

    def _distances(self) -> np.ndarray:
        tops = self.tops
        left, open_ = np.full(len(tops), math.inf), np.ones(len(tops), bool)
        if self.on_the_floor:  # from anywhere it can drop, and walk
            return np.asarray(np.hypot(*(tops[:, :2] - tops[0, :2]).T))
        left[0] = 0
        while (waiting := np.where(open_, left, math.inf)).min() < math.inf:
            open_[end := int(waiting.argmin())] = False
            extra = self.jumps(tops, tops[end], self.moving | self.moving[end], self._sprung[end])
            through = left[end] + np.hypot(*(tops[:, :2] - tops[end, :2]).T) + extra
            for start in np.flatnonzero(through < left - 0.01):
                left[start] = left[start] if self.is_walled(tops[start], tops[end]) else through[start]
        return left

    def under(self, play: Play) -> int | None:
        """The row that the player stands on. None is the floor."""
        body, tops = bounds(play.player), self.tops
        for row in np.flatnonzero(self.moving):
            tops[row] = bounds(play.state.entities.get(self.entities[row].id, self.entities[row]))
        off = (np.abs(tops[:, :2] - body[:2]) - tops[:, 2:4]).max(axis=1)
        off[(tops[:, 4] > body.bottom) | (tops[:, 5] < body.bottom - 0.3) | (tops[:, 5] > body.top)] = off[0] = math.inf
        return int(off.argmin()) if off.min() < body.half_x + 0.01 else None

    def onward(self, play: Play, row: int | None) -> list[tuple[float, int]]:
        """The rows to try from where the player stands, the best first, each with the length of the way by it."""
        body, tops = bounds(play.player), self.tops
        here = np.array([body.x, body.y, 1e6, 1e6, 0, body.bottom]) if row is None else tops[row].copy()
        here[5] = body.bottom
        extra = self.jumps(here, tops, self.moving | (row is not None and self.moving[row]), self._sprung)
        lengths = self.left + 0.8 * np.hypot(*(tops[:, :2] - body[:2]).T) + extra
        rows = (int(end) for end in np.argsort(lengths, kind="stable")[:16] if lengths[end] < math.inf and end != row)
        return [(float(lengths[end]), end) for end in rows if row is None or not self.is_walled(here, tops[end])][:7]
