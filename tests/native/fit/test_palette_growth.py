import numpy as np
import pytest

from rigc.native.fit.palette_growth import palette_growth


def plain_growths(needs, limit, seeds):
    """For each seed: the joints in the order taken, and the closed ones at each size."""
    near = {joint: set(needs[(needs == joint).any(axis=1)].ravel().tolist()) for joint in set(needs.ravel().tolist())}
    order, growths, tried = sorted(near, key=lambda joint: (len(near[joint]), joint)), [], set()
    while len(growths) < seeds and (fresh := [j for j in order if j not in tried]):
        taken, closed, joint = [], {}, fresh[0]
        tried.add(joint)
        while joint is not None and len(near[joint].union(taken)) <= limit:
            taken += sorted(near[joint].difference(taken))
            open_joints = [each for each in taken if near[each].difference(taken)]
            closed[len(taken)] = len(taken) - len(open_joints)
            another = next((each for each in order if each not in taken), None)
            joint = min(open_joints, key=lambda each: len(near[each].difference(taken)), default=another)
        growths.append((taken, closed))
        tried.update(taken)
    return growths


@pytest.mark.parametrize(("count", "limit"), [(30, 40), (400, 40), (400, 2), (30, 500)])
def test_agrees_with_growing_sets(count, limit):
    random = np.random.default_rng(count)
    needs = random.permutation(205)[random.integers(0, 200, (count, 1)) + random.integers(0, 5, (count, 12))]
    grown, closed = palette_growth(needs, 205, limit, 4)
    expected = plain_growths(needs, limit, 4)
    for seed, (taken, sizes) in enumerate(expected):
        assert grown[seed, : len(taken)].tolist() == taken
        assert {size: number for size, number in enumerate(closed[seed].tolist()) if number} == sizes
    assert not closed[len(expected) :].any()
