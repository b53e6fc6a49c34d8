"""The detector's classes that stand on the ground, and what each becomes. Sizes are width, depth and height."""

from typing import NamedTuple

from boxdream.scene import Vec3


class Thing(NamedTuple):
    look: str
    size: Vec3  # a usual one's
    spread: float = 0.2  # how much real ones differ from that, as a share
    furniture: bool = False  # a room may have more of it than the picture shows


THINGS = {
    "person": Thing("person", (0.55, 0.55, 1.72), 0.05),
    "car": Thing("car", (1.8, 4.3, 1.5), 0.1),
    "truck": Thing("truck", (2.0, 5.2, 2.2)),
    "bus": Thing("car", (2.5, 11.0, 3.2)),
    "train": Thing("train", (3.0, 20.0, 4.0)),
    "boat": Thing("boat", (2.0, 5.0, 1.5), 0.6),
    "bicycle": Thing("box", (0.4, 1.7, 1.0), 0.1),
    "motorcycle": Thing("box", (0.7, 2.1, 1.2), 0.1),
    "cat": Thing("cat", (0.25, 0.45, 0.3)),
    "dog": Thing("dog", (0.35, 0.8, 0.6), 0.3),
    "sheep": Thing("sheep", (0.5, 1.2, 0.9)),
    "bear": Thing("box", (0.9, 1.8, 1.2)),
    "cow": Thing("cow", (0.8, 2.2, 1.5)),
    "horse": Thing("horse", (0.7, 2.3, 2.0)),
    "zebra": Thing("zebra", (0.6, 2.1, 1.7)),
    "elephant": Thing("box", (1.8, 4.0, 3.0)),
    "giraffe": Thing("box", (1.0, 3.0, 5.0)),
    "potted plant": Thing("potted-plant", (0.6, 0.6, 0.9), 0.5, furniture=True),
    "fire hydrant": Thing("box", (0.35, 0.35, 0.75)),
    "sports ball": Thing("ball", (0.22, 0.22, 0.22), 0.3),
    "suitcase": Thing("parcel", (0.45, 0.3, 0.7)),
    "bench": Thing("bench", (1.7, 0.6, 0.85), furniture=True),
    "chair": Thing("chair", (0.5, 0.5, 0.9), furniture=True),
    "couch": Thing("sofa", (2.0, 0.9, 0.85), furniture=True),
    "bed": Thing("bed", (1.6, 2.0, 0.7)),
    "dining table": Thing("table", (1.5, 0.9, 0.75), furniture=True),
    "toilet": Thing("toilet", (0.4, 0.7, 0.78)),
    "oven": Thing("stove", (0.65, 0.65, 0.9)),
    "refrigerator": Thing("fridge", (0.7, 0.7, 1.75)),
}
