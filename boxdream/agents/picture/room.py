"""Closing a room round an indoor photograph: walls, a ceiling and its lights."""

import math
from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from boxdream.agents.picture.lift import corners
from boxdream.agents.picture.outdoors import wall_between
from boxdream.agents.picture.skyline import View, heading, skyline
from boxdream.agents.picture.stuff import LEVEL, Stuff
from boxdream.looks.materials import PICTURE_HEIGHT
from boxdream.scene import Box

UNSEEN, NARROWEST = 5.0, 1.0  # metres from the camera to a wall that the picture does not show, and to any wall
FLOOR_AREA, BEHIND = 130, (5, 14)  # a game needs room, and gets it behind the camera: square metres; metres
NARROW, WIDENED, OPENS = 5.5, 9, -2.0  # a room that is narrower than the first opens out, that far behind
HEIGHTS, THICKNESS, LIGHTS_APART = (2.6, 14), 0.4, 4.5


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
    line = skyline(view, ~np.isin(view.stuff, (*LEVEL, Stuff.CEILING)), 70, 1.5, whole=False)

    def errors(numbers: np.ndarray) -> np.ndarray:
        (left, right, ahead), (x, y) = np.exp(numbers[1:]), _axes(numbers[0]) @ heading(line.bearing).T
        nearness = np.max([-x / left, x / right, y / ahead], axis=0)
        return np.concatenate([np.log(nearness * line.reach) / 0.1, (numbers[1:] - math.log(UNSEEN)) / 2, numbers[:1]])

    far = math.log(np.percentile([UNSEEN, *line.reach], 80))
    starts = ([yaw, far + side, far + side, far] for yaw, side in product((-0.6, -0.25, 0, 0.25, 0.6), (-1.5, -0.7)))
    fit = min((least_squares(errors, start, loss="soft_l1") for start in starts), key=lambda fit: fit.cost).x
    left, right, ahead = np.exp(fit[1:]).clip(NARROWEST, 40)
    inside = np.vstack([(-left, 0), (right, ahead), *(corners(box)[:, :2] @ _axes(fit[0]).T for box in things)])
    low, high = inside.min(axis=0), inside.max(axis=0)
    width = high[0] - low[0]
    wings = (WIDENED - width) / 2 * (width < NARROW)
    low[1] -= np.clip((FLOOR_AREA - width * high[1]) / (width + 2 * wings), *BEHIND)
    height, ceiling = np.percentile([0, *line.top], 80), view.stuff == Stuff.CEILING
    if ceiling.mean() > 0.02:
        height = np.median(view.points()[ceiling][:, 2])
    return Room(fit[0], low, high, float(np.clip(max(height, view.camera.position[2] + 0.6), *HEIGHTS)), wings)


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


def line_walls(room: Room, fov: float, material: str) -> list[Box]:
    """Thin boxes on the walls that the photograph does not show, each as high as a picture is shown."""
    linings = []
    for start, end in pairwise(_outline(room)):
        way = np.linspace(room.placed(*start), room.placed(*end), 40)
        unseen = way[np.abs(np.arctan2(*way.T)) > math.radians(fov) / 2]
        if len(unseen) > 1 and math.dist(unseen[0], unseen[-1]) > 1.5:
            lining = wall_between(unseen[0], unseen[-1], 0.06, PICTURE_HEIGHT)
            x, y = (unseen[0] + unseen[-1]) / 2
            linings.append(lining._replace(look="lining", position=(x, y, 0), material=material))
    return linings


def furnish(room: Room, furniture: Sequence[Box]) -> list[Box]:
    """The far end's furniture again, at the end behind the camera."""
    copies = []
    for box in furniture:
        x, y = _axes(room.yaw) @ box.position[:2]
        x, y = room.placed(x, room.low[1] + room.high[1] - y)
        copies.append(box._replace(position=(x, y, 0), yaw=180 + 2 * math.degrees(room.yaw) - box.yaw))
    return copies
