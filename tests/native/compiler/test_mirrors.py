import numpy as np
import pytest

from rigc.native.compiler.mirrors import ALONE, IMAGE, SOURCE, find_twins, pair_triangles


def mirrored_cloud(random, axis, centre):
    """40 points, their images, 3 on the plane and 1 alone. Returns each one's twin too."""
    half, seam, flip = random.uniform(0.1, 1, (40, 3)), random.uniform(0.1, 1, (3, 3)), 1 - 2 * np.eye(3)[axis]
    seam[:, axis] = 0
    points = np.vstack([half, half * flip, seam, [[0.5, 0.5, 0.5]]]) + centre
    return points.astype(np.float32), np.r_[40:80, 0:40, 80:83, -1]


@pytest.mark.parametrize("centre", [0, 7.25])
def test_each_primitive_finds_its_own_plane(centre):
    random = np.random.default_rng(0)
    clouds = [mirrored_cloud(random, axis, centre) for axis in range(3)]
    twins, sides = find_twins(np.vstack([points for points, _ in clouds]), np.array([0, 84, 84, 168, 252]))
    for axis, (points, expected) in enumerate(clouds):
        own = slice(84 * axis, 84 * axis + 84)
        assert twins[own].tolist() == np.where(expected < 0, -1, expected + own.start).tolist()
        assert sides[own] == pytest.approx((points[:, axis] - centre) / np.ptp(points, axis=0).max(), abs=1e-6)


@pytest.mark.parametrize(("kept", "others", "paired"), [(False, 0, True), (True, 0, False), (False, 60, False)])
def test_a_triangle_is_paired_with_its_reflection(kept, others, paired):
    twins, sides = np.array([4, 5, 6, 3, 0, 1, 2, -1]), np.array([1, 1, 1, 0, -1, -1, -1, 1.0])
    pairs = [[5, 4, 6], [0, 1, 2], [0, 3, 1], [3, 4, 5]]
    lone = [[0, 4, 3], [0, 0, 1], [5, 4, 4], [0, 1, 2], *[[0, 1, 7]] * others]  # Its own image, collapsed, repeated.
    corners = np.array(pairs + lone)
    mesh = {"point_of": np.arange(8), "twins": twins, "sides": sides, "keep_order": np.array([kept])}
    roles, images = pair_triangles(corners, starts=np.array([0, len(corners)]), **mesh)
    assert roles.tolist() == ([IMAGE, SOURCE, SOURCE, IMAGE] if paired else [ALONE] * 4) + [ALONE] * len(lone)
    assert np.array_equal(images[roles == SOURCE], twins[corners[roles == SOURCE]])
