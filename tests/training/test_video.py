"""`footage video`, step by step and whole."""

import json
from fractions import Fraction
from itertools import islice
from pathlib import Path

import av
import numpy as np
import pytest
import torch
from helpers import fails, succeeds
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from boxdream.agents.picture.depth import depth_model, scenery_depth
from boxdream.agents.picture.detect import Detection
from boxdream.agents.picture.lift import corners, outlines
from boxdream.agents.picture.stuff import Stuff
from boxdream.bench.common import in_bytes
from boxdream.bench.recovery import bench_recovery, camera_errors
from boxdream.errors import UserError
from boxdream.looks.library import STAGES_OWN
from boxdream.scene import Box, Camera, Scene, Size
from boxdream.scene.rays import Grid
from boxdream.training.clip_format import ClipFrame, ClipWriter, read_clip
from boxdream.training.footage.video.alignment import misfit
from boxdream.training.footage.video.cuts import split
from boxdream.training.footage.video.instances import Track, follow
from boxdream.training.footage.video.job import make_clips
from boxdream.training.footage.video.lifting import lift_track
from boxdream.training.footage.video.masks import grab_cut
from boxdream.training.footage.video.reading import Video
from boxdream.training.footage.video.recovery import Models
from boxdream.training.stage.style import random_style
from boxdream.training.stage.tracer import shoot
from boxdream.video import write_frames

pytestmark = pytest.mark.slow

VTEST = Path("/usr/share/doc/opencv-doc/examples/data/vtest.avi")
SIZE, ABOVE = Size(384, 224), Camera((0, 0, 6), pitch=-25, fov=60)
WALLS = tuple(
    Box(i, "wall", (x, y, 0), (3, 3, 3), 20 * i) for i, (x, y) in enumerate([(-5, 8), (5, 11), (-1, 16), (11, 6)])
)
NOBODY = Models(lambda picture, least: [], grab_cut, None, lambda rgb: np.full(rgb.shape[:2], Stuff.GROUND))


def filmed(cameras, boxes=WALLS, palette="town"):
    style = random_style(np.random.default_rng(0), "noon", palette)
    return [in_bytes(shoot(Scene(camera, boxes), style, Grid.full(SIZE))) for camera in cameras]


def encode(path, frames, times, rotation=0, **options):
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream("libx264", 30, {"crf": "12", "x264-params": "cpu-independent=1"})
        stream.height, stream.width = frames[0].shape[:2]
        stream.codec_context.time_base = Fraction(1, 1000)
        stream.set_display_rotation(rotation)
        for rgb, time in zip(frames, times, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), format="rgb24")
            frame.pts, frame.time_base = round(time * 1000), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return Path(path)


def test_a_phones_sideways_uneven_video_gives_the_true_camera():
    """It looks down, away from the stage's sky, which is in no true perspective and can get the clip dropped."""
    times = np.cumsum(np.resize([0.07, 0.1, 0.14], 24)) - 0.07
    truth = [Camera((np.sin(t), 1.5 * t, 1.6), -12 * t, -26 + 2 * t, fov=70) for t in times]
    encode("phone.mp4", [np.rot90(rgb) for rgb in filmed(truth)], times, rotation=-90)
    ((folder, doubt),) = make_clips(Video(Path("phone.mp4")), Path(), NOBODY, "")
    clip = read_clip(folder)
    found = [clip.scene(i).camera for i in range(len(clip))]
    assert (
        not doubt
        and clip.size == SIZE
        and [frame.time for frame in clip.header.frames] == pytest.approx(times, abs=2e-3)
    )
    errors = camera_errors(truth, found)
    assert (
        errors["rotation_error"] < 1
        and errors["path_error"] < 0.02
        and errors["fov_error"] < 3
        and errors["scale_error"] < 0.1
    )
    assert abs(found[0].pitch - truth[0].pitch) < 1.5 and abs(found[0].roll) < 1.5


def test_a_camera_that_only_turns_takes_its_scale_from_people_and_without_them_is_dropped():
    truth = [Camera((0, 0, 3), -0.8 * i, -12, fov=70) for i in range(16)]
    people = [
        Box(9 + i, "person", (x, y, 0), (0.55, 0.55, 1.72)) for i, (x, y) in enumerate([(0, 7), (3, 9), (-1, 12)])
    ]
    write_frames(Path("pan.mp4"), filmed(truth, (*WALLS, *people)), SIZE, 15)
    seen = iter([[Detection("person", 0.99, outlines(c, SIZE, corners(box))) for box in people] for c in truth])
    Path("a").mkdir()
    ((folder, _),) = make_clips(Video(Path("pan.mp4")), Path("a"), NOBODY._replace(detect=lambda *_: next(seen)), "")
    first, last = (read_clip(folder).scene(i) for i in (0, -1))
    assert first.camera.position[2] == pytest.approx(
        3, rel=0.12
    ) and last.camera.yaw - first.camera.yaw == pytest.approx(-12, abs=1)
    assert [box.velocity for box in last.boxes] == [(0, 0, 0)] * 3
    assert list(make_clips(Video(Path("pan.mp4")), Path("a"), NOBODY._replace(detect=None), "")) == [(folder, "")]
    ((folder, doubt),) = make_clips(Video(Path("pan.mp4")), Path(), NOBODY, "")
    assert folder is None and "nothing of a known size" in doubt


def test_cuts_and_blank_stretches_split_a_video():
    (town,), (snow,) = filmed([ABOVE]), filmed([Camera((0, 0, 1.6))], palette="snow")
    frames = [town] * 14 + [snow] * 90 + [np.zeros_like(town)] * 20
    assert split(frames, 15) == [(14, True), (45, True), (45, True), (20, False)]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("empty.mp4", "is empty"),
        ("headless.mp4", "cut off"),
        ("half.mp4", "should last 2.0 s"),
        ("sound.m4a", "only sound"),
        ("list.m3u8", "not a video"),
        ("words.mp4", "not a video"),
    ],
)
def test_a_file_that_is_no_whole_video(name, cause):
    noise = list(np.random.default_rng(0).integers(256, size=(60, 64, 64, 3), dtype=np.uint8))
    Path(name).write_text(
        {
            "list.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{Path('x.mp4').resolve()}\n#EXT-X-ENDLIST\n",
            "words.mp4": "Not a video.",
        }.get(name, "")
    )
    whole = encode(
        "x.mp4", noise, np.arange(60) / 30, **{"movflags": "faststart"} if name == "half.mp4" else {}
    ).read_bytes()
    if name in ("headless.mp4", "half.mp4"):
        Path(name).write_bytes(whole[: len(whole) // 2])
    elif name == "sound.m4a":
        with av.open(name, "w") as container:
            stream, frame = (
                container.add_stream("aac", 8000),
                av.AudioFrame.from_ndarray(np.zeros((2, 4096), np.float32), "fltp"),
            )
            frame.sample_rate = 8000
            container.mux([*stream.encode(frame), *stream.encode()])
    with pytest.raises(UserError, match=cause):
        Video(Path(name)).check()
    if name == "half.mp4":
        assert "--seconds" in fails("footage", "video", name, "-o", "out") and not Path("out").exists()
        Video(Path(name), seconds=0.4).check()
        assert len(list(Video(Path(name), seconds=0.4).frames())) == 6


@given(st.floats(0, 360), st.floats(0.8, 2.5), st.floats(1.55, 1.9))
def test_a_walker_is_lifted_to_its_place_heading_and_speed(yaw, speed, height):
    times, velocity = np.arange(15) / 10, np.array([-np.sin(np.radians(yaw)), np.cos(np.radians(yaw)), 0]) * speed
    truth = [Box(1, "person", tuple((0, 14, 0) + velocity * t), (0.55, 0.55, height), yaw) for t in times]
    track = Track("person", np.arange(15), np.array([outlines(ABOVE, SIZE, corners(box)) for box in truth]))
    box = lift_track(1, track, [ABOVE] * 15, times, SIZE)[7]
    assert np.allclose(box.position, truth[7].position, atol=0.15) and np.allclose(box.velocity, velocity, atol=0.15)
    assert abs((box.yaw - yaw + 180) % 360 - 180) < 6 and box.size[2] == pytest.approx(height, rel=0.05)


def test_two_who_cross_while_hidden_keep_their_ids():
    pictures, detections = np.full((40, 100, 300, 3), 128, np.uint8), [[] for _ in range(40)]
    for frame in (*range(8), *range(32, 40)):
        for x, color in ((80 + 3 * frame, (200, 20, 20)), (200 - 3 * frame, (20, 20, 200))):
            pictures[frame, 20:80, x : x + 20] = color
            detections[frame].append(Detection("person", 0.95, np.array([x, 20, x + 20, 80.0])))
    tracks = follow(pictures, detections, still=True)
    assert [(track.boxes[0, 0], track.boxes[-1, 0]) for track in tracks] == [(80, 197), (200, 83)]


@given(st.integers(0, 10**6))
def test_a_path_in_another_frame_is_the_same_path(seed):
    rng = np.random.default_rng(seed)
    poses = np.dstack([Rotation.random(9, rng).as_matrix(), rng.normal(size=(9, 3))])
    other = Rotation.random(None, rng).as_matrix() @ (poses * (1, 1, 1, 4)) + (0, 0, 0, 7)
    assert misfit(poses, other) == pytest.approx((0, 0, 0.25), abs=1e-6) and misfit(poses, other[::-1]).rotation > 2


@pytest.mark.parametrize("model", [lambda depth: 7 / depth + 2, lambda depth: depth / 3])
def test_a_models_depth_or_its_inverse_is_brought_to_metres(model):
    camera = Camera((0, 0, 1.6), pitch=-10)
    shot = shoot(Scene(camera, WALLS), random_style(np.random.default_rng(0)), Grid.full(SIZE), rays=1)
    known, walls = np.array([(x, y, 0) for x in (-1, 0, 1) for y in (3, 4, 6, 9)]), shot.owner >= 0
    depth = scenery_depth(camera, known, np.zeros_like(walls), model(shot.depth))
    assert np.median(np.abs(depth / shot.depth - 1)[walls]) < 0.05 and not depth[shot.depth > 1000].any()


def test_a_depth_anything_folder_loads():
    from transformers import DepthAnythingConfig, DepthAnythingForDepthEstimation, Dinov2Config

    body = Dinov2Config(
        hidden_size=12,
        num_hidden_layers=4,
        num_attention_heads=1,
        out_indices=[1, 2, 3, 4],
        reshape_hidden_states=False,
    )
    config = DepthAnythingConfig(
        backbone_config=body, reassemble_hidden_size=12, neck_hidden_sizes=[4] * 4, fusion_hidden_size=4
    )
    DepthAnythingForDepthEstimation(config).save_pretrained("depth")
    Path("depth/preprocessor_config.json").write_text(
        '{"image_processor_type": "DPTImageProcessor", "size": {"height": 56, "width": 56}}'
    )
    assert depth_model(Path("depth"), torch.device("cpu"))(np.zeros((64, 80, 3), np.uint8)).shape == (64, 80)


@pytest.mark.network
@pytest.mark.skipif(not VTEST.exists(), reason="Debian's opencv-doc is not installed")
def test_real_walkers_and_parked_vehicles():
    """This downloads the detector and DINOv2."""
    said = succeeds(
        "footage", "video", VTEST, "-o", "out", "--seconds", "1.3", "--side", "576", "--depth-model", "none"
    )
    clip = read_clip(Path("out/clip-0000"))
    first, last = ({box.id: box for box in clip.scene(i).boxes} for i in (0, 11))
    walkers, cars = ([box for box in first.values() if box.look == look] for look in ("person", "car"))
    assert len(walkers) == 3 and all(1 < np.hypot(*box.velocity[:2]) < 2.5 and 1.5 < box.size[2] < 2 for box in walkers)
    assert all(1 < np.linalg.norm(np.subtract(last[box.id].position, box.position)) < 3 for box in walkers)
    assert cars and all(last[box.id] == box and box.velocity == (0, 0, 0) for box in cars)
    building, grass = clip.depth(0)[5:30, 260:400], clip.depth(0)[200:300, 20:120]
    assert np.median(building[0] / building[-1]) < 1.03 < 1.2 < np.median(grass[0] / grass[-1])  # one stands, one lies
    assert len(np.unique(clip.mask(0))) == len(first) + 1 and "overlay.mp4" in said
    assert len(list(islice(Video(Path("out/overlay.mp4")).frames(), 99))) == 13


def test_the_bench_scores_a_perfect_detector_and_prints_as_json():
    truth = [Camera((0.15 * i, 0.05 * i, 1.6), 1.2 * i - 10, -8, fov=70) for i in range(16)]
    boxes, style = (
        (*WALLS, Box(9, "person", (1, 7, 0), (0.55, 0.55, 1.72))),
        random_style(np.random.default_rng(0), "noon", "town"),
    )
    writer = ClipWriter(Path("truth"), SIZE, "stage")
    for i, camera in enumerate(truth):
        shot = shoot(scene := Scene(camera, boxes, i / 15, pinned=STAGES_OWN), style, Grid.full(SIZE))
        writer.add(ClipFrame(scene, in_bytes(shot), mask=(shot.owner + 1).clip(0)))
    writer.close()
    seen = iter([[Detection("person", 0.99, outlines(camera, SIZE, corners(boxes[-1])))] for camera in truth])
    scores = json.loads(json.dumps(bench_recovery([Path("truth")], NOBODY._replace(detect=lambda *_: next(seen)))))
    assert scores["dropped"] == []
    assert scores["share_kept"] == 1 and scores["worst"]["path_error"] < 0.02
    assert (
        scores["boxes"]["recall"] > 0.8
        and scores["boxes"]["id_switches"] == 0
        and scores["boxes"]["place_error_over_distance"] < 0.15
    )
