"""An artifact may lack a node that has no mesh, no weight and no kept node at or below it."""

import re
from dataclasses import replace
from functools import cache

import msgspec
import numpy as np

from ...formats.arrays import Bools, Ints
from ...formats.findings import Finding, error
from ...formats.model import Model
from ..compare.hints import REPORT
from ..compare.trials import named
from ..reference.clips import Clip
from ..reference.hierarchy import Hierarchy
from ..reference.source import Skin, Source
from .homes import node_origins


def without_idle_nodes(source: Source, model: Model, findings: list[Finding]) -> Source:
    hierarchy, origins = source.hierarchy, node_origins(model)[: model.provenance.source_nodes]
    kept = np.isin(np.arange(len(hierarchy)), origins)
    if kept.all() or not np.array_equal(np.flatnonzero(kept), origins):
        return source  # If the artifact's list makes no sense, the counts differ or the nodes do.
    if (missed := np.flatnonzero(_needed(source, kept) & ~kept)).size:
        name = hierarchy.names[missed[0]]
        message = f"the artifact lacks {named('node', missed[0], name)}, which moves something or was to be kept"
        findings.append(
            error("VERIFY_STRUCTURE", f"/nodes/{missed[0]}", message, REPORT, count=len(missed), name=name or "")
        )
        return source
    places = np.append(np.where(kept, kept.cumsum() - 1, -1), -1)

    @cache
    def renumbered(skin: Skin | None) -> Skin | None:
        """Any node will do for a joint without weight."""
        return skin and Skin(places[skin.joints].clip(0), skin.inverse_binds)

    return replace(
        source,
        hierarchy=_thinned(hierarchy, origins, places),
        in_scene=source.in_scene[origins],
        draws=[replace(draw, node=int(places[draw.node]), skin=renumbered(draw.skin)) for draw in source.draws],
        morph_weights={int(places[node]): weights for node, weights in source.morph_weights.items()},
        clips=[_thinned_clip(clip, places) for clip in source.clips],
        dropped_clips=[_thinned_clip(clip, places) for clip in source.dropped_clips],
        labels=source.labels | {"nodes": [source.labels["nodes"][node] for node in origins.tolist()]},
        kept_nodes=places[list(source.kept_nodes)].tolist(),
    )


def with_source_pointer(finding: Finding, source: Source, model: Model) -> Finding:
    """For a finding about the thinned reference, whose nodes are numbered as the artifact's."""
    origins, found = model.provenance.node_sources, re.match(r"/nodes/(\d+)", finding.pointer)
    if not found or len(source.hierarchy) != len(origins) or int(found[1]) >= len(origins):
        return finding
    return msgspec.structs.replace(finding, pointer=f"/nodes/{origins[int(found[1])]}{finding.pointer[found.end() :]}")


def _needed(source: Source, kept: Bools) -> Bools:
    hierarchy, needed = source.hierarchy, np.zeros(len(kept), bool)
    needed[list(source.kept_nodes)] = True
    needed[hierarchy.parents[kept & (hierarchy.parents >= 0)]] = True
    for draw in source.draws:
        needed[draw.node] = True
        if draw.skin is not None and (influences := draw.primitive.influences) is not None:
            needed[draw.skin.joints[influences.joints[influences.weights > 0]]] = True
    return needed if source.draws else np.ones_like(needed)


def _thinned(hierarchy: Hierarchy, origins: Ints, places: Ints) -> Hierarchy:
    levels = [places[level][places[level] >= 0] for level in hierarchy.levels]
    return Hierarchy(
        [hierarchy.names[node] for node in origins.tolist()],
        places[hierarchy.parents[origins]],
        [level for level in levels if len(level)],
        hierarchy.has_mesh[origins],
        hierarchy.is_matrix[origins],
        hierarchy.translations[origins],
        hierarchy.rotations[origins],
        hierarchy.scales[origins],
    )


def _thinned_clip(clip: Clip, places: Ints) -> Clip:
    tracks = []
    for group in clip.tracks:
        if (stays := places[group.nodes] >= 0).any():
            tracks.append(replace(group, nodes=places[group.nodes[stays]], values=group.values[..., stays, :]))
    return replace(clip, tracks=tuple(tracks))
