import numpy as np
import pytest

from rigc.native.fit.pair_forms import pair_forms
from support.four_poses import probe_like_poses, tables_of


@pytest.mark.parametrize(("poses", "batch", "most_bytes"), [(1, 1, 1), (301, 16, 1 << 30), (301, 7, 50_000)])
def test_agrees_with_a_sum_over_every_pose(poses, batch, most_bytes):
    random = np.random.default_rng(poses)
    palettes, weights = probe_like_poses(random, 12, poses)
    pairs = random.integers(0, 12, (50, 2))
    gaps = palettes[:, pairs[:, 0]] - palettes[:, pairs[:, 1]]
    expected = np.einsum("pnri,pnrj->nij", gaps, gaps)[:, *np.triu_indices(4)]
    assert np.allclose(pair_forms(tables_of(palettes, weights, batch, most_bytes), pairs), expected, 1e-10, 1e-24)
