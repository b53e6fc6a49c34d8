"""Closing a room round an indoor photograph: walls, a ceiling and its lights."""

import math
from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from boxdream.agents.picture.ground import size_of
from boxdream.agents.picture.lift import corners, outlines
from boxdream.agents.picture.outdoors import wall_between
from boxdream.agents.picture.skyline import View, heading, skyline
from boxdream.agents.picture.stuff import LEVEL, Stuff
from boxdream.agents.picture.vanishing import vanishing_point
from boxdream.scene import Box

UNSEEN, NARROWEST = 5.0, 1.0  # metres from the camera to a wall that the picture does not show, and to any wall
FLOOR_AREA, BEHIND = 130, (5, 24)  # a game needs room, and gets it behind the camera: square metres; metres
NARROW, WIDENED, OPENS = 5.5, 9, -2.0  # a room that is narrower than the first opens out, that far behind
HEIGHTS, THICKNESS, LIGHTS_APART = (2.6, 20), 0.4, 4.5


class Room(NamedTuple):
    yaw: float  # radians
    low: np.ndarray  # its south-west and north-east corners, along its own axes
    high: np.ndarray
    height: float
    wings: float  # how much wider it is to each side, behind the camera

    def placed(self, x: float, y: float) -> np.ndarray:
        return _axes(self.yaw).T @ (x, y)


def _axes(yaw: float) -> np.ndarray:
    return np.array([[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]])


def fit_room(view: View, things: Sequence[Box]) -> Room:
    """The rectangle whose walls are as far as the farthest that is seen in each direction."""
    upright = ~np.isin(view.stuff, (*LEVEL, Stuff.CEILING))
    for box in things:
        left, top, right, bottom = outlines(view.camera, size_of(upright), corners(box)).clip(0, 1e4).astype(int)
        upright[top:bottom, left:right] &= view.stuff[top:bottom, left:right] != Stuff.THING
    line = skyline(view, upright, 70, 1.5, whole=False)

    far = math.log(np.percentile([UNSEEN, *line.reach], 80))
    unseen = max(math.log(UNSEEN), far - 0.7)

    focal, middle = view.camera.focal(size := size_of(view.stuff)), size.width / 2
    horizon = size.height / 2 + focal * math.tan(math.radians(view.camera.pitch))
    point = vanishing_point(view.rgb, view.stuff != Stuff.THING, focal, horizon)
    # The walls run towards that point, or else across the way to it.
    yaw, sure = (
        ((math.pi / 4 - math.atan2(point[0] - middle, focal)) % (math.pi / 2) - math.pi / 4, 200) if point else (0, 1)
    )

    def errors(numbers: np.ndarray) -> np.ndarray:
        (left, right, ahead), (x, y) = np.exp(numbers[1:]), _axes(numbers[0]) @ heading(line.bearing).T
        nearness = np.max([-x / left, x / right, y / ahead], axis=0)
        return np.concatenate(
            [np.log(nearness * line.reach) / 0.1, (numbers[1:] - unseen) / 2, (numbers[:1] - yaw) * sure]
        )

    turns = [0] if point else (-0.6, -0.25, 0, 0.25, 0.6)
    starts = ([yaw + turn, far + left, far + right, far] for turn, left, right in product(turns, *[(-1.7, -0.6)] * 2))
    fit = min((least_squares(errors, start, loss="soft_l1") for start in starts), key=lambda fit: fit.cost).x
    left, right, ahead = np.exp(fit[1:]).clip(NARROWEST if point else max(NARROWEST, math.exp(far) / 2), 40)
    inside = np.vstack([(-left, 0), (right, ahead), *(corners(box)[:, :2] @ _axes(fit[0]).T for box in things)])
    low, high = inside.min(axis=0), inside.max(axis=0)
    width = high[0] - low[0]
    wings = (WIDENED - width) / 2 * (width < NARROW)
    low[1] -= np.clip(max((FLOOR_AREA - width * high[1]) / (width + 2 * wings), high[1] - 5), *BEHIND)
    # The walls are as high as what is seen of them would be, if it stood where they do.
    x, y = _axes(fit[0]) @ heading(line.bearing).T
    further, eye = 1 / np.max([x / low[0], x / high[0], y / high[1]], axis=0) / line.reach, view.camera.position[2]
    seen = (ceiling := view.stuff == Stuff.CEILING).mean() > 0.02
    height = np.percentile([0, *eye + (line.top - eye) * further], 70 if seen else 90)
    height = max(height, np.median(view.points()[ceiling][:, 2])) if seen else height
    return Room(fit[0], low, high, float(np.clip(max(height, eye + 0.6), *HEIGHTS)), wings)


def _outline(room: Room) -> list[tuple[float, float]]:
    """Clockwise, from the north-east corner to the north-west one."""
    (west, south), (east, north), wings = room.low, room.high, room.wings
    if not wings:
        return [(east, north), (east, south), (west, south), (west, north)]
    right = [(east, north), (east, OPENS), (east + wings, OPENS), (east + wings, south)]
    return [*right, (west - wings, south), (west - wings, OPENS), (west, OPENS), (west, north)]


def enclose(room: Room, view: View) -> list[Box]:
    ends, boxes = _outline(room), list[Box]()
    for start, end in pairwise([ends[-1], *ends]):
        wall = wall_between(room.placed(*start), room.placed(*end), THICKNESS, room.height)
        across = start[1] == end[1] != OPENS  # the two end walls are longer, to seal the corners
        boxes.append(wall._replace(size=(wall.size[0] + 2 * THICKNESS * across, *wall.size[1:])))
    low, high, seen = np.min(ends, axis=0), np.max(ends, axis=0), view.stuff == Stuff.CEILING
    (x, y), (width, depth) = room.placed(*(low + high) / 2), high - low + 2 * THICKNESS
    color = view.color(seen if seen.mean() > 0.02 else view.stuff == Stuff.WALL, 70)
    boxes.append(Box(0, "ceiling", (x, y, room.height), (width, depth, THICKNESS), math.degrees(room.yaw), color))
    counts = np.ceil((room.high - room.low) / max(LIGHTS_APART, room.height * 1.5)).clip(1, (3, 5)).astype(int)
    for spot in product(*map(range, counts)):
        x, y = room.placed(*room.low + (room.high - room.low) * (np.array(spot) + 0.5) / counts)
        boxes.append(Box(0, "light", (x, y, room.height * 0.7), (0.2, 0.2, 0.2)))
    return boxes


def furnish(room: Room, furniture: Sequence[Box]) -> list[Box]:
    """The far end's furniture again, at the end behind the camera."""
    copies = []
    for box in furniture:
        x, y = _axes(room.yaw) @ box.position[:2]
        x, y = room.placed(x, room.low[1] + room.high[1] - y)
        copies.append(box._replace(position=(x, y, 0), yaw=180 + 2 * math.degrees(room.yaw) - box.yaw))
    return copies
