"""A Doom map laid out as Lua worlds are: blocks of wall on level ground, under an open sky.

A palette chooses the textures, and a time of day the light. Textures are pinned to the world's axes, so that they run
on unbroken from block to block, as Boxdream's do.
"""

from typing import NamedTuple

import numpy as np

from boxdream.scene import Box, Setting
from boxdream.scene.setting import PALETTES, TIMES_OF_DAY
from boxdream.training.footage.doom.things import METRES

THEMES = {  # the wall, the floor and the sky
    "meadow": ("BRICK7", "GRASS1", "SKY1"),
    "town": ("STARTAN3", "FLOOR0_3", "SKY2"),
    "desert": ("BSTONE1", "FLAT5_5", "SKY3"),
    "snow": ("STONE4", "MFLR8_3", "SKY1"),
}
LIGHTS = {"noon": 255, "afternoon": 232, "sunset": 208, "night": 176, "mist": 192}
FIGHTERS = {"Zombieman": 3004, "ChaingunGuy": 65, "Demon": 3002}  # Doom's numbers for the looks of things.toml
PROPS = (47, 43, 5050, 2035, 6, 2015, 46)
REACH, EDGE, ROOF, HORIZON, FIRST_WALL = 800, 4096, 2048, 9, 10**6  # the fourth is a line's special; the last, an id


class Arena(NamedTuple):
    lumps: dict[str, str]
    walls: tuple[Box, ...]
    setting: Setting


def _entry(kind: str, **fields: object) -> str:
    values = (f'"{v}"' if isinstance(v, str) else str(v).lower() for v in fields.values())
    return f"{kind} {{ {' '.join(f'{name} = {value};' for name, value in zip(fields, values, strict=True))} }}"


def _near(blocks: list[np.ndarray], bounds: np.ndarray, margin: int) -> bool:
    return any((bounds[:2] < block[2:] + margin).all() and (bounds[2:] > block[:2] - margin).all() for block in blocks)


def _blocks(rng: np.random.Generator) -> list[np.ndarray]:
    """West, south, east and north edges. No two touch, and the middle is clear for the player."""
    blocks = [np.array([-48, -48, 48, 48])]
    for _ in range(rng.integers(15, 60)):
        sides = rng.permutation([rng.integers(1, 5), rng.integers(2, 20)]) * 32
        corner = rng.integers(-REACH, REACH, 2) // 8 * 8 - sides // 2
        if not _near(blocks, bounds := np.concatenate([corner, corner + sides]), 64):
            blocks.append(bounds)
    return blocks[1:]


def _things(rng: np.random.Generator, blocks: list[np.ndarray]) -> list[str]:
    """Most fighters are the player's friends. They walk about, and fight the rest."""
    entries, taken = [_entry("thing", x=0.0, y=0.0, type=1, angle=int(rng.integers(360)))], [*blocks, np.zeros(4)]
    for number in [*rng.choice(list(FIGHTERS.values()), 26).tolist(), *rng.choice(PROPS, 36).tolist()]:
        x, y = rng.normal(0, REACH / 2.4, 2).round().tolist()
        if not _near(taken, spot := np.array([x, y, x, y]), 62):
            taken.append(spot)
            fights = number not in PROPS
            traits = {
                "friend": fights and bool(rng.random() < 0.7),
                "dormant": not fights,
                "skill3": True,
                "single": True,
            }
            entries.append(_entry("thing", x=x, y=y, type=number, angle=int(rng.integers(360)), **traits))
    return entries


def random_arena(rng: np.random.Generator) -> Arena:
    setting = Setting(str(rng.choice(TIMES_OF_DAY, p=[0.32, 0.2, 0.16, 0.16, 0.16])), str(rng.choice(PALETTES)))
    (wall, floor, sky), blocks = THEMES[setting.palette or ""], _blocks(rng)
    heights = [0, *rng.choice([56, 80, 80, 104, 136], len(blocks)).tolist()]
    entries, sides, walls = ['namespace = "zdoom";', *_things(rng, blocks)], list[str](), []
    for sector, (west, south, east, north) in enumerate([(-EDGE, -EDGE, EDGE, EDGE), *(b.tolist() for b in blocks)]):
        surfaces = {"texturefloor": floor, "textureceiling": "F_SKY1", "lightlevel": LIGHTS[setting.time_of_day or ""]}
        entries.append(_entry("sector", heightfloor=heights[sector], heightceiling=ROOF, **surfaces))
        corners = [(west, south), (east, south), (east, north), (west, north)][:: 1 if sector else -1]
        for i, (x, y) in enumerate(corners):  # a line's front is on its right
            ends = {"v1": 4 * sector + i, "v2": 4 * sector + (i + 1) % 4, "sidefront": len(sides)}
            entries.append(_entry("vertex", x=float(x), y=float(y)))
            if sector:
                entries.append(_entry("linedef", **ends, sideback=len(sides) + 1, twosided=True, dontpegbottom=True))
                front = _entry("sidedef", sector=0, texturebottom=wall, offsetx=(x, y, -x, -y)[i] % 128)
                sides += [front, _entry("sidedef", sector=sector)]
            else:
                entries.append(_entry("linedef", **ends, blocking=True, special=HORIZON))
                sides.append(_entry("sidedef", sector=0))
        if sector:
            centre, size = ((west + east) / 2, (south + north) / 2, 0), (east - west, north - south, heights[sector])
            walls.append(
                Box(FIRST_WALL + sector, "wall", tuple((METRES * centre).tolist()), tuple((METRES * size).tolist()))
            )
    about = f'map MAP01 "Arena" {{ sky1 = "{sky}" }}'
    return Arena(
        {"MAP01": "", "TEXTMAP": "\n".join(entries + sides), "ENDMAP": "", "MAPINFO": about}, tuple(walls), setting
    )
