"""What a pruned model remembers of its source, so that clips pass between it and other models as they did before."""

import msgspec
import numpy as np

from ..formats.arrays import Bools, Floats, Ints
from ..formats.edit import Track, put_tracks
from ..formats.model import Interpolation, Model, TrackPath
from ..formats.replacing import replace
from ..native.runtime.tree import Tree


def carrying_nodes(model: Model) -> Bools:
    """Those with a mesh or a weighted joint at or below them. Needs the rest data."""
    weighted = model.skins.joints[np.isfinite(model.skins.influence_bounds[:, 0, 0])]
    return Tree(model.nodes.parents).at_or_above(np.append(model.draws.nodes, weighted))


def own_joints(model: Model) -> Ints:
    """The nodes that are joints in the source: all but those that --merge-draws made of rigid parts."""
    skins = model.skins
    ends = skins.offsets[1:] - [skin.added_joints for skin in skins.records]
    return skins.joints[np.arange(len(skins.joints)) < ends.repeat(np.diff(skins.offsets))]


def with_rest_tracks(model: Model) -> Model:
    """With the tracks that --prune left out. On another rig they do more than repeat the rest pose."""
    records = model.clips.records
    if not any(record.rest_tracks for record in records):
        return model
    nodes, start = model.nodes, np.zeros(1, np.float32)
    rest = (
        nodes.translations,
        nodes.rotations,
        nodes.scales,
        np.split(nodes.morph_weights, model.morph_weight_offsets[1:]),
    )
    tracks = [
        Track(clip, node, path, Interpolation.LINEAR, start, rest[path][node])
        for clip, record in enumerate(records)
        for path, listed in enumerate(record.rest_tracks)
        for node in listed
        if len(rest[path][node])
    ]
    plain = [msgspec.structs.replace(record, rest_tracks=()) for record in records]
    return put_tracks(replace(model, clips=replace(model.clips, records=plain)), tracks)


def source_target_counts(model: Model) -> Ints:
    """How many morph targets each node had before --prune. One more entry at the end is 0, for node -1."""
    counts: Ints = np.array([*(mesh.target_count + len(mesh.dropped_targets) for mesh in model.meshes), 0])
    return counts.take(np.append(model.nodes.meshes, -1))


def _source_targets(model: Model, node: int) -> Ints:
    """The index in the source of each morph target of a node with a mesh."""
    mesh = model.meshes[model.nodes.meshes[node]]
    return np.delete(np.arange(mesh.target_count + len(mesh.dropped_targets)), list(mesh.dropped_targets))


def weights_for(rig: Model, donor: Model, partners: Ints) -> Floats:
    """The donor's morph keys, for the targets that the rig has. `partners` has the rig's node for each track."""
    if not any(mesh.dropped_targets for mesh in (*rig.meshes, *donor.meshes)):
        return donor.clips.weights
    pieces, counts = [donor.clips.weights[:0]], source_target_counts(donor)
    for track in np.flatnonzero(donor.clips.paths == TrackPath.WEIGHTS.value).tolist():
        node, start = donor.clips.nodes[track], donor.value_offsets[track]
        keys = donor.clips.weights[start : start + donor.value_counts[track]].reshape(-1, donor.target_counts[node])
        whole = np.zeros((len(keys), counts[node]), np.float32)
        whole[:, _source_targets(donor, node)] = keys
        pieces.append(whole[:, _source_targets(rig, partners[track])].ravel())
    return np.concatenate(pieces)


def nodes_with_lost_motion(rig: Model, donor: Model, partners: Ints) -> list[int]:
    """The rig's nodes that the donor's clips would move, had it not been pruned. `partners` is by the donor's node."""
    animated, lost = set(donor.provenance.pruned_animated_nodes), []
    if animated:
        alone = np.setdiff1d(np.flatnonzero(carrying_nodes(rig)), partners)
        lost += [node for node in alone.tolist() if rig.nodes.names[node] in animated]
    ours, theirs = source_target_counts(rig), source_target_counts(donor)
    for node in np.flatnonzero((theirs[:-1] > 0) & (theirs[:-1] == ours[partners])).tolist():
        if np.isin(donor.meshes[donor.nodes.meshes[node]].lost_weights, _source_targets(rig, partners[node])).any():
            lost.append(int(partners[node]))
    return lost
