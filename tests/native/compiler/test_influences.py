import numpy as np
import pytest

from rigc.native.compiler.influences import mark_influences, normalized_influences


@pytest.mark.parametrize("lanes", [4, 8])
def test_each_vertex_is_marked_with_the_rules_that_it_breaks(lanes):
    random = np.random.default_rng(lanes)
    joints = random.integers(0, 20, (900, lanes), np.uint16)
    shares = [0, 1 / lanes, 2 / lanes, -0.125, np.nan, np.inf]
    weights = random.choice(shares, joints.shape, p=(0.3, 0.34, 0.3, 0.04, 0.01, 0.01)).astype(np.float32)
    offsets, limits, slacks = np.array([0, 333, 333, 900]), np.array([19, 1, 1 << 16]), np.float32([0.001, 0, 0.3])
    expected = []
    for named, own, primitive in zip(joints, weights, np.arange(3).repeat(np.diff(offsets)), strict=True):
        finite, live = np.isfinite(own).all(), named[own > 0].tolist()
        broken = (
            not finite,
            finite and min(own) < 0,
            finite and abs(sum(own) - 1) > slacks[primitive],
            max(named) >= limits[primitive],
            len(set(live)) < len(live),
        )
        expected.append(sum(int(rule) << bit for bit, rule in enumerate(broken)))
    marks, union = mark_influences(joints=joints, weights=weights, vertex_offsets=offsets, limits=limits, slacks=slacks)
    assert (marks.tolist(), union) == (expected, 31)


def test_only_sums_that_are_off_are_divided():
    weights = np.float32([[0.5, 0, 0.5 + 1e-7, 0], [0.25, 0.25, 0, 0.125], [0, 0, 0, 0]])
    joints, divided = normalized_influences(joints=np.arange(1, 13).reshape(3, 4), weights=weights, rounding=2e-7)
    assert joints.tolist() == [[1, 0, 3, 0], [5, 6, 0, 8], [0, 0, 0, 0]]
    assert divided.tolist() == np.float32([weights[0], [0.4, 0.4, 0, 0.2], weights[2]]).tolist()
