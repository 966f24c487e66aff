"""Writes the NORMALS codec."""

from ....native.writer.normals import normal_numbers
from ...arrays import Floats, Ints
from ...layout import Codec
from .exact import Encoded
from .numbers import Numbers
from .topology import Layout, put_sharing


def encode_normals(
    layout: Layout, names: Ints, normals: Floats, cells: Ints, signs: Ints, error: float
) -> tuple[Encoded, Floats]:
    """Also returns the normals as they decode, for the stored vertices. `cells` and `signs` are those of POSN."""
    numbers = Numbers()
    sharing = put_sharing(numbers, layout, names)
    turns, decoded = normal_numbers(
        normals.take(sharing.members, 0),
        error,
        corners=layout.corners,
        cells=cells.take(layout.vertices, 0),
        group_of=sharing.of_vertex,
        sources=sharing.sources,
        signs=signs.take(sharing.owners[sharing.originals :], 0),
    )
    numbers.tagged(turns)
    return numbers.encoded(Codec.NORMALS), decoded.take(sharing.of_vertex[layout.stored], 0)
