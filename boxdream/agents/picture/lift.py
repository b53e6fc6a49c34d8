"""Standing detections on one level ground, and fitting the camera that projects them back onto themselves.

Things of a known size give the camera's height and pitch. One picture says little of the lens, so that stays near a
phone's. An edge of a detection that the frame cuts off only asks that the box reach past the frame.
"""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image
from scipy.optimize import least_squares

from boxdream.agents.picture.detect import Detection
from boxdream.agents.picture.things import THINGS
from boxdream.scene import Box, Camera, Size

LENS, EYE = 60.0, 1.6  # degrees across the longer side, and metres, where the picture does not say otherwise
ROOM_LENS = 70.0  # rooms are taken with wider ones
LOOKING_DOWN = -0.07  # radians
_CORNERS = np.array([[x, y, z] for z in (0, 1) for x, y in ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))])
_OWN = 6  # numbers for each thing: its bearing, the log of its distance, its yaw, and the logs of three scales


def box_corners(places: np.ndarray, sizes: np.ndarray, yaws: np.ndarray) -> np.ndarray:
    x, y, z = np.moveaxis(_CORNERS * sizes[:, None], -1, 0)
    sin, cos = np.sin(yaws)[:, None], np.cos(yaws)[:, None]
    return np.stack([places[:, :1] + x * cos - y * sin, places[:, 1:2] + x * sin + y * cos, z], axis=-1)


def corners(box: Box) -> np.ndarray:
    """[8, 3]: round the bottom, and then round the top."""
    return box_corners(np.array([box.position]), np.array([box.size]), np.radians([box.yaw]))[0]


def outlines(camera: Camera, size: Size, points: np.ndarray) -> np.ndarray:
    """[..., 8, 3] to [..., 4], as detections are."""
    x, y, _ = camera.project(points, size)
    return np.stack([x.min(axis=-1), y.min(axis=-1), x.max(axis=-1), y.max(axis=-1)], axis=-1)


def usual_focal(size: Size, indoors: bool = False) -> float:
    return max(size) / 2 / math.tan(math.radians(ROOM_LENS if indoors else LENS) / 2)


class _Fit:
    def __init__(self, detections: Sequence[Detection], size: Size, focal: float | None = None) -> None:
        self.size, self.seen = size, np.array([found.box for found in detections]).reshape(-1, 4)
        self.usual = np.array([THINGS[found.label].size for found in detections]).reshape(-1, 3)
        self.spread = np.array([THINGS[found.label].spread for found in detections])
        self.cut = np.hstack([self.seen[:, :2] < 2, self.seen[:, 2:] > np.array(size) - 3])
        self.slack = 1 + 0.02 * (self.seen[:, 3:] - self.seen[:, 1:2])  # pixels
        self.focal = focal or usual_focal(size)
        self.expected = np.zeros(3)  # the camera's rise, pitch and zoom
        self.most_rise = 4.0
        self.leeway = 1.0, 0.4, 0.001 if focal else 0.25

    def unpack(self, numbers: np.ndarray) -> tuple[Camera, np.ndarray, np.ndarray, np.ndarray]:
        (rise, pitch, zoom), own = numbers[:3], numbers[3:].reshape(-1, _OWN)
        fov = math.degrees(2 * math.atan(self.size.width / 2 / (self.focal * math.exp(zoom))))
        places = np.column_stack([np.sin(own[:, 0]), np.cos(own[:, 0])]) * np.exp(own[:, 1:2])
        camera = Camera((0, 0, EYE * math.exp(rise)), 0, math.degrees(pitch), 0, fov)
        return camera, places, self.usual * np.exp(own[:, 3:]), own[:, 2]

    def errors(self, numbers: np.ndarray) -> np.ndarray:
        camera, *boxes = self.unpack(numbers)
        missed = (outlines(camera, self.size, box_corners(*boxes)) - self.seen).clip(-1e4, 1e4)
        missed = np.where(self.cut & (missed * (-1, -1, 1, 1) > 0), 0, missed) / self.slack
        own = numbers[3:].reshape(-1, _OWN)
        height, girth = own[:, 5] / self.spread, (own[:, 3:5] - own[:, 5:]) / 0.15
        each = np.column_stack([missed, height, girth, np.sin(2 * own[:, 2]) * 0.3])
        return np.concatenate([(numbers[:3] - self.expected) / self.leeway, each.ravel()])

    def guess(self, pitch: float) -> np.ndarray:
        """Each thing at the distance that its height suggests."""
        left, top, right, bottom = self.seen.T
        far, bearing = self.focal * self.usual[:, 2] / (bottom - top), (left + right - self.size.width) / 2 / self.focal
        dips = np.arctan((bottom - self.size.height / 2) / self.focal) - pitch
        rise = math.log(max(float(np.median(far * np.sin(dips))), 0.3) / EYE)
        yaws = np.where(((right - left) / (bottom - top) > 1.8 * self.usual[:, 0] / self.usual[:, 2]), 1.2, 0.2)
        own = np.column_stack([np.arctan(bearing), np.log(far + self.usual[:, 1] / 2), yaws, np.zeros((len(far), 3))])
        return np.concatenate([[np.clip(rise, -0.9 * self.most_rise, 0.9 * self.most_rise), pitch, 0], own.ravel()])

    def solve(self) -> np.ndarray:
        count = len(self.seen)
        limits = np.concatenate([[self.most_rise, 1.4, 1.5], np.tile([1.5, 12, 7, 3, 3, 3], count)])
        touches = np.zeros((3 + 8 * count, 3 + _OWN * count), bool)
        touches[:, :3], touches[3:, 3:] = True, np.kron(np.eye(count), np.ones((8, _OWN)))
        fits = (
            least_squares(
                self.errors,
                self.guess(pitch),
                bounds=(-limits, limits),
                loss="soft_l1",
                jac_sparsity=touches,
                max_nfev=150,
            )
            for pitch in (0.0, -0.3, -0.7)
        )
        return min(fits, key=lambda fit: fit.cost).x


def body_color(picture: Image.Image, box: np.ndarray) -> tuple[float, float, float]:
    """From the upper middle of a detection: a person's coat, and a car's body."""
    (left, top), (width, height) = box[:2], box[2:] - box[:2]
    patch = picture.crop(
        (int(left + 0.3 * width), int(top + 0.2 * height), int(left + 0.7 * width) + 1, int(top + 0.6 * height) + 1)
    )
    pixels = np.asarray(patch).reshape(-1, 3)
    red, green, blue = np.median(pixels, axis=0) / 255
    return float(red), float(green), float(blue)


def facing_camera(camera: Camera, size: Size, box: Box, outline: np.ndarray, behind: float = 0) -> Box:
    """Turned square to the camera, and as wide and as high as `outline`. If that shows its foot, it stands there.

    Its middle is then moved that far `behind`.
    """
    left, top, right, bottom = (outline - np.tile(size, 2) / 2) / camera.focal(size)
    middle, level = (left + right) / 2, (top + bottom) / 2
    west, east, head, foot = (
        np.array([(left, level, 1), (right, level, 1), (middle, top, 1), (middle, bottom, 1)]) @ camera.axes()
    )
    ahead = np.append((west + east)[:2] / np.hypot(*(west + east)[:2]), 0)
    far, eye = math.dist(box.position[:2], camera.position[:2]), camera.position[2]
    if foot[2] < 0 and outline[3] < size.height - 3:
        far = float(np.clip(-eye / foot[2] * (foot @ ahead), far * 0.6, far * 1.5))
    west, east, head = (ray * far / max(ray @ ahead, 0.1) for ray in (west, east, head))
    x, y, _ = camera.position + (west + east) / 2 + ahead * behind
    sides = math.dist(west[:2], east[:2]), box.size[1], max(eye + head[2], 0.1)
    return box._replace(position=(x, y, 0), size=sides, yaw=math.degrees(math.atan2(-ahead[0], ahead[1])))


def fit_camera(detections: Sequence[Detection], size: Size, focal: float | None) -> Camera:
    """The detections may come from many frames of one still camera. `focal` is in pixels, if it is known."""
    fit = _Fit(detections, size, focal)
    return fit.unpack(fit.solve())[0]


def lift(
    picture: Image.Image, detections: Sequence[Detection], pitch: float, indoors: bool
) -> tuple[Camera, list[Box]]:
    """The camera stands over the origin, facing north, near that `pitch`. Every label must be one of THINGS."""
    fit = _Fit(detections, size := Size(*picture.size), usual_focal(size, indoors))
    # Only people and cars are alike enough in size to say that the camera is far above eye height.
    rise = 0.6 if (fit.spread <= 0.1).any() and pitch < LOOKING_DOWN and not indoors else 0.12 / max(len(detections), 1)
    fit.expected[1], fit.leeway = pitch, (rise, 0.05, 0.1 / max(len(detections), 1))
    fit.most_rise = 4.0 if rise > 0.12 else 0.4
    camera, places, sizes, yaws = fit.unpack(fit.solve() if detections else fit.expected)
    boxes = []
    for i, (found, (x, y), size, yaw) in enumerate(zip(detections, places.tolist(), sizes.tolist(), yaws, strict=True)):
        look, color = THINGS[found.label].look, body_color(picture, found.box)
        boxes.append(Box(i, look, (x, y, 0), tuple(size), math.degrees(yaw) + 180, color))
    return camera, boxes
