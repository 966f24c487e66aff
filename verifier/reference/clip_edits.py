"""The edits of clips, made in the reference."""

from dataclasses import replace
from typing import Any

import numpy as np

from .clips import Clip, InPlace
from .errors import SourceError
from .globs import matching, plain_name
from .source import Source


def _matching(source: Source, globs: list[str]) -> list[Clip]:
    return [source.clips[place] for place in matching([clip.name for clip in source.clips], globs)]


def _without(source: Source, dropped: list[Clip]) -> Source:
    clips = [clip for clip in source.clips if clip not in dropped]
    return replace(source, clips=clips, dropped_clips=[*source.dropped_clips, *dropped])


def drop_clips(source: Source, globs: list[str]) -> Source:
    return _without(source, _matching(source, globs))


def keep_clips(source: Source, globs: list[str]) -> Source:
    kept = _matching(source, globs)
    return _without(source, [clip for clip in source.clips if clip not in kept])


def rename_clips(source: Source, pairs: list[Any]) -> Source:
    names = dict(pairs)
    return replace(
        source, clips=[replace(clip, name=names.get(plain_name(clip.name), clip.name)) for clip in source.clips]
    )


def cut_clips(source: Source, cuts: list[dict[str, Any]]) -> Source:
    clips = []
    for place, clip in enumerate(source.clips):
        own = [cut for cut in cuts if cut.get("take", place) in (place, plain_name(clip.name))]
        clips += [_cut(clip, cut) for cut in own] or [clip]
    return replace(source, clips=clips)


def _cut(take: Clip, cut: dict[str, Any]) -> Clip:
    """No key is made or removed: the keys only come earlier, and those outside the clip are never reached."""
    start, end = (float(np.float32(seconds)) for seconds in (cut["start"], cut.get("end", take.duration)))
    if start > take.duration:
        raise SourceError(f"the cut {cut['name']!r} starts after its take has ended")

    def shifted(times: Any) -> Any:
        """A step must come at the very float32 at which a player has it."""
        return np.where(times > start, np.float32(times - start), times - start)

    tracks = tuple(replace(tracks, times=shifted(tracks.times)) for tracks in take.tracks)
    duration = float(np.float32(min(end, take.duration) - start))
    return replace(take, name=cut["name"], tracks=tracks, duration=duration, is_cut=True)


def _held(source: Source, globs: list[str], *, turn: bool) -> Source:
    """Only notes the request. The path is the artifact's, once `compare.root_motion` has found it right."""
    chosen, request = _matching(source, globs), InPlace(turn, holds_drawn=bool(source.draws))
    return replace(source, clips=[replace(clip, in_place=request) if clip in chosen else clip for clip in source.clips])


def in_place(source: Source, globs: list[str]) -> Source:
    return _held(source, globs, turn=False)


def in_place_turn(source: Source, globs: list[str]) -> Source:
    return _held(source, globs, turn=True)


def only_clips(source: Source, _: bool) -> Source:
    clips = [
        replace(clip, tracks=tuple(each for each in clip.tracks if each.path != "weights")) for clip in source.clips
    ]
    return replace(
        source, draws=[], left_draws=source.draws, clips=clips, morph_weights={}, morph_names={}, omissions=[]
    )
