"""The forms in which glTF can hold an array. Each decodes to the float32 values that it was made from."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, Bools, Floats, Ints

NO_GRID = 1 << 10  # The exponent of zeros, which lie on every grid.

_MANTISSA_BITS = 23  # Beside the sign, in the EXPONENTIAL filter.
_MOST_EXPONENT = 100


class Rows(NamedTuple):
    data: Array  # (count, stored components), of the accessor's component type. A filter's input, if there is one.
    width: int  # The accessor's components. Any further ones are padding.
    normalized: bool = False
    filter: str | None = None  # Of EXT_meshopt_compression.

    def take(self, rows: Ints | slice) -> "Rows":
        return self._replace(data=self.data[rows])


def as_they_are(values: Array) -> Rows:
    data = values.reshape(len(values), -1)
    return Rows(data, data.shape[1])


def padded(rows: Rows) -> Rows:
    """To a multiple of four bytes, as a vertex attribute must be."""
    missing = -rows.data.shape[1] % max(4 // rows.data.itemsize, 1)
    return rows._replace(data=np.pad(rows.data, ((0, 0), (0, missing)))) if missing else rows


def from_normalized(whole: Ints) -> Floats:
    """What a loader reads from a normalized accessor."""
    return (whole / np.iinfo(whole.dtype).max).astype(np.float32)


def as_normalized(values: Floats, *types: type[np.integer]) -> Rows | None:
    """In the first of the types that holds the values exactly."""
    for each in types:
        limits = np.iinfo(each)
        whole = np.rint(values.astype(np.float64) * limits.max).clip(limits.min, limits.max).astype(each)
        if np.array_equal(from_normalized(whole), values):
            return padded(Rows(whole, values.shape[1], normalized=True))
    return None


def grid_exponents(values: Floats) -> Ints:
    """For each float32, the exponent of the largest power of two of which it is a multiple."""
    fractions, exponents = np.frexp(values)
    mantissas = np.ldexp(fractions, 24).astype(np.int32)
    lowest_bits = np.frexp(mantissas & -mantissas)[1] - 1
    return np.where(mantissas == 0, NO_GRID, exponents - 24 + lowest_bits)


def with_exponents(values: Floats, exponents: Ints) -> tuple[Rows, Bools]:
    """For the EXPONENTIAL filter, on the grids of `exponents`, which broadcast; and which rows it can hold."""
    exponents = np.where(exponents == NO_GRID, 0, exponents).astype(np.int32)
    mantissas = np.ldexp(values.astype(np.float64), -exponents)
    fits = (np.abs(mantissas) < 1 << _MANTISSA_BITS) & (np.abs(exponents) <= _MOST_EXPONENT)
    words = np.where(fits, mantissas, 0).astype(np.int32) & 0xFFFFFF | exponents << 24
    return Rows(words.view(np.float32), values.shape[1], filter="EXPONENTIAL"), np.asarray(fits.all(axis=1))


def as_floats(values: Floats, *, filtered: bool) -> Rows:
    """With the EXPONENTIAL filter, if that may be used and each column lies on a grid."""
    if filtered:
        rows, fits = with_exponents(values, grid_exponents(values).min(axis=0))
        if fits.all():
            return rows
    return as_they_are(values)
