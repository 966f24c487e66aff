"""Nearest neighbours, with arithmetic and ties that come out alike on every machine."""

import numpy as np

from ...formats.arrays import Floats, Ints
from ...native.compiler.equal_rows import first_equal_rows

_DIRECT_PAIRS = 32_768  # Up to this many pairs are simply all compared.


def nearest_points(queries: Floats, points: Floats) -> Ints:
    """For each query, the first of the points that are nearest to it. All must be finite.

    The queries are halved again and again, and each half keeps only the points that could be nearest to one of them.
    """
    twins = first_equal_rows([queries])
    asked, known = np.ascontiguousarray(queries.T, np.float64), np.ascontiguousarray(points.T, np.float64)
    nearest = np.zeros(len(queries), np.intp)
    pending = [(_distinct(twins), _distinct(first_equal_rows([points])))]
    while pending:
        rows, candidates = pending.pop()
        own, others = asked[:, rows], known[:, candidates]
        if len(rows) == 1 or len(rows) * len(candidates) <= _DIRECT_PAIRS:
            nearest[rows] = candidates[_squared_lengths(own[:, :, None] - others[:, None]).argmin(axis=1)]
            continue
        low, high = own.min(axis=1, keepdims=True), own.max(axis=1, keepdims=True)
        # A point is out if the one nearest to the middle beats it everywhere in the box of the queries.
        others = others - (low + high) / 2
        squares = _squared_lengths(others)
        best = squares.argmin()
        gain = (np.abs(others - others[:, best, None]) * (high - low)).sum(axis=0)
        candidates = candidates[squares <= (squares[best] + gain) * (1 + 1e-9)]
        rows = rows[own[(high - low).argmax()].argsort()]
        pending += [(half, candidates) for half in np.array_split(rows, 2)]
    return nearest[twins]


def _distinct(twins: Ints) -> Ints:
    return np.flatnonzero(twins == np.arange(len(twins)))


def _squared_lengths(vectors: Floats) -> Floats:
    squares: Floats = vectors[0] * vectors[0] + vectors[1] * vectors[1] + vectors[2] * vectors[2]
    return squares
