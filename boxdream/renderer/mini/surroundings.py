"""A photograph's sky and ground, carried all round its camera. Behind the camera they are its reflection."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from boxdream.renderer.mini.inpainting import Layer, sampled
from boxdream.renderer.mini.layering import Skies
from boxdream.renderer.mini.sky import panorama_rays
from boxdream.scene import Camera, Size, Vec3

BEYOND, ASIDE, EDGE = 0.12, 0.16, 0.05  # what is past the picture fades: over a share of its height, or over radians
CLOUDS = 0.3  # the share of the painter's own sky that is left, above the picture
SEEN = 0.12  # the share of a row that gives its usual colour
GLARE = 0.05  # what is this much brighter than its row is dimmed outside the picture, so that there is one sun
NEAR = 0.04, 0.16  # slopes under the horizon, between which the ground stops being a view, and becomes a material
UNDERFOOT = 0.12, 0.3  # and between which it comes to be all of one colour


class _Folded(NamedTuple):
    picture: Tensor  # a panorama of the photograph, folded at its edges
    usual: Tensor  # each row's colour
    outside: np.ndarray  # how far above or below the photograph each texel is, in its heights
    seen: np.ndarray  # the rows of which it shows enough


def _eased(share: np.ndarray) -> Tensor:
    share = share.clip(0, 1)
    return torch.tensor(share * share * (3 - 2 * share)).float()[..., None]


def _bearings(camera: Camera, width: int) -> np.ndarray:
    """Of a panorama's columns, from the camera's own."""
    east, north, _ = panorama_rays(width, 1)[0].T
    return np.angle((north + 1j * east) * np.exp(1j * np.radians(camera.yaw)))


def _all_round(layer: Layer, camera: Camera, width: int, up: int) -> _Folded:
    size, half, z = Size(*layer.known.shape[::-1]), np.radians(camera.fov) / 2, panorama_rays(1, width // 8)[..., 2]
    folded = np.abs((np.arcsin(np.sin(_bearings(camera, width))) - half) % (4 * half) - 2 * half)
    own = np.linspace(-half, half, int(width * half / np.pi) + 2) - np.radians(camera.yaw)
    rays = np.stack(np.broadcast_arrays(np.sin(own), np.cos(own), up * z / np.sqrt(1 - z * z)), axis=-1)
    x, y, _ = camera.project(rays + camera.position, size)
    strip, outside = sampled(layer.rgb, x, y), (np.maximum(-y, y - size.height) / size.height).astype(np.float32)
    known = (sampled(layer.known[..., None], x, y)[..., 0].numpy() * (outside < 0)).mean(axis=1)
    usual, seen = strip.median(dim=1).values, np.flatnonzero(known >= min(known.max() / 2, SEEN))
    usual[: seen[0]] = usual[seen[0] : seen[len(seen) // 6] + 1].median(dim=0).values
    usual[seen[-1] :] = usual[seen[-1 - len(seen) // 6] : seen[-1] + 1].median(dim=0).values
    columns = np.rint(folded / (2 * half) * (len(own) - 1)).astype(int)
    return _Folded(strip[:, columns], usual[:, None], outside[:, columns], seen)


def _smoothed(usual: Tensor) -> Tensor:
    by = len(usual) // 32
    return F.avg_pool1d(usual.permute(1, 2, 0), 2 * by + 1, 1, by, count_include_pad=False).permute(2, 0, 1)


def _turned(camera: Camera, width: int) -> tuple[Tensor, Tensor]:
    """For each column, 0 to 1: whether it is outside the picture, and whether it is outside its reflection too."""
    half, bearings = np.radians(camera.fov) / 2, _bearings(camera, width)
    return _eased((np.abs(bearings) - half) / ASIDE), _eased((np.abs(np.arcsin(np.sin(bearings))) - half) / ASIDE)


def sky_around(skies: Skies, camera: Camera, width: int) -> Tensor:
    """[width / 8, width, 4]. The fourth channel is the share of the painter's own sky."""
    (own, behind, beside), (away, aside) = (_all_round(sky, camera, width, 1) for sky in skies), _turned(camera, width)
    copy, usual = behind.picture.lerp(beside.picture, aside), _smoothed(beside.usual)
    copy -= (copy - usual - GLARE).clamp_min(0) * 0.5
    picture, (_, green, blue) = own.picture.lerp(copy, away.maximum(_eased(own.outside / EDGE))), usual[-1, 0]
    if blue < 0.8 * green or usual[-1].max() < 0.25:  # its top is leaves or land, and the sky is above that
        return torch.cat([picture, _eased(own.outside / float(skies.ahead.known.float().mean() + 0.01))], dim=2)
    unusual = (picture - usual).abs().amax(dim=2).numpy()  # such as a hill, which would hang upside down
    picture = picture.lerp(usual, share := _eased(own.outside / BEYOND / 2 * (1 + 25 * unusual * unusual)))
    return torch.cat([picture - (picture - 0.8).clamp_min(0) * 0.4, share * CLOUDS], dim=2)


def _underfoot(layer: Layer, grain: Vec3) -> Tensor:
    """A common colour of the nearer ground, like its material's. A road's and its verges' mean would be neither."""
    near = layer.rgb[layer.known][int(layer.known.sum()) // 4 :]
    near = near[torch.linspace(0, len(near) - 1, 400).long()]
    alike = torch.cdist(near, near) < 0.12
    return near[alike[(alike.sum(dim=1) * (-3 * (near - torch.tensor(grain)).norm(dim=1)).exp()).argmax()]].mean(dim=0)


def ground_around(layer: Layer, grain: Vec3, camera: Camera, width: int) -> Tensor:
    """As `sky_around`. The fourth channel is how much it needs the grain of the ground's own material."""
    (picture, usual, outside, seen), (away, aside) = _all_round(layer, camera, width, -1), _turned(camera, width)
    slopes = panorama_rays(1, width // 8)[..., 2]
    near, underfoot = (_eased(np.interp(slopes, own, (0, 1))) for own in (NEAR, UNDERFOOT))
    usual = usual.lerp(_smoothed(usual), near).lerp(_underfoot(layer, grain), underfoot)
    unseen = _eased((seen[0] - np.arange(len(slopes)))[:, None] / 8 + 1)  # walls hide most of what is further
    plain = (
        _eased(outside / BEYOND * 2).maximum(underfoot * away * 0.8).maximum(aside * (0.3 + near * 0.7).maximum(unseen))
    )
    return torch.cat([picture.lerp(usual, plain), plain], dim=2)
