"""The node hierarchy."""

from typing import NamedTuple

import numpy as np

from ....native.reader.stored_nodes import check_stored_nodes
from ...arrays import Floats, Ints
from ...layout import UNIT_ROTATION_SLACK
from ...limits import MAX_MAGNITUDE
from ...model import Nodes
from ...records import Metadata
from ..faults import check_range, number_faults, refuse, require
from ..sections import Sections

_FAULTS = {
    **number_faults(transforms="node transforms", morph_weights="morph weights", worlds="rest world matrices"),
    "rotation_not_unit": ("ROTATION_NON_UNIT", "a node's rotation is not a unit quaternion"),
    "root_unknown": ("ARTIFACT_INDEX", "a scene root is outside 0 to {last_node}"),
    "root_twice": ("DUPLICATE_ELEMENTS", "the scene lists a root twice"),
    "root_has_parent": ("SCENE_NON_ROOT_NODE", "a scene root has a parent"),
    "cycle": ("NODE_LOOP", "node {order[0]} is in or below a cycle"),
    "mesh_outside_scene": ("ARTIFACT_MALFORMED", "a node outside the scene has a mesh"),
}


class Hierarchy(NamedTuple):
    """What follows from the node tables, for each node."""

    worlds: Floats  # float64 (n, 3, 4), at rest.
    places: Ints  # (n, 4) TreePlace, of stored_nodes.h.
    target_counts: Ints


def read_nodes(sections: Sections, meta: Metadata) -> tuple[Nodes, Hierarchy]:
    count = len(meta.node_names)
    links = sections.take("NODE", count).T.copy()
    parents, meshes = links[0], links[1]
    check_range(parents, -1, count, "a node's parent")
    check_range(meshes, -1, len(meta.meshes), "a node's mesh")
    require(all(0 <= node < count for node in meta.node_extras), "extras belong to no node", "ARTIFACT_INDEX")
    transforms = sections.take("NTRS", count)
    target_counts = np.array([mesh.target_count for mesh in meta.meshes] + [0], np.int32).take(meshes)
    morph_weights = sections.take("NWGT", int(target_counts.sum(dtype=np.int64)))[:, 0]
    roots = sections.take("ROOT", sections.row_count("ROOT", count))[:, 0]
    worlds, places, order, fault = check_stored_nodes(
        parents=parents,
        meshes=meshes,
        transforms=transforms,
        morph_weights=morph_weights,
        scene_roots=roots,
        max_magnitude=MAX_MAGNITUDE,
        rotation_slack=UNIT_ROTATION_SLACK,
    )
    refuse(fault, _FAULTS, last_node=count - 1, order=order)
    translations, rotations, scales = transforms[:, :3].copy(), transforms[:, 3:7].copy(), transforms[:, 7:].copy()
    nodes = Nodes(
        parents, meshes, translations, rotations, scales, morph_weights, roots, meta.node_names, meta.node_extras
    )
    return nodes, Hierarchy(worlds, places, target_counts)
