"""From a picture to a place. The models' answers are exact here: they come from the scene that was pictured."""

import math
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from cut_out import hurry, unlearned
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from boxdream.agents.author.writing.sighted import clear_ground, gaps, write_sighted
from boxdream.agents.author.writing.source import Source
from boxdream.agents.bot.search import play_through
from boxdream.agents.picture.detect import Detection
from boxdream.agents.picture.lift import facing_camera
from boxdream.agents.picture.models import Eyes
from boxdream.agents.picture.sight import look_at
from boxdream.agents.picture.stuff import Stuff
from boxdream.agents.picture.vanishing import vanishing_point
from boxdream.app.cutouts import learn_cutout
from boxdream.engine.check import check
from boxdream.engine.rules import Rules
from boxdream.engine.world import World
from boxdream.renderer.mini.stream import MiniRenderer
from boxdream.scene import Box, Camera, Size
from boxdream.scene.rays import pixel_rays

SIZE = Size(256, 192)
SKY, SAND, BRICK, LEAF = (110, 160, 230), (200, 170, 110), (150, 70, 50), (50, 120, 40)
RED = 200, 30, 30
STREET = [
    (Stuff.BUILDING, BRICK, (-12, -9, 0), (-4, 24, 8)),
    (Stuff.BUILDING, BRICK, (1, 18, 0), (14, 26, 5)),
    (Stuff.TREE, LEAF, (3.5, 11, 0), (5.5, 13, 4.5)),
]
ROWS = ["." * 7] * 6 + ["...@..."]


def room(west, east):
    sides = [((west - 1, -9, 0), (west, 9, 3)), ((east, -9, 0), (east + 1, 9, 3)), ((-9, 7, 0), (9, 8, 3))]
    return [*((Stuff.WALL, BRICK, *side) for side in sides), (Stuff.CEILING, (220, 220, 220), (-9, -9, 3), (9, 9, 4))]


def sighted_in(blocks, pitch=0, fov=60, sky=SKY, depth=True, found=(), learn=unlearned):
    eye = np.array([0, 0, 1.6])
    rays = pixel_rays(Camera((0, 0, 1.6), pitch=pitch, fov=fov), SIZE) + 1e-9
    near = (-rays[..., 2] / 1.6).clip(0)
    stuff, rgb = np.where(near > 0, Stuff.GROUND, Stuff.SKY), np.where(near[..., None] > 0, SAND, sky)
    for kind, color, *ends in blocks:
        times = np.sort([(end - eye) / rays for end in ends], axis=0)
        enter = times[0].max(axis=-1)
        hit = (enter > 0) & (enter < times[1].min(axis=-1)) & (1 / enter > near)
        near[hit], stuff[hit], rgb[hit] = 1 / enter[hit], kind, color

    def segment(part):
        return (stuff if part.shape == rgb.shape else (part == RED).all(axis=2) * Stuff.THING).astype("B")

    eyes = Eyes(lambda _: found, segment, (lambda _: (near * 70 + 3).astype("f")) if depth else None)
    with mock.patch("boxdream.agents.picture.sight.draw_overlay", lambda picture, *_: picture):  # for speed
        return look_at(Image.fromarray(rgb.astype("B")), eyes, learn, "a b.é").sighted


@cache
def street():
    return sighted_in(STREET)


def written(sighted, more=""):
    rows = clear_ground(ROWS, sighted)
    drawn = ", ".join(f'"{row}"' for row in rows)
    hero = 'kind "hero" { look = "person", player = true, solid = true }'
    source = Source(f'world {{ cell = 2 }}\n{hero}\n{more}\nmap {{ legend = {{ ["@"] = "hero" }}, {drawn} }}\n')
    write_sighted(source, sighted, rows)
    for name, contents in sighted.files.items():
        Path(name).write_bytes(contents)
    return Rules.of(Path("w.lua"), str(source))


def gap(boxes, look, x, y):
    return min(gaps(np.array([x, y]), box) for box in boxes if box.look == look)


@pytest.mark.parametrize(("pitch", "depth"), [(8, True), (-8, True), (0, False)])
def test_buildings_and_trees_stand_where_they_stood(pitch, depth):
    sighted = sighted_in(STREET, pitch, depth=depth, learn=(learn := mock.Mock(wraps=unlearned)))
    assert abs(sighted.camera.pitch - pitch) < 1.5 and not sighted.indoors
    slack = 1.2 if depth else 2.5
    assert max(gap(sighted.seen, "wall", *spot) for spot in [(-4.2, 9), (-4.2, 16), (2, 18.5)]) < slack
    assert min(gap(sighted.seen, "wall", 0, y) for y in range(15)) > 2 and gap(sighted.seen, "tree", 4.5, 12) < slack
    ahead = min(sighted.seen, key=lambda box: gaps(np.array([2, 18.5]), box))
    assert 4 < ahead.size[2] < 6
    (tree,) = (np.asarray(call.args[0]) for call in learn.call_args_list)
    assert np.abs(tree[tree[..., 3] > 0, :3].mean(axis=0) - LEAF).max() < 10


def test_the_street_runs_on_behind_the_camera_in_the_photographs_materials():
    sighted = street()
    assert gap(sighted.unseen, "wall", -4.5, -9) < 1 and gap(sighted.unseen, "tree", 4.5, -12) < 1
    rules = written(sighted, 'kind "foliage" { look = "fern" }')
    assert np.abs(np.asarray(Image.open(sighted.setting["walls"]), int) - BRICK).mean() < 6
    assert sighted.setting["ground"] == "sand"  # its own has no grain
    assert not [finding for finding in check(rules) if finding.is_error]
    with World(rules) as world:
        kinds = [entity.fields["kind"] for entity in world.state.entities.values()]
        first, eyes = world.state.setting.first_frame.camera, world.state.scene().camera
    assert "foliage" not in kinds and kinds.count("other_foliage") > 1
    assert math.dist(first.position, eyes.position) < 0.15


def test_leaves_in_the_sky_make_no_tree_and_no_sky_is_under_the_horizon():
    cloud = Stuff.TREE, LEAF, (-3, 20, 7), (3, 21, 9)
    assert not sighted_in([cloud]).seen
    ledge = Stuff.GROUND, SAND, (-9, 1.1, 0), (9, 1.2, 1.2)  # the face of a low wall, taken for ground
    assert sighted_in([ledge, (Stuff.BUILDING, BRICK, (-9, 3, 0), (9, 4, 1.7))]).camera.pitch > -8


def test_walls_are_solid():
    rules = written(street(), "function tick() game.x = game.x or player.x if player.x < game.x - 6 then lose() elseif time > 2.9 and player.x < game.x - 2 then win() end end")  # fmt: skip
    assert play_through(rules, 0, "a 3").outcome == "win"


@pytest.mark.parametrize(("west", "east"), [(-3, 3.5), (-1.2, 1.5)])
def test_a_room_is_closed_and_lit_and_has_room_for_a_game(west, east):
    sighted = sighted_in(room(west, east), fov=70)
    assert sighted.indoors and sighted.describe_scenery() == "a room"
    assert max(gap(sighted.seen, "wall", *spot) for spot in [(west, 5), (east, 5), (0, 7)]) < 0.6
    assert min(gap(sighted.seen, "wall", 0, y) for y in range(-4, 6)) > 0.8
    (ceiling,) = (box for box in sighted.seen if box.look == "ceiling")
    rows = clear_ground(["." * 41] * 40 + ["@"], sighted)  # it would take all the ground that can be walked to
    (row,) = (i for i, symbols in enumerate(rows) if "@" in symbols)
    cells = np.argwhere(np.array([list(symbols) for symbols in rows]) == ".") - (row, rows[row].index("@"))
    assert len(cells) >= 15 and not gaps(cells[:, ::-1] * (2, -2), ceiling).any() and 2.6 < ceiling.position[2] < 3.5
    with World(written(sighted)) as world:
        assert len(world.state.scene().lights) >= 3


def test_no_cell_is_offered_inside_a_wall_or_beyond_one():
    sighted = sighted_in([])._replace(
        seen=(Box(0, "wall", (0, 4, 0), (200, 1, 3)), Box(0, "wall", (2, 0, 0), (1, 1, 3)))
    )
    rows = clear_ground(ROWS, sighted)
    assert "".join(rows).count(".") == 48 and "@ ." in rows[1]


def test_a_pole_is_no_tree():
    assert not sighted_in([(Stuff.TREE, LEAF, (1, 12, 0), (1.4, 12.4, 6))]).seen


def test_houses_are_not_made_small_by_a_horizon_that_is_too_high():
    stuff = np.repeat([Stuff.SKY, Stuff.BUILDING, Stuff.GROUND], [40, 70, 82])[:, None].repeat(256, axis=1).astype("B")
    near = np.arange(192).clip(110)[:, None] * (stuff != Stuff.SKY) - 40.0  # a slope, which runs out at the roofs
    eyes = Eyes(lambda _: [], lambda _: stuff, lambda _: near.clip(0).astype("f"))
    assert min(box.size[2] for box in look_at(Image.new("RGB", SIZE), eyes, unlearned, "w").sighted.seen) > 6


def test_a_tall_hall_is_tall():
    walls = [((-7, -9, 0), (-6, 31, 12)), ((6, -9, 0), (7, 31, 12)), ((-9, 30, 0), (9, 31, 12))]
    hall = [*((Stuff.WALL, BRICK, *own) for own in walls), (Stuff.CEILING, SAND, (-9, -9, 12), (9, 31, 13))]
    assert 9 < max(box.position[2] for box in sighted_in(hall, fov=70).seen) < 15


def test_the_lines_of_a_room_give_its_vanishing_point():
    pen = ImageDraw.Draw(picture := Image.new("RGB", (768, 576), "white"))
    for angle in np.arange(0.2, 6.28, 0.3):
        pen.line((450, 360, 450 + 900 * math.cos(angle), 360 + 900 * math.sin(angle)), "black", 6)
    rgb, everywhere = np.asarray(picture.reduce(2)), np.ones((288, 384), bool)
    assert math.dist(vanishing_point(rgb, everywhere, 274, 150), (225, 180)) < 5
    assert not vanishing_point(np.random.default_rng(0).integers(256, size=rgb.shape), everywhere, 274, 150)


@pytest.mark.slow
def test_what_has_no_look_is_cut_out_and_learned_and_takes_its_picture_with_it(monkeypatch):
    hurry(monkeypatch)
    arch = [((-1, 5, 0), (0, 5.1, 1)), ((0.6, 5, 0), (1, 5.1, 1)), ((-1, 5, 0.8), (1, 5.1, 1.2))]
    found = [Detection("motorcycle", 1, np.array([83, 113, 173, 167.0]))]
    sighted = sighted_in([(Stuff.THING, RED, *own) for own in arch], found=found, learn=learn_cutout)
    with World(written(sighted)) as world:
        scene = replace(world.state.scene(), camera=world.state.setting.first_frame.camera)
    gone = replace(scene, boxes=tuple(box for box in scene.boxes if not box.look.endswith(".look")))
    pictures = [picture.rgb for picture in MiniRenderer(None, SIZE, "cpu").render([scene, gone])]
    real, drawn, left = (rgb[..., 0] > 2.0 * rgb[..., 1] for rgb in (np.asarray(Image.open(sighted.file)), *pictures))
    assert (real & drawn).sum() > 0.75 * (real | drawn).sum() and left.sum() < 0.02 * real.sum()


def test_a_persons_box_takes_in_outstretched_arms():
    person = Box(0, "person", (0, 5, 0), (0.55, 0.55, 1.72), 90)
    box = facing_camera(Camera((0, 0, 1.6), fov=60), SIZE, person, np.array([92, 91, 164, 167.0]))
    assert 1.4 < box.size[0] < 1.9 and 1.5 < box.size[2] < 1.9


@pytest.mark.parametrize(("pitch", "wanted"), [(2, 0), (-20, -15)])
def test_the_player_looks_up_or_down_as_the_camera_did(pitch, wanted):
    with World(written(sighted_in([], pitch))) as world:
        assert abs(world.state.scene().camera.pitch - wanted) < 1.5


@pytest.mark.parametrize(("sky", "hour"), [(SKY, "noon"), ((250, 150, 90), "sunset"), ((15, 20, 50), "night")])
def test_the_hour_follows_the_sky(sky, hour):
    assert sighted_in([], sky=sky).setting["time_of_day"] == hour


@pytest.mark.slow
@settings(max_examples=3, deadline=None)
@given(st.integers(0, 999), st.sampled_from([(16, 16), (128, 16), (16, 128), (96, 64)]), st.integers(1, 4))
def test_whatever_the_models_say_the_world_runs_and_the_player_is_free(seed, size, count):
    rng = np.random.default_rng(seed)
    stuff = Image.fromarray(rng.choice(rng.choice(len(Stuff), count), (4, 4)).astype("B")).resize(size, 0)
    depth = Image.fromarray((rng.normal(1, 1, (3, 3)) * rng.integers(2)).astype("f")).resize(size)
    eyes = Eyes(lambda _: [], lambda _: np.asarray(stuff), (lambda _: np.asarray(depth)) if seed % 3 else None)
    sighted = look_at(Image.new("RGB", size, tuple(rng.integers(256, size=3))), eyes, unlearned, "w").sighted
    assert all(gaps(np.zeros(2), box) > 0.4 for box in (*sighted.seen, *sighted.unseen) if box.look == "wall")
    with World(written(sighted)) as world:
        assert next(MiniRenderer(None, Size(64, 48), "cpu").render([world.state.scene()])).rgb.shape == (48, 64, 3)
