"""The training clip: a folder with `clip.json`, and lossless `rgb`, `depth` and `masks` PNGs for each frame."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image
from pydantic import BaseModel, Field

from boxdream.headers import Versioned, parse_header
from boxdream.scene import Box, Camera, Pose, Scene, Size, Vec3

VERSION = 1
DEPTH_STEP = 0.005  # metres in one step of a depth picture; 0 is the sky, and whatever is too far for 16 bits


class StoredBox(BaseModel):
    id: int
    look: str  # free text
    position: Vec3
    size: Vec3
    yaw: float
    color: Vec3 | None
    pose: Literal["rest", "attack", "dead", "open"]
    progress: float
    gait: float
    velocity: Vec3
    slot: int


class StoredFrame(BaseModel):
    time: float
    camera_to_world: tuple[tuple[float, float, float, float], ...] = Field(min_length=4, max_length=4)
    intrinsics: tuple[float, float, float, float]  # fx, fy, cx, cy in pixels
    boxes: list[StoredBox]


class Header(Versioned):
    width: int
    height: int
    pictures: str  # what drew them
    frames: list[StoredFrame]


class ClipFrame(NamedTuple):
    scene: Scene
    rgb: np.ndarray
    depth: np.ndarray | None = None  # of the scenery, in metres; 0 where there is none
    mask: np.ndarray | None = None  # 1 + the index of the box that each pixel shows, or 0


class ClipWriter:
    def __init__(self, folder: Path, size: Size, pictures: str) -> None:
        self._folder, self._size = folder, size
        self._header = Header(version=VERSION, width=size.width, height=size.height, pictures=pictures, frames=[])

    def add(self, frame: ClipFrame) -> None:
        depth = None if frame.depth is None else np.rint(frame.depth / DEPTH_STEP)
        layers = {"rgb": frame.rgb, "depth": None if depth is None else depth * (depth < 2**16), "masks": frame.mask}
        for name, pixels in layers.items():
            if pixels is not None:
                (self._folder / name).mkdir(parents=True, exist_ok=True)
                picture = Image.fromarray(pixels.astype(np.uint8 if name == "rgb" else np.uint16))
                picture.save(self._folder / name / f"{len(self._header.frames):06d}.png", compress_level=3)
        camera, (width, height) = frame.scene.camera, self._size
        stored = StoredFrame(
            time=frame.scene.time,
            camera_to_world=camera.matrix().tolist(),
            intrinsics=(camera.focal(self._size), camera.focal(self._size), width / 2, height / 2),
            boxes=[
                StoredBox.model_validate(box._asdict() | {"pose": box.pose.name.lower()}) for box in frame.scene.boxes
            ],
        )
        self._header.frames.append(stored)

    def close(self) -> None:
        (self._folder / "clip.json").write_text(self._header.model_dump_json(), encoding="utf-8")


@dataclass(frozen=True)
class StoredClip:
    """A sequence of ClipFrame. Pictures are read when their frame is asked for."""

    folder: Path
    header: Header

    def __len__(self) -> int:
        return len(self.header.frames)

    def __getitem__(self, index: int) -> ClipFrame:
        stored, name = self.header.frames[index], f"{index % len(self):06d}.png"
        fov = float(np.degrees(2 * np.arctan2(self.header.width / 2, stored.intrinsics[0])))
        boxes = tuple(Box(**dict(box))._replace(pose=Pose[box.pose.upper()]) for box in stored.boxes)
        scene = Scene(Camera.from_matrix(np.array(stored.camera_to_world), fov), boxes, stored.time)
        depth, mask = (
            self._picture(layer, name) if (self.folder / layer).exists() else None for layer in ("depth", "masks")
        )
        return ClipFrame(scene, self._picture("rgb", name), None if depth is None else depth * DEPTH_STEP, mask)

    def _picture(self, layer: str, name: str) -> np.ndarray:
        with Image.open(self.folder / layer / name, formats=["PNG"]) as picture:
            return np.asarray(picture)


def read_clip(folder: Path) -> StoredClip:
    path = folder / "clip.json"
    return StoredClip(folder, parse_header(Header, path.read_text(encoding="utf-8-sig"), path, "clip", VERSION))
