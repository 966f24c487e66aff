from itertools import combinations

import numpy as np
import pytest

from rigc.compiler.fit.partition import partition_triangles


def best(triples, starts=(0,), limit=64, most=16):
    """Partition triangles whose corners each follow one joint, and share a vertex where they share the joint."""
    joints, triangles = np.unique(triples, return_inverse=True)
    options = partition_triangles(triangles.reshape(-1, 3), np.array(starts), joints[:, None].repeat(4, 1), limit, most)
    for each in options:
        assert each.palettes.sum(axis=1).max() <= limit
        assert each.palettes[each.choices[:, None], triples].all()
    return min(options, key=lambda each: each.cost, default=None)


def chain(joints):
    return np.stack([joints[:-1], joints[1:], joints[1:]], axis=1)


@pytest.mark.parametrize(("count", "palettes"), [(65, 2), (127, 2), (128, 3), (190, 3), (253, 4)])
def test_a_chain_in_any_order_repeats_one_joint_at_each_cut(count, palettes):
    result = best(chain(np.random.default_rng(count).permutation(count)))
    assert len(result.palettes) == palettes
    assert result.palettes.sum() == count + palettes - 1
    assert result.repeated_vertices == palettes - 1


def test_the_cut_is_at_the_narrow_place():
    random = np.random.default_rng(0)
    result = best(np.vstack([random.integers(0, 40, (300, 3)), [[39, 40, 40]], random.integers(40, 80, (300, 3))]))
    assert result.palettes.sum() == 81


def test_separate_pieces_are_packed_without_repeats():
    result = best(np.vstack([chain(np.arange(start, start + 16)) for start in range(0, 128, 16)]))
    assert result.palettes.sum(axis=1).tolist() == [64, 64]


def test_primitives_that_fit_stay_whole():
    result = best(np.vstack([chain(np.arange(50)), chain(np.arange(45, 90))]), starts=(0, 49))
    assert result.draws == 2


def test_weights_in_which_every_joint_meets_every_other():
    assert len(best(np.random.default_rng(0).integers(0, 70, (4000, 3))).palettes) <= 4


def test_no_result_when_the_palettes_run_out():
    assert best(chain(np.arange(200)), most=3) is None


@pytest.mark.parametrize(("limbs", "length", "palettes"), [(9, 20, 3), (12, 19, 4), (15, 12, 3)])
def test_whole_limbs_share_palettes(limbs, length, palettes):
    """Every limb's first joint meets every other's, so the least cost is about one repeated joint for each limb."""
    firsts = np.arange(limbs) * length
    along = np.concatenate([first + np.arange(length - 1) for first in firsts])
    hub = [[a, b, b] for a, b in combinations(firsts, 2)]
    result = best(np.vstack([np.stack([along, along + 1, along + 1], axis=1), hub]), most=8)
    assert len(result.palettes) <= palettes + 1
    assert result.palettes.sum() <= limbs * (length + 1)
