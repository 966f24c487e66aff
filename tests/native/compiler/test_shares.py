import math

import numpy as np

from rigc.native.compiler.shares import round_shares, sort_influences

RANDOM = np.random.default_rng(0)
JOINTS = RANDOM.permuted(np.tile([0, 3, 7, 65_535], (500, 1)), axis=1).astype(np.uint16)
WEIGHTS = RANDOM.choice([0, 0, 0.25, 0.25, 0.1, 0.37], (500, 4)).astype(np.float32)


def test_weighted_lanes_come_first_by_joint():
    found = np.stack(sort_influences(JOINTS, WEIGHTS), axis=2).tolist()
    for row, lanes in zip(found, np.stack([JOINTS, WEIGHTS], axis=2).tolist(), strict=True):
        assert row == (sorted(lane for lane in lanes if lane[1]) + [[0, 0]] * 4)[:4]


def test_the_largest_remainders_are_rounded_up():
    totals = np.resize([1, 5, 18, 255, 2**24], 500)
    shares, rounded = round_shares(WEIGHTS, totals, JOINTS)
    for found, weights, total, ties in zip(shares.tolist(), WEIGHTS.tolist(), totals, JOINTS, strict=True):
        exact = [weight * (total / (sum(weights) or 1)) for weight in weights]
        expected = [math.floor(each) for each in exact]
        lanes = sorted((expected[lane] - exact[lane], ties[lane], lane) for lane in range(4) if weights[lane])
        for *_, lane in lanes[: total - sum(expected)]:
            expected[lane] += 1
        assert found == expected
        assert sum(found) == total * any(weights)
    assert np.array_equal(rounded, np.float32(shares / totals[:, None]))
