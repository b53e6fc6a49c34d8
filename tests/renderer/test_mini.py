"""The shipped weights, as a renderer."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from boxdream.errors import UserError
from boxdream.renderer import device
from boxdream.renderer.base import stream
from boxdream.renderer.mini.checkpoint import SHIPPED, load_checkpoint
from boxdream.renderer.mini.sampler import SamplerConfig, descend
from boxdream.renderer.mini.stream import MiniRenderer
from boxdream.scene import Box, Camera, Pose, Scene, Size
from boxdream.scene.looks import LOOKS
from boxdream.scene.rays import Grid
from boxdream.training.stage.clips import make_clip
from boxdream.training.stage.style import random_style
from boxdream.training.stage.tracer import shoot

SIZE = Size(160, 88)
SCENES = [make_clip("dev", 12).scene(tick) for tick in range(0, 24, 3)]


@pytest.fixture(scope="module")
def mini():
    return MiniRenderer(None, SIZE, "cpu")


def frames(renderer, scenes, seed=0, first=None):
    renderer.reset(seed)
    if first is not None:
        renderer.start_from(scenes[0], first)
    return np.array([picture.rgb for picture in stream(renderer, scenes)], float)


def truth(scene, time="noon", theme="meadow"):
    return shoot(scene, random_style(np.random.default_rng(0), time, theme), Grid.full(SIZE)).rgb * 255


def gap(a, b):
    return np.abs(a - b).mean()


def test_the_weights_fit_in_the_wheel():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 14e6


def test_a_seed_repeats_and_other_seeds_imagine_other_scenery(mini):
    first = frames(mini, SCENES[:3], seed=1)
    assert (first == frames(mini, SCENES[:3], seed=1)).all()
    assert max(gap(first, frames(mini, SCENES[:3], seed)) for seed in range(2, 6)) > 15


def test_a_chunk_sees_its_own_later_frame_but_no_later_chunk(mini):
    changed = [*SCENES[:3], replace(SCENES[3], camera=Camera((0, 0, 9), pitch=60))]
    same = (frames(mini, SCENES[:4]) == frames(mini, changed)).all(axis=(1, 2, 3))
    assert same.tolist() == [True, True, False, False]


@pytest.mark.parametrize("style", [("noon", "meadow"), ("sunset", "desert"), ("night", "town")])
def test_light_and_materials_come_from_the_first_frame(mini, style):
    last = frames(mini, SCENES, first=truth(SCENES[0], *style))[-1]
    assert gap(last, truth(SCENES[-1], *style)) < 12 < gap(last, truth(SCENES[-1], "mist", "snow")) / 2


def test_neither_a_long_run_nor_a_long_journey_changes_the_picture(mini):
    def moved(point):
        return point[0] + 6400, point[1] - 12800, point[2]

    still = [replace(s, boxes=tuple(b for b in s.boxes if b.look not in ("key", "coin"))) for s in SCENES]  # these spin
    far = [
        Scene(
            replace(s.camera, position=moved(s.camera.position)),
            tuple(b._replace(position=moved(b.position)) for b in s.boxes),
            s.time + 1e6,
        )
        for s in still
    ]
    first = truth(still[0])
    assert gap(frames(mini, still, first=first), frames(mini, far, first=first)) < 1


def test_history_has_a_fixed_size_and_a_rewind_leaves_only_the_anchor(mini):
    frames(mini, [replace(SCENES[0], time=i / 4) for i in range(24)])
    assert [memory.keys.shape[1] for memory in mini._history.memories(6)] == [128, 128, 32, 8]
    assert len(mini._history.memories(1)) == 1


def test_every_look_and_state_is_nearest_to_its_own_truth(mini):
    variants = [(look, Pose.REST) for look in LOOKS]
    variants += [(look, Pose.DEAD) for look in ("person", "soldier", "monster")] + [
        ("door", Pose.OPEN),
        ("chest", Pose.OPEN),
    ]
    scenes = []
    for look, pose in variants:
        size = tuple(np.array(LOOKS[look].size) * 2 / max(LOOKS[look].size))
        scenes.append(
            Scene(Camera((0, 0, 1.6), pitch=-10), (Box(1, look, (0, 3.5, 0), size, 160, (0.8, 0.3, 0.2), pose, 1.0),))
        )
    truths, drawn = np.array([truth(scene) for scene in scenes]), frames(mini, scenes, first=truth(scenes[0]))
    assert [np.square(truths - frame).mean(axis=(1, 2, 3)).argmin() for frame in drawn] == list(range(len(variants)))


def test_float32_and_more_steps_draw_the_same_picture(mini, monkeypatch):
    first = truth(SCENES[0])
    usual = frames(mini, SCENES[:2], first=first)
    monkeypatch.setattr(device, "has_fast_bfloat16", lambda _: False)
    assert gap(usual, frames(mini, SCENES[:2], first=first)) < 1
    monkeypatch.setattr(mini, "sampler", SamplerConfig(steps=4))
    assert 0 < gap(usual, frames(mini, SCENES[:2], first=first)) < 8


@pytest.mark.parametrize("size", [Size(16, 16), Size(101, 203)])
def test_any_size_and_an_empty_scene(size):
    drawn = frames(MiniRenderer(None, size, "cpu"), [Scene(Camera((0, 0, 1.6)), ())])
    assert drawn.shape == (1, size.height, size.width, 3) and drawn.std() > 5


def test_the_sampler_follows_the_straight_path_to_a_known_picture():
    clean, noise, sigmas = torch.rand(9), torch.randn(9), SamplerConfig().sigmas(6)
    assert sigmas == sorted(sigmas, reverse=True) and len(sigmas) == 6 and SamplerConfig().sigmas(1) == [1]
    assert torch.allclose(descend(lambda *_: clean, noise, sigmas), torch.lerp(clean, noise, sigmas[-1]), atol=1e-6)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda config, _: config.update(version=2), "version 2"),
        (lambda config, _: config["model"]["transformer"].update(width=2048, depth=48), "do not fit"),
        (lambda config, _: config["sampler"].update(steps=0), "sampler.steps"),
        (lambda _, weights: weights.write_bytes(weights.read_bytes()[:5000]), "damaged"),
        (lambda _, weights: weights.write_bytes(weights.read_bytes()[:-2] + b"\xff\x7f"), "not finite"),
    ],
)
def test_a_bad_checkpoint_says_what_is_wrong(tmp_path, damage, message):
    folder = shutil.copytree(SHIPPED, tmp_path / "copy")
    config = json.loads((folder / "config.json").read_text())
    damage(config, folder / "weights.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(UserError, match=message):
        load_checkpoint(folder)


def test_the_best_device_present_is_chosen(monkeypatch):
    asked = []
    monkeypatch.setattr(torch, "ones", lambda *_, device: asked.append(device) or (_ for _ in ()).throw(RuntimeError()))
    for cuda, mps in ((True, True), (False, True), (False, False)):
        monkeypatch.setattr(torch.cuda, "is_available", lambda present=cuda: present)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda present=mps: present)
        with pytest.raises(UserError, match="cannot be used"):
            device.choose_device()
    assert asked == ["cuda", "mps", "cpu"]
