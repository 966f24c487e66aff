import numpy as np
import pytest

from rigc.native.verifier.surface_gap import SurfaceGap
from support.levels import distances_to


@pytest.mark.parametrize("count", [1, 2, 7, 40])
def test_it_finds_the_furthest_spot_in_pose_after_pose(count):
    random = np.random.default_rng(count)
    triangles, corners = random.integers(0, 30, (count, 3)), random.integers(0, 20, (50, 3))  # Some have no area.
    shares = random.dirichlet(np.ones(3), 50)
    gap = SurfaceGap(corners, shares, triangles)
    for _ in range(4):
        sources, positions = random.normal(size=(20, 3)), random.normal(size=(30, 3))
        expected = distances_to(np.einsum("sk,skc->sc", shares, sources[corners]), positions[triangles]).max()
        assert gap.widest(sources, positions) == pytest.approx(expected)
        assert gap.widest(sources, positions, 99) == 99


def test_a_spot_that_is_not_a_number_is_infinitely_far():
    gap = SurfaceGap(np.zeros((1, 3), int), np.eye(1, 3), np.array([[0, 1, 2]]))
    assert gap.widest(np.full((1, 3), np.nan), np.eye(3)) == np.inf
