"""Pushing a crate to a place, a straight leg at a time, with a key or by walking into it."""

from boxdream.agents.bot.play import Play
from boxdream.agents.bot.shapes import Point, along, bounds, dot, heading, place, spot, traits_of
from boxdream.agents.bot.sokoban import Lattice
from boxdream.agents.bot.steering import face, keys_to, step_to
from boxdream.agents.bot.travel import travel
from boxdream.engine.entity import Entity
from boxdream.engine.inputs import RATE

MOST_LEGS, PLANNING = 14, 40  # the second is in ticks that take about as long
FINEST = 1.0  # metres between the cells, for a crate that slides freely
NEAR = 2.5  # metres


def lies_on(crate: Entity, mark: Entity) -> bool:
    return bounds(crate).touches(bounds(mark), 0.6 if mark.fields.get("solid") else 0.35)


def let_settle(play: Play, crate: Entity) -> bool:
    """Returns whether it has come to rest."""
    for _ in range(RATE // 2):
        before = place(crate)
        play.do("wait", 3)
        if place(crate) == before:
            return True
    return False


def _shove(play: Play, crate: Entity, way: Point, end: Point) -> None:
    """Until it is as near to `end` as its steps allow, or will not move."""
    key, step = play.lore.pushed[crate.fields["kind"]]
    moved = play.state.tick
    while dot(way, along(end, place(crate), -1)) > max(step / 2, 0.1) and play.state.tick - moved < RATE:
        before, here = place(crate), place(play.player)
        onward = way if step else heading(before, along(end, way, 1))
        across = onward[1], -onward[0]
        off = dot(across, along(here, before, -1))
        if abs(off) > 1 or not play.is_there(crate):
            return
        if key and play.gap(crate) < play.reach - 0.1:
            face(play, before)
            play.do(key)
            let_settle(play, crate)
        else:
            step_to(play, along(along(here, onward, 0.6), across, -off), 5)
            if step and (place(crate) != before or bounds(crate).touches(bounds(play.player), 0.01)):
                let_settle(play, crate)
                if bounds(crate).touches(bounds(play.player)):  # a touch counts only as it begins
                    play.do(keys_to(play, along(here, way, -1)), 2)
        moved = play.state.tick if place(crate) != before else moved


def _plan(play: Play, crate: Entity, goal: Entity, step: float) -> tuple[Point, Point, float] | None:
    """The way to push, the point to stop at, and how far behind to stand. What slides freely can hit the middle."""
    for origin in [place(goal)] * (not step) + [place(crate)]:
        lattice, play.work = Lattice(play, crate, goal, step or FINEST, origin), play.work + PLANNING
        if leg := lattice.first_leg():
            stance = min(max(bounds(crate)[2:4]) + play.player.size[0] / 2 + 0.6, lattice.stance * (step or FINEST))
            return leg[0], lattice.point(leg[1]), stance
    return None


def push(play: Play, crate: Entity, goal: Entity) -> bool:
    """Returns whether the crate has come to lie on the goal, or near enough for the world to have noticed."""
    traits = traits_of(crate)

    def is_noticed() -> bool:
        return traits_of(crate) != traits and bounds(crate).gap(bounds(goal)) < NEAR

    for _ in range(MOST_LEGS):
        is_left = play.is_there(crate) and play.is_there(goal)
        if not (plan := is_left and _plan(play, crate, goal, play.lore.pushed[crate.fields["kind"]][1])):
            break
        (way, end, stance), before = plan, place(crate)
        if not travel(play, spot(along(before, way, -stance))):
            break
        _shove(play, crate, way, end)
        let_settle(play, crate)
        if place(crate) == before or is_noticed() or (goal.fields.get("solid") and lies_on(crate, goal)):
            break
    return not play.is_there(crate) or lies_on(crate, goal) or is_noticed()
