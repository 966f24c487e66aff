"""Drops the nodes that move nothing: those with no mesh and no weighted joint at or below them."""

import msgspec
import numpy as np

from ...formats.arrays import Bools, Ints
from ...formats.edit import select_nodes
from ...formats.model import Model, Skins
from ...formats.replacing import replace
from ...native.runtime.tree import Tree
from ...runtime.pruned import carrying_nodes


def drop_idle_nodes(model: Model, wanted: Bools) -> tuple[Model, Ints]:
    """Needs the rest data. The `wanted` nodes stay. Also returns the nodes that went."""
    needed = carrying_nodes(model) | wanted
    needed[model.skins.joints[_in_skins_that_share_vertices(model)]] = True
    kept = Tree(model.nodes.parents).at_or_above(np.flatnonzero(needed))
    if kept.all() or not len(model.draws):  # A bare rig, or a file of clips, is nothing but its nodes.
        return model, np.zeros(0, np.intp)
    gone, names = np.flatnonzero(~kept), model.nodes.names
    animated = set(model.clips.nodes.tolist())
    animated.update(node for clip in model.clips.records for nodes in clip.rest_tracks for node in nodes)
    provenance = msgspec.structs.replace(
        model.provenance,
        pruned_nodes=tuple(name for node in gone.tolist() if (name := names[node]) and node not in animated),
        pruned_animated_nodes=tuple(name for node in gone.tolist() if (name := names[node]) and node in animated),
    )
    model = _with_joints(replace(model, provenance=provenance), kept[model.skins.joints])
    return select_nodes(model, kept).model, gone


def without_unweighted_joints(model: Model) -> Model:
    """Needs the rest data. Their nodes stay."""
    return _with_joints(
        model, np.isfinite(model.skins.influence_bounds[:, 0, 0]) | _in_skins_that_share_vertices(model)
    )


def _in_skins_that_share_vertices(model: Model) -> Bools:
    """For each joint. Such skins cannot number their joints anew, each in its own way."""
    draws = model.draws
    primitives, skins = np.unique(np.stack([draws.primitives, draws.skins])[:, draws.skins >= 0], axis=1)
    sharing = np.zeros(len(model.skins), np.bool_)
    sharing[skins[np.bincount(primitives)[primitives] > 1]] = True
    return sharing.repeat(np.diff(model.skins.offsets))


def _with_joints(model: Model, kept: Bools) -> Model:
    """Those that go have no weight."""
    geometry, skins, draws = model.geometry, model.skins, model.draws
    if kept.all() or geometry.joints is None:
        return model
    lanes, records = geometry.joints.copy(), []
    for number, skin in enumerate(skins.records):
        own = kept[skins.span(number)]
        records.append(msgspec.structs.replace(skin, joint_count=int(own.sum())))
        places = (own.cumsum() - 1).clip(0)  # A lane without weight goes on naming place 0.
        for primitive in np.unique(draws.primitives[draws.skins == number]).tolist():
            rows = geometry.primitives.vertices(primitive)
            lanes[rows] = places[geometry.joints[rows]]
    fewer = Skins(records, skins.joints[kept], skins.inverse_binds[kept], skins.influence_bounds[kept])
    return replace(model, skins=fewer, geometry=replace(geometry, joints=lanes))
