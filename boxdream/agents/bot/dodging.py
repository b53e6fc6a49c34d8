"""Keeping clear of what hunts or patrols: a fan of short runs, each played out against a guess at the threats."""

import math

import numpy as np

from boxdream.agents.bot.play import Play
from boxdream.agents.bot.shapes import Point, along, clearance, dot, heading, number, place, table
from boxdream.agents.bot.steering import face, keys_to, turn_to
from boxdream.engine.cameras import FIXED_VIEWS
from boxdream.engine.entity import Entity

WARY, BEAT, BEATS, FIRST_LEG = 7.0, 0.2, 9, 3  # metres; seconds; beats in a run, and before it bends
DASH = 4  # ticks between two decisions
_ANGLES = np.radians(
    [
        [way + bend * (beat >= FIRST_LEG) for beat in range(BEATS)]
        for way in np.arange(16) * 22.5
        for bend in (0, -50, 50, -100, 100)
    ]
)
_RUNS = np.cumsum(np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=-1), axis=1) * BEAT  # [runs, beats, 2] at 1 m/s
_URGENCY = 0.8 ** np.arange(BEATS)


def _danger(play: Play, runs: np.ndarray, threats: list[Entity]) -> tuple[np.ndarray, np.ndarray]:
    """Of each run, and the room that it has at the end. What is not passing by is taken to give chase."""
    here, danger, room = place(play.player), np.zeros(len(runs)), np.full(len(runs), WARY)
    for threat in threats:
        velocity = play.velocity(threat)
        speed, at = math.hypot(*velocity), np.array(place(threat))
        chases = dot(velocity, heading(place(threat), here)) >= 0.3 * speed and "shooter" not in threat.fields
        stride = (speed or number(threat, "speed", 0) / 2) * BEAT
        radius = (max(threat.size[:2]) + play.player.size[0]) * 0.6 + (not play.has(threat, "on_touch"))
        gaps = np.empty(runs.shape[:2])
        for beat in range(runs.shape[1]):
            to = runs[:, beat] - at
            gap = np.hypot(to[:, 0], to[:, 1]) + 1e-6
            at = at + (to * np.minimum(stride / gap, 1)[:, None] if chases else np.array(velocity) * BEAT)
            gaps[:, beat] = gap - radius - stride * (1 if chases else 0.5)
        danger += np.exp(-np.maximum(gaps, -1) / 0.35) @ _URGENCY[: runs.shape[1]]
        room = np.minimum(room, gaps[:, -1])
    return danger, room


def free_runs(play: Play) -> tuple[np.ndarray, np.ndarray]:
    """The runs from here, each cut short at a wall, a hazard or an edge. Also the room at each beat."""
    here, half, far = np.array(place(play.player)), play.player.size[0] / 2, play.speed * BEAT * BEATS + 3
    runs = here + play.speed * (_RUNS * (1, 0) if play.state.view == "side" else _RUNS)
    boxes = table(
        e for e in play.walls() + play.hazards() if "speed" not in e.fields and play.gap(e) < far + max(e.size)
    )
    starts = np.concatenate([np.broadcast_to(here, (len(runs), 1, 2)), runs[:, :-1]], axis=1)
    room = np.minimum(clearance(runs, boxes), clearance((runs + starts) / 2, boxes)) - half
    if play.void:
        z = play.player.position[2]
        floors = table(e for e in play.others if e.fields.get("solid") and abs(e.position[2] + e.size[2] - z) < 0.6)
        room = np.where(clearance(runs, floors) < 0.01, room, -1)
    free = np.cumprod(room > -0.02, axis=1).sum(axis=1)
    beats = np.minimum(np.arange(1, BEATS + 1), free[:, None])[..., None]
    return np.take_along_axis(np.concatenate([starts[:, :1], runs], axis=1), beats, axis=1), room


def _following(play: Play, way: list[Point]) -> np.ndarray:
    """[beats, 2], along the way's points."""
    points = np.array([place(play.player), *way])
    lengths = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points, axis=0).T))])
    covered = play.speed * BEAT * np.arange(1, BEATS + 1)
    return np.stack([np.interp(covered, lengths, points[:, axis]) for axis in (0, 1)], axis=-1)


def best_dash(play: Play, threats: list[Entity], way: list[Point], haste: float = 1) -> Point | None:
    """A point to run towards. None if it is best to follow `way`, or to stand if there is none."""
    here, wanted, (runs, walls) = place(play.player), _following(play, way), free_runs(play)
    runs = np.concatenate([runs, wanted[None]])
    danger, room = _danger(play, runs, threats)
    if way:
        worth = -np.hypot(*(runs - wanted)[:, [FIRST_LEG, -1]].T).sum(axis=0) * haste / 2
    else:
        worth = 0.5 * room + np.append(np.clip(walls, -0.5, 3).mean(axis=1) + np.clip(walls[:, -1], 0, 4) / 2, 0)
    if play.boldness != 1:
        worth = worth + [play.random.random() for _ in runs]
    worth[:-1] -= 5 * (runs[:-1, 0] == here).all(axis=1)
    best = int(np.argmax(worth - 3 * danger / play.boldness))
    return None if best == len(runs) - 1 else along(here, heading(here, tuple(runs[best, 0])), 10)


def dodge(play: Play, threats: list[Entity], way: list[Point], haste: float = 1) -> bool:
    """Make a dash, unless it is safe enough to follow `way`, or to stand. Returns whether it did."""
    wanted = _following(play, way)
    beats = 2 + int((wanted != wanted[-1]).any(axis=1).sum()) if way else BEATS  # it will not stay where the way ends
    danger, room = _danger(play, wanted[None, :beats], threats)
    is_safe = danger[0] < 0.15 * play.boldness * haste if way else room[0] > 2
    if is_safe or not (ahead := best_dash(play, threats, way, haste)):
        return False
    if play.state.view not in FIXED_VIEWS and abs((turn_to(play, ahead) + 22.5) % 45 - 22.5) > 12:
        face(play, ahead)  # otherwise a sidestep serves, and loses no tick
    play.do(keys_to(play, ahead), DASH)
    return True
