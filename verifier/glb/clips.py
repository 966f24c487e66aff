"""A GLB's animations as the clips of a model. Rotation keys stay as they are stored."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec
import numpy as np

from ...formats.arrays import Floats
from ...formats.model import Clips, Interpolation, Model, TrackPath
from ...formats.root_motion import RootPath, root_paths, with_root_paths
from ..reference.accessors import read_accessor
from ..reference.document import Document, Object
from ..reference.errors import SourceError, reading
from .draws import Drawn

_WIDTHS = (3, 4, 3, 1)  # For each TrackPath.
_ROOT_MOTION = "rootMotion"


class _Track(NamedTuple):
    node: int
    path: int
    interpolation: int
    timeline: int  # Accessors.
    output: int


def read_clips(
    document: Document, artifact: Model, drawn: list[Drawn], stand_ins: Mapping[int, list[int]]
) -> tuple[Clips, Mapping[str, bytes]]:
    """Also returns the optional sections. The reference has checked that each sampler's values fit its times."""
    animations = document.items("animations")
    if len(animations) != len(artifact.clips):
        raise SourceError(f"there are {len(animations)}, and the artifact has {len(artifact.clips)}", "/animations")
    owners = {node: each.owner for each in drawn for node in (each.draw.node, *stand_ins[each.draw.node])}
    records, tracks, moving, paths = [], list[_Track](), root_paths(artifact), {}
    for index, (animation, record) in enumerate(zip(animations, artifact.clips.records, strict=True)):
        with reading(f"/animations/{index}"):
            own, extras = _tracks(animation, owners, len(artifact.nodes)), animation.get("extras")
            if index in moving:
                paths[index], extras = _root_path(animation)
            end = max(float(_values(document, sampler["input"], 1)[-1, 0]) for sampler in animation["samplers"])
        changes = {"duration": end, "track_count": len(own), "name": animation.get("name"), "extras": extras}
        records.append(msgspec.structs.replace(record, **changes))
        tracks += own

    nodes, kinds, interpolations, inputs, _ = np.array(tracks, np.int32).reshape(-1, len(_Track._fields)).T.copy()
    accessors, timelines = np.unique(inputs, return_inverse=True)
    times = [_values(document, each, 1)[:, 0] for each in accessors.tolist()]
    if any((np.diff(each) <= 0).any() for each in times):
        raise SourceError("key times do not rise", "/animations")
    values = []
    for path, width in enumerate(_WIDTHS):
        rows = [_values(document, track.output, width) for track in tracks if track.path == path]
        values.append(np.concatenate([np.zeros((0, width), np.float32), *rows]))
    lengths = np.array([len(each) for each in times], np.int32)
    keys = np.concatenate([np.zeros(0, np.float32), *times])
    translations, rotations, scales, weights = values
    table = nodes, kinds, interpolations, timelines.astype(np.int32), lengths, keys
    clips = Clips(records, *table, translations, rotations, scales, weights[:, 0])
    return clips, with_root_paths(artifact, paths).optional_sections


def _values(document: Document, accessor: int, width: int) -> Floats:
    return read_accessor(document, accessor, width).astype(np.float32)


def _tracks(animation: Object, owners: Mapping[int, int], kept_nodes: int) -> list[_Track]:
    """`owners` has the artifact's node for each node that draws. All of one owner must have the same morph weights."""
    tracks: dict[tuple[int, int], _Track] = {}
    morphed = set()
    for channel in animation["channels"]:
        node, path = channel["target"]["node"], TrackPath[channel["target"]["path"].upper()]
        if path == TrackPath.WEIGHTS:
            morphed.add(node)
            node = owners[node]
        elif node >= kept_nodes:
            if node in owners:
                raise SourceError(f"it moves node {node}, which was added to draw a mesh")
            continue
        sampler = animation["samplers"][channel["sampler"]]
        track = _Track(
            node, path, Interpolation[sampler.get("interpolation", "LINEAR")], sampler["input"], sampler["output"]
        )
        if tracks.setdefault((node, path), track) != track:
            raise SourceError(f"two channels drive node {node} differently")
    if left := [node for node, owner in owners.items() if (owner, TrackPath.WEIGHTS) in tracks and node not in morphed]:
        raise SourceError(f"it morphs a mesh, but not the part of it at node {left[0]}")
    return list(tracks.values())


def _root_path(animation: Object) -> tuple[RootPath, Any]:
    """Also returns the animation's extras without it. Where those are no object, it is in the first sampler's."""
    extras = animation.get("extras")
    holder: Object = extras if isinstance(extras, dict) else animation["samplers"][0]["extras"]
    path = RootPath(*(np.array(holder[_ROOT_MOTION][name], np.float32) for name in RootPath._fields))
    return path, {key: value for key, value in holder.items() if key != _ROOT_MOTION} if holder is extras else extras
