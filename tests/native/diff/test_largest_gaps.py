import numpy as np
import pytest

from rigc.native.diff.largest_gaps import TiedPoints
from rigc.native.spatial.nearest_places import Places
from support.four_poses import probe_like_poses, random_points

JOINTS, POINTS = 40, 600


@pytest.mark.parametrize(("ties", "poses"), [(600, 403), (130, 122), (1, 1)])
def test_agrees_with_posing_every_point_in_every_pose(ties, poses):
    random = np.random.default_rng(ties)
    palettes, weights = probe_like_poses(random, JOINTS, poses)
    palettes *= 10  # So that what moves is often the furthest.
    points, positions = random_points(random, POINTS, weights)
    slots = (random.integers(0, 3, (POINTS, 4)) + np.arange(POINTS)[:, None] * JOINTS // POINTS) % JOINTS
    influences = (random.random((POINTS, 4)) * (random.random((POINTS, 4)) < 0.8)).astype(np.float32)
    corners = (np.arange(ties)[:, None, None] + random.integers(150, 170, (ties, 2, 3))) % POINTS
    shares = random.dirichlet(np.ones(3), (ties, 2))

    posed = np.einsum("vl,pvlij,pvj->pvi", influences, palettes[:, slots], positions)
    gaps = posed[:, :ties, None] - np.einsum("tkc,ptkci->ptki", shares, posed[:, corners])
    tied = TiedPoints(points, slots, influences, Places(corners, shares), JOINTS)
    assert np.allclose(tied.largest_squares(palettes, weights), (gaps**2).sum(axis=3).min(axis=2).max(axis=1))


def test_only_a_joint_with_weight_can_make_a_gap_infinite():
    palettes, weights = np.zeros((3, 3, 3, 4)), np.zeros((3, 0))
    palettes[1, 1] = palettes[2, 2] = np.nan
    points = random_points(np.random.default_rng(0), 2, np.zeros((1, 3)))[0]
    slots, influences = np.array([[0, 1, 1, 1], [2, 1, 1, 1]]), np.eye(4, dtype=np.float32)[[0, 0]]
    tied = TiedPoints(points, slots, influences, Places(np.ones((1, 2, 3), int), np.full((1, 2, 3), 1 / 3)), 3)
    assert tied.largest_squares(palettes, weights).tolist() == [0, 0, np.inf]
