"""The detector's classes that stand on the ground, and what each becomes. Sizes are width, depth and height."""

from typing import NamedTuple

from boxdream.scene import Vec3


class Thing(NamedTuple):
    look: str
    size: Vec3  # a usual one's
    spread: float = 0.2  # how much real ones differ from that, as a share


THINGS = {
    "person": Thing("person", (0.55, 0.55, 1.72), 0.05),
    "car": Thing("car", (1.8, 4.3, 1.5), 0.1),
    "truck": Thing("car", (2.0, 5.2, 2.2)),
    "bus": Thing("car", (2.5, 11.0, 3.2)),
    "train": Thing("box", (3.0, 20.0, 4.0)),
    "boat": Thing("box", (2.0, 5.0, 1.5), 0.6),
    "bicycle": Thing("box", (0.4, 1.7, 1.0), 0.1),
    "motorcycle": Thing("box", (0.7, 2.1, 1.2), 0.1),
    "cat": Thing("monster", (0.25, 0.45, 0.3)),
    "dog": Thing("monster", (0.35, 0.8, 0.6), 0.3),
    "sheep": Thing("monster", (0.5, 1.2, 0.9)),
    "bear": Thing("monster", (0.9, 1.8, 1.2)),
    "cow": Thing("monster", (0.8, 2.2, 1.5)),
    "horse": Thing("monster", (0.7, 2.3, 2.0)),
    "zebra": Thing("monster", (0.6, 2.1, 1.7)),
    "elephant": Thing("monster", (1.8, 4.0, 3.0)),
    "giraffe": Thing("monster", (1.0, 3.0, 5.0)),
    "potted plant": Thing("tree", (0.6, 0.6, 0.9), 0.5),
    "fire hydrant": Thing("barrel", (0.35, 0.35, 0.75)),
    "sports ball": Thing("rock", (0.22, 0.22, 0.22), 0.3),
    "suitcase": Thing("crate", (0.45, 0.3, 0.7)),
    "bench": Thing("crate", (1.7, 0.6, 0.85)),
    "chair": Thing("crate", (0.5, 0.5, 0.9)),
    "couch": Thing("box", (2.0, 0.9, 0.85)),
    "bed": Thing("box", (1.6, 2.0, 0.7)),
    "dining table": Thing("crate", (1.5, 0.9, 0.75)),
    "refrigerator": Thing("box", (0.7, 0.7, 1.75)),
}
