import numpy as np
import pytest

from rigc.native.compiler.components import gather_accessors

TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
BUFFER = np.random.default_rng(0).integers(0, 256, 400, np.uint8)
BUFFER[:2] = 0, 128  # The lowest short, and the lowest byte.


def gathered(accessors, rows):
    """Each accessor is its source, first byte, stride, width and format. They are read last first."""
    table = np.zeros((9, len(accessors)), np.int64)
    table[[0, 2, 3, 5, 6]] = np.array(accessors).T
    offsets = np.cumsum([0, *(table[5, ::-1] * rows)])
    values = np.full(offsets[-1], 7, np.float32)
    chosen = np.arange(len(accessors))[::-1]
    return gather_accessors(values=values, offsets=offsets, chosen=chosen, table=table, buffer=BUFFER, source=0), values


@pytest.mark.parametrize("gap", [0, 5])
@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("component", TYPES)
def test_components_are_read_as_the_specification_says(component, normalized, gap):
    dtype, accessors, expected = np.dtype(TYPES[component]), [], []
    for start, width in ((0, 1), (1, 3), (6, 4)):
        stride = width * dtype.itemsize + gap
        accessors.append((0, start, stride, width, component + 8 * normalized))
        floats = np.ndarray((9, width), dtype, BUFFER, start, (stride, dtype.itemsize)).astype(np.float32)
        if normalized and dtype.kind != "f":
            floats = np.maximum(floats / np.float32(np.iinfo(dtype).max), -1)
        expected.insert(0, floats.ravel())
    fits, values = gathered(accessors, 9)
    assert (fits, values.tobytes()) == (True, np.concatenate(expected).tobytes())


def test_an_accessor_of_another_buffer_is_left_for_its_own_call():
    assert gathered([(1, 0, 1, 1, 5121), (0, 0, 1, 1, 5121)], 2)[1].tolist() == [0, 128, 7, 7]


@pytest.mark.parametrize(
    ("start", "stride", "width", "component", "fits"),
    [
        (392, 4, 1, 5126, True),
        (393, 4, 1, 5126, False),
        (-1, 4, 1, 5126, False),
        (8, -4, 1, 5126, False),
        (0, 4, 17, 5126, False),
        (0, 4, 1, 5127, False),
        (0, 4, 1, 0, False),
    ],
)
def test_nothing_outside_the_buffer_is_read(start, stride, width, component, fits):
    assert gathered([(0, start, stride, width, component)], 2)[0] == fits
