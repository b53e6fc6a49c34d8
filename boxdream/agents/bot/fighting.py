"""Blows and shots at close quarters, and self-defence."""

import numpy as np

from boxdream.agents.bot.play import Play
from boxdream.agents.bot.shapes import along, bounds, clearance, heading, number, place, table
from boxdream.agents.bot.steering import aim, face, keys_to
from boxdream.engine.entity import Entity
from boxdream.engine.inputs import RATE

FUTILE = 3 * RATE // 2  # ticks of blows that cost the foe nothing
RANGE = 14.0  # metres, for a shot


def in_reach(play: Play, target: Entity, key: str) -> bool:
    if key != "f" or not play.has(target, "on_hit"):
        return play.gap(target) < RANGE and play.world.ask("in_sight", target.id).json()
    return play.gap(target) < play.reach - 0.05 or bounds(play.player).gap(bounds(target)) < 0.3


def _give_ground(play: Play, foe: Entity) -> None:
    """Keep it at the tip of its own reach, which is often more than the foe's."""
    here = place(play.player)
    if play.is_feared(foe) and play.gap(foe) < play.reach - 0.15 and not play.void:
        east, north = heading(place(foe), here)
        ways = [(east, north), *play.random.sample([(-north, east), (north, -east)], 2)]
        near = table(e for e in play.walls() + play.hazards() if e is not foe and play.gap(e) < 2 + max(e.size))
        for way in ways:
            if clearance(np.array(along(here, way, 0.5)), near) > play.player.size[0] / 2:
                return play.do(keys_to(play, along(here, way, 1)), 2)
    play.do("wait", 2)


def strike(play: Play, foe: Entity, key: str) -> None:
    """Once. A weapon that has stopped working may only need another key to reload it."""
    kind, before, began = foe.fields["kind"], number(foe, "hp", 0), play.state.tick
    if key == "f" and play.has(foe, "on_hit"):
        face(play, place(foe), 20)
        play.do(key)
        _give_ground(play, foe)
    else:
        aim(play, foe)
        play.do(key, 2)
    wasted, play.wasted[kind] = play.wasted[kind], play.wasted[kind] + play.state.tick - began
    if number(foe, "hp", 0) < before or not play.is_there(foe):
        play.wasted[kind] = 0
        play.lore.beaten.add(kind)
        play.lore.weapon = play.lore.weapon if play.has(foe, "on_hit") else key
    elif key == play.lore.weapon and wasted < FUTILE <= play.wasted[kind]:
        for other in sorted({other for _, other in play.state.actions} - {key, "space"}):
            play.do(other)


def is_spared(play: Play, foe: Entity) -> bool:
    return play.wasted[foe.fields["kind"]] > FUTILE * (2 if play.lore.weapon else 1)


def can_beat(play: Play, foe: Entity) -> bool:
    armed = play.has(foe, "on_hit") or (play.lore.weapon and "hp" in foe.fields)
    return bool(armed) and not (is_spared(play, foe) or play.driving)


def _is_hostile(play: Play, other: Entity) -> bool:
    sides = other.fields.get("faction"), play.player.fields.get("faction")
    known = play.is_feared(other) or (other.fields["kind"] in play.lore.beaten and None not in sides)
    return known and sides[0] != (sides[1] or "") and number(other, "hp", 1) > 0 and play.is_there(other)


def defend(play: Play) -> bool:
    """Strike the nearest foe that can be reached from here, if there is one."""
    if play.lore.feared or play.lore.weapon:
        for foe in sorted((e for e in play.actors if _is_hostile(play, e) and can_beat(play, e)), key=play.gap)[:3]:
            for key in filter(None, ("f" * play.has(foe, "on_hit"), play.lore.weapon * ("hp" in foe.fields))):
                if in_reach(play, foe, key):
                    strike(play, foe, key)
                    return True
    return False
