"""The bare map of a new world's level: its rooms or its maze, and what stands round them."""

import math
import random
import string
from itertools import product

from boxdream.agents.author.writing.layout import SIDES

MARGIN = 4  # cells round the walls, for what stands outside


def draw_rooms(things: int, doors: str, maze: bool, least: int, dice: random.Random) -> list[str]:
    """Rows of "#", "." and "@", with space for `things`, and a room to the north for each of the symbols in `doors`."""
    side = max(math.ceil(math.sqrt(things * (9 if maze else 6))), least)
    width, depth = (side + dice.choice([0, 2])) // 4 * 4 + 3, side + dice.choice([2, 4]) | 1
    rows = [["#"] * width, *(["#", *"." * (width - 2), "#"] for _ in range(depth - 2)), ["#"] * width]
    if maze:
        _grow_maze(rows, dice)
    else:
        _cut_corners(rows, dice)
    rows[-2 if maze else -4][width // 2] = "@"  # with room for a camera behind
    for door in doors:
        rows[0][width // 2] = door
        inset = dice.randint(0, max(width // 2 - 4, 0)) if door == doors[-1] else 0
        inside = [*" " * inset, "#", *"." * (width - 2 - 2 * inset), "#", *" " * inset]
        wall = [" " if symbol == " " else "#" for symbol in inside]
        rows[0] = [own if own != " " or over == " " else "#" for own, over in zip(rows[0], inside, strict=True)]
        rows[:0] = [wall, *(inside[:] for _ in range(max(5, things // width)))]
    return ["".join(row) for row in rows]


def _cut_corners(rows: list[list[str]], dice: random.Random) -> None:
    for down, across in product((1, -1), repeat=2):
        deep, wide = (dice.randint(0, length // 4) for length in (len(rows), len(rows[0])))
        for row, column in product(range(deep + 1), range(wide + 1)) if deep and wide else ():
            symbol = "#" if row == deep or column == wide else " "
            rows[row * down - (down < 0)][column * across - (across < 0)] = symbol


def _grow_maze(rows: list[list[str]], dice: random.Random) -> None:
    """Every odd cell is joined to the rest, and a few more gaps make loops."""
    down, across = range(1, len(rows) - 1), range(1, len(rows[0]) - 1)
    for row, column in product(down, across):
        if not row % 2 or not column % 2:
            rows[row][column] = "." if (row + column) % 2 and dice.random() < 0.15 else "#"
    trail, seen = [(1, 1)], {(1, 1)}
    while trail:
        row, column = trail[-1]
        onward = [(row + 2 * south, column + 2 * east) for south, east in SIDES]
        if onward := [spot for spot in onward if spot not in seen and spot[0] in down and spot[1] in across]:
            seen.add(spot := dice.choice(onward))
            rows[(row + spot[0]) // 2][(column + spot[1]) // 2] = "."
            trail.append(spot)
        else:
            trail.pop()


def turn_fences(rows: list[str]) -> list[str]:
    """Those that run north and south become "|"."""
    return [
        "".join(
            "|" if symbol == "#" and "#" not in f" {row} "[i : i + 3 : 2] else symbol for i, symbol in enumerate(row)
        )
        for row in rows
    ]


def surround(rows: list[str], spans: list[float], dice: random.Random) -> list[str]:
    """With a margin, in which "1" and on stand for things of those `spans`, in cells. None touches another."""
    grid = [list(f"{row:^{len(rows[0]) + 2 * MARGIN}}") for row in (*[""] * MARGIN, *rows, *[""] * MARGIN)]
    taken = [(row, column, 0.5) for row, line in enumerate(grid) for column, symbol in enumerate(line) if symbol != " "]
    spots = [(row, column) for row, line in enumerate(grid) for column, symbol in enumerate(line) if symbol == " "]
    for row, column in dice.sample(spots, len(spots) // 5 if spans else 0):
        which = dice.randrange(len(spans))
        if all(math.dist((row, column), (r, c)) > spans[which] * 0.65 + radius for r, c, radius in taken):
            grid[row][column] = string.digits[which + 1]
            taken.append((row, column, spans[which] / 2 + 1.5))
    lines = ["".join(line) for line in grid]
    return lines if spans else rows
