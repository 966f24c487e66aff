"""Chooses among the compact codecs, and carries what one section tells the next. See docs/codecs.md."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ....native.reader.joint_sets import decode_influences
from ....native.reader.transforms import decode_binds, decode_transforms
from ...arrays import Array, Floats
from ...layout import SECTIONS, Codec
from ..container import Entry
from ..faults import require
from .boxes import decode_boxes
from .curves import decode_curves
from .grids import Grid, decode_grid, decode_morphs, decode_normals
from .numbers import Numbers
from .tables import decode_columns, decode_times, decode_tracks
from .topology import Topology, decode_mesh, read_groups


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
        rows: Array = self._rows(tag, codec, numbers, entry.decoded_bytes // row.size)
        numbers.finish()
        return np.ascontiguousarray(rows, row.dtype).reshape(-1, row.width)

    def _rows(self, tag: str, codec: Codec, numbers: Numbers, count: int) -> Any:
        earlier = self._earlier
        match codec:
            case Codec.COLUMNS:
                return decode_columns(numbers, count, SECTIONS[tag].width)
            case Codec.TRANSFORMS:
                return numbers.read_with(decode_transforms, nodes=count)
            case Codec.MESH:
                rows, self._topology = decode_mesh(numbers, earlier["PRIM"])
                return rows
            case Codec.BINDS:
                return numbers.read_with(decode_binds, transforms=earlier["NTRS"].take(earlier["JOIN"][:, 0], axis=0))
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
            joints, weights = numbers.read_with(decode_influences, sources=groups.sources, points=len(groups.owners))
            self._weights = topology.stored(weights, groups)
            return topology.stored(joints, groups)
        if codec == Codec.NORMALS:
            if self._positions is None:
                raise numbers.fault("needs POSN to use the GRID codec")
            return topology.stored(decode_normals(numbers, topology, groups, self._positions), groups)
        grid = decode_grid(numbers, topology, groups, len(primitives), 3 if tag == "TANG" else SECTIONS[tag].width)
        if tag == "POSN":
            self._positions = grid
        return topology.stored(grid.tangents() if tag == "TANG" else grid.values(), groups)
