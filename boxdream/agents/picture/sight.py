"""A photograph's whole way to what the author puts in a world."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
from PIL import Image

from boxdream.agents.author.writing.sighted import HEAD_HIGH, Sighted
from boxdream.agents.picture.cutouts import Cutout, Learner, cut_thing, cut_tree
from boxdream.agents.picture.depth import scenery_depth
from boxdream.agents.picture.detect import Detection
from boxdream.agents.picture.ground import ground_points, pitch_of, size_of
from boxdream.agents.picture.lift import corners, facing_camera, lift, outlines, usual_focal
from boxdream.agents.picture.light import hour_of, palette_of
from boxdream.agents.picture.materials import ground_material, wall_material
from boxdream.agents.picture.models import Eyes
from boxdream.agents.picture.outdoors import buildings, trees
from boxdream.agents.picture.overlay import draw_overlay
from boxdream.agents.picture.room import enclose, fit_room, furnish
from boxdream.agents.picture.skyline import View
from boxdream.agents.picture.stuff import Stuff, is_indoors
from boxdream.agents.picture.surround import more_of, out_of_sight
from boxdream.agents.picture.things import THINGS
from boxdream.looks.file import SUFFIX, LookFile
from boxdream.pictures import as_png
from boxdream.scene import Box, Camera, Size
from boxdream.scene.setting import PICTURE_SIDE

MOST_THINGS, MOST_CUT = 40, 5  # the second is of things that are cut out, and again of trees
TOO_FAR = 42  # metres. A thing that is too far stays in the backdrop.
WORKING_SIDE, SPECK = 384, 0.03  # pixels; the share of a picture's side under which a detection says too little
GROUNDLESS = {False: 18, True: 4}  # metres to most of what is seen, if no ground gives the scale: outdoors; indoors


class Sight(NamedTuple):
    sighted: Sighted
    overlay: bytes  # a PNG file
    left_out: list[str]  # classes that were found, and have no place on the ground


def _standpoint(camera: Camera, size: Size, boxes: Sequence[Box]) -> float:
    """How far north the player starts: at the camera's foot, or where a high one's view of the ground begins."""
    dip = math.atan(size.height / 2 / camera.focal(size)) - math.radians(camera.pitch)
    north = camera.position[2] / math.tan(dip) if camera.position[2] > HEAD_HIGH and dip > 0.1 else 0
    return min([north, *(box.position[1] - math.hypot(*box.size[:2]) / 2 - 0.5 for box in boxes)])


def _reduced(picture: Image.Image, side: int) -> Image.Image:
    (small := picture.copy()).thumbnail((side, side), Image.Resampling.LANCZOS)
    return small


def _read(picture: Image.Image, found: Sequence[Detection], eyes: Eyes) -> tuple[View, list[Box]]:
    whole, rgb = np.asarray(picture), np.asarray(_reduced(picture, WORKING_SIDE))
    size = size_of(rgb)
    stuff = np.asarray(Image.fromarray(eyes.stuff(whole)).resize(size, Image.Resampling.NEAREST))
    guess = np.asarray(Image.fromarray(eyes.depth(whole)).resize(size)) if eyes.depth else None
    indoors = is_indoors(stuff)
    camera, things = lift(picture, found, pitch_of(rgb, stuff, guess, usual_focal(size, indoors), indoors), indoors)
    known, standing = ground_points(camera, stuff), stuff != Stuff.SKY
    if len(known):
        depth = scenery_depth(camera, known, np.zeros_like(standing), guess, stuff)
    elif guess is not None and standing.any() and (usual := np.median(guess[standing])) > 0:
        depth = standing * GROUNDLESS[indoors] / (guess / usual).clip(0.1)
    else:
        depth = standing * float(GROUNDLESS[indoors])
    return View(rgb, camera, stuff, depth), things


class _Looks:
    """The files of the cut-outs' looks. Each is named by its contents too, so that it takes the place of no other."""

    def __init__(self, stem: str, learn: Learner) -> None:
        self._stem, self._learn, self.files = stem, learn, dict[str, bytes]()

    def dress(self, cutout: Cutout, name: str) -> Box:
        """Its box is made no deeper than the body that was learned."""
        data, (width, depth, height) = self._learn(cutout.picture), cutout.box.size
        self.files[file := f"{self._stem}.{name}-{hashlib.sha256(data).hexdigest()[:8]}{SUFFIX}"] = data
        own = LookFile(file, data).look.size
        return cutout.box._replace(material=file, size=(width, min(depth, width * own[1] / own[0]), height))


def _things(
    picture: Image.Image, view: View, found: Sequence[Detection], boxes: Sequence[Box], eyes: Eyes, looks: _Looks
) -> list[Box]:
    """A person's box takes in outstretched arms. What has no look is cut out, or takes that of another of its class."""
    things, cut = list[Box](), dict[str, Box]()
    for own, box in zip(found, boxes, strict=True):
        beyond = (outlines(view.camera, Size(*picture.size), corners(box)) - own.box) * (1, 1, -1, -1)
        height = own.box[3] - own.box[1]
        if box.look == "person" and (beyond.max() > 0.03 * height or height > picture.height / 4):
            box = facing_camera(view.camera, Size(*picture.size), box, own.box, box.size[1] / 2)
            box = box._replace(yaw=box.yaw + 180)
        elif box.look == "box" and (own.label not in cut or len(looks.files) < MOST_CUT):
            cutout = cut_thing(picture, view, box, own, eyes.stuff)
            box = cut[own.label] = looks.dress(cutout, own.label.replace(" ", "_"))
        elif box.look == "box":
            box = cut[own.label]._replace(position=box.position)
        things.append(box)
    return things


def look_at(picture: Image.Image, eyes: Eyes, learn: Learner, stem: str) -> Sight:
    """The names of the files that go beside the world begin with `stem`."""
    found = [own for own in eyes.detect(picture) if (own.box[2:] - own.box[:2]).max() > SPECK * max(picture.size)]
    kept = [detection for detection in found if detection.label in THINGS][:MOST_THINGS]
    view, things = _read(picture, kept, eyes)
    near = [math.hypot(*box.position) < TOO_FAR + 2 * view.camera.position[2] for box in things]
    kept, looks = list(compress(kept, near)), _Looks(stem, learn)
    things = _things(picture, view, kept, list(compress(things, near)), eyes, looks)
    if indoors := is_indoors(view.stuff):
        seen = enclose(room := fit_room(view, things), view)
        copies = furnish(room, [box for own, box in zip(kept, things, strict=True) if THINGS[own.label].furniture])
    else:
        crowns = islice(filter(None, (cut_tree(picture, view, box) for box in trees(view))), MOST_CUT)
        seen = buildings(view, things) + [looks.dress(cutout, "tree") for cutout in crowns]
        copies = more_of(seen, view)
    size = Size(*picture.size)
    north = 0 if indoors else _standpoint(view.camera, size, things)

    def moved(boxes: Sequence[Box]) -> list[Box]:
        return [box._replace(position=(box.position[0], box.position[1] - north, box.position[2])) for box in boxes]

    camera = replace(view.camera, position=(0, -north, view.camera.position[2]))
    materials = {"ground": ground_material(picture, view, indoors)}
    if walls := [box for box in seen if box.look == "wall"]:
        materials["walls"] = wall_material(picture, view, walls, indoors)
    names = {name: own if isinstance(own, str) else f"{stem}.{name}.png" for name, own in materials.items()}
    files = looks.files | {names[name]: as_png(own) for name, own in materials.items() if not isinstance(own, str)}
    sighted = Sighted(
        file=f"{stem}.first.png",
        files={f"{stem}.first.png": as_png(_reduced(picture, PICTURE_SIDE)), **files},
        camera=camera,
        things=tuple(zip((own.label.replace(" ", "_") for own in kept), moved(things), strict=True)),
        seen=tuple(moved(seen)),
        unseen=tuple(out_of_sight(moved(copies), moved(things + seen * (not indoors)), camera, size)),
        setting={"time_of_day": "noon" if indoors else hour_of(view), "palette": palette_of(view), **names},
    )
    overlay = draw_overlay(picture, view, kept, things, [box for box in seen if box.look != "light"])
    return Sight(sighted, as_png(overlay), sorted({detection.label for detection in found} - THINGS.keys()))
