"""The BOXES codec: each joint's influence bounds follow from the vertices."""

from collections.abc import Mapping

import numpy as np

from ....native.reader import joint_sets as kernels
from ...arrays import Array, Floats, offsets_of
from .numbers import Numbers
from .topology import VERTEX_COUNTS

_JOINT_COUNTS = 0  # The only stream.


def decode_boxes(numbers: Numbers, earlier: Mapping[str, Array], joint_count: int) -> Floats:
    numbers.require("DRAW" in earlier and "WGTS" in earlier, "bounds joints that nothing weighs")
    counts, primitives = numbers.rest(_JOINT_COUNTS), earlier["PRIM"]
    _, drawn, skins = earlier["DRAW"].T.astype(np.int64)
    sound = 0 < len(counts) <= joint_count == counts.sum() and counts.max() <= joint_count and skins.max() < len(counts)
    numbers.require(sound, "does not count the joints of the skins")
    pairs = np.sort((skins * len(primitives) + drawn)[skins >= 0])
    skins, drawn = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(primitives))
    vertex_starts = offsets_of(primitives[:, VERTEX_COUNTS])
    found = kernels.decode_boxes(
        positions=earlier["POSN"],
        joints=earlier["JNTS"],
        weights=earlier["WGTS"],
        firsts=vertex_starts[drawn],
        ends=vertex_starts[drawn + 1],
        bases=offsets_of(counts)[skins],
        joint_count=joint_count,
    )
    boxes: Floats = numbers.checked(*found)
    return boxes
