"""--cut-clips: cuts a take into named clips by time. Each plays as that part of the take did, from 0 s."""

import msgspec
import numpy as np

from ...formats.arrays import Floats
from ...formats.edit import Track, put_tracks, select_clips
from ...formats.findings import warning
from ...formats.model import Interpolation, Model, TrackPath
from ...formats.replacing import replace
from ..clip_names import clip_names, listed_clips, unmatched
from ..context import Context
from ..curves import parted
from ..draft import Draft
from ..errors import Refusal
from ..option_kinds import Cut
from .clip_choice import shared_names
from .early_keys import AlikeTracks, alike_tracks, from_zero

_TYPED_SLACK = 5e-3  # Seconds by which an end that was rounded for typing may lie beyond the take's.
_HINT = "Correct the cut; `rigc inspect FILE --table clips` lists the names and durations."


def cut_clips(draft: Draft, context: Context) -> Draft:
    """A take's cuts stand in its place, in the order in which they were given."""
    takes = _cuts_by_take(draft.model, context)
    if not takes:
        return draft
    uncut: list[Cut | None] = [None]
    rows = [(clip, cut) for clip in range(len(draft.model.clips)) for cut in takes.get(clip, uncut)]
    model = select_clips(draft.model, np.array([clip for clip, _ in rows])).model
    records, tracks = list(model.clips.records), []
    for clip, (_, cut) in enumerate(rows):
        if cut is None:
            continue
        start, end = _span(model, clip, cut, context)
        records[clip] = msgspec.structs.replace(records[clip], name=cut.name, duration=float(np.float32(end - start)))
        for alike in alike_tracks(model, np.arange(*model.clips.track_offsets[clip : clip + 2])):
            tracks += _cut_tracks(model, clip, alike, start, end)
    model = put_tracks(replace(model, clips=replace(model.clips, records=records)), tracks)
    context.findings += shared_names(model, [cut.name for _, cut in rows if cut])
    return replace(draft, model=model)


def _cuts_by_take(model: Model, context: Context) -> dict[int, list[Cut]]:
    names = clip_names(model)
    takes: dict[int, list[Cut]] = {}
    idle = []
    for cut in context.options.cut_clips:
        found = [at for at, name in enumerate(names) if cut.take in (None, at, name)]
        if len(found) > 1:
            message = f"the cut {cut.name!r} may be of any of {listed_clips(model, found)}"
            raise Refusal("CLIP_CUT_INVALID", "/animations", message, "Give its take, by name or by index.")
        if found:
            takes.setdefault(found[0], []).append(cut)
        else:
            idle.append(cut.name if cut.take is None else str(cut.take))
    if idle:
        context.findings.append(unmatched("--cut-clips", list(dict.fromkeys(idle)), names))
    return takes


def _span(model: Model, clip: int, cut: Cut, context: Context) -> tuple[float, float]:
    """Seconds. They are rounded as key times are, so that a cut at a key's time falls on that key."""
    duration, pointer = model.clips.records[clip].duration, f"/animations/{model.source_clips[clip]}"
    start, end = float(np.float32(cut.start)), duration if cut.end is None else float(np.float32(cut.end))
    take = f"{listed_clips(model, [clip])} lasts {duration:.6g} s"
    if start > duration or start == duration < end:
        raise Refusal("CLIP_CUT_INVALID", pointer, f"the cut {cut.name!r} starts at {start:.6g} s, and {take}", _HINT)
    if end > duration + _TYPED_SLACK:
        message = f"the cut {cut.name!r} was to end at {end:.6g} s, but {take}, so it ends there"
        context.findings.append(warning("CLIP_CUT_SHORTENED", pointer, message, _HINT, name=cut.name))
    return start, min(end, duration)


def _cut_tracks(model: Model, clip: int, alike: AlikeTracks, start: float, end: float) -> list[Track]:
    times, keys, is_rotation = alike.times - start, alike.keys, alike.path == TrackPath.ROTATION
    if times[0] < 0:
        times, keys = from_zero(times, keys, alike.kind, is_rotation)
    times, keys = _up_to(end - start, times, keys, alike.kind, is_rotation)
    times = _as_key_times(times, end - start)

    is_cubic = alike.kind == Interpolation.CUBICSPLINE
    values = keys[:, int(is_cubic)]
    still = (values == values[0]).all(axis=(0, 2))
    if is_cubic:
        still &= ~keys[1:, 0].any(axis=(0, 2)) & ~keys[:-1, 2].any(axis=(0, 2))
    return [
        Track(clip, node, alike.path, Interpolation.LINEAR, np.zeros(1), values[0, at])
        if still[at]
        else Track(clip, node, alike.path, alike.kind, times, keys[:, :, at])
        for at, node in enumerate(model.clips.nodes[alike.tracks].tolist())
    ]


def _up_to(end: float, times: Floats, keys: Floats, kind: int, is_rotation: bool) -> tuple[Floats, Floats]:
    """Cutting at the end is cutting at the start, with time running backwards."""
    if times[-1] <= end:
        return times, keys
    if kind == Interpolation.STEP:
        count = max(int(times.searchsorted(end, "right")), 1)
        return times[:count], keys[:count]
    times, keys = from_zero(end - times[::-1], _backwards(keys), kind, is_rotation)
    return end - times[::-1], _backwards(keys)


def _backwards(keys: Floats) -> Floats:
    """A cubic key's tangents change places, and their signs."""
    signs = np.array([-1, 1, -1] if keys.shape[1] == 3 else [1])
    backwards: Floats = keys[::-1, ::-1] * signs[:, None, None]
    return backwards


def _as_key_times(times: Floats, end: float) -> Floats:
    """float32, rising strictly, and none after `end`: where two have become one, the earlier gives way."""
    negated = -np.clip(times, 0, end).astype(np.float32)[::-1]
    rising: Floats = np.abs(parted(negated, np.array([0, len(times)]))[::-1])
    return rising
