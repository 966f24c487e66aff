import numpy as np
import pytest

from rigc.native.kernels import KernelError
from rigc.native.posing.morphed_points import sparse_morphs

# Two vertices with two targets, one with none, and one with one.
POOL = np.array([[1, 0, 0], [0, 0, 0], [0, 2, 0], [0, 0, 3], [4, 0, 0]], np.float32)
OFFSETS, TARGET_COUNTS = np.array([0, 2, 3, 4]), np.array([2, 0, 1])


def test_deltas_are_listed_by_vertex_without_the_zeros():
    offsets, targets, deltas = sparse_morphs(POOL, OFFSETS, TARGET_COUNTS)
    assert (offsets.tolist(), targets.tolist()) == ([0, 2, 3, 3, 4], [0, 1, 1, 0])
    assert deltas.sum(axis=1).tolist() == [1, 2, 3, 4]


def test_one_list_follows_another():
    some, none = (sparse_morphs(pool, OFFSETS, TARGET_COUNTS) for pool in (POOL, None))
    assert some.followed_by(none).followed_by(some).offsets.tolist() == [0, 2, 3, 3, 4, 4, 4, 4, 4, 6, 7, 7, 8]


def test_too_few_deltas_are_refused():
    with pytest.raises(KernelError, match="do not fit"):
        sparse_morphs(POOL[:4], OFFSETS, TARGET_COUNTS)
