"""The meshopt filters of 16-bit components, whose specifications allow a result to differ by one unit.

The library's do differ between x86-64 and arm64. These give its x86-64 results everywhere, so each step is in float32
and the order of the sums matters. For 8-bit components it uses the processor's own estimates, which no formula gives.
"""

from collections.abc import Callable

import numpy as np

from ...formats.arrays import Floats, Ints

STRIDE = 8

_QUATERNION_SCALE = np.float32(32767) / np.sqrt(np.float32(2))


def _octahedral(rows: Ints) -> Ints:
    """Unit vectors, from their place on an octahedron and the number that stands for 1. The fourth value stays."""
    x, y = rows[:, :2].T.astype(np.float32)
    z = (rows[:, 2] & 0x7FFF).astype(np.float32) - (np.abs(x) + np.abs(y))
    fold = np.minimum(z, 0)
    x, y = x + np.where(x < 0, -fold, fold), y + np.where(y < 0, -fold, fold)
    scale = np.float32(32767) / np.sqrt(_squares(x, y, z))
    return np.column_stack([*(_rounded(axis * scale) for axis in (x, y, z)), rows[:, 3]])


def _quaternion(rows: Ints) -> Ints:
    """From the three smallest components. The fourth holds their scale, and in two bits the place of the largest."""
    x, y, z = rows[:, :3].T.astype(np.float32)
    one = (rows[:, 3] | 3).astype(np.float32)
    largest = np.sqrt(np.maximum(2 * (one * one) - _squares(x, y, z), 0))
    components = _rounded(np.column_stack([largest, x, y, z]) * (_QUATERNION_SCALE / one)[:, None])
    return np.take_along_axis(components, (np.arange(4) - rows[:, 3:]) & 3, axis=1)


def _color(rows: Ints) -> Ints:
    """RGBA from YCoCg. The highest set bit of the fourth value says how many bits each has, and the rest is alpha."""
    unsigned = rows.view("<u2")
    luma, marked = unsigned[:, 0].astype(np.int32), unsigned[:, 3].astype(np.int32)
    orange, green = rows[:, 1], rows[:, 2]
    one = (1 << np.frexp(marked)[1]) - 1
    alpha = ((marked << 1) & one) | (marked & 1)
    components = np.column_stack([luma + orange - green, luma + green, luma - orange - green, alpha]).astype(np.float32)
    scale = np.float32(65535) / one.astype(np.float32)
    return _rounded(components * scale[:, None])


FILTERS: dict[str, Callable[[Ints], Ints]] = {"OCTAHEDRAL": _octahedral, "QUATERNION": _quaternion, "COLOR": _color}


def unfiltered(name: str, data: memoryview) -> memoryview:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.ascontiguousarray(FILTERS[name](np.frombuffer(data, "<i2").reshape(-1, 4))).data


def _squares(x: Floats, y: Floats, z: Floats) -> Floats:
    return x * x + (y * y + z * z)


def _rounded(values: Floats) -> Ints:
    """Only data that breaks the specification is out of range. It wraps, or gives 0 if it is far out or no number."""
    return np.where(np.abs(values) < 2**31, np.rint(values), 0).astype(np.int32).astype("<i2")
