"""Builds a model's clips from its rounded curves."""

import numpy as np

from ...formats.arrays import Floats, Ints, offsets_of, run_indices
from ...formats.model import Clips, Model, TrackPath
from ...native.compiler.equal_rows import first_equal_runs
from ...native.runtime.curves import Curves
from ...runtime.animator import curve_counts


def clips_of(exact: Model, curves: Curves) -> Clips:
    """`curves` has the values of the model's curves without gaps, by path and then by curve."""
    clips, counts = exact.clips, curve_counts(exact)
    if not len(curves):
        return clips
    firsts = offsets_of(counts)[:-1]
    ends = np.bincount(curves.paths, curves.number_counts, len(TrackPath)).cumsum().astype(np.intp)
    translations, rotations, scales, weights, _ = np.split(curves.values, ends)
    morphs = np.flatnonzero(clips.paths == TrackPath.WEIGHTS.value)
    return Clips(
        clips.records,
        clips.nodes,
        clips.paths,
        curves.interpolations[firsts].astype(np.int32),
        *_shared_timelines(curves.times, curves.first_keys[firsts], curves.key_counts[firsts]),
        translations.reshape(-1, 3),
        rotations.reshape(-1, 4),
        scales.reshape(-1, 3),
        _target_fastest(weights, counts[morphs], curves.number_counts[firsts[morphs]]),
    )


def _target_fastest(weights: Floats, targets: Ints, rows: Ints) -> Floats:
    """Transposes each track's (targets, rows) block."""
    sizes = targets * rows
    row, target = np.divmod(run_indices(np.zeros_like(sizes), sizes), targets.repeat(sizes))
    places = offsets_of(sizes)[:-1].repeat(sizes) + target * rows.repeat(sizes) + row
    return weights[places.astype(np.intp)]


def _shared_timelines(times: Floats, starts: Ints, counts: Ints) -> tuple[Ints, Ints, Floats]:
    """Each track's timeline, their lengths and their times. Constant tracks have their key at 0, in the first one."""
    times, starts = np.append(times, np.float32(0)), np.where(counts == 1, len(times), starts)
    tracks = np.append(counts.argmin(), np.arange(len(counts)))
    starts, counts = starts[tracks], counts[tracks]
    equals = first_equal_runs(times, starts, counts)
    is_new = equals == np.arange(len(equals))
    timelines = (is_new.cumsum() - 1)[equals[1:]].astype(np.int32)
    return timelines, counts[is_new].astype(np.int32), times[run_indices(starts[is_new], counts[is_new])]
