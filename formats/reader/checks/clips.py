"""Clips, their tracks and their keys."""

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...layout import UNIT_ROTATION_SLACK
from ...limits import MAX_KEYS
from ...model import Clips, Interpolation, Nodes, TrackPath
from ...records import Metadata
from ..faults import require
from ..sections import Sections
from .values import check_finite, check_near, check_range, squared_lengths

_CHUNK = 1 << 18  # Keys checked at a time, which bounds the temporaries.


def read_clips(sections: Sections, meta: Metadata, nodes: Nodes) -> Clips:
    track_counts = np.array([clip.track_count for clip in meta.clips], np.int64)
    require(track_counts.sum() <= MAX_KEYS, f"there are more than {MAX_KEYS:,} tracks", "RESOURCE_LIMIT")
    table = sections.take("TRAK", int(track_counts.sum()))
    targets, paths, interpolations, timelines = np.ascontiguousarray(table.T)
    lengths = sections.take("TLEN", sections.row_count("TLEN", len(table)))[:, 0]
    check_range(targets, 0, len(nodes), "a track's node")
    check_range(paths, 0, len(TrackPath), "a track's path")
    check_range(interpolations, 0, len(Interpolation), "a track's interpolation")
    check_range(timelines, 0, len(lengths), "a track's timeline")
    check_range(lengths, 1, MAX_KEYS + 1, "a timeline's length")
    owners = np.arange(len(track_counts)).repeat(track_counts)
    channels = np.sort((owners * len(nodes) + targets) * len(TrackPath) + paths)
    message = "two tracks of a clip drive the same property"
    require((channels[1:] != channels[:-1]).all(), message, "ANIMATION_DUPLICATE_TARGETS")

    keys, ends = lengths[timelines].astype(np.int64), lengths.cumsum(dtype=np.int64)
    require(keys.sum() <= MAX_KEYS, f"there are more than {MAX_KEYS:,} keys", "RESOURCE_LIMIT")
    times = sections.take("TIME", int(lengths.sum(dtype=np.int64)))[:, 0]
    _check_times(times, ends)
    durations = np.array([clip.duration for clip in meta.clips])
    require((times[ends[timelines] - 1] <= durations[owners]).all(), "a track outlasts its clip's duration")

    cubic = interpolations == Interpolation.CUBICSPLINE.value
    require((keys[cubic] >= 2).all(), "a cubic track has one key", "ANIMATION_SAMPLER_INPUT_ACCESSOR_TOO_FEW_ELEMENTS")
    morphs = paths == TrackPath.WEIGHTS.value
    widths = np.array([mesh.target_count for mesh in meta.meshes] + [0])[nodes.meshes[targets[morphs]]]
    message = "a morph track's node has no morph target"
    require(widths.all(), message, "ANIMATION_CHANNEL_TARGET_NODE_WEIGHTS_NO_MORPHS")
    rows = np.where(cubic, 3 * keys, keys)
    rows[morphs] *= widths
    translations, rotations, scales, weights = (
        sections.take(tag, int(rows[paths == path].sum())) for path, tag in enumerate(("KTRA", "KROT", "KSCL", "KWGT"))
    )
    for values in (translations, rotations, scales, weights):
        check_finite(values, "keys")
    turning = paths == TrackPath.ROTATION.value
    _check_rotations(rotations, rows[turning], cubic[turning])
    return Clips(
        meta.clips,
        targets,
        paths,
        interpolations,
        timelines,
        lengths,
        times,
        translations,
        rotations,
        scales,
        weights[:, 0],
    )


def _check_times(times: Floats, ends: Ints) -> None:
    check_finite(times, "key times")
    require(not times.size or times.min() >= 0, "a key time is negative", "ACCESSOR_ANIMATION_INPUT_NEGATIVE")
    rising = times[1:] > times[:-1]
    rising[ends[:-1] - 1] = True  # Where the next timeline starts.
    require(rising.all(), "key times do not rise", "ACCESSOR_ANIMATION_INPUT_NON_INCREASING")


def _check_rotations(rotations: Floats, rows: Ints, cubic: Bools) -> None:
    if cubic.any():
        in_cubic = cubic.repeat(rows)
        rotations = np.concatenate([rotations[~in_cubic], rotations[in_cubic][1::3]])  # Tangents have any length.
    code = "ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION"
    for start in range(0, len(rotations), _CHUNK):
        lengths = squared_lengths(rotations[start : start + _CHUNK])
        check_near(lengths, 1, UNIT_ROTATION_SLACK, "a rotation key is not a unit quaternion", code)
