"""The node hierarchy."""

from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...errors import ArtifactError
from ...layout import UNIT_ROTATION_SLACK
from ...model import Nodes
from ...records import Metadata
from ..faults import require
from ..sections import Sections
from .values import check_magnitude, check_near, check_range, squared_lengths


class Hierarchy(NamedTuple):
    """What follows from the parents. Index n, past the last node, stands above every root."""

    jumps: list[Ints]  # jumps[k][i] is the ancestor of i that is 2**k levels up.
    depths: Ints  # A root has depth 0.
    tops: Ints
    in_scene: Bools
    worlds: Floats  # float64 (n, 4, 4), at rest.

    def ancestors(self, nodes: Ints, levels: Ints) -> Ints:
        for bit, jump in enumerate(self.jumps):
            nodes = np.where(levels >> bit & 1, jump[nodes], nodes)
        return nodes


def read_nodes(sections: Sections, meta: Metadata) -> tuple[Nodes, Hierarchy]:
    count = len(meta.node_names)
    parents, meshes = np.ascontiguousarray(sections.take("NODE", count).T)
    check_range(parents, -1, count, "a node's parent")
    check_range(meshes, -1, len(meta.meshes), "a node's mesh")
    require(all(0 <= node < count for node in meta.node_extras), "extras belong to no node", "ARTIFACT_INDEX")
    transforms = sections.take("NTRS", count)
    check_magnitude(transforms, "node transforms")
    translations, rotations, scales = transforms[:, :3].copy(), transforms[:, 3:7].copy(), transforms[:, 7:].copy()
    message = "a node's rotation is not a unit quaternion"
    check_near(squared_lengths(rotations), 1, UNIT_ROTATION_SLACK, message, "ROTATION_NON_UNIT")
    targets = np.array([mesh.target_count for mesh in meta.meshes] + [0], np.int64)
    morph_weights = sections.take("NWGT", int(targets[meshes].sum()))[:, 0]
    check_magnitude(morph_weights, "morph weights")
    roots = sections.take("ROOT", sections.row_count("ROOT", count))[:, 0]
    check_range(roots, 0, count, "a scene root")
    require(len(set(roots.tolist())) == len(roots), "the scene lists a root twice", "DUPLICATE_ELEMENTS")
    require((parents[roots] < 0).all(), "a scene root has a parent", "SCENE_NON_ROOT_NODE")
    nodes = Nodes(
        parents, meshes, translations, rotations, scales, morph_weights, roots, meta.node_names, meta.node_extras
    )
    hierarchy = _climb(nodes)
    require(hierarchy.in_scene[meshes >= 0].all(), "a node outside the scene has a mesh")
    check_magnitude(hierarchy.worlds, "rest world matrices")
    return nodes, hierarchy


def _climb(nodes: Nodes) -> Hierarchy:
    count = len(nodes)
    jump = np.append(np.where(nodes.parents < 0, count, nodes.parents), count)
    depths = (jump < count).astype(np.int64)
    tops = np.where(jump < count, jump, np.arange(count + 1))
    worlds = np.concatenate([_local_matrices(nodes), np.eye(4)[None]])
    jumps: list[Ints] = []
    while np.count_nonzero(jump < count):
        if len(jumps) > count.bit_length():
            raise ArtifactError("NODE_LOOP", f"node {np.argmax(jump < count)} is in or below a cycle")
        jumps.append(jump)
        worlds, depths, tops, jump = worlds[jump] @ worlds, depths + depths[jump], tops[tops], jump[jump]
    is_root = np.zeros(count + 1, np.bool_)
    is_root[nodes.roots] = True
    return Hierarchy(jumps, depths, tops, is_root[tops[:count]], worlds[:count])


def _local_matrices(nodes: Nodes) -> Floats:
    """R = I + 2wK + 2K², where K is the cross-product matrix of the unit quaternion's vector part."""
    q = nodes.rotations.astype(np.float64)
    q /= np.sqrt(np.square(q).sum(axis=1, keepdims=True))
    cross = np.zeros((len(q), 3, 3))
    cross[:, [2, 0, 1], [1, 2, 0]] = q[:, :3]
    cross -= cross.transpose(0, 2, 1).copy()
    matrices = np.zeros((len(q), 4, 4))
    matrices[:, :3, :3] = (np.eye(3) + 2 * (q[:, 3, None, None] * cross + cross @ cross)) * nodes.scales[:, None, :]
    matrices[:, :3, 3] = nodes.translations
    matrices[:, 3, 3] = 1
    return matrices
