import numpy as np

from rigc.native.compiler.unit_lengths import length_errors, runs_with_zero


def test_errors_are_those_of_float32_arithmetic():
    vectors = np.random.default_rng(0).normal(0, 0.6, (101, 3)).astype(np.float32)
    vectors[7, 1] = np.nan
    x, y, z = vectors.T
    expected = np.abs(x * x + y * y + z * z - 1)
    errors, off = length_errors(vectors=vectors, slack=0.5)
    np.testing.assert_array_equal(errors, expected)
    assert off == np.count_nonzero(expected > 0.5)


def test_a_run_counts_only_if_all_of_one_vector_is_zero():
    vectors, offsets = np.random.default_rng(0).choice(np.float32([0, -0.0, 1e-45, 1]), (200, 3)), np.arange(41) * 5
    expected = [any(not vector.any() for vector in run) for run in np.split(vectors, 40)]
    assert runs_with_zero(vectors=vectors, offsets=offsets).tolist() == expected
