import numpy as np
import pytest

from rigc.native.compiler.equal_rows import first_equal_rows, first_equal_runs


@pytest.mark.parametrize("count", [0, 1, 17, 5_000])
def test_each_row_names_the_first_that_equals_it(count):
    random = np.random.default_rng(count)
    whole, floats = random.integers(0, 4, (count, 2)), random.integers(0, 5, (count, 3)).astype(np.float32)
    seen = {}
    expected = [seen.setdefault((*a, *b), row) for row, (a, b) in enumerate(zip(whole, floats, strict=True))]
    assert first_equal_rows([whole, floats]).tolist() == expected


def test_rows_are_compared_by_their_bytes():
    assert first_equal_rows([np.array([0.0, -0.0, np.nan, np.nan], np.float32)]).tolist() == [0, 1, 2, 2]


def test_runs_are_equal_if_their_lengths_and_bits_are():
    rng = np.random.default_rng(0)
    values, starts, lengths = (
        rng.integers(0, 2, 99).astype(np.float32),
        rng.integers(0, 95, 300),
        rng.integers(0, 5, 300),
    )
    runs = [values[start : start + length].tobytes() for start, length in zip(starts, lengths, strict=True)]
    assert first_equal_runs(values, starts, lengths).tolist() == [runs.index(run) for run in runs]
