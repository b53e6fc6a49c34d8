"""Planning the pushes that take one crate to a place while all else stays, on a square lattice."""

import heapq
import math
from collections import deque
from functools import cache

import numpy as np

from boxdream.agents.bot.play import Play
from boxdream.agents.bot.shapes import Point, bounds, clearance, place, table
from boxdream.engine.entity import Entity

WAYS = ((1, 0), (-1, 0), (0, 1), (0, -1))
BEND, MOST_STATES = 4, 2000  # cells that a change of side counts for; states to look at
ROUND, FAR = 200, 3000  # cells to look at for the player's way round the crate, and to it
Cell = tuple[int, int]


class Lattice:
    def __init__(self, play: Play, crate: Entity, goal: Entity, step: float, origin: Point) -> None:
        self._origin, self._step, self._player = origin, step, place(play.player)
        self._crate, self._half, self._girth = place(crate), max(bounds(crate)[2:4]), play.player.size[0] / 2
        walls = [e for e in play.walls() if e is not crate and not any(play.velocity(e))]
        self._walls, self._shunned = table(e for e in walls if e is not goal), table(walls + play.hazards())
        self.stance = math.ceil((self._half + self._girth + 0.1) / step)  # cells between the crate and who pushes it
        self._goal = self._cell(place(goal))
        self._fits, self._stands = cache(self._fits_at), cache(self._stands_at)

    def point(self, cell: tuple[float, float]) -> Point:
        return self._origin[0] + cell[0] * self._step, self._origin[1] + cell[1] * self._step

    def _cell(self, point: Point) -> Cell:
        return round((point[0] - self._origin[0]) / self._step), round((point[1] - self._origin[1]) / self._step)

    def _fits_at(self, x: float, y: float) -> bool:
        return bool(clearance(np.array(self.point((x, y))), self._walls) > self._half - 0.02)

    def _stands_at(self, x: float, y: float) -> bool:
        return bool(clearance(np.array(self.point((x, y))), self._shunned) > self._girth - 0.02)

    def _sides(self, start: Cell, crate: Cell, most: int) -> list[Cell]:
        """The ways in which the crate can be pushed, by a player who walks from `start`."""
        wanted = {
            (crate[0] - dx * self.stance, crate[1] - dy * self.stance): (dx, dy)
            for dx, dy in WAYS
            if self._fits(crate[0] + dx, crate[1] + dy) and self._fits(crate[0] + dx / 2, crate[1] + dy / 2)
        }
        wanted = {cell: way for cell, way in wanted.items() if self._stands(*cell)}
        seen, queue = {start}, deque([start])
        while queue and len(seen) < most and not seen >= wanted.keys():
            x, y = queue.popleft()
            for dx, dy in WAYS:
                cell = x + dx, y + dy
                clear = max(abs(cell[0] - crate[0]), abs(cell[1] - crate[1])) >= self.stance
                if clear and cell not in seen and self._stands(*cell) and self._stands(x + dx / 2, y + dy / 2):
                    seen.add(cell)
                    queue.append(cell)
        return [way for cell, way in wanted.items() if cell in seen]

    def first_leg(self) -> tuple[Cell, Cell] | None:
        """The way to push first, and the cell at which to stop. None if no pushes will do."""
        start, player = self._cell(self._crate), self._cell(self._player)
        if max(abs(player[0] - start[0]), abs(player[1] - start[1])) < self.stance:
            dx, dy = max(
                WAYS, key=lambda way: sum(w * (p - c) for w, p, c in zip(way, self._player, self._crate, strict=True))
            )
            player = start[0] + dx * self.stance, start[1] + dy * self.stance
        queue: list[tuple[int, int, Cell, Cell, tuple[Cell, Cell] | None]] = [(0, 0, start, (0, 0), None)]
        seen = set[tuple[Cell, Cell]]()
        while queue and len(seen) < MOST_STATES:
            _, cost, crate, last, leg = heapq.heappop(queue)
            if crate == self._goal:
                return leg
            if (crate, last) in seen:
                continue
            seen.add((crate, last))
            behind = crate[0] - last[0] * self.stance, crate[1] - last[1] * self.stance
            for way in self._sides(behind, crate, ROUND) if leg else self._sides(player, crate, FAR):
                onward = crate[0] + way[0], crate[1] + way[1]
                x, y = onward[0] - self._goal[0], onward[1] - self._goal[1]
                spent = cost + 1 + BEND * (way != last)
                first = (way, onward) if not leg or leg == (way, crate) else leg
                heapq.heappush(queue, (spent + 2 * (abs(x) + abs(y)) + BEND * bool(x and y), spent, onward, way, first))
        return None
