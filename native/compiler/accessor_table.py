"""Finds where each accessor's data is, and whether it is all there."""

from ..kernels import Kernel

TABLE = "i64 table[9, accessors]"  # The header names its rows.

locate_accessors = Kernel(
    "locate_accessors",
    f"out {TABLE}",
    *(f"i64 {name}[accessors]" for name in ("view_ids", "offsets", "counts", "widths", "formats", "sparse")),
    "size accessors",
    *(f"i64 view_{name}[views]" for name in ("owners", "offsets", "lengths", "strides")),
    "bool sound_views[views]",
    "size views",
)
