"""From an entity's box to the box that is drawn: it tips over in a fall and bounds the whole pose."""

import struct
from dataclasses import dataclass

import numpy as np

from boxdream.errors import UserError
from boxdream.scene import Pose, Scene
from boxdream.scene.looks import LOOKS, MOTIONS, PLAIN_COLOR, WALL

FIGURES = tuple(LOOKS)
WALL_LOOK, PLAIN_LOOK = len(FIGURES), len(FIGURES) + 1
SPIN = 100.0  # degrees a second, for pickups
SMALLEST, LARGEST = 1e-4, 1e8
FULL_STRIDE = 1.5  # m/s

_ROW, _UNPAINTED = struct.Struct("19d"), (-1.0, -1.0, -1.0)
_INDEX = {name: i for i, name in enumerate((*FIGURES, WALL))}
_FULL = (-1.0, -1.0, -1.0, 1.0, 1.0, 1.0)
_LOOKS = LOOKS.values()
_REST = np.array([look.bounds for look in _LOOKS] + [_FULL] * 2)
_MOVING = np.array(
    [[look.moving.get(m, look.bounds) for m in MOTIONS] for look in _LOOKS] + [[_FULL] * len(MOTIONS)] * 2
)
_HAS_MOTION = np.array([[m in look.moving for m in MOTIONS] for look in _LOOKS] + [[False] * len(MOTIONS)] * 2)
_TRAITS = np.array([(look.thickness, look.square, look.pickup) for look in _LOOKS] + [(1, 0, 0)] * 2)
_COLORS = np.array([look.color for look in _LOOKS] + [PLAIN_COLOR] * 2)


@dataclass(frozen=True)
class Drawn:
    """A scene's boxes as arrays, one row a box, in the scene's order."""

    look: np.ndarray  # an index into FIGURES, or WALL_LOOK or PLAIN_LOOK
    centre: np.ndarray  # [n, 3]
    axes: np.ndarray  # [n, 3, 3]: the rows are the body's right, forward and up
    half: np.ndarray  # [n, 3]: metres per unit of the box's own frame
    bounds: np.ndarray  # [n, 6], in the box's own frame
    motion: np.ndarray  # [n, 4]: how much of each of MOTIONS; only the walk is signed
    color: np.ndarray  # [n, 3]
    painted: np.ndarray  # whether the world chose the colour
    velocity: np.ndarray  # [n, 3]
    pose: np.ndarray
    slot: np.ndarray
    id: np.ndarray

    @property
    def is_figure(self) -> np.ndarray:
        return self.look < WALL_LOOK

    def frames(self) -> np.ndarray:
        """[n, 18] for the ray kernels: the centre, the matrix from world to box, and the bounds."""
        to_box = (self.axes / self.half[:, :, None]).reshape(-1, 9)
        return np.concatenate([self.centre, to_box, self.bounds], axis=1)

    def corners(self) -> np.ndarray:
        """[n, 8, 3] in world coordinates. Bit k of a corner's index picks the far side of axis k."""
        local = self.bounds[:, [[i + 3 * (corner >> i & 1) for i in range(3)] for corner in range(8)]]
        return self.centre[:, None] + (local * self.half[:, None]) @ self.axes


def pose_bounds(look: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """[n, 6]: the bounds that hold each look through all the motions that it is in."""
    each = np.where(motion[:, :, None] != 0, _MOVING[look], _REST[look, None])
    return np.concatenate([each[..., :3].min(axis=1), each[..., 3:].max(axis=1)], axis=1)


def hover(half_height: np.ndarray | float) -> np.ndarray:
    """How far above its place a pickup is drawn."""
    return np.minimum(half_height * 1.5, 0.35)


def draw(scene: Scene) -> Drawn:
    pack, index = _ROW.pack, _INDEX.get  # numpy is slow to read so many tuples
    rows = [
        pack(
            *at, *size, *velocity, *(color or _UNPAINTED), yaw, progress, gait, index(look, PLAIN_LOOK), pose, slot, id_
        )
        for id_, look, at, size, yaw, color, pose, progress, gait, velocity, slot in scene.boxes
    ]
    table = np.frombuffer(bytearray().join(rows)).reshape(-1, 19)
    # The ray kernels check no bounds, so nothing reaches them that could turn into a wild index.
    camera = scene.camera
    numbers = np.append(table, [*camera.position, camera.yaw, camera.pitch, camera.roll, scene.time])
    if not ((np.abs(numbers) < LARGEST).all() and (table[:, 3:6] >= SMALLEST).all() and 1 <= camera.fov <= 179):
        raise UserError("The scene holds a position, a size or a field of view that cannot be drawn.")
    position, half, velocity, color = table[:, :3], table[:, 3:6] / 2, table[:, 6:9], table[:, 9:12]
    yaw, progress, gait = table[:, 12:15].T
    look, pose, slot, ids = table[:, 15:].T.astype(np.int64)
    thickness, square, pickup = _TRAITS[look].T
    half[:, 1] = np.where(square, half[:, 0], half[:, 1])

    eased = progress * progress * (3 - 2 * progress)
    fallen = eased * (pose == Pose.DEAD) * (look < WALL_LOOK)
    stride = np.minimum(np.hypot(velocity[:, 0], velocity[:, 1]) / FULL_STRIDE, 1) * (pose != Pose.DEAD)
    walk, attack = stride * np.sin(2 * np.pi * gait), np.sin(np.pi * progress) * (pose == Pose.ATTACK)
    motion = np.stack([walk, attack, fallen, eased * (pose == Pose.OPEN)], axis=1) * _HAS_MOTION[look]

    # What is tall falls on its back, and what is long falls on its side.
    sideways = half[:, 1] > half[:, 2]
    sin, cos = np.sin(fallen * np.pi / 2), np.cos(fallen * np.pi / 2)
    lying = np.where(sideways, half[:, 0], half[:, 1] * thickness)
    centre = position.copy()
    centre[:, 2] += half[:, 2] * cos + lying * sin + pickup * hover(half[:, 2])
    axes = _tipped(np.radians(yaw + pickup * SPIN * scene.time), sin[:, None], cos[:, None], sideways[:, None])

    painted = color[:, 0] >= 0
    color = np.where(painted[:, None], color, _COLORS[look])
    bounds = pose_bounds(look, motion)
    return Drawn(look, centre, axes, half, bounds, motion, color, painted, velocity, pose, slot, ids)


def _tipped(yaw: np.ndarray, sin: np.ndarray, cos: np.ndarray, sideways: np.ndarray) -> np.ndarray:
    right, forward, up = np.zeros((3, len(yaw), 3))
    right[:, 0], right[:, 1], up[:, 2] = np.cos(yaw), np.sin(yaw), 1
    forward[:, 0], forward[:, 1] = -right[:, 1], right[:, 0]
    rising = np.where(sideways, right, forward)
    risen = rising * cos + up * sin
    return np.stack(
        [np.where(sideways, risen, right), np.where(sideways, forward, risen), up * cos - rising * sin], axis=1
    )
