"""The figures that walk, attack and die."""

from boxdream.training.stage.parts import Joint, Paint, Part, Shape, jointed

BLOCK, BALL, ROD = Shape.BLOCK, Shape.BALL, Shape.ROD
CLOTH, DARK_CLOTH = Paint(tint=1.0), Paint(tint=0.62)
SKIN, HAIR = Paint((0.95, 0.73, 0.57)), Paint((0.33, 0.19, 0.1))
LEATHER, BLACK, BONE = Paint((0.3, 0.19, 0.12)), Paint((0.07, 0.06, 0.08)), Paint((0.96, 0.92, 0.8))
STEEL, GOLD = Paint((0.7, 0.74, 0.8), gloss=1.0), Paint((1.0, 0.8, 0.22), gloss=1.0)
SIDES = (-1, 1)


def _hip(side: int, x: float, z: float) -> Joint:
    return Joint((side * x, 0, z), {"walk": (side * 30, 0, 0), "dead": (0, -side * 13, 0)})


def _shoulder(side: int, x: float, z: float, strike: float) -> Joint:
    turns = {"walk": (-side * 22.0, 0.0, 0.0), "attack": (strike, 0, 0), "dead": (0, -side * 50, 0)}
    return Joint((side * x, 0, z), turns)


def _legs(trousers: Paint) -> list[Part]:
    return [
        part
        for side in SIDES
        for part in jointed(
            _hip(side, 0.1, 0.82),
            Part(ROD, (side * 0.105, 0, 0.52), (0.075, 0.08, 0.34), trousers, taper=1.35),
            Part(ROD, (side * 0.105, 0, 0.17), (0.088, 0.092, 0.13), LEATHER),
            Part(BALL, (side * 0.105, 0.06, 0.065), (0.09, 0.16, 0.07), LEATHER),
        )
    ]


def _arm(side: int, sleeve: Paint, shoulder: Paint, strike: float, *held: Part) -> list[Part]:
    return jointed(
        _shoulder(side, 0.26, 1.3, strike),
        Part(BALL, (side * 0.26, 0, 1.29), (0.1, 0.1, 0.095), shoulder),
        Part(ROD, (side * 0.285, 0, 1.07), (0.055, 0.06, 0.22), sleeve, (0, -side * 5, 0), 1.3),
        Part(BALL, (side * 0.305, 0, 0.8), (0.065, 0.07, 0.08), SKIN),
        *held,
    )


def _head_and_trunk() -> list[Part]:
    return [
        Part(ROD, (0, 0, 1.14), (0.19, 0.125, 0.22), CLOTH, taper=1.2),
        Part(BALL, (0, 0, 1.35), (0.228, 0.15, 0.07), CLOTH),
        Part(ROD, (0, 0, 0.81), (0.24, 0.165, 0.11), CLOTH, taper=0.8),
        Part(ROD, (0, 0, 0.93), (0.205, 0.14, 0.035), LEATHER),
        Part(BLOCK, (0, 0.135, 0.93), (0.045, 0.015, 0.04), GOLD),
        Part(BALL, (0, 0.01, 1.57), (0.16, 0.16, 0.18), SKIN),
        *(Part(BALL, (side * 0.062, 0.148, 1.58), (0.024, 0.018, 0.03), BLACK) for side in SIDES),
        Part(BALL, (0, 0.145, 1.485), (0.045, 0.014, 0.013), Paint((0.6, 0.25, 0.22))),
    ]


def person() -> list[Part]:
    return [
        *_head_and_trunk(),
        Part(BALL, (0, -0.03, 1.64), (0.178, 0.18, 0.155), HAIR, (25, 0, 0)),
        *_legs(Paint((0.24, 0.26, 0.36))),
        *_arm(-1, CLOTH, CLOTH, 0),
        *_arm(1, CLOTH, CLOTH, 90),
    ]


def soldier() -> list[Part]:
    mail = Paint((0.4, 0.43, 0.5), gloss=0.4)
    sword = (
        Part(ROD, (0.305, 0.3, 1.1), (0.034, 0.034, 0.33), Paint((0.9, 0.93, 0.98), gloss=1), (-45, 0, 0), 0.45),
        Part(BLOCK, (0.305, 0.07, 0.87), (0.1, 0.025, 0.025), GOLD, (-45, 0, 0)),
    )
    shield = (
        Part(BALL, (-0.35, 0.11, 0.98), (0.21, 0.05, 0.27), DARK_CLOTH, (0, 0, 35)),
        Part(BALL, (-0.373, 0.143, 0.98), (0.075, 0.045, 0.075), GOLD, (0, 0, 35)),
    )
    return [
        *_head_and_trunk(),
        Part(BALL, (0, 0.0, 1.2), (0.19, 0.175, 0.17), STEEL),
        Part(ROD, (0, 0, 1.715), (0.2, 0.2, 0.075), STEEL, taper=0.45),
        Part(BALL, (0, -0.05, 1.58), (0.18, 0.155, 0.17), STEEL),
        Part(BALL, (0, -0.04, 1.82), (0.04, 0.16, 0.09), CLOTH),
        *_legs(mail),
        *_arm(-1, mail, STEEL, 0, *shield),
        *_arm(1, mail, STEEL, 70, *sword),
    ]


def monster() -> list[Part]:
    parts = [
        Part(BALL, (0, 0, 0.95), (0.38, 0.3, 0.48), CLOTH),
        Part(BALL, (0, 0.11, 0.86), (0.27, 0.22, 0.31), Paint((0.5, 0.46, 0.32), tint=0.45)),
        Part(BALL, (0, 0.1, 1.43), (0.28, 0.26, 0.24), CLOTH),
        Part(BALL, (0, 0.285, 1.34), (0.17, 0.075, 0.07), Paint((0.3, 0.03, 0.06))),
        Part(ROD, (0, -0.38, 0.58), (0.12, 0.12, 0.24), DARK_CLOTH, (125, 0, 0), 0.1),
        *(Part(ROD, (0, -0.33, z), (0.06, 0.08, 0.09), BONE, (80, 0, 0), 0.05) for z in (0.92, 1.14)),
    ]
    for side in SIDES:
        parts += [
            Part(BALL, (side * 0.11, 0.31, 1.5), (0.062, 0.04, 0.05), Paint((1.0, 0.9, 0.2), glow=1.0)),
            Part(BALL, (side * 0.105, 0.342, 1.5), (0.02, 0.014, 0.034), BLACK),
            Part(ROD, (side * 0.23, 0.08, 1.69), (0.075, 0.075, 0.15), BONE, (0, side * 28, 0), 0.05),
            Part(ROD, (side * 0.09, 0.35, 1.345), (0.032, 0.03, 0.055), BONE, taper=0.1),
            *jointed(
                _hip(side, 0.19, 0.62),
                Part(ROD, (side * 0.19, 0, 0.36), (0.1, 0.11, 0.28), DARK_CLOTH, taper=1.5),
                Part(BALL, (side * 0.2, 0.07, 0.08), (0.14, 0.21, 0.09), DARK_CLOTH),
            ),
            *jointed(
                _shoulder(side, 0.35, 1.2, 85),
                Part(BALL, (side * 0.42, 0.02, 0.97), (0.115, 0.12, 0.33), CLOTH, (0, -side * 12, 0)),
                Part(BALL, (side * 0.48, 0.03, 0.64), (0.115, 0.125, 0.125), DARK_CLOTH),
                Part(ROD, (side * 0.48, 0.05, 0.48), (0.06, 0.06, 0.08), BONE, (180, 0, 0), 0.05),
            ),
        ]
    return parts
