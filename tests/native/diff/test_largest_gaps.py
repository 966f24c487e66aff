from itertools import product

import numpy as np
import pytest

from rigc.native.diff.largest_gaps import TiedPoints
from rigc.native.spatial.nearest_places import Places
from support.four_poses import probe_like_poses, random_points

JOINTS, POINTS = 40, 1_300


@pytest.mark.parametrize(("ties", "poses", "balanced"), [(1_300, 123, True), (600, 122, False), (1, 1, True)])
def test_agrees_with_posing_every_point_in_every_pose(ties, poses, balanced):
    """For the largest gap of any span of poses, whether or not a distance just below it is known."""
    random = np.random.default_rng(ties)
    palettes, weights = probe_like_poses(random, JOINTS, poses)
    weights[:, 0] -= 0.5  # Most poses are then without morphs, and so can be bounded.
    points, positions = random_points(random, POINTS, weights)
    slots = (random.integers(0, 3, (POINTS, 4)) + np.arange(POINTS)[:, None] * JOINTS // POINTS) % JOINTS
    influences = random.dirichlet(np.ones(4), POINTS).astype(np.float32)
    corners = (np.arange(ties)[:, None, None] + random.integers(50, 70, (ties, 2, 3))) % POINTS
    shares = random.dirichlet(np.ones(3), (ties, 2))
    if not balanced:
        influences *= random.integers(-1, 3, influences.shape)
        shares *= random.normal(1, 0.5, shares.shape)

    posed = np.einsum("vl,pvlij,pvj->pvi", influences, palettes[:, slots], positions)
    gaps = posed[:, :ties, None] - np.einsum("tkc,ptkci->ptki", shares, posed[:, corners])
    expected = (gaps**2).sum(axis=3).min(axis=2).max(axis=1)
    tied = TiedPoints(points, slots, influences, Places(corners, shares), JOINTS)
    for length, known in product((1, 14, poses), (0, 0.9999)):
        for span in (slice(start, start + length) for start in range(poses)):
            found = tied.largest_squares(palettes[span], weights[span], known * np.sqrt(expected[span].max()))
            assert found.max() == pytest.approx(expected[span].max())
            assert found.argmax() == expected[span].argmax()


def test_a_gap_that_only_turns_is_skipped_once_it_is_outdone():
    palettes = np.tile(np.eye(3, 4), (12, 2, 1, 1))
    palettes[:4, 1, 0, 3] = 100
    palettes[4:, :, :, :3] = np.eye(3)[[1, 2, 0]]
    palettes[8:, :, :, :3] *= 1e6
    points, (positions,) = random_points(np.random.default_rng(0), 2, np.zeros((1, 3)))
    slots, influences = np.array([[0] * 4, [1] * 4]), np.full((2, 4), 0.25, np.float32)
    tied = TiedPoints(points, slots, influences, Places(np.ones((1, 2, 3), int), np.full((1, 2, 3), 1 / 3)), 2)
    found = tied.largest_squares(palettes, np.zeros((12, 0)))
    assert not found[4:8].any()
    assert found[8] == pytest.approx(1e12 * ((positions[0] - positions[1]) ** 2).sum())


def test_only_a_joint_with_weight_can_make_a_gap_infinite():
    palettes, weights = np.zeros((3, 3, 3, 4)), np.zeros((3, 0))
    palettes[1, 1] = palettes[2, 2] = np.nan
    points = random_points(np.random.default_rng(0), 2, np.zeros((1, 3)))[0]
    slots, influences = np.array([[0, 1, 1, 1], [2, 1, 1, 1]]), np.eye(4, dtype=np.float32)[[0, 0]]
    tied = TiedPoints(points, slots, influences, Places(np.ones((1, 2, 3), int), np.full((1, 2, 3), 1 / 3)), 3)
    assert tied.largest_squares(palettes, weights).tolist() == [0, 0, np.inf]
