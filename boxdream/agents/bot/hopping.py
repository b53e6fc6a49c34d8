"""One run and jump, steered tick by tick onto a foothold or into a target."""

import math
from typing import NamedTuple

import numpy as np

from boxdream.agents.bot.footholds import Legs
from boxdream.agents.bot.play import Play
from boxdream.agents.bot.shapes import STEP, Point, along, bounds, heading, place
from boxdream.agents.bot.steering import face, keys_to
from boxdream.engine.cameras import FIXED_VIEWS
from boxdream.engine.entity import Entity
from boxdream.engine.inputs import RATE

LONGEST, LONGEST_WAIT = 6 * RATE, 8 * RATE  # ticks: of a hop, and for a platform to come near


class Hop(NamedTuple):
    end: int  # an entity's id
    onto: bool  # its top, and not into it
    delay: int = 0  # ticks
    high: bool = False  # jump at once, and again at the top
    spring: int = 0  # an entity to step on first


def _landing(play: Play, end: Entity, onto: bool) -> Point:
    """The middle of a small top, or a little inside the near edge of a large one."""
    box, (x, y) = bounds(end), place(play.player)
    half_x, half_y = (max(half - 1, 0) * onto for half in (box.half_x, box.half_y))
    north = y if play.state.view == "side" else min(max(y, box.y - half_y), box.y + half_y)
    return min(max(x, box.x - half_x), box.x + half_x), north


def _await(play: Play, legs: Legs, end: Entity) -> None:
    """While a platform, its own or that one, is bringing the jump within its power."""
    for _ in range(LONGEST_WAIT // 3):
        body, box = bounds(play.player), bounds(end)
        if body.gap(box) < legs.span(np.array(box.top - body.bottom + 0.1)) * 0.9:
            return
        play.do("wait", 3)


def _is_threatened(play: Play, way: Point) -> bool:
    body = bounds(play.player)
    x, y = along(body[:2], way, 0.4 + play.speed / 12)
    feared = (e for e in play.actors if play.is_feared(e) and play.gap(e) < 3 + max(e.size) and play.is_there(e))
    return any(body._replace(x=x, y=y).touches(bounds(e)) for e in feared)


def hop(play: Play, legs: Legs, plan: Hop, carried: bool) -> bool:
    """Returns whether it ended on its feet, or touching what it was to go into. `carried` is if either end moves."""
    end, spring = play.state.entities.get(plan.end), play.state.entities.get(plan.spring)
    if not end:
        return False
    if plan.delay:
        play.do("wait", plan.delay)
    if carried:
        _await(play, legs, end)
    harms, stride, flown, spare, stuck = play.harms, play.speed / RATE, False, legs.twice, 0
    for _ in range(LONGEST):
        body, box = bounds(play.player), bounds(end)
        point, height = (
            place(spring) if spring else _landing(play, end, plan.onto),
            box.top if plan.onto else box.bottom,
        )
        way, left = heading(body[:2], point), math.dist(body[:2], point)
        in_air, rise, clear = play.world.ask("footing", *along((0, 0), way, min(1.3 * stride, left))).json()
        if play.harms > harms or stuck > RATE // 3 or (rise < 0 and body.bottom < height - 8):
            return False
        if not plan.onto and (not play.is_there(end) or body.touches(box, 1e-3 + 0.02 * bool(end.fields.get("solid")))):
            return True
        if in_air:
            flown, spring = True, None
            fall = (rise + math.sqrt(rise**2 + 2 * play.gravity * max(body.bottom - height, 0))) / play.gravity
            short = body.bottom < height or play.speed * fall < body.gap(box) + 0.3
            jump = spare and rise <= 0 and (plan.high or (short and body.bottom + rise / RATE < height + 0.25))
            spare = spare and not jump
        elif flown or (left < stride and plan.onto and not spring and abs(body.bottom - height) < STEP):
            return True
        else:
            above = height > body.bottom + STEP and not end.corners if plan.onto else height > body.top
            if left > 1 and play.state.view not in FIXED_VIEWS and face(play, point, 4):
                continue
            jump = not clear or _is_threatened(play, way)
            jump = jump or (not spring and (plan.high or (above and body.gap(box) < 6 * stride)))
        keys = [keys_to(play, point)] * (left > stride * 0.6) + ["space"] * jump
        play.do("+".join(keys) or "wait")
        stuck = stuck + 1 if bounds(play.player) == body else 0
    return False
