"""From where the bot wants to go or look, to keys."""

import math

from boxdream.agents.bot.play import Play
from boxdream.agents.bot.shapes import Point, along, place
from boxdream.engine.cameras import FIXED_VIEWS
from boxdream.engine.entity import Entity
from boxdream.engine.inputs import RATE

_EIGHTHS = ("w", "w+a", "a", "s+a", "s", "s+d", "d", "w+d")


def turn_to(play: Play, point: Point) -> float:
    """Degrees to the left."""
    x, y = place(play.player)
    return (math.degrees(math.atan2(x - point[0], point[1] - y)) - play.player.yaw + 180) % 360 - 180


def keys_to(play: Play, point: Point) -> str:
    """The keys that move it nearest to that way, without a turn."""
    if play.state.view == "side":
        return "d" if point[0] > play.player.position[0] else "a"
    angle = turn_to(play, point) + play.player.yaw * (play.state.view in FIXED_VIEWS)
    return _EIGHTHS[round(angle / 45) % 8]


def face(play: Play, point: Point, within: float = 3) -> bool:
    """Returns whether that took a tick."""
    turn = turn_to(play, point)
    if play.state.view in FIXED_VIEWS:  # it can only face the way that it walks
        if turning := abs(turn) > 30:
            play.do(keys_to(play, point))
    elif turning := abs(turn) > max(within, 0.6):
        play.do(f"turn {turn:.0f}")
    return turning


def step_to(play: Play, point: Point, within: float = 3) -> None:
    if play.state.view not in FIXED_VIEWS:
        face(play, point, within)
    play.do(keys_to(play, point))


def aim(play: Play, target: Entity) -> None:
    """At its middle, where it will be by the time of the shot."""
    gap, eye = max(play.gap(target), 0.1), play.player.position[2] + 0.9 * play.player.size[2]
    up = math.degrees(math.atan2(target.position[2] + target.size[2] / 2 - eye, gap)) - play.state.pitch
    if abs(up) > max(math.degrees(target.size[2] / 4 / gap), 0.6) and play.state.view not in FIXED_VIEWS:
        play.do(f"look {up:.0f}")
    face(play, along(place(target), play.velocity(target), 1 / RATE), math.degrees(min(target.size[:2]) / 4 / gap))
