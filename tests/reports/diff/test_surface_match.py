import numpy as np

from rigc.reports.diff.surface_match import closest_weights


def test_no_point_of_the_triangle_is_closer():
    random = np.random.default_rng(1)
    corners, points = random.normal(size=(200, 3, 3)), random.normal(size=(200, 3))
    corners[:20, 2] = corners[:20, 1]  # Lines,
    corners[:10, 0] = corners[:10, 1]  # and points.
    weights = closest_weights(points, corners)
    assert (weights >= 0).all()
    assert np.allclose(weights.sum(axis=1), 1)
    found = np.linalg.norm(np.einsum("nc,ncx->nx", weights, corners) - points, axis=1)
    grid = np.array([(a, b, 40 - a - b) for a in range(41) for b in range(41 - a)]) / 40
    assert (found <= np.linalg.norm(grid @ corners - points[:, None], axis=2).min(axis=1) + 1e-12).all()
