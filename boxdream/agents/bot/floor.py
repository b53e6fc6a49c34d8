"""Where the player can walk: a grid of half metres, and A* over it."""

import heapq
import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product

import numpy as np

from boxdream.engine.state import Entity

Point = tuple[float, float]
Cell = tuple[int, int]

GRID, CLIMB = 0.5, 0.5
MOST_NODES, FARTHEST = 15_000, 200  # cells: searched, and of one box on each side of its centre
KEPT_AREA = 100  # square metres; larger footprints would fill the memory
DETOUR = 12  # the cost of a cell that is better avoided
_STEPS = [(dx, dy, math.hypot(dx, dy)) for dx, dy in product((-1, 0, 1), repeat=2) if dx or dy]


def cell_at(point: Point) -> Cell:
    return round(point[0] / GRID), round(point[1] / GRID)


@lru_cache(8192)
def _cells(x: float, y: float, width: float, depth: float, yaw: float, margin: float) -> frozenset[Cell]:
    reach = min(math.ceil((math.hypot(width, depth) / 2 + margin * 1.5) / GRID), FARTHEST)
    cells = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T + cell_at((x, y))
    sin, cos = math.sin(math.radians(yaw)), math.cos(math.radians(yaw))
    local = np.abs((cells * GRID - (x, y)) @ [[cos, -sin], [sin, cos]])
    grown = np.array([width, depth]) / 2 + margin * (abs(sin) + abs(cos))
    return frozenset(map(tuple, cells[(local < grown).all(axis=1)].tolist()))


def footprint(entity: Entity, margin: float) -> frozenset[Cell]:
    cells = _cells if entity.size[0] * entity.size[1] < KEPT_AREA else _cells.__wrapped__
    return cells(*entity.position[:2], *entity.size[:2], entity.yaw, margin)


class Floor:
    def __init__(self, player: Entity, solids: Iterable[Entity], avoided: Iterable[Entity]) -> None:
        self.radius, feet = player.size[0] / 2, player.position[2]
        walls = (
            e for e in solids if feet + CLIMB < e.position[2] + e.size[2] and e.position[2] < feet + player.size[2]
        )
        self.blocked = set[Cell]().union(*(footprint(wall, self.radius) for wall in walls))
        self.dear = set[Cell]().union(*(footprint(entity, self.radius + GRID) for entity in avoided))

    def free_run(self, start: Point, end: Point, careful: bool = True) -> float:
        """The share of the straight way that is clear. `careful` also stops at what is avoided."""
        count, first = math.ceil(math.dist(start, end) / GRID * 2), cell_at(start)
        for i in range(1, count + 1):
            cell = cell_at((start[0] + (end[0] - start[0]) * i / count, start[1] + (end[1] - start[1]) * i / count))
            if cell != first and (cell in self.blocked or (careful and cell in self.dear)):
                return (i - 1) / count
        return 1.0

    def route(self, start: Point, end: Point, goals: frozenset[Cell]) -> list[Point] | None:
        """The way to any of `goals`, which lie round `end`. Its last point comes first."""
        first, last = cell_at(start), cell_at(end)
        costs, came, heap = {first: 0.0}, dict[Cell, Cell](), [(0.0, first)]
        for _ in range(MOST_NODES):
            if not heap:
                break
            if (cell := heapq.heappop(heap)[1]) in goals:
                way = [cell]
                while way[-1] in came:
                    way.append(came[way[-1]])
                return [(x * GRID, y * GRID) for x, y in way]
            for other, cost in self._neighbours(cell):
                if costs[cell] + cost < costs.get(other, math.inf) - 0.5:
                    costs[other], came[other] = costs[cell] + cost, cell
                    heapq.heappush(heap, (costs[other] + 1.2 * math.dist(other, last), other))
        return None

    def _neighbours(self, cell: Cell) -> Iterator[tuple[Cell, float]]:
        (x, y), blocked = cell, self.blocked
        for dx, dy, length in _STEPS:
            other = x + dx, y + dy
            if other not in blocked and not (dx and dy and ((x + dx, y) in blocked or (x, y + dy) in blocked)):
                yield other, length * (DETOUR if other in self.dear else 1)
