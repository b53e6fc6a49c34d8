"""The looks that have a shape of their own, and how far each reaches out of its entity's box."""

from dataclasses import dataclass, field

from boxdream.scene import Vec3

WALL = "wall"  # scenery: it fills its box, as does any look that is not listed here
PLAIN_COLOR = (0.7, 0.68, 0.64)
MOTIONS = ("walk", "attack", "dead", "open")

# x, y and z from, then x, y and z to. The entity's own box is -1 to 1 on each axis.
Bounds = tuple[float, float, float, float, float, float]


@dataclass(frozen=True)
class Look:
    size: Vec3  # the proportions that it is designed at
    color: Vec3
    bounds: Bounds = (-1.02, -1.02, -1.02, 1.02, 1.02, 1.02)
    moving: dict[str, Bounds] = field(default_factory=dict)  # the bounds through each motion that it has
    thickness: float = 1.0  # the share of its depth that holds it off the ground when it lies
    square: bool = False  # drawn as deep as it is wide, so that it can swing or spin without stretching
    pickup: bool = False  # hovers and spins, which keeps it visible on top of a body


LOOKS = {
    "person": Look(
        (0.6, 0.6, 1.8),
        (0.2, 0.45, 0.8),
        (-1.26, -0.7, -1.02, 1.26, 0.76, 1.02),
        {
            "walk": (-1.26, -1.58, -1.02, 1.26, 1.92, 1.02),
            "attack": (-1.26, -1.58, -1.02, 1.26, 1.96, 1.02),
            "dead": (-2.5, -0.7, -1.02, 2.5, 0.76, 1.02),
        },
        thickness=0.5,
    ),
    "soldier": Look(
        (0.6, 0.6, 1.8),
        (0.75, 0.15, 0.18),
        (-1.76, -0.7, -1.02, 1.36, 1.84, 1.14),
        {
            "walk": (-1.76, -1.58, -1.02, 1.36, 1.92, 1.14),
            "attack": (-1.76, -1.58, -1.02, 1.36, 1.96, 1.14),
            "dead": (-2.68, -0.7, -1.02, 2.5, 1.84, 1.14),
        },
        thickness=0.5,
    ),
    "monster": Look(
        (0.8, 0.8, 1.8),
        (0.4, 0.65, 0.25),
        (-1.5, -1.48, -1.04, 1.5, 0.96, 1.04),
        {
            "walk": (-1.5, -1.48, -1.04, 1.5, 1.32, 1.04),
            "attack": (-1.5, -1.48, -1.04, 1.5, 2.02, 1.04),
            "dead": (-2.64, -1.48, -1.04, 2.64, 0.96, 1.04),
        },
        thickness=0.6,
    ),
    "car": Look((1.8, 4.0, 1.5), (0.85, 0.2, 0.15), (-1.02, -1.02, -1.02, 1.02, 1.02, 1.0)),
    "tree": Look((3.0, 3.0, 4.5), (0.3, 0.58, 0.22), (-0.98, -1.02, -1.02, 1.02, 0.96, 0.98), thickness=0.4),
    "pine": Look((2.4, 2.4, 5.0), (0.14, 0.42, 0.27), (-1.02, -1.02, -1.02, 1.02, 1.02, 1.02), thickness=0.4),
    "rock": Look((1.4, 1.2, 0.9), (0.58, 0.57, 0.56), (-1.02, -0.94, -1.56, 1.02, 0.94, 1.08)),
    "crate": Look((1.0, 1.0, 1.0), (0.76, 0.56, 0.32), (-1.02, -1.02, -1.02, 1.02, 1.02, 1.02)),
    "barrel": Look((0.8, 0.8, 1.1), (0.62, 0.39, 0.2), (-1.02, -1.02, -1.02, 1.02, 1.02, 1.02)),
    "key": Look((0.4, 0.4, 0.4), (1.0, 0.82, 0.15), (-0.54, -0.22, -1.26, 0.56, 0.22, 1.24), square=True, pickup=True),
    "coin": Look((0.4, 0.4, 0.4), (1.0, 0.82, 0.15), (-1.02, -0.18, -1.02, 1.02, 0.18, 1.02), square=True, pickup=True),
    "door": Look(
        (2.0, 2.0, 3.0),
        (0.55, 0.33, 0.16),
        (-1.02, -0.18, -1.02, 1.02, 0.18, 1.02),
        {"open": (-1.02, -0.18, -1.02, 1.02, 0.84, 1.02)},
        thickness=0.15,
        square=True,
    ),
    "chest": Look(
        (1.0, 0.6, 0.7),
        (0.55, 0.3, 0.14),
        (-1.0, -1.02, -1.02, 1.0, 1.06, 1.02),
        {"open": (-1.0, -2.06, -1.02, 1.0, 1.1, 1.94)},
    ),
    "torch": Look((0.5, 0.5, 1.8), (1.0, 0.55, 0.1), (-0.86, -0.86, -1.02, 0.86, 0.86, 1.02), thickness=0.5),
    "flag": Look(
        (1.6, 1.6, 3.5), (0.8, 0.15, 0.2), (-0.34, -0.34, -1.02, 1.38, 0.34, 1.02), thickness=0.1, square=True
    ),
    "house": Look((5.0, 4.0, 4.5), (0.68, 0.27, 0.2), (-1.02, -1.02, -1.02, 1.02, 1.02, 1.02)),
}
