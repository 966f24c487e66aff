import numpy as np
import pytest
from scipy.spatial.distance import cdist

from rigc.native.spatial.nearest_points import nearest_points

RANDOM = np.random.default_rng(4)


@pytest.mark.parametrize(
    ("queries", "points"),
    [
        pytest.param(RANDOM.normal(size=(900, 3)), RANDOM.normal(size=(1500, 3)), id="mixed"),
        pytest.param(RANDOM.normal(size=(900, 3)) + 50, RANDOM.normal(size=(1500, 3)), id="far apart"),
        pytest.param(RANDOM.integers(0, 20, (900, 3)), 2 * RANDOM.integers(0, 10, (1500, 3)), id="ties"),
        pytest.param(np.ones((900, 3)), RANDOM.normal(size=(40_000, 3)), id="one place"),
        pytest.param(RANDOM.normal(size=(5, 3)), np.zeros((1, 3)), id="one point"),
    ],
)
def test_agrees_with_comparing_every_pair(queries, points):
    queries, points = queries.astype(np.float32), points.astype(np.float32)
    assert np.array_equal(nearest_points(queries, points)[:200], cdist(queries[:200], points).argmin(axis=1))


def test_values_that_are_not_finite_find_some_point():
    points = RANDOM.normal(size=(100, 3))
    points[::3] = [[np.nan, np.inf, 1e300]]
    nearest = nearest_points(points, points)
    assert np.array_equal(nearest[1::3], np.arange(1, 100, 3))
    assert (nearest[::3] == 0).all()
