from itertools import combinations

import numpy as np
import pytest

from rigc.native.fit.best_four import best_four
from rigc.native.fit.joint_pairs import joint_pairs
from rigc.native.fit.pair_forms import pair_forms
from support.four_poses import tables_of

JOINTS, VERTICES, LANES = 14, 23, 10


def plain_fit(carried, weights, choice):
    """By least squares on where each lane carries the vertex in each pose, as (lanes, coordinates)."""
    fits = []
    for four in map(list, combinations(range(min(choice, np.count_nonzero(weights))), 4)):
        others = np.linalg.lstsq((carried[four[1:]] - carried[four[0]]).T, weights @ carried - carried[four[0]])[0]
        fits.append(np.zeros(len(weights)))
        fits[-1][four] = np.maximum([1 - others.sum(), *others], 0)
        fits[-1] /= fits[-1].sum()
    return min(fits, key=lambda fit: np.linalg.norm((fit - weights) @ carried))


@pytest.mark.parametrize(("choice", "skins"), [(8, 1), (4, 1), (6, 2)])
def test_agrees_with_least_squares_on_the_posed_points(choice, skins):
    random = np.random.default_rng(choice)
    palettes = random.normal(size=(5, JOINTS, 3, 4))
    slots = random.random((VERTICES * skins, JOINTS)).argsort(axis=1)[:, :LANES]
    positions = np.column_stack([random.normal(size=(len(slots), 3)), np.ones(len(slots))])
    weights = np.sort(random.random((VERTICES, LANES)))[:, ::-1]
    weights *= np.arange(LANES) < random.integers(5, LANES + 1, (VERTICES, 1))
    weights /= weights.sum(axis=1, keepdims=True)

    pairs, pair_of = joint_pairs(slots, choice)
    forms = pair_forms(tables_of(palettes, np.zeros((5, 0)), 5), pairs)
    fitted = best_four(weights, np.arange(VERTICES + 1) * skins, positions, pair_of, forms, ridge=0)
    carried = np.einsum("pvlij,vj->vlpi", palettes[:, slots], positions).reshape(VERTICES, skins, LANES, -1)
    expected = [plain_fit(np.hstack(own), row, choice) for own, row in zip(carried, weights, strict=True)]
    assert np.allclose(fitted, expected)
