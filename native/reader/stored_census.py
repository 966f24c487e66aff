"""Counts what an artifact draws."""

from ..kernels import Kernel

count_stored = Kernel(
    "count_stored", "out i64 counts[8]", "StoredLayout layout", "optional f32 weights[vertices, INFLUENCES]"
)
