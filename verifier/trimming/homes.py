"""Where in the artifact each draw of the source went, and which of them --keep-nodes protects."""

import numpy as np

from ...formats.arrays import Bools, Ints
from ...formats.model import Model
from ..reference.source import Source

Homes = dict[tuple[int, int], list[int]]  # The artifact's draws, by a node of the source and a place in its mesh.


def node_origins(model: Model) -> Ints:
    """The source's index of each node of the artifact; -1 for one that the compiler added."""
    provenance, origins = model.provenance, np.full(len(model.nodes), -1)
    origins[: provenance.source_nodes] = provenance.node_sources or range(provenance.source_nodes)
    return origins


def find_homes(source: Source, model: Model) -> Homes:
    """Every draw of the source has an entry, which is empty if the artifact does not draw it."""
    nodes, places = (
        node_origins(model)[model.draws.nodes],
        model.geometry.primitives.source_indices[model.draws.primitives],
    )
    made: Homes = {}
    for row, key in enumerate(zip(nodes.tolist(), places.tolist(), strict=True)):
        made.setdefault(key, []).append(row)
    hosts = {member: group[0] for group in model.provenance.merged_draws for member in group}
    keys = [(draw.node, draw.place) for draw in source.draws]
    return {key: made.get(hosts.get(key, key), []) for key in keys}


def spared_nodes(source: Source) -> Bools:
    """The named nodes, and what hangs below them with no joint on the way."""
    hierarchy = source.hierarchy
    spared, is_joint = np.zeros((2, len(hierarchy)), bool)
    spared[list(source.kept_nodes)] = True
    for skin in {draw.skin for draw in source.draws if draw.skin is not None}:
        is_joint[skin.joints] = True
    for level in hierarchy.levels[1:] if source.kept_nodes else ():
        parents = hierarchy.parents[level]
        spared[level] |= spared[parents] & ~is_joint[parents] & ~is_joint[level]
    return spared
