"""The camera, and the size of its picture."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from boxdream.scene.boxes import Vec3


class Size(NamedTuple):
    """A picture's size in pixels."""

    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"


@dataclass(frozen=True)
class Camera:
    """A pinhole with square pixels. Positive pitch looks up; positive roll leans right."""

    position: Vec3
    yaw: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0
    fov: float = 80.0  # across the picture's width

    def axes(self) -> np.ndarray:
        """[3, 3]: the rows are right, down and forward, in world coordinates."""
        yaw, pitch, roll = map(math.radians, (self.yaw, self.pitch, self.roll))
        sy, cy, sp, cp = math.sin(yaw), math.cos(yaw), math.sin(pitch), math.cos(pitch)
        right, down = np.array([cy, sy, 0.0]), np.array([-sy * sp, cy * sp, -cp])
        sr, cr = math.sin(roll), math.cos(roll)
        return np.array([right * cr + down * sr, down * cr - right * sr, [-sy * cp, cy * cp, sp]])

    def matrix(self) -> np.ndarray:
        """[4, 4], camera to world, in OpenCV's convention."""
        return np.vstack([np.column_stack([*self.axes(), self.position]), [0, 0, 0, 1]])

    @classmethod
    def from_matrix(cls, matrix: np.ndarray, fov: float) -> "Camera":
        right, _, (east, north, up), (x, y, z) = matrix[:3].T.tolist()
        level = cls(
            (x, y, z), math.degrees(math.atan2(-east, north)), math.degrees(math.atan2(up, math.hypot(east, north)))
        )
        cos, sin, _ = level.axes() @ right
        return cls(level.position, level.yaw, level.pitch, math.degrees(math.atan2(sin, cos)), fov)

    def focal(self, size: Size) -> float:
        """The focal length in pixels."""
        return size.width / 2 / math.tan(math.radians(self.fov) / 2)

    def project(self, points: np.ndarray, size: Size) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """World points [..., 3] to x and y in pixels, and depth, which is not positive behind the camera."""
        right, down, depth = np.moveaxis((points - self.position) @ self.axes().T, -1, 0)
        scale = self.focal(size) / np.maximum(depth, 1e-9)
        return right * scale + size.width / 2, down * scale + size.height / 2, depth
