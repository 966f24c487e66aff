from collections import Counter

import numpy as np

from rigc.native.fit.merged_lanes import merge_lanes


def test_agrees_with_adding_up_each_joint():
    random = np.random.default_rng(0)
    joints, weights = random.integers(0, 7, (300, 8)), random.integers(-1, 5, (300, 8)) / 8
    for row, merged in enumerate(np.stack(merge_lanes(joints, weights), axis=2).tolist()):
        sums = Counter()
        for joint, weight in zip(joints[row], weights[row], strict=True):
            sums[joint] += max(weight, 0)
        expected = sorted(map(list, (+sums).items()), key=lambda lane: (-lane[1], lane[0]))
        assert merged == expected + [[0, 0]] * (8 - len(expected))


def test_the_order_of_lanes_changes_no_bit():
    random = np.random.default_rng(1)
    joints, weights = random.integers(0, 2, (300, 8)), random.random((300, 8))
    assert np.array_equal(merge_lanes(joints, weights), merge_lanes(joints[:, ::-1], weights[:, ::-1]))
