"""Between rotation keys that are half a turn apart, both ways round are right. The reference takes the artifact's."""

from dataclasses import replace

import numpy as np

from ...runtime.animator import Animator
from ..reference.clips import Clip, Tracks
from ..reference.source import Source

_EITHER_WAY = 1e-6  # A dot product of two keys whose sign their rounding to float32 can decide.
_BATCH = 256  # Poses.


def with_artifacts_arcs(source: Source, animator: Animator) -> Source:
    """The artifact has as many clips and nodes as the source."""

    def followed(number: int, clip: Clip) -> Clip:
        return replace(clip, tracks=tuple(_followed(tracks, animator, number) for tracks in clip.tracks))

    return replace(source, clips=[followed(number, clip) for number, clip in enumerate(source.clips)])


def _followed(tracks: Tracks, animator: Animator, clip: int) -> Tracks:
    if (tracks.path, tracks.interpolation) != ("rotation", "LINEAR"):
        return tracks
    open_arcs = np.abs(np.einsum("knc,knc->kn", tracks.values[:-1], tracks.values[1:])) < _EITHER_WAY
    gaps = np.flatnonzero(open_arcs.any(axis=1) & (tracks.times[1:] > 0))
    if not len(gaps):
        return tracks
    other_way = np.zeros(tracks.values.shape[:2], bool)
    ways = tracks, replace(tracks, other_way=~other_way)
    for start in range(0, len(gaps), _BATCH):
        some = gaps[start : start + _BATCH]
        seconds = (tracks.times[some].clip(0) + tracks.times[some + 1]) / 2
        played = animator.clip(clip, seconds).rotations[:, tracks.nodes]
        usual, other = (np.abs(np.einsum("knc,knc->kn", way.sample(seconds), played)) for way in ways)
        other_way[some] = open_arcs[some] & (other > usual)
    return replace(tracks, other_way=other_way)
