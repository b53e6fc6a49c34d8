"""The level ground at z = 0: where its horizon is in a picture, and where each pixel's ray meets it."""

import math

import numpy as np
from scipy.stats import theilslopes

from boxdream.agents.picture.stuff import LEVEL, Stuff
from boxdream.agents.picture.vanishing import vanishing_point
from boxdream.scene import Camera, Size
from boxdream.scene.rays import pixel_rays

LEAST_SHARE, ANCHORS = 0.015, 300  # of a picture, for a surface to count as seen; pixels that a line is fitted to
# How far under the horizon the ground ends, in radians, where nothing says: at 100 m, at 30 m and at 7 m.
OPEN_DIP, CLOSED_DIP, ROOM_DIP = 0.016, 0.053, 0.23
STOREYS, TREES = 4.5, 3.0  # the least heights of buildings and of woods, over the eye's


def size_of(pixels: np.ndarray) -> Size:
    return Size(pixels.shape[1], pixels.shape[0])


def ground_nearness(camera: Camera, size: Size) -> np.ndarray:
    """The inverse of the ground's depth at each pixel, and 0 above the horizon."""
    return (-pixel_rays(camera, size)[..., 2] / max(camera.position[2], 0.05)).clip(0)


def _some(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and the columns of a few of its pixels, or of none if it is hardly seen."""
    found = np.argwhere(mask & (mask.mean() >= LEAST_SHARE))
    rows, columns = np.random.default_rng(0).permutation(found)[:ANCHORS].T
    return rows, columns


def ground_points(camera: Camera, stuff: np.ndarray) -> np.ndarray:
    """[n, 3]: places on the ground that the picture shows."""
    nearness = ground_nearness(camera, size_of(stuff))
    spots = _some(np.isin(stuff, LEVEL) & (nearness > 0.01))
    return (camera.position + pixel_rays(camera, size_of(stuff))[spots] / nearness[spots][:, None]) * (1, 1, 0)


@np.errstate(invalid="ignore")  # ties spoil only its confidence interval
def fit_line(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The slope and the intercept, whatever the outliers."""
    line = theilslopes(y, x, method="joint")
    return line.slope, line.intercept


def _plane(guess: np.ndarray, mask: np.ndarray) -> tuple[float, float]:
    """On a level plane, inverse depth is linear in the row. The slope is 0 if there is no such plane."""
    rows, columns = _some(mask)
    if len(set(rows)) < 4:
        return 0, 0
    return fit_line(rows, guess[rows, columns])


def _lowest_horizon(stuff: np.ndarray) -> float:
    """A building is several times as high as the eye, so the horizon crosses it near its foot. So it does a wood."""
    rows, least = np.arange(len(stuff))[:, None], -math.inf
    feet = np.where(np.isin(stuff, LEVEL).any(axis=0), np.isin(stuff, LEVEL).argmax(axis=0), len(stuff))
    for kinds, times in (((Stuff.BUILDING,), STOREYS), ((Stuff.TREE, Stuff.HILL), TREES)):
        own = np.isin(stuff, kinds) & (rows < feet)
        if own.mean() > 3 * LEAST_SHARE and (stuff == Stuff.SKY).mean() > LEAST_SHARE:
            heights = own.sum(axis=0) * np.where(own[0], 3, 1)  # what the frame cuts off may be far higher
            least = max(least, np.percentile((feet - heights / times)[own.any(axis=0)], 10))
    return least


def _horizon(stuff: np.ndarray, guess: np.ndarray | None, focal: float, indoors: bool, top: float) -> float:
    """Its row, from where the ground ends at `top`, and from how the ground's depth runs out."""
    dip = ROOM_DIP if indoors else OPEN_DIP if (stuff == Stuff.SKY).mean() > LEAST_SHARE else CLOSED_DIP
    horizon = top - dip * focal
    if guess is not None and (floor := _plane(guess, np.isin(stuff, LEVEL)))[0] > 0:
        end = (np.percentile(guess, 1) - floor[1]) / floor[0]  # the row in which it would be as far as anything is
        horizon = end - dip * focal * (dip != OPEN_DIP)
        if indoors and (ceiling := _plane(guess, stuff == Stuff.CEILING))[0] < 0:
            horizon = (ceiling[1] - floor[1]) / (floor[0] - ceiling[0])
    if indoors:
        return (horizon + len(stuff) / 2) / 2
    sky = np.nonzero(stuff == Stuff.SKY)[0]  # none is under the horizon; and a thin strip of ground says little
    horizon = max(horizon, top - 2 * (len(stuff) - top), np.percentile(sky, 95) if len(sky) else horizon)
    return max(horizon, _lowest_horizon(stuff))


def pitch_of(rgb: np.ndarray, stuff: np.ndarray, guess: np.ndarray | None, focal: float, indoors: bool) -> float:
    """In radians. `guess` is a depth model's output: inverse depth, at any scale and with any offset."""
    level, middle = np.isin(stuff, LEVEL), len(stuff) / 2
    if level.mean() < LEAST_SHARE:  # a room's floor is hidden by its furniture, and the ground by looking up
        top, horizon = len(stuff) + 0.1 * focal, middle if indoors else 1.9 * middle
    else:
        top = float(np.percentile(np.nonzero(level)[0], 1))
        horizon = np.clip(_horizon(stuff, guess, focal, indoors, top), top - 0.6 * focal, top - OPEN_DIP * focal)
    if indoors and (point := vanishing_point(rgb, stuff != Stuff.THING, focal, horizon)):
        horizon = min(point[1], top - CLOSED_DIP * focal)
    return math.atan((horizon - middle) / focal)
