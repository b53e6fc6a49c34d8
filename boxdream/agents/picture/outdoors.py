"""Standing up a photograph's buildings and trees."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.ndimage import binary_opening

from boxdream.agents.picture.lift import corners
from boxdream.agents.picture.skyline import STEP, Skyline, View, bearings, heading, runs, skyline
from boxdream.agents.picture.stuff import MASONRY, Stuff
from boxdream.scene import Box, Vec3

BENT, UNEVEN = 0.1, 0.22  # the shares of its distance and of its height by which one wall may be out
THICKNESSES, RUNS_ON = (8, 5, 3, 1.5, 0.5), 12  # metres; the last is how far a wall goes on outside the picture
BUSH, MOST_TREES, MOST_WALLS = 2.4, 16, 14  # metres high
WOOD = 0.35  # the share of a picture that is foliage, in one


def wall_between(left: np.ndarray, right: np.ndarray, thickness: float, height: float) -> Box:
    """Its face joins two places on the ground, and it lies behind that."""
    (east, north), width = right - left, math.dist(left, right)
    x, y = (left + right) / 2 + np.array([-north, east]) / width * thickness / 2
    return Box(0, "wall", (x, y, 0), (width, thickness, height), math.degrees(math.atan2(north, east)))


def _rooted(stuff: np.ndarray, kinds: Sequence[Stuff]) -> np.ndarray:
    """Without what has sky below it. That is a mistake, or else it overhangs from somewhere unknown."""
    sky_below = np.maximum.accumulate(binary_opening(stuff == Stuff.SKY, iterations=4)[::-1])[::-1]
    return np.isin(stuff, kinds) & ~sky_below


def _straight(line: Skyline, run: np.ndarray) -> tuple[np.ndarray, float]:
    """The line `normal @ place = 1` that fits best, and its misfit, which is 1 at the limit."""
    places, tops = heading(line.bearing[run]) * line.reach[run, None], line.top[run]
    normal = np.linalg.lstsq(places, np.ones(len(run)))[0]
    uneven = np.abs(tops - np.median(tops))[~line.cut[run] | (tops > np.median(tops))] / max(np.median(tops), 4)
    return normal, max(np.percentile(np.abs(places @ normal - 1), 90) / BENT, np.percentile([0, *uneven], 90) / UNEVEN)


def _pieces(line: Skyline, run: np.ndarray) -> Iterator[np.ndarray]:
    if len(run) < 6 or _straight(line, run)[1] < 1:
        yield run
        return
    splits = (np.split(run, [at]) for at in range(3, len(run) - 2))
    for part in min(splits, key=lambda parts: sum(_straight(line, own)[1] * len(own) for own in parts)):
        yield from _pieces(line, part)


def _run_on(end: np.ndarray, other: np.ndarray) -> np.ndarray:
    """A wall that the picture's edge cuts goes on, but not over the camera nor behind it."""
    way = end + np.linspace(0, RUNS_ON, 25)[:, None] * (end - other) / math.dist(end, other)
    return way[max(int(np.cumprod((np.hypot(*way.T) > 2) & (way[:, 1] > -0.5)).sum()) - 1, 0)]


def _behind(line: Skyline, things: Sequence[Box]) -> Skyline:
    """What was detected can be seen, so no wall is in front of it."""
    reach = line.reach.copy()
    for x, y, _ in (corners(box).T for box in things):
        hidden = (np.arctan2(x, y).min() < line.bearing) & (line.bearing < np.arctan2(x, y).max())
        reach[hidden] = reach[hidden].clip(np.hypot(x, y).max())
    return line._replace(reach=reach, top=line.top * reach / line.reach)


def buildings(view: View, things: Sequence[Box]) -> list[Box]:
    line = _behind(skyline(view, _rooted(view.stuff, MASONRY)), things)
    walls, edge = [], np.abs(bearings(view)[:, 0]).min() - 2 * STEP
    for run in runs(line, 1.3):
        first, last = line.bearing[run[[0, -1]]] + (-2 * STEP, 2 * STEP)
        for piece in _pieces(line, run):
            sides, reach = line.bearing[piece[[0, -1]]] + (-STEP / 2, STEP / 2), line.reach[piece]
            nearness = (heading(sides) @ _straight(line, piece)[0]).clip(0.8 / reach.max(), 1.2 / reach.min())
            left, right = heading(sides) / nearness[:, None]
            left = _run_on(left, right) if sides[0] < -edge else left
            right = _run_on(right, left) if sides[1] > edge else right
            cut = line.cut[piece].mean() > 0.5
            height = max(line.top[piece].max() * 1.1, 4) if cut else np.percentile(line.top[piece], 70)
            for thickness in THICKNESSES:  # as deep as it can be without coming into view
                x, y, _ = corners(wall := wall_between(left, right, thickness, height)).T
                seen = np.arctan2(x, y).clip(-edge, edge)
                if first <= seen.min() and seen.max() <= last and thickness < 2 * wall.size[0]:
                    break
            walls += [wall] * bool(height > 0.7)
    return sorted(walls, key=lambda wall: -wall.size[0] * wall.size[2])[:MOST_WALLS]


def _foliage(view: View, mask: np.ndarray) -> Vec3:
    """The colour of the sunlit leaves, and not of the sky between them."""
    warmth = view.rgb[..., :2].max(axis=2).astype(int) - view.rgb[..., 2]
    color = np.array(view.color(mask & (warmth >= np.median(warmth[mask] if mask.any() else 0)), 70))
    red, green, blue = (color * min(1.3, 0.8 / max(*color, 0.01))).tolist()  # a crown shades itself
    return red, green, blue


def trees(view: View) -> list[Box]:
    """The tallest in the picture first, until the foliage is covered. A wood has a near row and a far one."""
    mask, towards, found = _rooted(view.stuff, [Stuff.TREE]), bearings(view), list[Box]()
    for beyond in (12, 60) if mask.mean() > WOOD else (20,):
        line = skyline(view, mask, beyond, 4)
        tops = np.where(line.cut, np.maximum(line.top * 1.2, 6), line.top).clip(0, 22)
        for run in runs(line, 3):
            first, last = line.bearing[run[[0, -1]]] + (-STEP / 2, STEP / 2)
            for i in sorted(run, key=lambda i: -tops[i] / line.reach[i]):
                reach, height = line.reach[i], tops[i]
                width = height * (1.4 if height < BUSH else 0.75)
                width = min(width, max((last - first) * reach * 1.1, width / 2), reach * 0.9)
                half = min(width / 2 / reach, (last - first) / 2) * 0.8
                bearing = np.clip(line.bearing[i], first + half, last - half)
                x, y = heading(bearing) * (reach + width / 4)
                if height > 0.6 and all(math.dist((x, y), o.position[:2]) > (width + o.size[0]) * 0.36 for o in found):
                    color = _foliage(view, mask & (np.abs(towards - bearing) < half + 2 * STEP))
                    look = "bush" if height < BUSH else "tree"
                    found.append(Box(0, look, (x, y, 0), (width, width, height), 0, color))
    return sorted(found, key=lambda tree: -tree.size[2] / math.hypot(*tree.position))[:MOST_TREES]
