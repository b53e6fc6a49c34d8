"""A vehicle's throttle and wheel: it heads for the way's next point, slows for bends and backs out of corners."""

import math

from boxdream.agents.bot.play import Play
from boxdream.agents.bot.shapes import Point, number, place
from boxdream.agents.bot.steering import turn_to
from boxdream.engine.inputs import RATE

CRAWL = 4.0  # m/s. Any slower, and a vehicle turns no tighter.


def pace(play: Play) -> float:
    return math.hypot(*play.velocity(play.player))


def drive_to(play: Play, point: Point) -> None:
    """One tick, or a few in reverse if the point lies inside its tightest circle."""
    turn, rate = turn_to(play, point), number(play.player, "turn_rate", 90)
    sideways = math.sin(math.radians(min(abs(turn), 90)))
    fastest = math.radians(rate) * math.dist(place(play.player), point) / (2 * sideways + 1e-3)
    if fastest < 0.8 * min(CRAWL, play.speed) and pace(play) < CRAWL + 1:
        return back_out(play, point, RATE // 3)
    fastest = min(fastest * play.boldness, play.speed * (1.5 - abs(turn) / 90))
    wheel = "" if abs(turn) < rate / RATE else "+a" if turn > 0 else "+d"
    play.do(("s" if pace(play) > max(fastest, CRAWL) else "w") + wheel)


def back_out(play: Play, point: Point, ticks: int) -> None:
    play.do("s+d" if turn_to(play, point) > 0 else "s+a", ticks)


def stop(play: Play) -> None:
    for _ in range(RATE):
        if pace(play) > 1:
            play.do("wait" if turn_to(play, _ahead(play)) ** 2 > 90**2 else "s")


def _ahead(play: Play) -> Point:
    (x, y), (east, north) = place(play.player), play.velocity(play.player)
    return x + east, y + north
