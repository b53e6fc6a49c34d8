"""From a picture to boxes, with the real detector and segmenter."""

from pathlib import Path

import av
import numpy as np
import pytest
import torch
from cut_out import hurry, unlearned
from hypothesis import given, settings
from hypothesis import strategies as st
from in_process import fails, succeeds
from PIL import Image
from scripted import replacement

from boxdream.agents.picture.detect import Detection, overlap
from boxdream.agents.picture.lift import corners, lift, outlines
from boxdream.agents.picture.models import Eyes, open_eyes
from boxdream.agents.picture.sight import look_at
from boxdream.agents.picture.stuff import Stuff
from boxdream.agents.picture.things import THINGS
from boxdream.app.writing import DEFAULT_DETECTOR, DETECTED_SIDE
from boxdream.engine.rules import Rules
from boxdream.engine.world import World
from boxdream.pictures import read_picture
from boxdream.scene import Box, Camera, Size

VTEST = Path("/usr/share/doc/opencv-doc/examples/data/vtest.avi")
OPTIONS = "-o", "w", "--depth-model", "none", "--model", "m", "--endpoint"
# Left to right, as they are seen in its first frame. Model-labelled.
WALKERS = [(254, 220, 283, 308), (500, 157, 530, 232), (638, 241, 685, 322)]


@pytest.fixture(scope="module")
def street():
    if not VTEST.exists():
        pytest.skip("needs Debian's opencv-doc")
    with av.open(VTEST) as video:
        return next(video.decode(video=0)).to_image()


@pytest.fixture(scope="module")
def eyes():
    return open_eyes(DEFAULT_DETECTOR, "none", torch.device("cpu"), lambda _: True)


def seen_in(path, eyes):
    return look_at(read_picture(Path(path), DETECTED_SIDE), eyes, unlearned, "w").sighted


@pytest.mark.network
def test_the_street_becomes_a_world_whose_camera_sees_it_as_the_picture_does(street, server, monkeypatch):
    hurry(monkeypatch)
    street.save("street.png")
    goal = 'function tick() if player:distance(find "truck") < 5 then win() end end\nfunction start()'
    server.script = [400, replacement("function start()", goal)]
    printed = succeeds("create", "Get to the van.", *OPTIONS, server.url, "--image", "street.png", "-o", "la rue é")
    assert (
        "3 person" in printed and "The bot won it" in printed and Image.open("la rue é.overlay.png").size == street.size
    )
    assert server.requests[0]["messages"][-1]["content"][0]["type"] == "image_url"

    with World(Rules.read(written := Path("la rue é.lua"))) as world:
        first = world.state.setting.first_frame
    learned = {path.name for path in Path().glob("la rue é.*.look")}
    assert learned and learned <= {box.look for box in first.boxes} and printed.count("Learning the looks") == 1
    people, vehicles = (
        sorted((b for b in first.boxes if b.look in looks), key=lambda b: b.position)
        for looks in (["person"], ["car", "truck"])
    )
    for box, wanted in zip(people, WALKERS, strict=True):
        assert overlap(outlines(first.camera, Size(*street.size), corners(box)), np.array(wanted)) > 0.75
    (left, middle, right), (van, car) = ([box.position[1] for box in boxes] for boxes in (people, vehicles))
    assert abs(left - right) < 2 and max(left, right) + 2 < middle < van - 10 and van < car
    assert vehicles[0].position[0] > people[2].position[0] + 5
    assert max(people[2].color) < 0.2 and min(vehicles[0].color) > 0.8  # a black coat, and a white van
    assert any(box.look == "wall" and 20 < box.position[1] - first.camera.position[1] < 45 for box in first.boxes)
    red, green, blue = np.mean(Image.open("la rue é.ground.png"), axis=(0, 1))
    assert green > red > blue and 'ground = "la rue é.ground.png"' in written.read_text(encoding="utf-8")


@pytest.mark.network
@pytest.mark.parametrize("how", ["rotated", "alpha", "grey", "huge"])
def test_photographs_as_they_come(street, eyes, how):
    if how == "rotated":
        (exif := Image.Exif())[0x0112] = 6
        street.rotate(90, expand=True).save("p", "JPEG", exif=exif, quality=95)
    elif how == "huge":
        street.resize((8000, 6000)).save("p", "JPEG")
    else:
        street.convert("RGBA" if how == "alpha" else "L").save("p", "PNG")
    sighted = seen_in("p", eyes)
    assert sighted.counts["person"] == 3 and sighted.counts["car"] + sighted.counts["truck"] == 2
    assert 4 < sighted.camera.position[2] < 10 and not sighted.indoors


def test_a_picture_of_nothing_says_so_and_a_broken_one_writes_nothing(server, monkeypatch):
    only_sky = Eyes(lambda _: [], lambda rgb: np.full(rgb.shape[:2], Stuff.SKY, np.uint8), None)
    monkeypatch.setattr("boxdream.agents.picture.models.open_eyes", lambda *_: only_sky)
    Image.new("RGB", (320, 240), "skyblue").save("sky.png")
    arguments = "create", "Coins.", *OPTIONS, server.url, "--image"
    server.script = [replacement("map {", "function tick() if time > 3 then win() end end\nmap {")]
    assert "Nothing was found in sky.png" in succeeds(*arguments, "sky.png")
    Path("bad.png").write_text("no picture")
    before = Path("w.lua").read_bytes()
    assert "cannot be read" in fails(*arguments, "bad.png", "--force") and Path("w.lua").read_bytes() == before


@pytest.mark.parametrize("name", ["w.ground.png", "w.walls.png", "w.first.png"])
def test_no_picture_beside_the_world_is_overwritten(name):
    Image.new("RGB", (64, 64)).save("p.png")
    Path(name).write_text("mine")
    assert "--force" in fails("create", "Coins.", "-o", "w", "--image", "p.png") and Path(name).read_text() == "mine"


def test_a_sliver_is_refused():
    Image.new("RGB", (16, 1333)).save("p.png")
    assert "Crop it" in fails("create", "Coins.", "-o", "w", "--image", "p.png") and not list(Path().glob("w.*"))


@pytest.mark.network
def test_a_real_room_is_known_for_one(street, eyes):
    assert seen_in(VTEST.with_name("basketball1.png"), eyes._replace(detect=lambda _: [])).indoors


@settings(max_examples=8)
@given(st.floats(3, 9) | st.just(1.6), st.integers(0, 99))
def test_boxes_are_lifted_to_where_they_stood(height, seed):
    rng, size = np.random.default_rng(seed), Size(800, 600)
    camera = Camera((0, 0, height), pitch=-np.degrees(np.arctan((height - 1) / 14)), fov=60)
    spots = [(rng.uniform(-0.35, 0.35) * far, far, 0) for far in (11, 14, 18, 25)]
    stood = [Box(i, "person", spot, THINGS["person"].size) for i, spot in enumerate(spots)]
    found = [Detection("person", 1, outlines(camera, size, corners(box))) for box in stood]
    fitted, boxes = lift(Image.new("RGB", size), found, np.radians(camera.pitch + 2), False)
    assert abs(fitted.position[2] - height) < 0.15 * height
    for box, spot, detection in zip(boxes, spots, found, strict=True):
        assert np.linalg.norm(np.subtract(box.position, spot)) < 0.12 * spot[1]
        assert overlap(outlines(fitted, size, corners(box)), detection.box) > 0.9
