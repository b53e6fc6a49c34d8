"""One episode of Doom, as a clip with exact boxes, identities and deaths."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import vizdoom

from boxdream.errors import UserError
from boxdream.scene import Box, Camera, Scene, Setting, Size
from boxdream.training.clip_format import ClipFrame, ClipWriter
from boxdream.training.footage.doom.arena import FIGHTERS, random_arena
from boxdream.training.footage.doom.game import Wanderer, running
from boxdream.training.footage.doom.lens import MOST_PITCH, fov_for, resample, sources
from boxdream.training.footage.doom.sectors import scenery_depth
from boxdream.training.footage.doom.things import METRES, TICS, Sighting, boxes_of
from boxdream.training.stage.clips import Split, split_rng

GAP, LEAD = 2, 16  # tics between frames; frames played before the first
CAPTION = "A retro first-person shooter, in the pixel art of Freedoom."


class _Frame(NamedTuple):
    camera: Camera
    rgb: np.ndarray
    depth: np.ndarray | None
    ids: np.ndarray  # of the object at each pixel, or -1


def level_name(text: str) -> str:
    if not (match := re.fullmatch(r"(?:map)?0?([1-9]|[12]\d|3[012])", text.strip(), re.IGNORECASE)):
        raise UserError(f'There is no map "{text}". Freedoom has MAP01 to MAP32.')
    return f"MAP{int(match[1]):02d}"


def _frame(state: vizdoom.GameState, size: Size, pitch: float) -> _Frame:
    *eye, angle = state.game_variables
    camera = Camera(tuple((METRES * eye).tolist()), angle - 90, pitch, 0, fov_for(size))
    (rows, columns), ids = sources(camera, size), np.full(256, -1)
    for label in state.labels:
        ids[label.value] = label.object_id
    depth = scenery_depth(state, camera, size) if state.depth_buffer is not None else None
    return _Frame(camera, resample(state.screen_buffer, camera, size), depth, ids[state.labels_buffer[rows, columns]])


def _warp(game: vizdoom.DoomGame, rng: np.random.Generator) -> None:
    """To where some item lies, so that episodes see all of a level."""
    if items := [o for o in game.get_state().objects if o.category in ("Ammo", "Armor", "Health", "Weapon")]:
        item = items[rng.integers(len(items))]
        game.send_game_command(f"warp {item.position_x:.0f} {item.position_y:.0f}")


def shoot_doom(split: Split, level: str | None, size: Size, count: int, index: int, folder: Path) -> None:
    """With no `level`, in an arena of our own. Play runs on before and after the clip, to show who is mid-attack."""
    rng, frames, tracks = split_rng(split, index), [], defaultdict[int, dict[int, Sighting]](dict)
    arena, pilot, sway = random_arena(rng), Wanderer(rng), rng.uniform((0.02, 0, 0), (0.1, 7, 1))
    deaths = {int(rng.integers(-LEAD, 2 * count)): name for name in FIGHTERS}
    with running(level or arena.lumps, int(rng.integers(2**31))) as game:
        if level:
            _warp(game, rng)
        for number in range(-LEAD, count + LEAD // 2):
            if not (state := game.get_state()):
                break
            for o in filter(lambda o: o.category != "Self", state.objects):
                tracks[o.id][number] = Sighting(o.name, (o.position_x, o.position_y, o.position_z), o.angle)
            if 0 <= number < count:
                frames.append(_frame(state, size, float(np.sin(number * sway[0] + sway[1]) * sway[2] * MOST_PITCH)))
            if number in deaths:
                game.send_game_command(f"kill {deaths[number]}")
            game.make_action(pilot.action(state), GAP)
    if not frames:  # the player was put on the level's exit
        return shoot_doom(split, level, size, count, index + 10**6, folder)

    boxes: list[list[Box]] = [[] if level else list(arena.walls) for _ in frames]
    for id_ in np.unique([frame.ids for frame in frames]).tolist():
        if seen := tracks.get(id_):
            for number, box in zip(seen, boxes_of(id_, list(seen.values()), GAP), strict=False):
                if 0 <= number < len(frames):
                    boxes[number].append(box)
    writer = ClipWriter(folder, size, "doom", CAPTION)
    for number, (frame, own) in enumerate(zip(frames, boxes, strict=True)):
        indexes, (found, inverse) = (
            {box.id: i + 1 for i, box in enumerate(own)},
            np.unique(frame.ids, return_inverse=True),
        )
        mask = np.array([indexes.get(id_, 0) for id_ in found.tolist()])[inverse].reshape(frame.ids.shape)
        scene = Scene(frame.camera, tuple(own), number * GAP / TICS, Setting() if level else arena.setting)
        writer.add(ClipFrame(scene, frame.rgb, frame.depth, mask))
    writer.close()
