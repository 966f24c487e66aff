"""Primitives and draws."""

import numpy as np

from ....native.reader.stored_layout import StoredLayout, stored_layout
from ....native.reader.stored_tables import check_stored_draws, check_stored_primitives
from ... import limits
from ...arrays import offsets_of
from ...model import Draws, Nodes, Primitives
from ...records import Metadata
from ..faults import refuse, require
from ..sections import Sections

_FAULTS = {
    "mesh_unknown": ("ARTIFACT_INDEX", "a primitive's mesh is outside 0 to {last_mesh}"),
    "material_unknown": ("ARTIFACT_INDEX", "a primitive's material is outside -1 to {last_material}"),
    "primitives_unordered": ("ARTIFACT_MALFORMED", "primitives are not grouped in mesh order"),
    "mesh_empty": ("ARTIFACT_MALFORMED", "a mesh has no primitive"),
    "attribute_unknown": ("ARTIFACT_MALFORMED", "a primitive has unknown attribute bits"),
    "primitive_empty": ("ARTIFACT_MALFORMED", "a primitive is empty or has no source"),
    "targets_differ": ("ARTIFACT_MALFORMED", "a primitive and its mesh differ in their morph targets"),
    "mesh_unheld": ("ARTIFACT_MALFORMED", "a mesh belongs to no node"),
    "draws_unlisted": ("ARTIFACT_INDEX", "the draws are not each node's primitives in order"),
    "skin_unknown": ("ARTIFACT_INDEX", "a draw's skin is outside -1 to {last_skin}"),
    "too_much_drawn": ("RESOURCE_LIMIT", "the draws multiply the meshes past the limit"),
    "influences_differ": (
        "NODE_SKIN_WITH_NON_SKINNED_MESH",
        "the primitives with influences are not those that a skin draws",
    ),
}


def read_tables(sections: Sections, meta: Metadata, nodes: Nodes) -> tuple[Primitives, Draws]:
    columns = sections.take("PRIM", sections.row_count("PRIM", limits.MAX_DRAWS)).T.copy()
    mesh_offsets, needed, _, fault = check_stored_primitives(
        primitive_columns=columns,
        mesh_targets=np.array([mesh.target_count for mesh in meta.meshes], np.int32),
        node_meshes=nodes.meshes,
        materials=len(meta.materials),
    )
    refuse(fault, _FAULTS, last_mesh=len(meta.meshes) - 1, last_material=len(meta.materials) - 1)
    owned = all(0 <= at < columns.shape[1] for at in meta.primitive_extras)
    require(owned, "extras belong to no primitive", "ARTIFACT_INDEX")

    total = int(needed[0])
    require(total <= limits.MAX_DRAWS, f"there are {total:,} draws", "RESOURCE_LIMIT")
    draw_columns = sections.take("DRAW", total).T.copy()
    _, fault = check_stored_draws(
        draw_columns=draw_columns,
        primitive_columns=columns,
        mesh_offsets=mesh_offsets,
        node_meshes=nodes.meshes,
        skins=len(meta.skins),
        max_vertices=limits.MAX_DRAWN_VERTICES,
        max_triangles=limits.MAX_DRAWN_TRIANGLES,
        max_deltas=limits.MAX_DRAWN_MORPH_DELTAS,
    )
    refuse(fault, _FAULTS, last_skin=len(meta.skins) - 1)
    meshes, materials, attributes, vertices, triangles, targets, sources = columns
    primitives = Primitives(meshes, materials, attributes, vertices, triangles, targets, sources, meta.primitive_extras)
    return primitives, Draws(*draw_columns)


def layout_of(meta: Metadata, primitives: Primitives, draws: Draws) -> StoredLayout:
    """The checked tables, as the later kernels take them."""
    skin_offsets = offsets_of([skin.joint_count for skin in meta.skins])
    return stored_layout(
        attributes=primitives.attributes,
        vertex_offsets=primitives.vertex_offsets,
        triangle_offsets=primitives.triangle_offsets,
        morph_offsets=primitives.morph_offsets,
        skin_offsets=skin_offsets,
        draw_nodes=draws.nodes,
        draw_primitives=draws.primitives,
        draw_skins=draws.skins,
        vertices=primitives.vertex_offsets[-1],
        triangles=primitives.triangle_offsets[-1],
        deltas=primitives.morph_offsets[-1],
        joints=skin_offsets[-1],
        nodes=len(meta.node_names),
    )
