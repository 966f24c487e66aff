"""Numbers vertices in the order in which triangles first use them."""

from typing import NamedTuple

from ..kernels import Ints, Kernel

_CACHE_SIZE = 16

_number_by_first_use = Kernel(
    "number_by_first_use",
    "out u32 renumbered[count]",
    "out i64 order[count]",
    "out i64 counts[3]",
    "u32 corners[count]",
    "size count",
    "u32 cache_size",
    returns="status",
)


class Numbered(NamedTuple):
    corners: Ints  # uint32
    order: Ints  # The old number of each vertex.
    span: int  # The highest old number less the lowest.
    misses: int  # Corners whose vertex a cache would have lost, going by the new vertices since.


def number_by_first_use(corners: Ints) -> Numbered:
    renumbered, order, counts = _number_by_first_use(corners=corners, cache_size=_CACHE_SIZE)
    vertices, span, misses = counts.tolist()
    return Numbered(renumbered, order[:vertices].copy(), span, misses)
