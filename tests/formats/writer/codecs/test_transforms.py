import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rigc.formats.writer.codecs.transforms import encode_binds, encode_transforms
from support import plain_codecs as plain

FINE = 192  # The code of 2^-14.


def chain(count):
    """Rows of NTRS, and the inverse binds of a chain of such joints at rest."""
    random, world, binds = np.random.default_rng(0), np.eye(4), []
    rotations = Rotation.from_quat(random.normal(size=(count, 4)))
    rows = np.hstack([random.normal(size=(count, 3)), rotations.as_quat(), random.uniform(0.95, 1.05, (count, 3))])
    for row, matrix in zip(rows, rotations.as_matrix(), strict=True):
        world = world @ np.vstack([np.column_stack([matrix * row[7:], row[:3]]), [0, 0, 0, 1]])
        binds.append(np.linalg.inv(world)[:3])
    return rows.astype(np.float32), np.float32(binds)


def test_transforms_are_within_half_a_step_or_exact():
    rows, codes = chain(20)[0], np.full((20, 3), FINE)
    rows[[1, 2, 5]] = 0, 0, 0, 0, 0, 0, 1, 1, 1, 1
    codes[2], codes[4], codes[6, 0] = 300, 0, 1  # Any step; none; and one that is too fine.
    encoded, decoded = encode_transforms(rows, codes)
    assert plain.transforms(plain.Calls(encoded.payload), 20).tobytes() == decoded.tobytes()
    assert np.array_equal(decoded[[1, 2, 4, 5]], rows[[1, 2, 4, 5]])
    assert np.array_equal(decoded[6, :3], rows[6, :3])
    assert 2**-16 < np.abs(decoded - rows)[:, [0, 1, 2, 7, 8, 9]].max() <= 2**-15
    turns = (Rotation.from_quat(decoded[:, 3:7]) * Rotation.from_quat(rows[:, 3:7]).inv()).magnitude()
    assert turns.max() <= 4 * np.sqrt(3) * 2**-15


def test_binds_follow_their_parents_for_64_links():
    rows, binds = chain(140)
    encoded, decoded = encode_binds(binds, np.arange(140) - 1, rows, np.full((140, 2), FINE))
    assert plain.binds(plain.Calls(encoded.payload), rows).tobytes() == decoded.tobytes()
    assert np.abs(decoded - binds).max() == pytest.approx(2**-15, rel=0.1)
    assert plain.streams_of(encoded.payload)[0] == [int(joint % 65 > 0) for joint in range(140)]


def test_a_joint_of_no_size_is_not_predicted():
    rows, binds = chain(3)
    rows[1, 7:] = 0
    encoded, _ = encode_binds(binds, np.arange(3) - 1, rows, np.full((3, 2), FINE))
    assert plain.streams_of(encoded.payload)[0] == [0, 0, 1]


def test_binds_with_too_fine_a_step_are_left_to_another_codec():
    rows, binds = chain(3)
    assert encode_binds(binds, np.arange(3) - 1, rows, np.full((3, 2), 1)) is None
