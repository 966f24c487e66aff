"""Channels that each point at one morph weight. Those of a node become one track, with the keys of them all."""

from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats
from ...formats.edit import Track, put_tracks
from ...formats.findings import Finding, warning
from ...formats.model import Interpolation, Model, TrackPath
from ..curves import hermite, parted
from ..errors import EXPORT_AGAIN, Refusal, breach, check_reference, label, noting
from .accessors import Accessors, as_floats
from .schema import Animation, Document, PointedTarget, Sampler

_INSTANT = 1e-20  # Seconds. A repeated key at 0 s leaves such a gap, across which no slope would fit a float32.


class _Curve(NamedTuple):
    kind: Interpolation
    times: Floats
    keys: Floats  # (1 or 3 parts, times)

    def equals(self, other: "_Curve") -> bool:
        same_keys = np.array_equal(self.times, other.times) and np.array_equal(self.keys, other.keys)
        return self.kind is other.kind and same_keys


def with_single_weights(model: Model, document: Document, accessors: Accessors, findings: list[Finding]) -> Model:
    tracks = []
    for index, clip in enumerate(document.animations):
        for node, curves in _curves_of(model, index, clip, accessors, findings).items():
            rest = model.nodes.morph_weights[slice(*model.morph_weight_offsets[node : node + 2])]
            keys = sum(len(curve.times) for curve in curves.values())
            accessors.views.spend(2 * keys * 3 * len(rest) * 8, f"/animations/{index}")
            kind, times, values = _merged(curves, rest)
            if np.abs(values).max() > np.finfo(np.float32).max:
                message = f"the morph weights of {label('clip', index, clip.name)} change too fast for a float32"
                raise Refusal("NUMERIC_BUDGET", f"/animations/{index}", message)
            tracks.append(Track(index, node, TrackPath.WEIGHTS, kind, times, values))
    return put_tracks(model, tracks)


def _curves_of(
    model: Model, index: int, clip: Animation, accessors: Accessors, findings: list[Finding]
) -> dict[int, dict[int, _Curve]]:
    """By node and then by morph target."""
    own = model.clips.tracks(index)
    whole = set(model.clips.nodes[own][model.clips.paths[own] == TrackPath.WEIGHTS.value].tolist())
    curves: dict[int, dict[int, _Curve]] = {}
    for place, channel in enumerate(clip.channels):
        target, pointer = channel.target, f"/animations/{index}/channels/{place}"
        if not isinstance(target, PointedTarget) or target.morph < 0 or channel.sampler >= len(clip.samplers):
            continue
        with noting(findings):
            check_reference(target.node, model.provenance.source_nodes, pointer, "node")
            node = label("node", target.node, model.nodes.names[target.node])
            subject = f"in {label('clip', index, clip.name)}, the track of morph weight {target.morph} of {node}"
            if target.morph >= model.target_counts[target.node]:
                code, hint = "ANIMATION_CHANNEL_TARGET_NODE_WEIGHTS_NO_MORPHS", "Export the shape keys too."
                message = f"{subject} has no drawn morph target to drive, and is left out"
                findings.append(warning(code, pointer, message, hint))
                continue
            curve = _read(clip.samplers[channel.sampler], accessors, pointer, subject)
            first, code = curves.get(target.node, {}).get(target.morph), "ANIMATION_DUPLICATE_TARGETS"
            if first is None and target.node not in whole:
                curves.setdefault(target.node, {})[target.morph] = curve
            elif first is not None and first.equals(curve):
                message = f"{subject} is listed twice; the copy is left out"
                findings.append(warning(code, pointer, message, EXPORT_AGAIN))
            else:
                message, change = f"{subject} drives what another channel does", "this one is left out"
                findings.append(breach(code, pointer, message, change))
    return curves


def _read(sampler: Sampler, accessors: Accessors, pointer: str, subject: str) -> _Curve:
    """The times are checked with those of every other channel."""
    kind, read = Interpolation[sampler.interpolation], []
    for accessor in (sampler.input, sampler.output):
        accessors.check(accessor, pointer)
        read.append(as_floats(accessors.rows(accessor), accessors.records[accessor].normalized))
    times, values, parts = read[0][:, 0], read[1], 3 if kind is Interpolation.CUBICSPLINE else 1
    if values.shape != (len(times) * parts, 1):
        message = f"{subject} has {values.size:,} values where its keys call for {len(times) * parts:,}"
        raise Refusal("ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_COUNT", pointer, message)
    if not np.isfinite(values).all():
        raise Refusal("ACCESSOR_INVALID_FLOAT", pointer, f"{subject} has NaN or infinite values")
    return _Curve(kind, parted(times, np.array([0, len(times)])), values.reshape(-1, parts).T.astype(np.float64))


def _merged(curves: dict[int, _Curve], rest: Floats) -> tuple[Interpolation, Floats, Floats]:
    """Curves of different kinds become cubic, which can follow each: a step then lasts the least step of a float32."""
    kinds = {curve.kind for curve in curves.values()}
    kind = kinds.pop() if len(kinds) == 1 else Interpolation.CUBICSPLINE
    stepped = [curve for curve in curves.values() if curve.kind is Interpolation.STEP and curve.kind is not kind]
    before_steps = [np.nextafter(curve.times[1:], np.float32(-np.inf)) for curve in stepped]
    times = np.unique(np.concatenate([*(curve.times for curve in curves.values()), *before_steps])).astype(np.float64)
    keys = np.zeros((len(times), 3, len(rest)))
    keys[:, 1] = rest
    for morph, curve in curves.items():
        keys[:, 0, morph] = _sampled(curve, times, arriving=True)[1]
        keys[:, 1, morph], keys[:, 2, morph] = _sampled(curve, times, arriving=False)
    jumps = np.flatnonzero(np.diff(times) < _INSTANT)
    keys[jumps, 2] = keys[jumps + 1, 0] = 0
    if kind is Interpolation.CUBICSPLINE and len(times) > 1:
        return kind, times, keys
    return Interpolation.LINEAR if len(times) == 1 else kind, times, keys[:, 1]


def _sampled(curve: _Curve, seconds: Floats, *, arriving: bool) -> tuple[Floats, Floats]:
    """Values and slopes. At a key, the slope is that before it if `arriving`, and else that after it."""
    times = curve.times.astype(np.float64)
    following = times.searchsorted(seconds, "left" if arriving else "right")
    before, after = (following - 1).clip(0), following.clip(0, len(times) - 1)
    spans = np.where(after > before, times[after] - times[before], 1)
    shares = (seconds - times[before]) / spans * (after > before)
    if curve.kind is Interpolation.CUBICSPLINE:
        values, slopes = hermite(curve.keys[:, before], curve.keys[:, after], spans, shares)
        return values, slopes * (after > before)
    changes = (curve.keys[0, after] - curve.keys[0, before]) * (curve.kind is Interpolation.LINEAR)
    return curve.keys[0, before] + shares * changes, changes / spans
