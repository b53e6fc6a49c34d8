"""The frozen value that crosses from rules to pictures.

Units are metres, seconds and degrees. x is east, y is north and z is up. Yaw 0 faces north and grows to the left.
"""

from boxdream.scene.scene import Box, Camera, Pose, Scene, Size, Vec3

__all__ = ["Box", "Camera", "Pose", "Scene", "Size", "Vec3"]
