"""Chooses among the compact codecs, and carries what one section tells the next. See docs/codecs.md."""

from collections.abc import Mapping

import numpy as np

from ...arrays import Array, Floats
from ...layout import SECTIONS, Codec
from ..container import Entry
from ..faults import require
from .curves import decode_curves
from .grids import Grid, decode_grid, decode_morphs, tangents_of
from .influences import decode_boxes, decode_influences
from .normals import decode_normals
from .numbers import Numbers
from .tables import decode_columns, decode_times, decode_tracks
from .topology import Groups, Topology, decode_mesh, read_groups
from .transforms import decode_binds, decode_transforms


class CompactDecoder:
    """For one artifact. The reader has checked each of the `earlier` tables before it asks for the next section."""

    def __init__(self, earlier: Mapping[str, Array]) -> None:
        self._earlier = earlier
        self._topology: Topology | None = None
        self._positions: Grid | None = None
        self._weights: Floats | None = None

    def decode(self, tag: str, entry: Entry) -> Array:
        codec, row = Codec(entry.codec), SECTIONS[tag]
        require(codec is row.compact, f"section {tag} cannot use codec {codec.name}")
        if tag == "WGTS":
            require(self._weights is not None and not entry.payload, "section WGTS does not go with JNTS")
            return np.ascontiguousarray(self._weights, row.dtype)
        numbers = Numbers(tag, entry)
        rows = self._rows(tag, codec, numbers, entry.decoded_bytes // row.size)
        numbers.finish()
        return np.ascontiguousarray(rows, row.dtype).reshape(-1, row.width)

    def _rows(self, tag: str, codec: Codec, numbers: Numbers, count: int) -> Array:
        earlier = self._earlier
        match codec:
            case Codec.COLUMNS:
                return decode_columns(numbers, count, SECTIONS[tag].width)
            case Codec.TRANSFORMS:
                return decode_transforms(numbers, count)
            case Codec.MESH:
                rows, self._topology = decode_mesh(numbers, earlier["PRIM"])
                return rows
            case Codec.BINDS:
                return decode_binds(numbers, earlier["NTRS"], earlier["JOIN"][:, 0])
            case Codec.BOXES:
                return decode_boxes(numbers, earlier, count)
            case Codec.TRACKS:
                return decode_tracks(numbers, count)
            case Codec.TIMES:
                return decode_times(numbers, earlier["TLEN"][:, 0])
            case Codec.CURVES:
                return decode_curves(numbers, tag, earlier, count)
        return self._vertex_rows(tag, codec, numbers)

    def _vertex_rows(self, tag: str, codec: Codec, numbers: Numbers) -> Array:
        topology, primitives = self._topology, self._earlier["PRIM"]
        if topology is None:
            raise numbers.fault("needs INDX to use the MESH codec")
        if codec == Codec.MORPHS:
            return decode_morphs(numbers, topology, primitives, by_point=tag == "MPOS")
        groups = topology.points if tag in ("POSN", "JNTS") else read_groups(numbers, topology)
        if codec == Codec.INFLUENCES:
            joints, weights = decode_influences(numbers, groups)
            self._weights = _stored(weights, groups, topology)
            return _stored(joints, groups, topology)
        if codec == Codec.NORMALS:
            if self._positions is None:
                raise numbers.fault("needs POSN to use the GRID codec")
            values = decode_normals(numbers, topology, groups, self._positions)
        else:
            grid = decode_grid(numbers, topology, groups, len(primitives), 3 if tag == "TANG" else SECTIONS[tag].width)
            values = tangents_of(grid) if tag == "TANG" else grid.cells / grid.divisors
            if tag == "POSN":
                self._positions = grid
        return _stored(np.ascontiguousarray((values + 0.0).T, np.float32), groups, topology)


def _stored(values: Array, groups: Groups, topology: Topology) -> Array:
    return values.take(groups.of_vertex[topology.order], axis=0)
