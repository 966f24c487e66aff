import numpy as np
import pytest

from rigc.native.fit.joint_pairs import joint_pairs


@pytest.mark.parametrize(("joints", "lanes", "choice"), [(1, 5, 4), (9, 12, 8), (5_000, 6, 6)])
def test_each_pair_is_listed_once(joints, lanes, choice):
    slots = np.random.default_rng(joints).integers(0, joints, (200, lanes))
    pairs, pair_of = joint_pairs(slots, choice)
    expected = np.sort(np.stack(np.broadcast_arrays(slots[:, :choice, None], slots[:, None]), axis=3))
    assert np.array_equal(pairs[pair_of], expected)
    assert len(pairs) == len(np.unique(expected.reshape(-1, 2), axis=0))
