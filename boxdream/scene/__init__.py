"""The frozen value that crosses from rules to pictures.

Units are metres, seconds and degrees. x is east, y is north and z is up. Yaw 0 faces north and grows to the left.
"""

from boxdream.scene.boxes import SLOTS, Box, Pose, Vec3
from boxdream.scene.camera import Camera, Size
from boxdream.scene.scene import Scene
from boxdream.scene.setting import FirstFrame, Setting

__all__ = ["SLOTS", "Box", "Camera", "FirstFrame", "Pose", "Scene", "Setting", "Size", "Vec3"]
