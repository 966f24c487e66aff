import numpy as np
import pytest

from rigc.native.fit.largest_moves import largest_moves
from support.four_poses import probe_like_poses, random_points, tables_of

JOINTS, POINTS, LANES, TIE = 30, 700, 5, 1e-6


def plain_squares(palettes, positions, slots, shares):
    """(changes, points, poses)"""
    carried = np.einsum("pvlij,pvj->pvli", palettes[:, slots], positions)
    return (np.einsum("cvl,pvli->cvpi", shares, carried) ** 2).sum(axis=3)


@pytest.mark.parametrize("tangled", [False, True], ids=["neighbouring joints", "any joints"])
@pytest.mark.parametrize("balanced", [False, True], ids=["any sum", "sum of zero"])
@pytest.mark.parametrize(("changes", "batch", "most_bytes"), [(3, 16, 1 << 30), (2, 7, 1 << 30), (1, 5, 100_000)])
def test_agrees_with_posing_every_point_in_every_pose(tangled, balanced, changes, batch, most_bytes):
    random = np.random.default_rng(changes)
    palettes, weights = probe_like_poses(random, JOINTS, 203)
    points, positions = random_points(random, POINTS, weights)
    slots = random.integers(0, JOINTS if tangled else 4, (POINTS, LANES))
    slots = (slots + np.arange(POINTS)[:, None] * JOINTS // POINTS) % JOINTS
    shares = random.normal(size=(changes, POINTS, LANES)) * (random.random((changes, POINTS, 1)) < 0.9)
    shares -= shares.mean(axis=2, keepdims=True) * balanced
    squares, poses = largest_moves(tables_of(palettes, weights, batch, most_bytes), points, slots, shares, TIE)
    expected = plain_squares(palettes, positions, slots, shares)
    assert np.allclose(squares, expected.max(axis=2), rtol=1e-9, atol=1e-20)
    assert np.allclose(np.take_along_axis(expected, poses[..., None], 2)[..., 0], squares, rtol=3 * TIE, atol=1e-20)


def one_point(shifts):
    """The largest move and its pose, for a point that gains a whole joint which is shifted along x."""
    palettes, weights = np.zeros((len(shifts), 1, 3, 4)), np.zeros((len(shifts), 3))
    palettes[:, 0, 0, 3] = shifts
    points = random_points(np.random.default_rng(0), 1, weights)[0]
    found = largest_moves(tables_of(palettes, weights, 8), points, np.zeros((1, 1), int), np.ones((1, 1, 1)), TIE)
    return tuple(each.item() for each in found)


def test_the_first_of_nearly_equal_poses_is_named():
    assert one_point([1, 1, 1, 1, 1, 3, 1, 1, 1, 3 + 1e-9, 2]) == (pytest.approx(9), 5)


def test_a_pose_that_is_not_a_number_is_without_bound():
    assert one_point([1, 1, 1, 1, 1, 1, np.nan, 2]) == (np.inf, 6)
