"""The CURVES codec: lists the curves of a section, whose keys a kernel decodes."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ....native.reader import curves as kernels
from ...arrays import Array, Bools, Floats, Ints, offsets_of, run_indices
from ...layout import KEY_SECTIONS
from ...model import Interpolation, TrackPath
from .numbers import Numbers
from .topology import TARGET_COUNTS

_REST_COLUMNS = (slice(0, 3), slice(3, 7), slice(7, 10))  # Of NTRS, by path.


class _Curves(NamedTuple):
    """One row for each animated value: a track, or one morph target of a track."""

    slots: Ints  # Its node, or its place in NWGT.
    keys: Ints
    clocks: Ints  # Its first key, in TIME.
    cubic: Bools
    first_rows: Ints
    strides: Ints


def decode_curves(numbers: Numbers, tag: str, earlier: Mapping[str, Array], row_count: int) -> Floats:
    path = KEY_SECTIONS.index(tag)
    rest = earlier["NWGT"] if path == TrackPath.WEIGHTS else earlier["NTRS"][:, _REST_COLUMNS[path]]
    curves = _curves(path, earlier)
    order = np.lexsort((curves.slots, curves.keys > 1))
    columns = {name: column[order] for name, column in curves._asdict().items()}
    times = earlier["TIME"][:, 0]
    rows: Floats = numbers.read_with(kernels.decode_curves, rest=rest, times=times, row_count=row_count, **columns)
    return rows


def _curves(path: int, earlier: Mapping[str, Array]) -> _Curves:
    table, lengths = earlier["TRAK"], earlier["TLEN"][:, 0].astype(np.int64)
    nodes, _, kinds, timelines = table.take((table[:, 1] == path).nonzero()[0], axis=0).T.astype(np.int64)
    slots, widths = nodes, np.ones(len(nodes), np.int64)
    if path == TrackPath.WEIGHTS:
        primitives, node_meshes = earlier["PRIM"], earlier["NODE"][:, 1]
        meshes = primitives[:, 0]
        mesh_targets = np.zeros(int(meshes.max()) + 2, np.int64)  # The last is for the nodes with mesh -1.
        mesh_targets[meshes] = primitives[:, TARGET_COUNTS]
        targets = mesh_targets[node_meshes]
        slots, widths = offsets_of(targets)[nodes], targets[nodes]
    keys, cubic = lengths[timelines], kinds == Interpolation.CUBICSPLINE.value
    rows = offsets_of(np.where(cubic, 3 * keys, keys) * widths)[:-1]
    tracks = _Curves(slots, keys, offsets_of(lengths)[timelines], cubic, rows, widths)
    if path != TrackPath.WEIGHTS:
        return tracks
    curves = _Curves._make(column.repeat(widths) for column in tracks)
    return curves._replace(slots=run_indices(slots, widths), first_rows=run_indices(rows, widths))
