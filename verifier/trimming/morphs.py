"""An artifact may lack a morph target whose deltas are all zero."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ...formats.arrays import Bools, Floats
from ...formats.model import Model
from ..reference.clips import Clip
from ..reference.labels import MorphNames
from ..reference.primitives import Primitive, is_stored, no_deltas
from ..reference.source import Source
from .homes import Homes

_DELTAS = ("morph_positions", "morph_normals", "morph_tangents")

Kept = tuple[int, ...]  # The targets that stay.


def without_empty_targets(source: Source, model: Model, homes: Homes, spared: Bools) -> Source:
    by_mesh = _kept_targets(source, model, homes, spared)
    by_node = {draw.node: by_mesh[draw.mesh] for draw in source.draws if draw.mesh in by_mesh}
    thinned = cache(_thinned_primitive)
    draws = [
        replace(draw, primitive=thinned(draw.primitive, by_mesh[draw.mesh])) if draw.mesh in by_mesh else draw
        for draw in source.draws
    ]
    weights = source.morph_weights | {node: source.morph_weights[node][list(kept)] for node, kept in by_node.items()}
    labels, names = list(source.labels["meshes"]), dict(source.morph_names)
    for mesh, kept in by_mesh.items():
        labels[mesh] = labels[mesh]._replace(extras=_thinned_extras(labels[mesh].extras, kept))
        given = names[mesh].names
        renamed = {new: given.get(old, str(old)) for new, old in enumerate(kept)} if given else {}
        names[mesh] = MorphNames(renamed, names[mesh].on_accessors)
    return replace(
        source,
        draws=draws,
        morph_weights={node: own for node, own in weights.items() if len(own)},
        clips=[_thinned_clip(clip, by_node) for clip in source.clips],
        labels=source.labels | {"meshes": labels},
        morph_names=names,
    )


def _kept_targets(source: Source, model: Model, homes: Homes, spared: Bools) -> dict[int, Kept]:
    """For each mesh of the source that the artifact says it has thinned."""
    idle: dict[int, set[int]] = {}
    counts = {}
    for draw in source.draws:
        if draw.node in source.morph_weights and (rows := homes[draw.node, draw.place]):
            counts[draw.mesh] = len(source.morph_weights[draw.node])
            said = model.meshes[model.nodes.meshes[model.draws.nodes[rows[0]]]].dropped_targets
            found = {target for target in said if target < counts[draw.mesh] and _is_empty(draw.primitive, target)}
            idle[draw.mesh] = set() if spared[draw.node] else idle.get(draw.mesh, found) & found
    return {mesh: tuple(sorted(set(range(counts[mesh])) - gone)) for mesh, gone in idle.items() if gone}


def _is_empty(primitive: Primitive, target: int) -> bool:
    """NaN stands where the source has no direction to be morphed."""
    return not any(np.nan_to_num(getattr(primitive, name)[target]).any() for name in _DELTAS)


def _thinned_primitive(primitive: Primitive, kept: Kept) -> Primitive:
    def thinned(deltas: Floats) -> Floats:
        return deltas[list(kept)] if is_stored(deltas) else no_deltas(len(kept), deltas.shape[1])

    arrays: dict[str, Any] = {name: thinned(getattr(primitive, name)) for name in _DELTAS}
    return replace(primitive, extras=_thinned_extras(primitive.extras, kept), **arrays)


def _thinned_extras(extras: Any, kept: Kept) -> Any:
    if not isinstance(extras, dict) or not isinstance(names := extras.get("targetNames"), list):
        return extras
    return extras | {"targetNames": [names[target] for target in kept if target < len(names)]}


def _thinned_clip(clip: Clip, by_node: dict[int, Kept]) -> Clip:
    tracks = []
    for group in clip.tracks:
        if group.path != "weights":
            tracks.append(group)
            continue
        for column, node in enumerate(group.nodes.tolist()):
            alone = replace(group, nodes=group.nodes[[column]], values=group.values[..., [column], :])
            if (kept := by_node.get(node)) is None:
                tracks.append(alone)
            elif group.morph is None and kept:
                tracks.append(replace(alone, values=alone.values[..., list(kept)]))
            elif group.morph in kept:
                tracks.append(replace(alone, morph=kept.index(group.morph)))
    return replace(clip, tracks=tuple(tracks))
