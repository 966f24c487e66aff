import numpy as np
import pytest

from rigc.verifier.reference.influences import read_influences


@pytest.mark.parametrize(
    ("joints", "weights", "expected", "fault"),
    [
        pytest.param([0, 1, 9, 0], [0.2, 0.6, 0, 0], [0.25, 0.75, 0, 0], None, id="normalised"),
        pytest.param([0, 1, 2, 0], [0.6, 0.6, -0.2, 0], [0.5, 0.5, 0, 0], None, id="negative"),
        pytest.param([0, 1, 2, 3], [0, 0, 0, 0], [0, 0, 0, 0], "undefined", id="all zero"),
        pytest.param([0, 1, 2, 3], [1, np.nan, 0, 0], [0, 0, 0, 0], "undefined", id="NaN"),
        pytest.param([0, 1, 2, 3, 4, 0, 0, 0], [1] * 5 + [0] * 3, [0.2] * 5 + [0] * 3, "crowded", id="five joints"),
        pytest.param([0, 1, 2, 3, 3, 7, 7, 7], [1] * 5 + [0] * 3, [0.2] * 5 + [0] * 3, None, id="five lanes"),
    ],
)
def test_faults_are_mended_or_marked(joints, weights, expected, fault):
    sets = {"JOINTS": np.reshape(joints, (-1, 1, 4)), "WEIGHTS": np.reshape(weights, (-1, 1, 4))}
    read = read_influences({f"{name}_{n}": row * 1.0 for name, rows in sets.items() for n, row in enumerate(rows)})
    assert read.weights[0] == pytest.approx(expected)
    assert not read.joints[read.weights == 0].any()
    assert (read.undefined[0], read.crowded[0]) == (fault == "undefined", fault == "crowded")
