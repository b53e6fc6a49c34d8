import numpy as np
import pytest
from helpers import SHARED, needs_shared

from boxdream.errors import UserError
from boxdream.renderer.camera_paths import near_depth, read_camera_path
from boxdream.scene import Camera, Scene

START = Scene(Camera((5, 7, 1.6), yaw=90), ())


def test_a_path_starts_at_the_player_wherever_its_file_starts(tmp_path):
    forward = np.eye(4)
    forward[2, 3] = 1
    poses = Camera((9, -3, 4), 33, 20, 5).matrix() @ np.array([np.eye(4), forward])
    np.save(tmp_path / "scope.npy", poses[:, :3])
    np.save(tmp_path / "poses.npy", poses)
    np.save(tmp_path / "intrinsics.npy", [[416, 416, 416, 240]] * 2)
    for name, metres, fov in (("scope.npy", near_depth(START), 80), (".", 1, 90)):
        camera = read_camera_path(tmp_path / name).started_from(START)
        assert camera(0).matrix() == pytest.approx(START.camera.matrix())
        assert (*camera(0.5).position, camera(1).fov) == pytest.approx((5 - metres / 2, 7, 1.6, fov))


@needs_shared
def test_the_public_examples_move_as_their_names_say():
    cameras = SHARED / "cameras"
    dolly, orbit = (
        read_camera_path(cameras / "scope" / f"{name}.npy").started_from(START)(1)
        for name in ("dolly_in", "orbit_left")
    )
    assert dolly.position[0] < 3 and dolly.position[1] == pytest.approx(7, abs=0.01)
    assert orbit.yaw == pytest.approx(120, abs=0.5)
    assert read_camera_path(cameras / "lingbot").started_from(START)(0.3).fov == pytest.approx(79.2, abs=0.1)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros((3, 5)), "shape"),
        (np.zeros((2, 3, 4)), "not rotations"),
        (np.full((1, 4, 4), np.nan), "not finite"),
        (np.array([{}]), "not a .npy"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, array, cause):
    np.save(tmp_path / "p.npy", array)
    with pytest.raises(UserError, match=cause):
        read_camera_path(tmp_path / "p.npy")
