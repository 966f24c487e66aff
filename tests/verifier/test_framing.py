import numpy as np
import pytest

from rigc.verifier.framing import fit_camera
from rigc.verifier.renderer.views import camera_view


def test_a_cube_from_the_front():
    cube = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)
    camera = fit_camera(cube, 0, 0, fov=90, fill=0.5)
    assert camera.position == pytest.approx((0, 0, 3))
    assert camera.target == pytest.approx((0, 0, 0))


@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
@pytest.mark.parametrize(
    ("azimuth", "elevation", "size"), [(30, 15, (64, 64)), (200, 90, (200, 50)), (-70, -40, (50, 200))]
)
def test_the_points_fill_the_frame_and_stay_inside_it(azimuth, elevation, size, scale):
    points = (np.random.default_rng(1).normal(size=(200, 3)) * (1, 3, 0.5) + 40) * scale
    view = camera_view(fit_camera(points, azimuth, elevation, size[0] / size[1]), size)
    clip = np.column_stack([points, np.ones(200)]) @ view.clip_from_world().T
    assert (clip[:, 3] > view.near).all()
    assert np.abs(clip[:, :2] / clip[:, 3:]).max() == pytest.approx(0.9)


@pytest.mark.parametrize("count", [0, 1])
def test_nothing_to_frame_still_gives_a_camera(count):
    camera = fit_camera(np.ones((count, 3)), 30, 15)
    assert np.linalg.norm(np.subtract(camera.position, camera.target)) > 0
