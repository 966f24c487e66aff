"""Clips as glTF animations, in their order and with their durations."""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, run_indices
from ..model import Clips, Interpolation, Model, TrackPath
from ..records import Json
from ..root_motion import root_paths
from .buffers import Buffers
from .fields import present
from .keys import store_times, store_values
from .nodes import NodeGraph
from .rows import as_they_are

BOUNDS_KEY = "clipBounds"
ROOT_MOTION_KEY = "rootMotion"
_PATHS = [path.name.lower() for path in TrackPath]
_INTERPOLATIONS = [{"interpolation": kind.name} if kind else {} for kind in Interpolation]  # LINEAR is the default.


class _Durations(NamedTuple):
    """glTF takes a duration from the last key, which folding constant tracks may have removed."""

    ends: Floats  # float32, for each clip.
    stretched: Ints  # The constant tracks that get a second key, at the end of their clips.
    timed: Bools  # The clips that have no such track, and need one more.


def export_clips(model: Model, graph: NodeGraph, buffers: Buffers, bounds: Floats | None) -> list[dict[str, Json]]:
    """`bounds` is (clips, 2, 3), and goes into each animation's extras."""
    clips = model.clips
    owners = np.arange(len(clips)).repeat(np.diff(clips.track_offsets))
    durations = _durations(clips, owners)
    samplers = _samplers(model, owners, durations, buffers)
    first_holders = np.arange(len(model.nodes))
    first_holders[list(graph.holders)] = [holders[0] for holders in graph.holders.values()]
    is_morph = clips.paths == TrackPath.WEIGHTS.value
    nodes, paths = np.where(is_morph, first_holders[clips.nodes], clips.nodes).tolist(), clips.paths.tolist()
    targets = [{"node": node, "path": _PATHS[path]} for node, path in zip(nodes, paths, strict=True)]
    is_split = is_morph & np.isin(clips.nodes, [node for node, holders in graph.holders.items() if holders[1:]])
    timer = graph.add_root("clip_timer") if durations.timed.any() else None

    animations, ways = [], root_paths(model)
    for clip, record in enumerate(clips.records):
        tracks = clips.tracks(clip)
        listed = samplers[tracks]
        channels = [{"sampler": sampler, "target": target} for sampler, target in enumerate(targets[tracks])]
        for sampler in np.flatnonzero(is_split[tracks]).tolist():
            parts = graph.holders[int(clips.nodes[tracks][sampler])][1:]
            channels += [{"sampler": sampler, "target": {"node": part, "path": "weights"}} for part in parts]
        if durations.timed[clip]:  # Moving a real node would disturb blends.
            channels.append({"sampler": len(listed), "target": {"node": timer, "path": "translation"}})
            listed.append(_still_sampler(durations.ends[clip], buffers))
        animation = present(name=record.name, channels=channels, samplers=listed, extras=record.extras)
        if bounds is not None and np.isfinite(bounds[clip]).all():
            low, high = bounds[clip].tolist()
            _add_extra(animation, BOUNDS_KEY, {"min": low, "max": high})
        if clip in ways:  # Through text, for the fewest digits that give each float32 back.
            _add_extra(
                animation,
                ROOT_MOTION_KEY,
                {name: keys.astype(str).astype(float).tolist() for name, keys in ways[clip]._asdict().items()},
            )
        animations.append(animation)
    return animations


def _add_extra(animation: dict[str, Json], key: str, value: Json) -> None:
    """Extras that are not an object have no room for a key, and must not be lost."""
    holder = animation if isinstance(animation.get("extras", {}), dict) else animation["samplers"][0]
    holder["extras"] = holder.get("extras", {}) | {key: value}


def _durations(clips: Clips, owners: Ints) -> _Durations:
    ends = np.array([record.duration for record in clips.records], np.float32)
    last_times = clips.times[clips.timeline_offsets[clips.timelines] + clips.key_counts - 1]
    is_short = np.ones(len(clips), np.bool_)
    is_short[owners[last_times >= ends[owners]]] = False
    constants = np.flatnonzero(is_short[owners] & (clips.key_counts == 1))
    mended, firsts = np.unique(owners[constants], return_index=True)
    is_short[mended] = False
    return _Durations(ends, constants[firsts], is_short)


def _samplers(model: Model, owners: Ints, durations: _Durations, buffers: Buffers) -> list[dict[str, Json]]:
    """One for each track, even where two are equal: clips then have the same list of channels, which packs well."""
    clips, stretched = model.clips, durations.stretched
    if not len(owners):
        return []
    starts, key_counts = clips.timeline_offsets[clips.timelines], clips.key_counts.astype(np.int64)
    spans = np.column_stack([clips.times[starts[stretched]], durations.ends[owners[stretched]]])
    starts[stretched], key_counts[stretched] = len(clips.times) + 2 * np.arange(len(stretched)), 2
    inputs = store_times(np.append(clips.times, spans), starts, key_counts, buffers)

    outputs, repeats = np.zeros_like(inputs), key_counts // clips.key_counts
    for path in TrackPath:
        if len(tracks := np.flatnonzero(clips.paths == path.value)):
            runs = tracks.repeat(repeats[tracks])
            rows = run_indices(model.value_offsets[runs], model.value_counts[runs])
            counts = model.value_counts[tracks] * repeats[tracks]
            outputs[tracks] = store_values(path, clips.values(path), rows, counts, buffers)
    columns = zip(inputs.tolist(), outputs.tolist(), clips.interpolations.tolist(), strict=True)
    return [{"input": times, "output": values, **_INTERPOLATIONS[kind]} for times, values, kind in columns]


def _still_sampler(end: float, buffers: Buffers) -> dict[str, Json]:
    times = as_they_are(np.unique(np.array([0, end], np.float32)))
    zeros = as_they_are(np.zeros((len(times.data), 3), np.float32))
    return {
        "input": buffers.accessor("times", times, bounded=times.data),
        "output": buffers.accessor(TrackPath.TRANSLATION.name, zeros),
    }
