"""Brings the levels of detail along when a target welds and reorders the vertices."""

from dataclasses import replace

import numpy as np

from ...formats.arrays import Ints, run_indices
from ...formats.model import Geometry, Level


def renumbered_levels(old: Geometry, new: Geometry, welded: Ints, order: Ints) -> tuple[Level, ...]:
    """`welded` is alike for old vertices that have become one, and `order` has an old vertex for each new one."""
    if not old.levels:
        return ()
    places = np.zeros(len(welded), np.uint32)
    places[welded[order]] = run_indices(np.zeros(len(new.primitives), np.int64), new.primitives.vertex_counts)
    levels = []
    for level in old.levels:
        rows = level.triangles + old.primitives.vertex_offsets[:-1].repeat(level.triangle_counts)[:, None]
        levels.append(replace(level, triangles=places[welded[rows]]))
    return tuple(levels)
