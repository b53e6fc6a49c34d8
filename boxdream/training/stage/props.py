"""The figures that stand still, roll or open."""

from boxdream.training.stage.creatures import BALL, BLACK, BLOCK, GOLD, ROD, SIDES, STEEL
from boxdream.training.stage.parts import Grain, Joint, Paint, Part, Shape, jointed

RING, GABLE = Shape.RING, Shape.GABLE
IRON, BARK = Paint((0.2, 0.21, 0.25), gloss=0.5), Paint((0.4, 0.27, 0.16))
METAL = Paint(tint=1.0, gloss=1.0, glow=0.45)
FACING = (90, 0, 0)  # turns a rod's end to the front
CORNERS = [(x, y) for x in SIDES for y in SIDES]


def car() -> list[Part]:
    body, glass = Paint(tint=1.0, gloss=1.0), Paint((0.16, 0.27, 0.38), gloss=1.0)
    parts = [
        Part(BLOCK, (0, 0, 0.6), (0.84, 1.92, 0.3), body),
        Part(BLOCK, (0, -0.3, 1.12), (0.72, 0.72, 0.29), glass),
        Part(BLOCK, (0, 0.42, 0.98), (0.71, 0.3, 0.3), glass, (45, 0, 0)),
        Part(BLOCK, (0, -1.02, 0.98), (0.71, 0.3, 0.3), glass, (45, 0, 0)),
        Part(BLOCK, (0, -0.3, 1.44), (0.75, 0.76, 0.05), body),
        Part(BLOCK, (0, -0.3, 1.15), (0.74, 0.06, 0.27), body),
        Part(BLOCK, (0, 1.92, 0.65), (0.33, 0.02, 0.1), BLACK),
        *(Part(BLOCK, (0, end * 1.9, 0.38), (0.87, 0.1, 0.08), STEEL) for end in SIDES),
    ]
    for x, y in CORNERS:
        lamp = Paint((1.0, 0.96, 0.75) if y > 0 else (0.95, 0.1, 0.08), glow=1.0)
        parts += [
            Part(ROD, (x * 0.76, y * 1.2, 0.38), (0.38, 0.38, 0.13), BLACK, (0, 90, 0)),
            Part(ROD, (x * 0.78, y * 1.2, 0.38), (0.2, 0.2, 0.12), STEEL, (0, 90, 0)),
            Part(BALL, (x * 0.58, y * 1.92, 0.68), (0.17, 0.05, 0.12), lamp),
        ]
    return parts


def tree() -> list[Part]:
    clumps = [(0, 0, 3.5, 1.0), (0.65, 0.25, 2.8, 0.85), (-0.6, 0.45, 2.7, 0.85), (-0.05, -0.7, 2.75, 0.8)]
    clumps += [(-0.75, -0.35, 3.25, 0.62), (0.7, -0.5, 3.3, 0.6), (0.1, 0.8, 3.35, 0.62)]
    return [
        Part(ROD, (0, 0, 1.25), (0.27, 0.27, 1.25), BARK, taper=0.55),
        Part(ROD, (0.3, 0.1, 1.85), (0.11, 0.11, 0.5), BARK, (0, 35, 20), 0.7),
        *(
            Part(BALL, (x, y, z), (r, r, r * 0.92), Paint(tint=0.45 + z / 6, grain=Grain.MOTTLED, pitch=0.33))
            for x, y, z, r in clumps
        ),
    ]


def pine() -> list[Part]:
    tiers = [(1.6, 1.2, 0.75, 0.4), (2.6, 0.98, 0.7, 0.35), (3.5, 0.74, 0.6, 0.3), (4.4, 0.5, 0.6, 0.02)]
    return [
        Part(ROD, (0, 0, 0.5), (0.2, 0.2, 0.5), BARK, taper=0.8),
        *(
            Part(ROD, (0, 0, z), (r, r, h), Paint(tint=0.75 + z / 12, grain=Grain.MOTTLED, pitch=0.3), taper=top)
            for z, r, h, top in tiers
        ),
    ]


def rock() -> list[Part]:
    stone, dark = (Paint(tint=tint, grain=Grain.MOTTLED, pitch=0.25) for tint in (1.0, 0.82))
    return [
        Part(BALL, (0, 0, 0.28), (0.6, 0.52, 0.52), stone, (10, 15, 0)),
        Part(BLOCK, (-0.08, 0, 0.36), (0.36, 0.33, 0.35), stone, (28, 22, 25)),
        Part(BLOCK, (0.33, 0.12, 0.17), (0.24, 0.27, 0.24), dark, (-20, 30, 50)),
        Part(BALL, (-0.42, -0.25, 0.1), (0.28, 0.3, 0.25), dark),
    ]


def crate() -> list[Part]:
    batten = Paint(tint=0.68)
    parts = [Part(BLOCK, (0, 0, 0.5), (0.46, 0.46, 0.46), Paint(tint=1.0, grain=Grain.COURSES, pitch=0.21))]
    for a, b in CORNERS:
        parts += [
            Part(BLOCK, (a * 0.435, b * 0.435, 0.5), (0.065, 0.065, 0.5), batten),
            Part(BLOCK, (0, a * 0.433, 0.5 + b * 0.433), (0.45, 0.065, 0.065), batten),
            Part(BLOCK, (a * 0.433, 0, 0.5 + b * 0.433), (0.065, 0.45, 0.065), batten),
        ]
    return [
        *parts,
        Part(BLOCK, (0, 0, 0.5), (0.56, 0.485, 0.055), batten, (0, 45, 0)),
        Part(BLOCK, (0, 0, 0.5), (0.485, 0.56, 0.055), batten, (45, 0, 0)),
    ]


def barrel() -> list[Part]:
    staves = Paint(tint=1.0, grain=Grain.STAVES)
    return [
        Part(ROD, (0, 0, 0.19), (0.31, 0.31, 0.19), staves, taper=1.24),
        Part(ROD, (0, 0, 0.55), (0.385, 0.385, 0.17), staves),
        Part(ROD, (0, 0, 0.895), (0.385, 0.385, 0.175), staves, taper=0.81),
        Part(ROD, (0, 0, 1.07), (0.3, 0.3, 0.006), Paint(tint=0.85, grain=Grain.PLANKS, pitch=0.15)),
        *(Part(ROD, (0, 0, z), (0.398, 0.398, 0.035), IRON) for z in (0.36, 0.74)),
        *(Part(RING, (0, 0, z), (0.335, 0.335, 0.035), IRON, taper=0.86) for z in (0.04, 1.065)),
    ]


def key() -> list[Part]:
    return [
        Part(RING, (0, 0, 0.34), (0.105, 0.105, 0.022), METAL, FACING, 0.55),
        Part(ROD, (0, 0, 0.1), (0.024, 0.024, 0.15), METAL),
        Part(BALL, (0, 0, 0.215), (0.045, 0.04, 0.022), METAL),
        *(Part(BLOCK, (0.06, 0, z), (0.05, 0.018, 0.02), METAL) for z in (-0.025, 0.045)),
    ]


def coin() -> list[Part]:
    return [
        Part(RING, (0, 0, 0.2), (0.2, 0.2, 0.032), METAL, FACING, 0.8),
        Part(ROD, (0, 0, 0.2), (0.17, 0.17, 0.018), Paint(tint=0.76, gloss=1.0, glow=0.45), FACING),
        Part(BLOCK, (0, 0, 0.2), (0.065, 0.03, 0.065), METAL, (0, 45, 0)),
    ]


def door() -> list[Part]:
    stone = Paint((0.6, 0.58, 0.56), grain=Grain.COURSES, pitch=0.5)
    parts = [Part(BLOCK, (0, 0, 2.8), (1.0, 0.16, 0.2), Paint((0.64, 0.62, 0.6), grain=Grain.PLANKS, pitch=0.4))]
    for side in SIDES:
        parts.append(Part(BLOCK, (side * 0.92, 0, 1.3), (0.08, 0.15, 1.3), stone))
        parts += jointed(
            Joint((side * 0.82, 0, 0), {"open": (0, 0, -side * 82)}),
            Part(BLOCK, (side * 0.422, 0, 1.3), (0.422, 0.045, 1.3), Paint(tint=1, grain=Grain.PLANKS, pitch=0.21)),
            *(Part(BLOCK, (side * 0.45, 0, z), (0.38, 0.058, 0.065), IRON) for z in (0.5, 2.1)),
            Part(RING, (side * 0.17, 0, 1.25), (0.11, 0.11, 0.07), GOLD, FACING, 0.6),
        )
    return parts


def chest() -> list[Part]:
    boards = Paint(tint=1.0, grain=Grain.COURSES, pitch=0.14)
    return [
        Part(BLOCK, (0, 0, 0.21), (0.48, 0.28, 0.21), boards),
        Part(BALL, (0, 0, 0.42), (0.42, 0.23, 0.1), Paint((1, 0.82, 0.2), 0, 1, 0.7, Grain.MOTTLED, 0.06)),
        *(Part(BLOCK, (side * 0.33, 0, 0.21), (0.045, 0.295, 0.212), GOLD) for side in SIDES),
        *jointed(
            Joint((0, -0.28, 0.42), {"open": (100, 0, 0)}),
            Part(ROD, (0, 0, 0.53), (0.15, 0.28, 0.48), Paint(tint=1.1), (0, 90, 0)),
            Part(BLOCK, (0, 0, 0.47), (0.49, 0.29, 0.05), Paint(tint=0.75)),
            *(Part(ROD, (side * 0.33, 0, 0.535), (0.165, 0.3, 0.045), GOLD, (0, 90, 0)) for side in SIDES),
            Part(BLOCK, (0, 0.295, 0.41), (0.07, 0.02, 0.085), GOLD),
        ),
    ]


def torch() -> list[Part]:
    flame = Paint(tint=1.0, glow=1.0)
    return [
        Part(ROD, (0, 0, 0.06), (0.2, 0.2, 0.06), IRON, taper=0.3),
        Part(ROD, (0, 0, 0.62), (0.045, 0.045, 0.55), BARK),
        Part(ROD, (0, 0, 1.21), (0.07, 0.07, 0.09), IRON, taper=1.0),
        Part(ROD, (0, 0, 1.24), (0.21, 0.21, 0.08), IRON, (180, 0, 0), 0.35),
        Part(BALL, (0, 0, 1.39), (0.15, 0.15, 0.13), Paint((0.6, 0.6, 0.3), tint=0.45, glow=1.0)),
        Part(ROD, (0, 0, 1.615), (0.14, 0.14, 0.185), flame, taper=0.03),
        Part(ROD, (0.1, 0.03, 1.52), (0.06, 0.06, 0.12), flame, (0, 18, 0), 0.03),
        Part(ROD, (-0.09, -0.05, 1.5), (0.06, 0.06, 0.1), flame, (10, -20, 0), 0.03),
    ]


def flag() -> list[Part]:
    return [
        Part(ROD, (0, 0, 0.08), (0.25, 0.25, 0.08), IRON, taper=0.5),
        Part(ROD, (0, 0, 1.7), (0.045, 0.045, 1.65), BARK),
        Part(BALL, (0, 0, 3.4), (0.09, 0.09, 0.09), GOLD),
        Part(BLOCK, (0.3, 0.05, 2.85), (0.29, 0.02, 0.42), Paint(tint=1.0), (0, 0, 12)),
        Part(BLOCK, (0.83, 0.03, 2.85), (0.27, 0.02, 0.42), Paint(tint=0.88), (0, 0, -18)),
        Part(BLOCK, (0.35, 0.06, 2.85), (0.15, 0.03, 0.15), Paint((1.0, 0.92, 0.6)), (0, 45, 12)),
    ]


def house() -> list[Part]:
    plaster, window = Paint((0.93, 0.88, 0.76)), Paint((1.0, 0.8, 0.4), glow=0.8)
    return [
        Part(BLOCK, (0, 0, 1.3), (2.2, 1.65, 1.3), plaster),
        Part(GABLE, (0, 0, 3.45), (2.5, 2.0, 0.9), Paint(tint=1.0, grain=Grain.COURSES, pitch=0.3)),
        Part(GABLE, (0, 0, 3.3), (2.51, 1.55, 0.7), plaster),
        Part(BLOCK, (1.3, -0.5, 4.0), (0.28, 0.28, 0.5), Paint((0.5, 0.47, 0.45))),
        Part(BLOCK, (0, 0, 0.18), (2.25, 1.7, 0.18), Paint((0.5, 0.47, 0.45))),
        Part(BLOCK, (0, 1.66, 1.0), (0.48, 0.08, 1.0), Paint((0.45, 0.27, 0.14), grain=Grain.PLANKS)),
        *(Part(BLOCK, (x * 2.15, y * 1.6, 1.3), (0.12, 0.12, 1.3), BARK) for x, y in CORNERS),
        *(Part(BLOCK, (side * 1.3, 0, 1.5), (0.42, 1.68, 0.45), BARK) for side in SIDES),
        *(Part(BLOCK, (side * 1.3, 0, 1.5), (0.31, 1.69, 0.34), window) for side in SIDES),
        Part(BLOCK, (0, 0, 1.5), (2.23, 0.55, 0.45), BARK),
        Part(BLOCK, (0, 0, 1.5), (2.24, 0.44, 0.34), window),
    ]
