"""Checks an artifact's tracks, times and keys."""

from ..kernels import Kernel

check_stored_tracks = Kernel(
    "check_stored_tracks",
    "out i64 timeline_offsets[timelines + 1]",
    "out i32 key_counts[tracks]",
    "out i32 last_clips[nodes, 4]",
    "i32 columns[4, tracks]",
    "size tracks",
    "i64 track_offsets[clips + 1] offsets tracks",
    "size clips",
    "i32 lengths[timelines]",
    "size timelines",
    "size nodes",
    "i64 max_keys",
    returns="fault",
)
check_stored_times = Kernel(
    "check_stored_times",
    "out i64 rows[4]",
    "i32 columns[4, tracks]",
    "size tracks",
    "i64 track_offsets[clips + 1] offsets tracks",
    "f64 durations[clips]",
    "size clips",
    "i64 timeline_offsets[timelines + 1] offsets times",
    "size timelines",
    "f32 seconds[times]",
    "size times",
    "i32 target_counts[nodes]",
    "size nodes",
    returns="fault",
)
check_stored_keys = Kernel(
    "check_stored_keys",
    "i32 columns[4, tracks]",
    "i32 key_counts[tracks]",
    "size tracks",
    "f32 translations[moves, 3]",
    "size moves",
    "f32 rotations[turns, 4]",
    "size turns",
    "f32 scales[stretches, 3]",
    "size stretches",
    "f32 weights[morphs]",
    "size morphs",
    "f64 rotation_slack",
    returns="fault",
)
