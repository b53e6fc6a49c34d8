"""The shipped weights, as a renderer."""

import io
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import FIXTURES
from PIL import Image
from safetensors.torch import load_file, save_file

from boxdream.bench.variants import CHANCE, Without
from boxdream.errors import UserError
from boxdream.looks.library import BASIC, STAGES_OWN, first_look
from boxdream.pictures import as_png
from boxdream.renderer import device
from boxdream.renderer.base import stream
from boxdream.renderer.daylight import daylight
from boxdream.renderer.mini import layers
from boxdream.renderer.mini.checkpoint import SHIPPED, load_checkpoint
from boxdream.renderer.mini.sampler import descend
from boxdream.renderer.mini.stream import MiniRenderer
from boxdream.scene import Box, Camera, FirstFrame, Pose, Scene, Setting, Size
from boxdream.scene.lighting import Light
from boxdream.scene.rays import Grid
from boxdream.scene.setting import PALETTES, TIMES_OF_DAY
from boxdream.training.stage.clips import make_clip
from boxdream.training.stage.style import Style
from boxdream.training.stage.tracer import shoot

SIZE = Size(160, 88)
SCENES = [make_clip("dev", 12).scene(tick) for tick in range(0, 24, 3)]


@pytest.fixture(scope="module")
def mini():
    return MiniRenderer(None, SIZE, "cpu")


def frames(renderer, scenes, seed=0, first=None):
    renderer.reset(seed)
    if first is not None:
        Image.fromarray(first.round().astype(np.uint8)).save(png := io.BytesIO(), "PNG")
        setting = Setting(first_frame=FirstFrame(png.getvalue(), scenes[0].camera, scenes[0].boxes))
        scenes = [replace(scene, setting=setting) for scene in scenes]
    return np.array([picture.rgb for picture in stream(renderer, scenes)], float)


def truth(scene, time="noon", palette="meadow"):
    style = Style(daylight(time, None, 0), TIMES_OF_DAY.index(time), PALETTES.index(palette), 0)
    return shoot(scene, style, Grid.full(SIZE)).rgb * 255


def gap(a, b):
    return np.abs(a - b).mean()


def test_the_weights_fit_in_the_wheel():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 14e6


def test_a_seed_repeats_and_other_seeds_imagine_other_scenery(mini):
    first = frames(mini, SCENES[:3], seed=1)
    assert (first == frames(mini, SCENES[:3], seed=1)).all()
    assert min(gap(first, frames(mini, SCENES[:3], seed)) for seed in range(2, 6)) > 8


def test_a_seed_changes_the_sky_the_hills_and_the_patterns_and_not_only_their_tint(mini):
    first, other = (frames(mini, [replace(YARD, boxes=YARD.boxes[6:])], seed)[0].mean(axis=2) for seed in (0, 2))
    for part in (np.s_[:28, :80], np.s_[34:44, :80], np.s_[33:52, 100:], np.s_[64:]):
        details = [np.diff(own[part], axis=1).ravel() for own in (first, other)]
        assert details[0].std() > 1 and np.corrcoef(details)[0, 1] < 0.5


@pytest.mark.parametrize("style", [("noon", "meadow"), ("sunset", "desert"), ("night", "town")])
def test_light_and_materials_come_from_the_first_frame(mini, style):
    last = frames(mini, SCENES, first=truth(SCENES[0], *style))[-1]
    assert gap(last, truth(SCENES[-1], *style)) < 10 < gap(last, truth(SCENES[-1], "mist", "snow")) / 2


def test_a_world_chooses_its_setting_whatever_the_seed_and_can_change_it(mini):
    chosen = [replace(SCENES[0], setting=Setting(*pair)) for pair in [("night", "snow")] * 2 + [("noon", "desert")] * 2]
    drawn, other = frames(mini, chosen), frames(mini, chosen, 7)
    assert gap(drawn[1], truth(SCENES[0], "night", "snow")) < 8 > gap(drawn[3], truth(SCENES[0], "noon", "desert"))
    assert np.abs(drawn.mean(axis=(1, 2)) - other.mean(axis=(1, 2))).max() < 30


YARD = Scene(
    Camera((0, 0, 1.6)),
    tuple(Box(i, "wall", (2 * i - 10, 9, 0), (2, 2, 3)) for i in range(11)),
    20,
    Setting("noon", "meadow"),
)


def test_markings_are_the_same_whatever_was_seen_first_and_in_another_launch(mini):
    elsewhere = replace(YARD, camera=Camera((900, 0, 1.6)), time=21)
    first, back = (
        frames(mini, [YARD])[0],
        frames(MiniRenderer(None, SIZE, "cpu"), [elsewhere, replace(YARD, time=1)])[-1],
    )
    bare = frames(Without(["markings"], None, SIZE, "cpu"), [YARD])[0]
    assert (np.abs(first - back).max(axis=2) > 24).sum() < 3 < 50 < (np.abs(first - bare).max(axis=2) > 40).sum()


def test_a_first_frame_is_remembered_but_not_its_key_nor_a_wall_that_goes(mini):
    keyed = replace(YARD, boxes=(*YARD.boxes, Box(99, "key", (0, 3, 0), (1, 1, 1))))
    picture, away, empty = truth(keyed), replace(YARD, camera=Camera((0, 0, 1.6), 180)), replace(YARD, boxes=())
    picture[34:42, 20:40] = 255, 0, 255
    *_, taken, razed = frames(mini, [keyed, away, away, away, YARD, empty], first=picture)
    key = np.abs(truth(keyed) - truth(YARD)).max(axis=2) > 60
    assert gap(taken[36:40, 22:38], (255, 0, 255)) < 25 < 80 < gap(razed[36:40, 22:38], (255, 0, 255))
    assert key.sum() > 50 and gap(taken[key], truth(YARD)[key]) < gap(taken[key], truth(keyed)[key]) / 3


def test_a_photographs_colours_reach_what_it_did_not_show(mini):
    picture = truth(YARD)
    picture[60:] = 150, 60, 160
    behind = frames(mini, [YARD, replace(YARD, camera=Camera((0, 0, 1.6), 180))], first=picture)[-1]
    assert gap(np.median(behind[70:], axis=(0, 1)), (150, 60, 160)) < 25


def test_a_figure_leaves_no_hole_in_a_photograph(mini):
    camera, picture = Camera((0, 0, 6), pitch=-50), np.zeros((88, 160, 3)) + np.array([40, 110, 30])
    picture[:, 40:120] = 170, 170, 175
    picture[:, 130:] = 150, 60, 50
    walker = Scene(camera, (Box(1, "person", (0, 5, 0), (0.6, 0.6, 1.8)),))
    gone = frames(mini, [walker, walker, Scene(camera, ()), Scene(camera, ())], first=picture)[-1]
    assert (np.abs(gone[20:60, 70:95] - 172).max(axis=2) > 40).mean() < 0.03


def photographed(scene, picture):
    first = FirstFrame(as_png(Image.fromarray(picture.astype(np.uint8))), scene.camera, scene.boxes)
    return replace(scene, setting=replace(scene.setting, first_frame=first))


def test_a_photograph_is_laid_on_materials_and_its_sky_goes_all_round(mini):
    picture = np.zeros((88, 160, 3)) + np.array([220, 120, 200])
    picture[44:], picture[60:75, 60:100] = (40, 110, 160), (230, 220, 40)
    files = (("own.png", as_png(Image.new("RGB", (256, 256), (40, 110, 160)))),)
    scene = photographed(Scene(YARD.camera, (), setting=Setting("noon", ground="own.png"), files=files), picture)
    *_, ahead, behind = frames(mini, [scene, scene, replace(scene, camera=Camera((0, 0, 1.6), 180))])
    assert gap(ahead[63:72, 66:94], (230, 220, 40)) < 15 > gap(behind[60:], (40, 110, 160))
    assert gap(behind[34:42], (220, 120, 200)) < 15


def test_a_wall_like_one_in_a_photograph_shows_its_facade_and_the_sky_beside_its_spire(mini):
    front, back = (Box(i, "wall", (0, y, 0), (12, 1, 9), yaw) for i, y, yaw in ((1, 20, 0), (2, -20, 180)))
    picture = np.zeros((88, 160, 3)) + np.array([90, 130, 220])
    picture[44:], picture[26:52, 51:80], picture[26:52, 80:109] = (60, 110, 60), (200, 60, 50), (220, 200, 70)
    picture[10:26, 76:84] = 200, 60, 50
    scene = photographed(Scene(YARD.camera, (front, back), setting=Setting("noon")), picture)
    behind = frames(mini, [scene, replace(scene, camera=Camera((0, 0, 1.6), 180))])[-1]
    assert gap(behind[30:48, 84:105], (200, 60, 50)) < 25 > gap(behind[30:48, 55:76], (220, 200, 70))
    assert gap(behind[13:24, 79:81], (200, 60, 50)) < 30 and gap(behind[12:22, 55:70], (90, 130, 220)) < 6
    night = frames(mini, [replace(scene, setting=scene.setting.changed({"time_of_day": "night"}))])[0]
    assert gap(night[12:22, 55:70], night[12:22, 30:45]) < 14


def test_a_photographs_sea_reaches_the_horizon_all_round(mini):
    picture = np.zeros((88, 160, 3)) + np.array([200, 210, 230])
    picture[44:], picture[56:] = (30, 90, 140), (210, 190, 140)
    scene = photographed(replace(YARD, boxes=()), picture)
    for view in frames(mini, [replace(scene, camera=Camera((0, 0, 1.6), yaw)) for yaw in (90, 180)]):
        assert gap(view[46:50], (30, 90, 140)) < 20 > gap(np.median(view[70:], axis=(0, 1)), (210, 190, 140))


def test_a_photograph_of_a_void_keeps_what_is_under_its_horizon(mini):
    picture = np.zeros((88, 160, 3)) + np.array([200, 60, 200])
    picture[44:] = 30, 160, 60
    shown = frames(mini, [photographed(Scene(YARD.camera, (), setting=Setting("noon", void=True)), picture)])[0]
    assert gap(shown[:40], (200, 60, 200)) < 10 > gap(shown[50:], (30, 160, 60))


def test_a_first_frame_gives_way_to_a_new_hour_and_a_new_ground(mini):
    picture = np.zeros((88, 160, 3)) + np.array([200, 200, 230])
    picture[44:] = 60, 160, 60
    scene = photographed(replace(YARD, boxes=()), picture)
    night, snow = (
        frames(mini, [replace(scene, setting=scene.setting.changed(change))])[0]
        for change in ({"time_of_day": "night"}, {"ground": "snow"})
    )
    assert night[:30].mean() < 70 > night[60:].mean() and snow[60:].mean(axis=(0, 1)).min() > 170


def test_a_first_frame_is_read_by_the_rooms_own_lamps(mini):
    room = (*YARD.boxes, Box(50, "wall", (0, 0, 3), (60, 60, 1)))
    scene = Scene(YARD.camera, room, setting=Setting("night", "town"), lights=(Light(1, (0, 5, 2), (1, 1, 1), 14),))
    shown = frames(mini, [photographed(scene, np.full((88, 160, 3), (60, 90, 140)))] * 3)[-1]
    assert gap(shown[20:70, 30:130], (60, 90, 140)) < 12


def test_a_damaged_first_frame_is_refused(mini):
    with pytest.raises(UserError, match="first frame is damaged"):
        frames(mini, [replace(YARD, setting=Setting(first_frame=FirstFrame(b"\x89PNG", YARD.camera, ())))])


def test_neither_a_long_run_nor_a_long_journey_changes_the_picture(mini):
    def moved(point):
        return point[0] + 6400, point[1] - 12800, point[2]

    still = [replace(s, boxes=tuple(b for b in s.boxes if b.look not in ("key", "coin"))) for s in SCENES]  # these spin
    far = [
        Scene(
            replace(s.camera, position=moved(s.camera.position)),
            tuple(b._replace(position=moved(b.position)) for b in s.boxes),
            s.time + 1e6,
            pinned=s.pinned,
        )
        for s in still
    ]
    plain = Without(CHANCE, None, SIZE, "cpu")
    assert gap(frames(plain, still), frames(plain, far)) < 1


@pytest.mark.slow
def test_every_look_and_state_is_nearest_to_its_own_truth(mini):
    variants = [(look, Pose.REST) for look in BASIC]
    variants += [(look, Pose.DEAD) for look in ("person", "soldier", "monster")] + [
        ("door", Pose.OPEN),
        ("chest", Pose.OPEN),
    ]
    scenes = []
    for look, pose in variants:
        size = tuple(np.array(first_look(look).size) * 2 / max(first_look(look).size))
        scenes.append(
            Scene(
                Camera((0, 0, 1.6), pitch=-10),
                (Box(1, look, (0, 3.5, 0), size, 160, (0.8, 0.3, 0.2), pose, 1.0),),
                pinned=STAGES_OWN,
            )
        )
    truths, drawn = np.array([truth(scene) for scene in scenes]), frames(mini, scenes, first=truth(scenes[0]))
    assert [np.square(truths - frame).mean(axis=(1, 2, 3)).argmin() for frame in drawn] == list(range(len(variants)))


def test_float32_draws_the_same_picture(mini, monkeypatch):
    usual = frames(mini, SCENES[:2])
    monkeypatch.setattr(device, "has_fast_bfloat16", lambda _: False)
    monkeypatch.setattr(layers, "_FUSES", False)
    assert gap(usual, frames(MiniRenderer(None, SIZE, "cpu"), SCENES[:2])) < 1


@pytest.mark.parametrize("size", [Size(16, 16), Size(101, 203)])
def test_any_size_and_an_empty_scene(size):
    drawn = frames(MiniRenderer(None, size, "cpu"), [Scene(Camera((0, 0, 1.6)), ())])
    assert drawn.shape == (1, size.height, size.width, 3) and drawn.std() > 5


def test_the_sampler_follows_the_straight_path_to_a_known_picture():
    clean, noise, sigmas = torch.rand(9), torch.randn(9), [1, 0.8, 0.5, 0.1]
    assert torch.allclose(descend(lambda *_: clean, noise, sigmas), torch.lerp(clean, noise, sigmas[-1]), atol=1e-6)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda config, _: config.update(version=5), "version 5"),
        (lambda config, _: config["model"]["transformer"].update(width=2048, depth=48), "do not fit"),
        (lambda config, _: config["model"]["transformer"].update(width=33), "transformer.width"),
        (lambda _, weights: weights.write_bytes(weights.read_bytes()[:5000]), "damaged"),
        (lambda _, weights: weights.write_bytes(weights.read_bytes()[:-2] + b"\x01\x00"), "checksum"),
        (lambda config, _: config["model"]["fields"].update(cow={}), "only for these looks"),
    ],
)
def test_a_bad_checkpoint_says_what_is_wrong(tmp_path, damage, message):
    folder = shutil.copytree(SHIPPED, tmp_path / "copy")
    config = json.loads((folder / "config.json").read_text())
    damage(config, folder / "weights.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(UserError, match=message):
        load_checkpoint(folder)


def test_a_style_that_the_first_release_trained_keeps_all_that_it_learned_and_its_folder():
    """It ran `train look` on a tiny model and one clip of the stage, and painted this scene."""
    shutil.unpack_archive(FIXTURES / "mini-version-2/checkpoint.tar.xz", ".", filter="data")
    files = {path: path.read_bytes() for path in Path("checkpoint").iterdir()}
    stored, opened = load_file("checkpoint/weights.safetensors"), load_checkpoint(Path("checkpoint"))[0].state_dict()
    kept = [name for name in stored if name.startswith(("fields.", "marker.", "painter.textures."))]
    assert len(kept) > 300 and all(opened[name.removeprefix("painter.")].equal(stored[name].float()) for name in kept)
    places = [(i % 4 * 1.6 - 2.4, 4 + i // 4 * 2, 0) for i in range(17)]
    boxes = tuple(Box(i + 1, look, places[i], (1, 1, 1.6), 30 * i) for i, look in enumerate((*BASIC, "wall")))
    scenes, painted = (
        [Scene(Camera((0, 0, 3), pitch=-15), boxes)],
        np.asarray(Image.open(FIXTURES / "mini-version-2/painted.png")),
    )
    style, shipped = (
        frames(MiniRenderer(folder, Size(128, 72), "cpu"), scenes) for folder in (Path("checkpoint"), None)
    )
    assert gap(style, painted) < gap(shipped, painted) / 3
    assert files == {path: path.read_bytes() for path in Path("checkpoint").iterdir()}


@pytest.mark.parametrize("name", ["painter.base", "painter.textures.sky", "fields.car.planes"])
def test_an_old_checkpoint_that_lacks_a_part_is_refused(name):
    shutil.unpack_archive(FIXTURES / "mini-version-2/checkpoint.tar.xz", ".", filter="data")
    stored = load_file(path := "checkpoint/weights.safetensors")
    save_file({key: own.clone() for key, own in stored.items() if key != name}, path)
    with pytest.raises(UserError, match="do not fit"):
        load_checkpoint(Path("checkpoint"))


def test_the_best_device_present_is_chosen(monkeypatch):
    asked = []
    monkeypatch.setattr(torch, "ones", lambda *_, device: asked.append(device) or (_ for _ in ()).throw(RuntimeError()))
    for cuda, mps in ((True, True), (False, True), (False, False)):
        monkeypatch.setattr(torch.cuda, "is_available", lambda present=cuda: present)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda present=mps: present)
        with pytest.raises(UserError, match="cannot be used"):
            device.choose_device()
    assert asked == ["cuda", "mps", "cpu"]
