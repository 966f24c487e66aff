import numpy as np
import pytest

from rigc.native.kernels import KernelError
from rigc.native.verifier.affine import bind_matrices, chain_matrices


def affine(random, *shape):
    matrices = random.normal(size=(*shape, 4, 4))
    matrices[..., 3, :] = 0, 0, 0, 1
    return matrices


@pytest.mark.parametrize(("poses", "nodes"), [(0, 3), (1, 1), (5, 40)])
def test_a_world_matrix_is_the_product_of_those_above_it(poses, nodes):
    random = np.random.default_rng(nodes)
    matrices, children = affine(random, poses, nodes), np.arange(1, nodes)
    parents, expected = random.integers(children), matrices.copy()
    for child, parent in zip(children, parents, strict=True):
        expected[:, child] = expected[:, parent] @ expected[:, child]
    chain_matrices(matrices, children, parents)
    np.testing.assert_allclose(matrices, expected, atol=1e-10)


@pytest.mark.parametrize("rows", [3, 4])
def test_a_palette_entry_is_a_world_matrix_times_an_inverse_bind(rows):
    random = np.random.default_rng(rows)
    worlds, joints, binds = affine(random, 4, 9), random.integers(9, size=6), affine(random, 6)
    expected = (worlds[:, joints] @ binds)[:, :, :3]
    np.testing.assert_allclose(bind_matrices(worlds[:, :, :rows], joints, binds), expected, atol=1e-12)


def test_matrices_of_too_few_rows_are_refused():
    with pytest.raises(KernelError, match="three rows"):
        bind_matrices(np.zeros((1, 1, 2, 4)), np.zeros(1, np.int64), np.eye(4)[None])
