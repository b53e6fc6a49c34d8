"""The vanishing point of a picture's level lines, such as a street's or a room's. It lies on the horizon."""

import numpy as np
from scipy.ndimage import gaussian_filter

EDGES, SLACK, SQUARE = 2500, 0.03, 0.1  # how many vote; radians by which one may miss; those this near an axis do not
TRUST, CLEAR = 0.2, 0.12  # radians by which the expected horizon may be out; the least share of the votes that counts


def _edges(rgb: np.ndarray, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places and the directions of the straightest, both as complex numbers."""
    grey = np.sqrt(rgb.mean(axis=2))
    slope = gaussian_filter(grey, 1, (0, 1)) + 1j * gaussian_filter(grey, 1, (1, 0))
    tensor, power = gaussian_filter(slope**2, 3), gaussian_filter(np.abs(slope) ** 2, 3)
    slanted = np.abs(np.sin(np.angle(tensor))) > 2 * SQUARE
    rows, columns = np.nonzero(mask & slanted & (np.abs(tensor) > 0.8 * power) & (np.abs(slope) > 0.12))
    some = np.random.default_rng(0).permutation(len(rows))[:EDGES]
    return (columns + 1j * rows)[some], 1j * np.exp(0.5j * np.angle(tensor[rows, columns]))[some]


def vanishing_point(rgb: np.ndarray, mask: np.ndarray, focal: float, horizon: float) -> tuple[float, float] | None:
    """Its x and y in pixels, near the row that is expected. None if the edges in `mask` agree on none."""
    places, ways = _edges(rgb, mask)
    if len(places) < EDGES / 8:
        return None
    xs, offsets = rgb.shape[1] / 2 + focal * np.tan(np.linspace(-0.9, 0.9, 91)), np.linspace(-0.3, 0.3, 61)
    votes = np.empty((len(offsets), len(xs)))
    for row, offset in enumerate(offsets):
        towards = ((xs[:, None] + 1j * (horizon + offset * focal) - places) / ways).astype(np.complex64)
        agree = np.exp(-np.square(towards.imag / (SLACK * np.abs(towards) + 1e-3)))
        # One straight line agrees with every point along it. So both the rising and the falling edges must vote.
        rising = (ways * ways).imag > 0
        votes[row] = 2 * np.sqrt(agree[:, rising].sum(axis=1) * agree[:, ~rising].sum(axis=1)) / len(places)
    best, column = np.unravel_index((votes * np.exp(-np.square(offsets / TRUST) / 2)[:, None]).argmax(), votes.shape)
    return (xs[column], horizon + offsets[best] * focal) if votes[best, column] > CLEAR else None
