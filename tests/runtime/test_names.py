import numpy as np
import pytest

from rigc.runtime.errors import SelectionError
from rigc.runtime.names import Names

NAMES = Names("clip", ["Walk", None, "Run", "Run", "0"])


@pytest.mark.parametrize(("key", "index"), [("Walk", 0), (np.int32(1), 1), ("0", 4)])
def test_find(key, index):
    assert NAMES.find(key) == index


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("walk", "nearest names are 'Walk'"),
        ("Run", r"2 clips are named 'Run'.*\[2, 3\]"),
        (5, "0 to 4"),
        (-1, "0 to 4"),
    ],
)
def test_a_failure_says_what_there_is(key, message):
    with pytest.raises(SelectionError, match=message):
        NAMES.find(key)
