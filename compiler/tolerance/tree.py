"""Sums and maxima along a hierarchy, for arrays with a row for each node. Each step doubles the levels covered."""

from collections.abc import Iterator

import numpy as np

from ...formats.arrays import Floats, Ints


def doublings(parents: Ints) -> Iterator[tuple[Ints, Ints]]:
    """The nodes that have an ancestor 1, 2, 4, ... levels up, and those ancestors."""
    above = parents.astype(np.intp)
    while (below := np.flatnonzero(above >= 0)).size:
        ancestors = above[below]
        yield below, ancestors
        above[below] = above[ancestors]


def path_sums(values: Floats, parents: Ints) -> Floats:
    """Over each node and its ancestors."""
    sums = values.copy()
    for below, ancestors in doublings(parents):
        sums[below] += sums[ancestors]
    return sums


def subtree_maxima(values: Floats, parents: Ints) -> Floats:
    """Over each node and its descendants."""
    maxima = values.copy()
    for below, ancestors in doublings(parents):
        np.maximum.at(maxima, ancestors, maxima[below])
    return maxima


def subtree_sums(values: Floats, parents: Ints) -> Floats:
    """Over each node and its descendants."""
    sums = values.copy()
    for below, ancestors in doublings(parents):
        np.add.at(sums, ancestors, sums[below])
    return sums
