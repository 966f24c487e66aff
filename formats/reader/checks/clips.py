"""Clips, their tracks and their keys."""

import numpy as np

from ....native.reader.stored_clips import check_stored_keys, check_stored_times, check_stored_tracks
from ...arrays import Ints, offsets_of
from ...layout import KEY_SECTIONS, UNIT_ROTATION_SLACK
from ...limits import MAX_KEYS
from ...model import Clips, Interpolation, TrackPath
from ...records import Metadata
from ..faults import number_faults, refuse, require
from ..sections import Sections

_FAULTS = {
    **number_faults(times="key times", keys="keys"),
    "node_unknown": ("ARTIFACT_INDEX", "a track's node is outside 0 to {last_node}"),
    "path_unknown": ("ARTIFACT_INDEX", f"a track's path is outside 0 to {len(TrackPath) - 1}"),
    "interpolation_unknown": ("ARTIFACT_INDEX", f"a track's interpolation is outside 0 to {len(Interpolation) - 1}"),
    "timeline_unknown": ("ARTIFACT_INDEX", "a track's timeline is outside 0 to {last_timeline}"),
    "timeline_length": ("ARTIFACT_INDEX", f"a timeline's length is outside 1 to {MAX_KEYS}"),
    "property_driven_twice": ("ANIMATION_DUPLICATE_TARGETS", "two tracks of a clip drive the same property"),
    "too_many_keys": ("RESOURCE_LIMIT", f"there are more than {MAX_KEYS:,} keys"),
    "time_negative": ("ACCESSOR_ANIMATION_INPUT_NEGATIVE", "a key time is negative"),
    "times_not_rising": ("ACCESSOR_ANIMATION_INPUT_NON_INCREASING", "key times do not rise"),
    "track_outlasts_clip": ("ARTIFACT_MALFORMED", "a track outlasts its clip's duration"),
    "cubic_with_one_key": ("ANIMATION_SAMPLER_INPUT_ACCESSOR_TOO_FEW_ELEMENTS", "a cubic track has one key"),
    "no_morph_target": ("ANIMATION_CHANNEL_TARGET_NODE_WEIGHTS_NO_MORPHS", "a morph track's node has no morph target"),
    "rotations_missing": ("ARTIFACT_MALFORMED", "the tracks need more rotation keys than there are"),
    "key_not_unit": (
        "ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION",
        "a rotation key is not a unit quaternion",
    ),
}


def read_clips(sections: Sections, meta: Metadata, target_counts: Ints) -> Clips:
    """`target_counts` is for each node."""
    track_offsets = offsets_of([clip.track_count for clip in meta.clips])
    tracks, nodes = int(track_offsets[-1]), len(target_counts)
    require(tracks <= MAX_KEYS, f"there are more than {MAX_KEYS:,} tracks", "RESOURCE_LIMIT")
    columns = sections.take("TRAK", tracks).T.copy()
    lengths = sections.take("TLEN", sections.row_count("TLEN", tracks))[:, 0]
    timeline_offsets, key_counts, _, fault = check_stored_tracks(
        columns=columns, track_offsets=track_offsets, lengths=lengths, nodes=nodes, max_keys=MAX_KEYS
    )
    refuse(fault, _FAULTS, last_node=nodes - 1, last_timeline=len(lengths) - 1)

    times = sections.take("TIME", int(timeline_offsets[-1]))[:, 0]
    rows, fault = check_stored_times(
        columns=columns,
        track_offsets=track_offsets,
        durations=np.array([clip.duration for clip in meta.clips], np.float64),
        timeline_offsets=timeline_offsets,
        seconds=times,
        target_counts=target_counts,
    )
    refuse(fault, _FAULTS)

    translations, rotations, scales, weights = map(sections.take, KEY_SECTIONS, rows.tolist())
    weights = weights[:, 0]
    fault = check_stored_keys(
        columns=columns,
        key_counts=key_counts,
        translations=translations,
        rotations=rotations,
        scales=scales,
        weights=weights,
        rotation_slack=UNIT_ROTATION_SLACK,
    )
    refuse(fault, _FAULTS)
    targets, paths, interpolations, timelines = columns
    return Clips(
        meta.clips, targets, paths, interpolations, timelines, lengths, times, translations, rotations, scales, weights
    )
