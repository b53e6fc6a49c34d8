"""A vehicle's throttle and wheel: it heads for the way's next point, slows for bends and backs out of corners."""

import math

import numpy as np

from boxdream.agents.bot.play import Play
from boxdream.agents.bot.shapes import Point, along, clearance, dot, heading, number, place, table
from boxdream.agents.bot.steering import turn_to
from boxdream.engine.inputs import RATE

CRAWL = 4.0  # m/s. Any slower, and a vehicle turns no tighter.


def _round_traffic(play: Play, point: Point) -> Point:
    """Beside the nearest thing that moves and that it is about to run into, on the side that has room."""
    here, width = place(play.player), play.player.size[0]
    ahead = heading(here, point)
    left, near = (-ahead[1], ahead[0]), min(play.player.size[1] + max(play.pace, 0) / 3, math.dist(here, point))
    for other in sorted((e for e in play.actors if any(play.velocity(e)) and e.fields.get("solid")), key=play.gap):
        to, berth = along(place(other), here, -1), (width + other.size[0]) / 2 + 0.6
        if 0 < dot(to, ahead) < near and abs(dot(to, left)) < berth and play.pace > dot(play.velocity(other), ahead):
            walls = table(e for e in play.walls() if "speed" not in e.fields and play.gap(e) < near + 2 * max(e.size))
            sides = [along(along(place(other), ahead, 3), left, side * (berth + 0.5)) for side in (1, -1)]
            room = clearance(np.array(sides), walls)
            return max(zip(room > width * 1.2, (-dot(to, left), dot(to, left)), sides, strict=True))[2]
    return point


def drive_to(play: Play, point: Point) -> None:
    """One tick, or a few in reverse if the point lies inside its tightest circle."""
    point = _round_traffic(play, point)
    turn, rate = turn_to(play, point), number(play.player, "turn_rate", 90)
    sideways = math.sin(math.radians(min(abs(turn), 90)))
    fastest = math.radians(rate) * math.dist(place(play.player), point) / (2 * sideways + 1e-3)
    if fastest < 0.8 * min(CRAWL, play.speed) and play.pace < CRAWL + 1:
        return back_out(play, point, RATE // 3)
    fastest = min(fastest * play.boldness, play.speed * (1.5 - abs(turn) / 90))
    wheel = "" if abs(turn) < rate / RATE else "+a" if turn > 0 else "+d"
    play.do(("s" if play.pace > max(fastest, CRAWL) else "w") + wheel)


def back_out(play: Play, point: Point, ticks: int) -> None:
    play.do("s+d" if turn_to(play, point) > 0 else "s+a", ticks)


def stop(play: Play) -> None:
    for _ in range(RATE):
        if abs(play.pace) > 1:
            play.do("s" if play.pace > 0 else "w")
