"""Joins animation channels with their samplers, and marks those that break a rule. The header names the bits."""

from ..kernels import Kernel
from .accessor_table import TABLE

NO_SAMPLER, NO_ACCESSOR, UNSOUND, ODD_TIMES, STRIDED, FOREIGN = (1 << bit for bit in range(6))
NO_NODE, IDLE, ODD_VALUES, MISCOUNTED, REPEATED, LONE = (1 << bit for bit in range(6, 12))

mark_channels = Kernel(
    "mark_channels",
    "out i64 rows[8, channels]",
    "out i64 last_clips[nodes, 4]",
    "i64 channel_offsets[clips + 1] offsets channels",
    "i64 sampler_offsets[clips + 1] offsets samplers",
    "size clips",
    *(f"i64 {name}[channels]" for name in ("sampler_ids", "target_nodes", "paths")),
    "size channels",
    *(f"i64 {name}[samplers]" for name in ("inputs", "outputs", "interpolations")),
    TABLE,
    "size accessors",
    "i64 target_counts[nodes]",
    "size nodes",
    returns="i64",
)
