"""A look from a silhouette in a photograph: a rounded body with the photograph on it. Its field is set, not learned."""

import numpy as np
import torch
from scipy.ndimage import binary_erosion, distance_transform_edt, gaussian_filter, map_coordinates, maximum_filter

from boxdream.looks.file import pack_look
from boxdream.looks.look import DistanceConfig, Look
from boxdream.renderer.daylight import as_vec
from boxdream.renderer.mini.fields.distance import BAND, DistanceField
from boxdream.renderer.mini.fields.marching import STEPS_IN_A_CELL
from boxdream.renderer.mini.fields.packing import pack_field
from boxdream.renderer.mini.fields.planes import CHANNELS, COARSE, PLANES
from boxdream.scene import Vec3

CELLS, TEXEL = 96, 0.35  # along its longest side; and in cells
UNIT = 30  # a plane's numbers, to a whole range of colour
SIDEWAYS, FLATTER = 0.72, 0.6  # the normal's x, past which the picture is laid from the side; and see `_wire`
_SIDE, _FRONT, _NORMAL = 1, 2, PLANES * CHANNELS + 3  # two of the planes, and one of the network's inputs


def _at(picture: np.ndarray, across: np.ndarray, up: np.ndarray) -> np.ndarray:
    """[across, up], each from -1 to 1."""
    rows, columns = (1 - up) / 2 * picture.shape[0] - 0.5, (1 + across) / 2 * picture.shape[1] - 0.5
    return map_coordinates(picture, np.meshgrid(rows, columns), order=1, mode="nearest")


def _distances(inside: np.ndarray, half: np.ndarray, corner: np.ndarray) -> np.ndarray:
    """In cells, on a grid from `corner` to its opposite. Each limb is rounded by its own width."""
    x, y, z = (np.arange(low, 1 - low) for low in corner)
    cell, padded = 2 * half[2] / len(inside), np.pad(inside, 8)
    outline = gaussian_filter(distance_transform_edt(~padded) - distance_transform_edt(padded), 0.8) * cell
    flat = _at(outline, x / (padded.shape[1] * cell / 2), z / (padded.shape[0] * cell / 2))
    within = gaussian_filter(
        (-_at(_filled(padded) * cell, x / (padded.shape[1] * cell / 2), z / (padded.shape[0] * cell / 2))).clip(0), 1
    )
    widest = gaussian_filter(maximum_filter(within, CELLS // 5), CELLS / 16).clip(within)
    depth = np.sqrt(within * (2 * widest - within))
    depth = 0.8 + depth * min((half[1] - 0.8) / max(depth.max(), 1e-3), 1.5)
    slope = np.sqrt(1 + np.square(np.gradient(depth)).sum(axis=0))
    return np.maximum(flat[:, None], (np.abs(y)[:, None] - depth[:, None]) / slope[:, None])


def _filled(inside: np.ndarray) -> np.ndarray:
    """Less than 0 inside, where small holes count as inside."""
    return -distance_transform_edt(gaussian_filter(inside.astype(float), max(inside.shape) / 80) > 0.4)


def _wire(field: DistanceField) -> None:
    """The network gives the front plane's colour, or on the flanks the side plane's.

    It also turns the normals upwards, because the photograph has its own shading.
    """
    first, second, last = (torch.zeros(own.shape[0], own.shape[1] + 1) for own in list(field.surface.parameters())[::2])
    first[9:11, _NORMAL], first[9:11, -1] = torch.tensor([1.0, -1.0]), -SIDEWAYS
    for k in range(3):
        front, side = ([(plane + level) * CHANNELS + k for level in (0, 3)] for plane in (_FRONT, _SIDE))
        first[k, front], first[k, -1] = 1 / UNIT, 0.5
        second[k, k] = last[3 + k, k] = 1
        for row, sign in ((3 + k, 1), (6 + k, -1)):  # the side's excess, and its shortfall, are each let in by a gate
            first[row, side], first[row, front] = sign / UNIT, -sign / UNIT
            second[row, row] = second[row + 6, row] = 1
            second[row + 6, 9:11] = -2
            last[3 + k, row], last[3 + k, row + 6] = sign, -sign
    last[2, -1] = FLATTER
    for layer, own in zip(field.surface, (first, second, last), strict=True):
        layer.load_state_dict({"weight": own[:, :-1], "bias": own[:, -1]})


@torch.no_grad()
def relief(rgb: np.ndarray, inside: np.ndarray, size: Vec3) -> bytes:
    """A `.look` file of that size. The picture spans its width and its height, as it is seen from the south."""
    half = np.maximum(np.divide(size, max(size)) * CELLS / 2, 1.5)
    corner = -np.ceil(half).astype(int) - 1
    config = DistanceConfig(half=as_vec(half), parts=((*corner.tolist(), *(1 - 2 * corner).tolist()),), texel=TEXEL)
    field = DistanceField(config)
    field.distances[:] = torch.tensor(
        np.rint(_distances(inside, half, corner) * STEPS_IN_A_CELL).clip(-BAND, BAND).ravel()
    )
    nearest = distance_transform_edt(
        ~(core if (core := binary_erosion(inside)).any() else inside), return_distances=False, return_indices=True
    )
    rgb = rgb[tuple(nearest)]
    broad = gaussian_filter(rgb, (len(rgb) * TEXEL * COARSE / half[2] / 3,) * 2 + (0,))
    for plane in (_FRONT, _SIDE):
        for own, colors, texel in ((plane, rgb - broad, TEXEL), (plane + 3, broad - 0.5, TEXEL * COARSE)):
            _, _, columns, rows, start = field.layout[own]
            across, up = (
                (np.arange(n) - (n - 1) / 2) * texel / side for n, side in ((columns, half[0]), (rows, half[2]))
            )
            texels = np.stack([_at(colors[..., k], across, up).ravel() for k in range(3)], axis=1)
            field.planes[start : start + len(texels), :3] = torch.tensor(texels * UNIT)
    _wire(field)
    look = Look(
        size=size, color=as_vec(rgb[inside].mean(axis=0)), bounds=(-1, -1, -1, 1, 1, 1), fills=True, field=config
    )
    return pack_look(look, pack_field(field))
