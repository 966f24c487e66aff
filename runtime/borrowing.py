"""Moves the clips of one model onto the nodes of another, by name."""

from dataclasses import replace

import numpy as np

from ..formats.arrays import Ints
from ..formats.edit import select_tracks
from ..formats.model import Model, Nodes, TrackPath
from ..formats.root_motion import RootPath, root_paths, with_root_paths
from .errors import RigMismatchError
from .names import Names
from .pruned import nodes_with_lost_motion, own_joints, source_target_counts, weights_for, with_rest_tracks

_LISTED_JOINTS = 100  # In a message. The error's `joints` has them all.


def match_nodes(rig: Nodes, donor: Nodes) -> Ints:
    """For each node of the donor, the rig's node of the same name, or -1.

    Exporters give a bone and a mesh one name, so a shared name is settled by which node has a mesh, and then by the
    parent's name. Nodes that are still alike stay unmatched.
    """
    partners = np.full(len(donor), -1, np.int32)
    candidates = Names("node", rig.names).owners
    for name, bearers in Names("node", donor.names).owners.items():
        for traits in range(3):
            ours, theirs = _singles(rig, candidates.get(name, []), traits), _singles(donor, bearers, traits)
            for key in ours.keys() & theirs.keys():
                partners[theirs[key]] = ours[key]
        # --merge-draws takes the meshes from their nodes, so for what is left the parent's name alone decides.
        if alone := [node for node in bearers if partners[node] < 0]:
            free = [node for node in candidates.get(name, []) if node not in partners[bearers]]
            ours, theirs = _singles(rig, free, 2, meshes=False), _singles(donor, alone, 2, meshes=False)
            for key in ours.keys() & theirs.keys():
                partners[theirs[key]] = ours[key]
    return partners


def _singles(nodes: Nodes, bearers: list[int], traits: int, *, meshes: bool = True) -> dict[object, int]:
    """Those of the nodes that the first few traits tell from all the others."""
    groups: dict[object, list[int]] = {}
    for node in bearers:
        parent = nodes.parents[node]
        key = (meshes and bool(nodes.meshes[node] >= 0), nodes.names[parent] if parent >= 0 else None)
        groups.setdefault(key[:traits], []).append(node)
    return {key: group[0] for key, group in groups.items() if len(group) == 1}


def check_rigs_match(rig: Model, donor: Model) -> None:
    """Raise RigMismatchError unless the rig's joints and the donor's animated joints all have partners."""
    partners, clips = match_nodes(rig.nodes, donor.nodes), with_rest_tracks(donor).clips
    # A file of clips alone has no skin to say what its joints are, so any moving node without a mesh counts as one.
    is_joint = np.isin(clips.nodes, own_joints(donor))
    is_joint |= (clips.key_counts > 1) & (donor.nodes.meshes[clips.nodes] < 0)
    driven = np.unique(clips.nodes[is_joint])
    stray = _not_pruned_from(rig, donor.nodes, driven[partners[driven] < 0])
    if len(clips.nodes) and (partners[clips.nodes] < 0).all():
        stray = np.unique(clips.nodes) if not stray.size else stray
    sides = {
        "the clips move": joint_labels(donor.nodes, stray),
        "the rig has": joint_labels(
            rig.nodes, _not_pruned_from(donor, rig.nodes, np.setdiff1d(own_joints(rig), partners))
        ),
    }
    faults = [f"{side} {listed_joints(joints)}" for side, joints in sides.items() if joints]
    if faults:
        message = f"these joints have no single partner of the same name: {'; '.join(faults)}"
        raise RigMismatchError(message, tuple(dict.fromkeys(joint for joints in sides.values() for joint in joints)))
    if lost := joint_labels(rig.nodes, np.array(nodes_with_lost_motion(rig, donor, partners), np.intp)):
        message = f"pruning has taken from the clips their motion of {listed_joints(lost)}, which this rig needs"
        raise RigMismatchError(f"{message}: compile the clips' file with --keep-nodes for them", tuple(lost))


def _not_pruned_from(other: Model, nodes: Nodes, chosen: Ints) -> Ints:
    """A node that moved nothing in the other model, and was left out of it for that, is no mismatch."""
    pruned = {*other.provenance.pruned_nodes, *other.provenance.pruned_animated_nodes}
    return np.array([node for node in chosen.tolist() if nodes.names[node] not in pruned], np.intp)


def joint_labels(nodes: Nodes, chosen: Ints) -> list[str]:
    return [nodes.names[node] or f"unnamed node {node}" for node in chosen.tolist()]


def listed_joints(joints: list[str]) -> str:
    more = len(joints) - _LISTED_JOINTS
    return ", ".join(map(repr, joints[:_LISTED_JOINTS])) + (f" and {more} more" if more > 0 else "")


def borrow_clips(rig: Model, donor: Model) -> Model:
    """The rig with the donor's clips in place of its own.

    Tracks without a partner are left out, as are morph tracks whose partner has another number of targets.
    Targets are counted as in the two sources, whatever --prune has left of them.
    """
    donor = with_rest_tracks(donor)
    clips = donor.clips
    nodes = match_nodes(rig.nodes, donor.nodes)[clips.nodes]
    same_targets = source_target_counts(rig)[nodes] == source_target_counts(donor)[clips.nodes]
    same_targets &= np.append(rig.target_counts, 0)[nodes] > 0
    kept = np.flatnonzero((nodes >= 0) & ((clips.paths != TrackPath.WEIGHTS) | same_targets))
    lent = select_tracks(donor, kept).model
    played = replace(rig, clips=replace(lent.clips, nodes=nodes[kept], weights=weights_for(rig, lent, nodes[kept])))
    return with_root_paths(played, _root_paths_for(rig, donor))


def _root_paths_for(rig: Model, donor: Model) -> dict[int, RootPath]:
    """Tracks are in the units of the source, so a path goes with them from the donor's unit scale to the rig's."""
    scale = rig.provenance.unit_scale / donor.provenance.unit_scale
    return {clip: path._replace(x=path.x * scale, z=path.z * scale) for clip, path in root_paths(donor).items()}
