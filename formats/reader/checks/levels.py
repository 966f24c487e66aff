"""The optional section LODS: levels of detail."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from ...layout import LEVELS_TAG
from ...limits import MAX_LEVELS
from ...model import Level, Primitives
from ..faults import require
from ..sections import Sections


def read_levels(sections: Sections, hashes: Mapping[str, str], primitives: Primitives) -> tuple[Level, ...]:
    """`hashes` are those of META's optional sections."""
    if LEVELS_TAG not in hashes:
        return ()
    most_words = 1 + MAX_LEVELS * (1 + len(primitives) + 3 * int(primitives.triangle_offsets[-1]))
    if (words := sections.take_optional_words(LEVELS_TAG, hashes[LEVELS_TAG], most_words)) is None:
        return ()
    count = int(words[0])
    require(1 <= count <= MAX_LEVELS, f"section LODS has {count:,} levels, and may have from 1 to {MAX_LEVELS}")
    first_corner = 1 + count * (1 + len(primitives))
    require(len(words) >= first_corner, "section LODS ends within its tables")
    errors = words[1 : 1 + count].view("<f4")
    require(np.isfinite(errors).all(), "the error of a level is NaN or infinity", "ACCESSOR_INVALID_FLOAT")
    require((np.diff(errors, prepend=0) >= 0).all(), "the errors of the levels are negative, or fall")
    counts = words[1 + count : first_corner].reshape(count, len(primitives)).astype(np.int64)
    fitting = (counts >= 1) & (counts <= primitives.triangle_counts)
    require(fitting.all(), "a level gives a primitive no triangle, or more than it has")
    totals = counts.sum(axis=1).tolist()
    falling = all(more > fewer for more, fewer in pairwise([primitives.triangle_offsets[-1], *totals]))
    require(falling, "a level has no fewer triangles than the one before it")
    require(len(words) == first_corner + 3 * sum(totals), "section LODS does not have the triangles that it counts")
    triangles = words[first_corner:].reshape(-1, 3)
    limits = np.tile(primitives.vertex_counts, count).repeat(counts.reshape(-1))
    require((triangles < limits[:, None]).all(), "a triangle of a level names a vertex past the end", "ARTIFACT_INDEX")
    lists = np.split(triangles, np.cumsum(totals)[:-1])
    return tuple(map(Level, errors.tolist(), counts.astype(np.int32), lists))
