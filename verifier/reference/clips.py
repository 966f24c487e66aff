"""Animation clips, sampled as glTF defines them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.root_motion import RootPath
from .accessors import read_accessor
from .channels import Driven, driven_by
from .document import Document, Object, whole
from .errors import SourceError, reading
from .vectors import slerp, unit

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3, "weights": 1}


@dataclass(frozen=True, eq=False)
class Tracks:
    """The channels of a clip that share a path, an interpolation and their key times."""

    path: str
    interpolation: str
    nodes: Ints  # (n,)
    times: Floats  # (keys,)
    values: Floats  # (keys, n, width); for CUBICSPLINE (keys, 3, n, width): in-tangent, value, out-tangent.
    morph: int | None = None  # If they drive one morph weight alone.
    other_way: Bools | None = None  # (keys, n): the keys from which a rotation goes round by the longer arc.

    def sample(self, seconds: Floats) -> Floats:
        """(len(seconds), n, width). The first and the last key hold outside the keys' span."""
        last = len(self.times) - 1
        before = (np.searchsorted(self.times, seconds, side="right") - 1).clip(0, last)
        if self.interpolation == "STEP":
            return self.values.take(before, axis=0)
        after = np.minimum(before + 1, last)
        span = (self.times[after] - self.times[before])[:, None, None]
        t = ((seconds - self.times[before])[:, None, None] / np.where(span > 0, span, np.inf)).clip(0, 1)
        start, end = self.values[before], self.values[after]
        if self.interpolation == "LINEAR":
            other_way = False if self.other_way is None else self.other_way[before, :, None]
            return slerp(start, end, t, other_way) if self.path == "rotation" else (1 - t) * start + t * end
        values: Floats = (
            (2 * t**3 - 3 * t**2 + 1) * start[:, 1]
            + span * (t**3 - 2 * t**2 + t) * start[:, 2]
            + (3 * t**2 - 2 * t**3) * end[:, 1]
            + span * (t**3 - t**2) * end[:, 0]
        )
        return unit(values) if self.path == "rotation" else values


class InPlace(NamedTuple):
    """A request to keep a clip in place."""

    turn: bool
    holds_drawn: bool  # The file has meshes, so that those which stand still can be made to stay behind.
    path: RootPath | None = None  # What has been taken out.


@dataclass(frozen=True, eq=False)
class Clip:
    index: int  # In its file. After an edit, its place among a reference's clips may be another.
    name: str | None
    tracks: tuple[Tracks, ...]
    duration: float  # Seconds: the last key of any sampler, even one that drives nothing here.
    is_cut: bool = False  # From a take, whose keys before 0 s and after the duration it still has.
    in_place: InPlace | None = None

    @property
    def key_times(self) -> Floats:
        times = np.concatenate([np.zeros(0), *(tracks.times for tracks in self.tracks)])
        return np.unique(np.append(times, self.duration).clip(0, self.duration) if self.is_cut else times)


def _key_times(document: Document, accessor: object) -> Floats:
    """A repeated time means a jump, which is taken to last for the least step of a float32."""
    times = read_accessor(document, accessor, 1)[:, 0].copy()
    if not len(times) or not np.isfinite(times).all() or (times[1:] < times[:-1]).any():
        raise SourceError("the key times are missing or out of order")
    if (times[1:] == times[:-1]).any():
        for key in range(1, len(times)):
            times[key] = max(times[key], np.nextafter(np.float32(times[key - 1]), np.float32(np.inf)))
    return times


def _channel_values(document: Document, sampler: Object, path: str, keys: int, width: int) -> Floats:
    cubic = sampler.get("interpolation") == "CUBICSPLINE"
    values = read_accessor(document, sampler["output"], _WIDTHS[path])
    document.reserve(values.nbytes)
    if values.size != keys * width * (3 if cubic else 1):
        raise SourceError(f"{keys} key times do not fit {len(values)} values")
    return values.reshape((keys, 3, width) if cubic else (keys, width))


def _tracks(path: str, interpolation: str, morph: int | None, times: Floats, channels: dict[int, Floats]) -> Tracks:
    values = np.stack(list(channels.values()), axis=-2)
    if path == "rotation":
        keys = values[:, 1] if interpolation == "CUBICSPLINE" else values
        keys[...] = unit(keys)
    if not np.isfinite(values).all():
        raise SourceError("a key is not finite, or a rotation key is zero")
    return Tracks(path, interpolation, np.array(list(channels)), times, values, morph)


def _samplers(document: Document, animation: Object, copies: Mapping[int, range]) -> dict[Driven, Object]:
    """Of two channels that drive one thing, the first counts, and all weights of a node go before a single one."""
    samplers: dict[Driven, Object] = {}
    for channel in animation.get("channels", ()):
        if driven := driven_by(document, channel):
            for node in copies.get(driven.node, [driven.node]) if driven.path == "weights" else [driven.node]:
                own = driven if node == driven.node else driven._replace(node=node)
                samplers.setdefault(own, animation["samplers"][whole(channel["sampler"])])
    return {
        driven: sampler
        for driven, sampler in samplers.items()
        if driven.morph is None or driven._replace(morph=None) not in samplers
    }


def read_clip(document: Document, index: int, target_counts: dict[int, int], copies: Mapping[int, range] = {}) -> Clip:
    """`target_counts` has each drawn node's number of morph targets; weights of other nodes move nothing.

    `copies` are the nodes that take another's weights.
    """
    with reading(f"/animations/{index}"):
        animation = document.item("animations", index)
        timelines: dict[int, Floats] = {}
        groups: dict[tuple[str, str, int | None, int, int], dict[int, Floats]] = {}
        for (node, path, morph), sampler in _samplers(document, animation, copies).items():
            width = target_counts.get(node, 0) if path == "weights" else _WIDTHS[path]
            if width <= (morph or 0):
                continue
            timeline, width = sampler["input"], width if morph is None else 1
            if timeline not in timelines:
                timelines[timeline] = _key_times(document, timeline)
            kind = sampler["interpolation"] if sampler.get("interpolation") in ("STEP", "CUBICSPLINE") else "LINEAR"
            group = groups.setdefault((path, kind, morph, timeline, width), {})
            group[node] = _channel_values(document, sampler, path, len(timelines[timeline]), width)
        tracks = (_tracks(*key[:3], timelines[key[3]], group) for key, group in groups.items())
        for unused in {sampler["input"] for sampler in animation.get("samplers", ())} - timelines.keys():
            with suppress(SourceError):
                timelines[unused] = _key_times(document, unused)
        duration = max([0.0, *(float(times[-1]) for times in timelines.values())])
        return Clip(index, animation.get("name"), tuple(tracks), duration)
