import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxdream.errors import UserError
from boxdream.scene import Box, Camera, Pose, Scene, Size
from boxdream.scene.drawn import draw
from boxdream.scene.rays import lens

cameras = st.builds(
    Camera,
    st.tuples(*[st.floats(-50, 50)] * 3),
    st.floats(-179, 179),
    st.floats(-89, 89),
    st.floats(-179, 179),
    st.floats(30, 120),
)


def test_the_axes():
    assert Camera((0, 0, 0)).axes() == pytest.approx(np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]))
    assert Camera((0, 0, 0), yaw=90).axes()[2] == pytest.approx([-1, 0, 0])
    assert Camera((0, 0, 0), pitch=90).axes()[2] == pytest.approx([0, 0, 1])


@given(cameras)
def test_a_camera_survives_its_matrix(camera):
    assert np.linalg.det(camera.matrix()) == pytest.approx(1)
    assert Camera.from_matrix(camera.matrix(), camera.fov).matrix() == pytest.approx(camera.matrix(), abs=1e-9)


@given(cameras, st.integers(0, 319), st.integers(0, 175))
def test_a_pixels_ray_projects_to_its_centre(camera, x, y):
    eye, corner, across, down = lens(camera, Size(320, 176))
    assert camera.project(eye + (corner + x * across + y * down) * 7, Size(320, 176)) == pytest.approx(
        (x + 0.5, y + 0.5, 7)
    )


@pytest.mark.parametrize("size", [(0.6, 0.6, 1.8), (0.5, 1.0, 0.7)])
def test_the_dead_lie_low_on_the_ground(size):
    corners = draw(
        Scene(Camera((0, 0, 0)), (Box(1, "person", (0, 0, 0), size, pose=Pose.DEAD, progress=1),))
    ).corners()[0]
    assert corners[:, 2].min() <= 0 and np.ptp(corners[:, 1]) > size[2] and corners[:, 2].mean() < 0.3


@pytest.mark.parametrize("change", [{"position": (np.nan, 0, 0)}, {"size": (1, 0, 1)}, {"yaw": np.inf}])
def test_what_cannot_be_drawn_is_refused(change):
    with pytest.raises(UserError, match="cannot be drawn"):
        draw(Scene(Camera((0, 0, 1)), (Box(1, "wall", (0, 0, 0), (1, 1, 1))._replace(**change),)))
