"""Normals and tangents as the input of meshopt's OCTAHEDRAL filter, with a byte for each component."""

import numpy as np

from ....formats.arrays import Floats, Ints
from ...vectors import dot, normalized

_BYTE = 127
_CORNERS = ((0, 0), (0, 1), (1, 0), (1, 1))
_DECODER_SPREAD = 5e-4  # Some decoders normalise with the processor's estimate of a reciprocal root.


def on_octahedron(directions: Floats, one: int, bound: float) -> tuple[Ints, Floats]:
    """int8 (v, 4) filter inputs, and the unit vectors that they decode to. `one` is the number that stands for 1.

    A vector that no cell holds within `bound` gets an input of zeros, and stays as it is.
    """
    exact = normalized(directions.astype(np.float64))
    sizes = np.abs(exact)
    flat = exact[:, :2] / np.maximum(sizes[:, :1] + sizes[:, 1:2] + sizes[:, 2:], 1e-9)
    folded = (1 - np.abs(flat[:, ::-1])) * np.where(flat < 0, -1, 1)
    lowest = np.floor(np.where(exact[:, 2:] < 0, folded, flat) * one)

    cells, errors = np.zeros_like(lowest), np.full(len(exact), np.inf)
    for corner in _CORNERS:
        tried = (lowest + corner).clip(-one, one)
        unfolded = _unfolded(tried, one)
        gaps = [_in_bytes(unfolded * (1 + spread)) - exact for spread in (-_DECODER_SPREAD, _DECODER_SPREAD)]
        error = np.maximum(*(dot(gap, gap) for gap in gaps))
        cells, errors = np.where((error < errors)[:, None], tried, cells), np.minimum(error, errors)
    fits = (errors <= bound * bound)[:, None]
    inputs = np.column_stack([cells, np.full(len(cells), one), np.zeros(len(cells))]) * fits
    return inputs.astype(np.int8), np.where(fits, _in_bytes(_unfolded(cells, one)), directions).astype(np.float32)


def _unfolded(cells: Floats, one: int) -> Floats:
    heights = one - np.abs(cells[:, :1]) - np.abs(cells[:, 1:])
    flat = cells + np.minimum(heights, 0) * np.where(cells < 0, -1, 1)
    return normalized(np.column_stack([flat, heights]))


def _in_bytes(directions: Floats) -> Floats:
    """The direction that is left once each component is a byte."""
    return normalized(np.rint(directions * _BYTE)) + 0.0
