import numpy as np
import pytest

from rigc.native.reader.stored_clips import check_stored_keys, check_stored_times, check_stored_tracks

NODES, TARGETS, CUBIC = 5, 3, 2


def random_tracks(seed):
    """The columns of two clips' tracks, their offsets, and the lengths of four timelines."""
    random = np.random.default_rng(seed)
    nodes, paths = np.divmod(np.concatenate([random.permutation(4 * NODES)[:count] for count in (7, 13)]), 4)
    columns = np.array([nodes, paths, random.integers(0, 3, 20), random.integers(0, 4, 20)])
    return columns, np.array([0, 7, 20]), random.integers(2, 6, 4)


@pytest.mark.parametrize("seed", range(4))
def test_the_sizes_of_later_sections_are_sums_over_the_tracks(seed):
    columns, offsets, lengths = random_tracks(seed)
    shared = {"columns": columns, "track_offsets": offsets}
    starts, keys, _, fault = check_stored_tracks(lengths=lengths, nodes=NODES, max_keys=1_000, **shared)
    assert (starts.tolist(), keys.tolist(), fault) == ([0, *lengths.cumsum()], lengths[columns[3]].tolist(), None)
    expected = [0] * 4
    for _, path, interpolation, timeline in columns.T:
        expected[path] += lengths[timeline] * (3 if interpolation == CUBIC else 1) * (TARGETS if path == 3 else 1)
    rows, fault = check_stored_times(
        durations=np.full(2, 5.0),
        timeline_offsets=starts,
        seconds=np.concatenate([np.arange(length, dtype=np.float32) for length in lengths]),
        target_counts=np.full(NODES, TARGETS),
        **shared,
    )
    assert (rows.tolist(), fault) == (expected, None)


@pytest.mark.parametrize("seed", range(4))
def test_each_rotation_key_but_no_tangent_must_have_unit_length(seed):
    columns, _, lengths = random_tracks(seed)
    turning = columns.T[columns[1] == 1]
    is_key = [key for *_, kind, line in turning for key in ([0, 1, 0] if kind == CUBIC else [1]) * lengths[line]]
    vectors = np.zeros((0, 3), np.float32)

    def fault_of(rotations):
        others = {"translations": vectors, "scales": vectors, "weights": vectors[:, 0], "rotation_slack": 1e-4}
        return check_stored_keys(columns=columns, key_counts=lengths[columns[3]], rotations=rotations, **others)

    for row, key in enumerate(is_key):
        rotations = np.full((len(is_key), 4), 0.5, np.float32)
        rotations[row] *= 1.001
        assert fault_of(rotations) == ("key_not_unit" if key else None)
    assert fault_of(rotations[1:]) == "rotations_missing"
