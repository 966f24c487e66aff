"""Sorts keys by path, folds constant tracks and normalises rotations."""

from ..kernels import Kernel

CONSTANT, NOT_FINITE, ZERO_ROTATION, LOOSE_ROTATION = 1, 2, 4, 8  # The bits of a track's mark.

fold_keys = Kernel(
    "fold_keys",
    "out f32 kept[floats]",
    "out i64 spans[4, 2]",
    "out u8 marks[tracks]",
    "f32 values[floats]",
    "i64 offsets[tracks + 1] offsets floats",
    "i64 key_counts[tracks] in 1..floats + 1",
    "i64 paths[tracks] in 0..4",
    "bool cubic[tracks]",
    "size tracks",
    "f32 rounding",
    "f32 noticeable",
    returns="i64",
)
keep_timelines = Kernel(
    "keep_timelines",
    "out i32 new_timelines[tracks]",
    "out i32 lengths[timelines + 1]",
    "out f32 kept_times[keys + 1]",
    "out i64 sizes[2]",
    "out i32 numbers[timelines + 1]",
    "i64 of_track[tracks] in 0..timelines",
    "bool constant[tracks]",
    "size tracks",
    "i64 offsets[timelines + 1] offsets keys",
    "size timelines",
    "f32 times[keys]",
)
