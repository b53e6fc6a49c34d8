"""Standing up a photograph's buildings and trees."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.ndimage import binary_opening, label, median_filter, minimum_filter

from boxdream.agents.picture.lift import EYE, corners
from boxdream.agents.picture.skyline import FAR, STEP, Skyline, View, bearings, heading, runs, skyline
from boxdream.agents.picture.stuff import MASONRY, Stuff
from boxdream.scene import Box

BENT, SLANT = (
    0.12,
    4.0,
)  # the share of its distance by which a front may be out; the most that it recedes over its width
UNEVEN, HEADROOM = 0.05, 0.025  # radians: the sky that a step may hold on average, and what is added above it
NARROWEST, BROAD = 3, 7  # degrees: of a step, and of a building
THICKNESSES, RUNS_ON = (8, 5, 3, 1.5, 0.5), 12  # metres; the last is how far a wall goes on outside the picture
STRAY, SCRAP = 0.015, 4  # less of a picture than this is no building, nor are fewer square metres
BUSH, MOST_WALLS = 2.4, 24  # metres high
THICKET = 11, 0.3  # a tree whose top is not seen becomes one: its least distance, and its height over that
LOW, THIN = 0.06, 0.3  # the least height of a tree, over its distance; and its least width, over its height


def wall_between(left: np.ndarray, right: np.ndarray, thickness: float, height: float) -> Box:
    """Its face joins two places on the ground, and it lies behind that."""
    (east, north), width = right - left, math.dist(left, right)
    x, y = (left + right) / 2 + np.array([-north, east]) / width * thickness / 2
    return Box(0, "wall", (x, y, 0), (width, thickness, height), math.degrees(math.atan2(north, east)))


def _rooted(stuff: np.ndarray, kinds: Sequence[Stuff]) -> np.ndarray:
    """Without the pieces that hang in the sky. Those are mistakes, or else they overhang from somewhere unknown."""
    pieces = label(binary_opening(np.pad(np.isin(stuff, kinds), 2, "edge"), iterations=2)[2:-2, 2:-2])[0]
    sky_below = np.maximum.accumulate(binary_opening(stuff == Stuff.SKY, iterations=3)[::-1])[::-1]
    areas = np.bincount(pieces.ravel())
    return (pieces > 0) & (np.bincount(pieces[~sky_below], minlength=len(areas)) > 0.4 * areas)[pieces]


def _straight(line: Skyline, run: np.ndarray) -> tuple[np.ndarray, float]:
    """The line `normal @ place = 1` that fits best, and its misfit, which is 1 at the limit."""
    places = heading(line.bearing[run]) * line.reach[run, None]
    normal = np.linalg.lstsq(places, np.ones(len(run)))[0]
    return normal, np.percentile(np.abs(places @ normal - 1), 85) / BENT


def _pieces(run: np.ndarray, misfit: Callable[[np.ndarray], float]) -> Iterator[np.ndarray]:
    """It is split until each piece's misfit is under 1."""
    if len(run) < 2 * NARROWEST or misfit(run) < 1:
        yield run
        return
    splits = (np.split(run, [at]) for at in range(NARROWEST, len(run) - NARROWEST + 1))
    for part in min(splits, key=lambda parts: sum(misfit(own) * len(own) for own in parts)):
        yield from _pieces(part, misfit)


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


def _facade(line: Skyline, piece: np.ndarray, edge: float) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """One straight front, in steps that each hold its roofs and spires: their ends, and their heights."""
    normal, reach = _straight(line, piece)[0], line.reach[piece]
    ends = line.bearing[piece[[0, -1]]] + (-STEP / 2, STEP / 2)
    steepest = math.exp(SLANT * (ends[1] - ends[0]) / 2) / np.median(reach)
    nearness = (heading(ends) @ normal).clip(1 / steepest / np.median(reach) ** 2, steepest)
    normal = np.linalg.solve(heading(ends), nearness.clip(0.8 / reach.max(), 1.2 / reach.min()))
    far = 1 / (heading(line.bearing) @ normal).clip(1e-3)
    tops = EYE + (line.top - EYE) * far / line.reach + HEADROOM * far

    def waste(step: np.ndarray) -> float:
        return float(((tops[step].max() - tops[step]) / far[step] * ~line.cut[step]).mean() / UNEVEN)

    for step in _pieces(piece, waste):
        sides = line.bearing[step[[0, -1]]] + (-STEP / 2, STEP / 2)
        left, right = heading(sides) / (heading(sides) @ normal)[:, None]
        goes_on = len(step) >= BROAD or line.cut[step].all()
        left = _run_on(left, right) if sides[0] < -edge and goes_on else left
        right = _run_on(right, left) if sides[1] > edge and goes_on else right
        yield left, right, max(tops[step].max(), 4 * line.cut[step].any())


def buildings(view: View, things: Sequence[Box]) -> list[Box]:
    mask = _rooted(view.stuff, MASONRY)
    depth = minimum_filter(np.where(mask, view.depth, np.inf), (1, 5))  # a little wider, to be sure to hold it all
    line = _behind(skyline(view._replace(depth=depth), np.isfinite(depth), whole=False), things)
    line = line._replace(reach=(reach := median_filter(line.reach, 5)), top=EYE + (line.top - EYE) * reach / line.reach)
    walls, edge = [], np.abs(bearings(view)[:, 0]).min() - 2 * STEP
    for run in runs(line, 1.5) if mask.mean() > STRAY else ():
        first, last = line.bearing[run[[0, -1]]] + (-2 * STEP, 2 * STEP)
        if len(run) < BROAD or (line.reach * line.top)[run].sum() * STEP < SCRAP:
            continue
        for piece in _pieces(run, lambda own: _straight(line, own)[1]):
            for left, right, height in _facade(line, piece, edge):
                for thickness in THICKNESSES:  # as deep as it can be without coming into view
                    x, y, _ = corners(wall := wall_between(left, right, thickness, height)).T
                    seen = np.arctan2(x, y).clip(-edge, edge)
                    if first <= seen.min() and seen.max() <= last and thickness < wall.size[0]:
                        break
                walls += [wall] * bool(height > 0.7)
    return sorted(walls, key=lambda wall: -wall.size[0] * wall.size[2])[:MOST_WALLS]


def trees(view: View) -> list[Box]:
    """The tallest in the picture first, until the near foliage is covered. What is as thin as a pole is none."""
    line, found = skyline(view, _rooted(view.stuff, [Stuff.TREE]), 25, 7), list[Box]()
    line = line._replace(reach=np.where(line.cut, line.reach.clip(THICKET[0]), line.reach))
    tops = np.where(line.cut, np.minimum(line.top, THICKET[1] * line.reach), line.top).clip(0, 22)
    for run in runs(line, 3):
        first, last = line.bearing[run[[0, -1]]] + (-STEP, STEP)
        for i in sorted(run, key=lambda i: -tops[i] / line.reach[i]):
            reach, height = line.reach[i], tops[i]
            width = min(height * (1.6 if height < BUSH else 0.9), (last - first) * reach * 1.1, reach * 0.6)
            half = min(width / 2 / reach, (last - first) / 2) * 0.8
            bearing = np.clip(line.bearing[i], first + half, last - half)
            x, y = heading(bearing) * reach
            apart = all(math.dist((x, y), other.position[:2]) > (width + other.size[0]) * 0.4 for other in found)
            if apart and reach < FAR and height > max(0.8, LOW * reach) and width > height * THIN:
                found.append(Box(0, "tree", (x, y, 0), (width, width * 0.7, height), -math.degrees(bearing)))
    return sorted(found, key=lambda tree: -tree.size[2] / math.hypot(*tree.position))
