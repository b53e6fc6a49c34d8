"""Entities as the bot measures them: points, and boxes that lie along the axes."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from boxdream.engine.entity import Entity, StoredEntity

STEP = 0.5  # metres that a walker climbs without a jump
Point = tuple[float, float]


class Bounds(NamedTuple):
    x: float
    y: float
    half_x: float
    half_y: float
    bottom: float
    top: float

    def gap(self, other: "Bounds") -> float:
        """Between the footprints."""
        east, north = abs(self.x - other.x), abs(self.y - other.y)
        return math.hypot(max(east - self.half_x - other.half_x, 0), max(north - self.half_y - other.half_y, 0))

    def touches(self, other: "Bounds", margin: float = 0.02) -> bool:
        return self.gap(other) < margin and self.bottom < other.top + margin and other.bottom < self.top + margin


def bounds(entity: Entity) -> Bounds:
    (x, y, z), (width, depth, height) = entity.position, entity.size
    if entity.yaw and (width != depth or "speed" not in entity.fields):  # a square walker's box does not turn
        sin, cos = abs(math.sin(math.radians(entity.yaw))), abs(math.cos(math.radians(entity.yaw)))
        width, depth = cos * width + sin * depth, sin * width + cos * depth
    return Bounds(x, y, width / 2, depth / 2, z, z + height)


def table(entities: Iterable[Entity]) -> np.ndarray:
    """[entities, 6], with the columns of `Bounds`."""
    return np.array([bounds(entity) for entity in entities]).reshape(-1, 6)


def clearance(points: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """How far each of `points` [..., 2] is from the nearest of `boxes`, along an axis. Inside one, it is negative."""
    east, north = (np.abs(points[..., axis, None] - boxes[:, axis]) - boxes[:, axis + 2] for axis in (0, 1))
    return np.asarray(np.maximum(east, north).min(axis=-1, initial=math.inf))


def place(entity: Entity) -> Point:
    return entity.position[:2]


def spot(point: Point) -> Entity:
    """A bare place, as something to go to. Its id is 0."""
    return Entity.of(StoredEntity(0, size=(0, 0, 0), position=(*point, 0)))


def heading(start: Point, end: Point) -> Point:
    """A unit vector."""
    length = math.dist(start, end) or 1
    return (end[0] - start[0]) / length, (end[1] - start[1]) / length


def along(start: Point, way: Point, times: float) -> Point:
    return start[0] + way[0] * times, start[1] + way[1] * times


def dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1]


def number(entity: Entity, name: str, default: float) -> float:
    """A field, unless the world has put something else there."""
    value = entity.fields.get(name)
    return value if isinstance(value, int | float) and not isinstance(value, bool) else default


def traits_of(entity: Entity) -> str:
    """Its plain fields, as something to compare."""
    return repr(sorted((name, value) for name, value in entity.fields.items() if isinstance(value, str | int)))
