"""Writes the GRID and MORPHS codecs. Both take values that are already whole numbers, and lose nothing more."""

import numpy as np

from ....native.writer.grid import mirror_changes, spread_numbers
from ...arrays import Floats, Ints, offsets_of
from ...layout import Codec
from .exact import Encoded
from .numbers import Numbers, encode_best
from .topology import Layout, put_sharing

_SETTINGS, _MIRROR_OFFSETS, _PLAIN_CELLS = 0, 3, 4  # Streams of GRID.
_DIVISORS, _DELTAS_BY_AXIS = 0, 1  # Streams of MORPHS.
# Each round costs a decoder time, and each seed costs bytes.
_ROUNDS = 24
_SEED_INTERVAL = 128  # Triangles.
_STEADY_MIRROR = 1 / 8  # If at most this share of the offsets change, mirroring is best without a trial.


def encode_grid(layout: Layout, names: Ints | None, cells: Ints, divisors: Floats) -> tuple[Encoded, Ints]:
    """`cells` has a row for each of the caller's vertices, and `names` their groups; None groups them by point.

    Also returns (primitives, columns): the signs by which mirror images were predicted.
    """
    numbers = Numbers()
    sharing = layout.points if names is None else put_sharing(numbers, layout, names)
    values = cells.take(sharing.members, 0)
    changes, signs = mirror_changes(values, sharing.sources, sharing.owners[sharing.originals :], len(divisors))
    numbers.running(_SETTINGS, divisors.view(np.uint32))

    def trial(mirrored: bool, rounds: int) -> Numbers:
        own, coded, corners = numbers.copy(), values, layout.corners
        own.put(_SETTINGS, np.append([mirrored, rounds, _SEED_INTERVAL], signs < 0))
        if mirrored:
            coded, corners = values[: sharing.originals], corners[: layout.coded_triangles]
            own.signed(_MIRROR_OFFSETS, changes)
        if rounds:
            own.tagged(spread_numbers(coded, sharing.of_vertex.take(corners), rounds, _SEED_INTERVAL))
        else:
            own.running(_PLAIN_CELLS, coded.T)
        return own

    ways = [(True, 0), (True, _ROUNDS)]
    if np.count_nonzero(changes) > _STEADY_MIRROR * changes.size:
        ways.append((False, _ROUNDS))
    return encode_best(Codec.GRID, (trial(*way) for way in ways)), signs.T


def encode_morphs(layout: Layout, lists: list[Ints], divisors: Floats, by_point: bool) -> Encoded:
    """`lists` has each primitive's (targets, stored vertices, 3) whole deltas."""
    numbers, offsets = Numbers(), offsets_of(layout.vertex_counts)
    numbers.running(_DIVISORS, divisors.view(np.uint32))
    points = layout.points.of_vertex[layout.stored]
    rows: list[Ints] = [np.zeros((0, 3), np.int64)]
    for primitive, deltas in enumerate(lists):
        if len(deltas) and by_point:
            _, firsts = np.unique(points[offsets[primitive] : offsets[primitive + 1]], return_index=True)
            deltas = deltas.take(firsts, 1)
        rows.append(deltas.reshape(-1, 3))
    numbers.running(_DELTAS_BY_AXIS + np.arange(3)[:, None], np.concatenate(rows).T)
    return numbers.encoded(Codec.MORPHS)
