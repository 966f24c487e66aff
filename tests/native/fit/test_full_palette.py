import numpy as np
import pytest

from rigc.native.fit.full_palette import full_palette


def plain_palette(needs, limit):
    palette, sets = set(), list(map(set, needs.tolist()))
    while fitting := [need for need in sets if not need <= palette and len(need | palette) <= limit]:
        palette |= min(fitting, key=lambda need: (palette.isdisjoint(need), len(need - palette)))
    return sorted(palette)


@pytest.mark.parametrize(("spread", "limit"), [(4, 64), (100, 64), (100, 5), (4, 500)])
def test_agrees_with_filling_a_set(spread, limit):
    random = np.random.default_rng(spread)
    needs = random.integers(0, 200, (150, 1)) + random.integers(0, spread, (150, 12))
    assert np.flatnonzero(full_palette(needs, 300, limit)).tolist() == plain_palette(needs, limit)
