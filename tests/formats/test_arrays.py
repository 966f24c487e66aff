import numpy as np

from rigc.formats.arrays import offsets_of, run_indices


def test_offsets_do_not_overflow_their_counts_type():
    assert offsets_of(np.array([2**31 - 1, 0, 2], np.int32)).tolist() == [0, 2**31 - 1, 2**31 - 1, 2**31 + 1]
    assert offsets_of([]).tolist() == [0]


def test_runs_may_be_empty_overlap_and_come_in_any_order():
    assert run_indices(np.array([7, 0, 2, 8]), np.array([3, 0, 1, 2])).tolist() == [7, 8, 9, 2, 8, 9]
