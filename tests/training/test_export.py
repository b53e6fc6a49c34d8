import json
from pathlib import Path

import numpy as np
import pytest
from helpers import FIXTURES, fails, play, succeeds
from PIL import Image

from boxdream.engine.recording import Recorder, Recording
from boxdream.engine.rules import Rules
from boxdream.engine.session import Session
from boxdream.errors import UserError
from boxdream.renderer.camera_paths import read_camera_path
from boxdream.renderer.compiler import compile_scene
from boxdream.scene import Size
from boxdream.scene.rays import Grid
from boxdream.training.clip_format import read_clip
from boxdream.training.export import stage_painter
from boxdream.worlds import shipped


@pytest.fixture
def scenes(lua):
    with Session(lua(Rules.read(shipped()["keep"]).source), Recorder.to_file(Path("r.boxdream"))) as session:
        play(session, "w+left 0.5; w 0.5")
    with Recording.open(Path("r.boxdream")) as recording:
        return [state.scene() for state in recording.states()]


def test_clips_are_lossless(scenes):
    succeeds("export", "r.boxdream", "-o", "out", "--size", "96x54")
    clip, size = read_clip(Path("out/clip-0000")), Size(96, 54)
    assert len(clip) == len(scenes)
    frame, (truth,) = clip[20], stage_painter(size, 0)([scenes[20]])
    assert (frame.scene.boxes, frame.scene.time) == (scenes[20].boxes, scenes[20].time)
    assert frame.scene.camera.matrix() == pytest.approx(scenes[20].camera.matrix())
    assert (frame.rgb == truth.rgb).all() and (frame.mask == truth.mask).all() and frame.mask.any()
    assert frame.depth == pytest.approx(truth.depth, abs=0.003)
    supplied, cast = (compile_scene(frame.scene, Grid.full(size), depth) for depth in (frame.depth, None))
    assert (supplied.layers == cast.layers).mean() > 0.995
    assert "already exists" in fails("export", "r.boxdream", "-o", "out")


def test_no_clip_holds_a_rewind():
    succeeds("export", FIXTURES / "version-1.boxdream", "-o", "out", "--size", "16x16", "--renderer", "boxes")
    clips = [read_clip(folder) for folder in sorted(Path("out").iterdir())]
    assert len(clips) == 2 and all(np.diff([frame.time for frame in clip.header.frames]).min() >= 0 for clip in clips)


def test_version_1_clips_open_and_newer_ones_say_so():
    frame = read_clip(FIXTURES / "clip-version-1")[1]
    assert (frame.rgb.shape, frame.scene.boxes[0].look, frame.scene.time, frame.mask.max()) == (
        (16, 16, 3),
        "crate",
        0.5,
        1,
    )
    Path("clip.json").write_text('{"version": 2}')
    with pytest.raises(UserError, match="version 2 clip.*Upgrade"):
        read_clip(Path())


@pytest.mark.parametrize(
    ("form", "path", "picture"),
    [("lingbot", "", "image.jpg"), ("scope", "scope-0000/camera_poses.npy", "scope-0000/first_frame.png")],
)
def test_other_projects_formats_lead_back_to_the_same_path(scenes, form, path, picture):
    succeeds("export", "r.boxdream", "-o", "out", "--format", form, "--size", "104x60")
    camera = read_camera_path(Path("out") / path).started_from(scenes[0])(1)
    assert camera.matrix() == pytest.approx(scenes[-1].camera.matrix(), abs=1e-4) and camera.fov == pytest.approx(80)
    assert Image.open(Path("out") / picture).size == (832, 480)
    if form == "scope":
        assert np.load(Path("out") / path).shape == (81, 3, 4)
        assert json.loads(Path("out/scope-0000/case.json").read_text())["x_fov"] == pytest.approx(np.radians(80))
    else:
        assert "a door" in Path("out/prompt.txt").read_text()
