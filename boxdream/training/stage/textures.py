"""The stage's patterns, baked once: tiling grounds and walls, and the layers of the sky."""

from functools import cache

import numpy as np

SIDE, LEVELS = 512, 9
GROUND_PERIOD, WALL_PERIOD = 8.0, 4.0  # metres
SKY_WIDTH, SKY_HEIGHT = 2048, 256  # all the way round, by the square root of the sine of the elevation

Rng = np.random.Generator
_V, _U = (np.indices((SIDE, SIDE)) + 0.5) / SIDE


def _noise(rng: Rng, waves: float, shape: tuple[int, int] = (SIDE, SIDE), falloff: float = 2.0) -> np.ndarray:
    """Tiling noise of unit spread, whose larger features repeat about `waves` times across."""
    down, across = np.fft.fftfreq(shape[0])[:, None] * shape[1], np.fft.rfftfreq(shape[1]) * shape[1]
    radius = np.hypot(down, across) / waves
    noise = np.fft.irfft2(np.fft.rfft2(rng.standard_normal(shape)) * radius / (1 + radius ** (falloff + 1)), shape)
    return noise / noise.std()


def _mix(a: object, b: object, share: np.ndarray) -> np.ndarray:
    return np.asarray(a) + (np.asarray(b) - np.asarray(a)) * share.clip(0, 1)[..., None]


def _courses(rng: Rng, rows: int, per_row: int, uneven: float) -> tuple[np.ndarray, np.ndarray]:
    """Staggered blocks: each texel's block, and its distance from a joint as a share of the period."""
    row = (_V * rows).astype(int)
    block, joint = np.zeros((SIDE, SIDE), int), np.minimum(_V * rows % 1, -_V * rows % 1) / rows
    for r in range(rows):
        cuts = (np.arange(per_row) + r % 2 / 2 + rng.uniform(-uneven, uneven, per_row)) / per_row
        past = (_U[0, :, None] - cuts) % 1
        block[row == r] = np.tile(past.argmin(axis=1) + r * per_row, (row[:, 0] == r).sum())
        joint = np.where(row == r, np.minimum(joint, np.minimum(past, 1 - past).min(axis=1)), joint)
    return block, joint


def _cells(rng: Rng, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Irregular stones, in the form of `_courses`."""
    seeds = rng.uniform(0.15, 0.85, (count, count, 2))
    rows, columns = (_V * count).astype(int), (_U * count).astype(int)
    near = [(rows + dr, columns + dc) for dr in (-1, 0, 1) for dc in (-1, 0, 1)]
    offsets = [(r, c, seeds[r % count, c % count]) for r, c in near]
    distances = np.array([np.hypot(r + s[..., 0] - _V * count, c + s[..., 1] - _U * count) for r, c, s in offsets])
    names = np.array([r % count * count + c % count for r, c in near])
    first, second = np.sort(distances, axis=0)[:2]
    return np.take_along_axis(names, distances.argmin(axis=0)[None], 0)[0], (second - first) / (2 * count)


def _masonry(rng: Rng, laid: tuple[np.ndarray, np.ndarray], colors: list, mortar: tuple, width: float) -> np.ndarray:
    block, joint = laid
    joint = joint + _noise(rng, 25) * width * 0.15
    face = _mix(colors[0], colors[1], rng.random(block.max() + 1))[block]
    relief = (joint / (width * 3.5)).clip(0, 1) ** 0.7
    lit = (np.roll(relief, -2, axis=0) - np.roll(relief, 2, axis=0)) * -0.22  # upper edges catch the sky
    return _mix(mortar, face * (1 + lit + 0.03 * _noise(rng, 14))[..., None], (joint / width - 0.5) * 1.2)


def _grass(rng: Rng) -> np.ndarray:
    grass = _mix((0.3, 0.52, 0.21), (0.46, 0.65, 0.27), 0.5 + 0.25 * _noise(rng, 4))
    grass *= (1 + 0.07 * np.tanh(2 * _noise(rng, 28, falloff=4)))[..., None]
    grass = _mix(grass, (0.2, 0.4, 0.17), (_noise(rng, 22, falloff=6) - 1.5) * 2)
    return _mix(grass, (0.95, 0.93, 0.62), (_noise(rng, 40, falloff=8) - 2.7) * 4)


def _drifts(rng: Rng, dark: tuple, light: tuple, stones: tuple) -> np.ndarray:
    ripples = np.sin(2 * np.pi * (_U * 5 + _V * 11) + 2.2 * _noise(rng, 3, falloff=5))
    ground = _mix(dark, light, 0.55 + 0.26 * np.tanh(2 * ripples) + 0.16 * _noise(rng, 5))
    return _mix(ground, stones, (_noise(rng, 24, falloff=8) - 2.3) * 4)


@cache
def surfaces() -> np.ndarray:
    """[2 * palettes, texels, 3]: each palette's ground and then its wall, with every smaller level after the first."""
    rng = np.random.default_rng(7)
    pictures = [
        _grass(rng),
        _masonry(rng, _courses(rng, 8, 4, 0.25), [(0.55, 0.56, 0.59), (0.76, 0.74, 0.7)], (0.33, 0.33, 0.35), 0.005),
        _masonry(rng, _cells(rng, 12), [(0.5, 0.51, 0.54), (0.7, 0.67, 0.62)], (0.27, 0.33, 0.22), 0.0036),
        _masonry(rng, _courses(rng, 16, 7, 0.05), [(0.6, 0.28, 0.21), (0.8, 0.46, 0.32)], (0.8, 0.75, 0.67), 0.0042),
        _drifts(rng, (0.75, 0.6, 0.38), (0.91, 0.8, 0.56), (0.55, 0.44, 0.32)),
        _masonry(rng, _courses(rng, 6, 3, 0.15), [(0.78, 0.58, 0.38), (0.93, 0.78, 0.57)], (0.5, 0.35, 0.23), 0.005),
        _drifts(rng, (0.74, 0.8, 0.89), (0.92, 0.94, 0.96), (0.45, 0.48, 0.53)),
        _masonry(rng, _cells(rng, 7), [(0.36, 0.41, 0.5), (0.56, 0.58, 0.63)], (0.22, 0.24, 0.3), 0.0055),
    ]
    levels = [np.array(pictures)]
    for _ in range(LEVELS - 1):
        side = levels[-1].shape[1] // 2
        levels.append(levels[-1].reshape(-1, side, 2, side, 2, 3).mean(axis=(2, 4)))
    return np.concatenate([level.reshape(len(pictures), -1, 3) for level in levels], axis=1).astype(np.float32)


@cache
def sky_layers() -> np.ndarray:
    """[2, texels, 3]: cloud, its shading and stars; then far hills, near hills and their shading."""
    rng, shape = np.random.default_rng(11), (SKY_HEIGHT, SKY_WIDTH)
    rise = ((np.arange(SKY_HEIGHT)[:, None] + 0.5) / SKY_HEIGHT) ** 2
    puffs = _noise(rng, 13, (SKY_HEIGHT * 3, SKY_WIDTH), 2.4)[::3]
    band = ((rise - 0.07) * 12).clip(0, 1) * ((0.8 - rise) * 4).clip(0, 1)
    cloud = ((puffs * band - 0.55) * 1.7).clip(0, 1)
    shading = (0.5 + (np.roll(puffs, -5, axis=0) - puffs) * 0.6).clip(0, 1)
    stars = ((_noise(rng, 210, shape, 9) - 3.2) * 2.5).clip(0, 1) * band
    ridges = [
        base + spread * _noise(rng, waves, shape, 1.9)[0]
        for base, spread, waves in ((0.085, 0.026, 9), (0.03, 0.012, 7))
    ]
    far, near = (((ridge - rise) * 300).clip(0, 1) for ridge in ridges)
    slopes = np.tanh(1.5 * _noise(rng, 45, shape, 3)) * (rise * 12).clip(0, 1)
    layers = np.array([[cloud, shading, stars], [far, near, slopes]])
    return layers.reshape(2, 3, -1).transpose(0, 2, 1).astype(np.float32, order="C")
