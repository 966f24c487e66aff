"""Primitives, draws and vertex arrays."""

import numpy as np

from ... import limits
from ...arrays import Array, Bools, Floats, Ints
from ...layout import STORED_WEIGHT_SLACK, UNIT_VECTOR_SLACK
from ...model import Attribute, Draws, Geometry, Nodes, Primitives
from ...records import Metadata
from ..faults import require
from ..sections import Sections
from .values import check_finite, check_magnitude, check_near, check_range, squared_lengths

_ALL_ATTRIBUTES = sum(Attribute)
_CHUNK = 65_536  # Vertices checked at a time, which bounds the temporaries.


def read_primitives(sections: Sections, meta: Metadata) -> Primitives:
    table = sections.take("PRIM", sections.row_count("PRIM", limits.MAX_DRAWS))
    meshes, materials, attributes, vertices, triangles, targets, sources = np.ascontiguousarray(table.T)
    check_range(meshes, 0, len(meta.meshes), "a primitive's mesh")
    check_range(materials, -1, len(meta.materials), "a primitive's material")
    require((meshes[1:] >= meshes[:-1]).all(), "primitives are not grouped in mesh order")
    require(np.bincount(meshes, minlength=len(meta.meshes)).all(), "a mesh has no primitive")
    require(not (attributes & ~_ALL_ATTRIBUTES).any(), "a primitive has unknown attribute bits")
    require(((vertices > 0) & (triangles > 0) & (sources >= 0)).all(), "a primitive is empty or has no source")
    mesh_targets = np.array([mesh.target_count for mesh in meta.meshes], np.int64)
    require((targets == mesh_targets[meshes]).all(), "a primitive and its mesh differ in their morph targets")
    require(all(0 <= at < len(table) for at in meta.primitive_extras), "extras belong to no primitive")
    return Primitives(meshes, materials, attributes, vertices, triangles, targets, sources, meta.primitive_extras)


def read_draws(sections: Sections, meta: Metadata, nodes: Nodes, primitives: Primitives) -> Draws:
    holders = np.flatnonzero(nodes.meshes >= 0)
    held = nodes.meshes[holders]
    require(np.bincount(held, minlength=len(meta.meshes)).all(), "a mesh belongs to no node")
    counts = np.bincount(primitives.meshes, minlength=len(meta.meshes))[held]
    total = int(counts.sum())
    require(total <= limits.MAX_DRAWS, f"there are {total:,} draws", "RESOURCE_LIMIT")
    draw_nodes, drawn, skins = np.ascontiguousarray(sections.take("DRAW", total).T)
    expected = np.repeat(np.searchsorted(primitives.meshes, held) - (counts.cumsum() - counts), counts)
    listed = np.array_equal(draw_nodes, holders.repeat(counts)) and np.array_equal(drawn, expected + np.arange(total))
    require(listed, "the draws are not each node's primitives in order", "ARTIFACT_INDEX")
    check_range(skins, -1, len(meta.skins), "a draw's skin")
    vertices = primitives.vertex_counts[drawn].astype(np.int64)
    require(
        vertices.sum() <= limits.MAX_DRAWN_VERTICES
        and primitives.triangle_counts[drawn].sum(dtype=np.int64) <= limits.MAX_DRAWN_TRIANGLES
        and (vertices * primitives.target_counts[drawn]).sum() <= limits.MAX_DRAWN_MORPH_DELTAS,
        "the draws multiply the meshes past the limit",
        "RESOURCE_LIMIT",
    )
    skinned = np.bincount(drawn[skins >= 0], minlength=len(primitives)) > 0
    require(
        np.array_equal(skinned, _uses(primitives, Attribute.INFLUENCES)),
        "the primitives with influences are not those that a skin draws",
        "NODE_SKIN_WITH_NON_SKINNED_MESH",
    )
    return Draws(draw_nodes, drawn, skins)


def read_geometry(sections: Sections, primitives: Primitives) -> Geometry:
    vertices, deltas = int(primitives.vertex_offsets[-1]), int(primitives.morph_offsets[-1])
    used = int(np.bitwise_or.reduce(primitives.attributes))
    triangles = sections.take("INDX", int(primitives.triangle_offsets[-1]))
    _check_triangles(triangles, primitives)
    geometry = Geometry(
        primitives,
        triangles,
        positions=sections.take("POSN", vertices),
        normals=sections.take("NORM", vertices),
        tangents=sections.take_if(used & Attribute.TANGENTS, "TANG", vertices),
        uv0=sections.take_if(used & Attribute.UV0, "UV_0", vertices),
        uv1=sections.take_if(used & Attribute.UV1, "UV_1", vertices),
        colors=sections.take_if(used & Attribute.COLORS, "COLR", vertices),
        joints=sections.take_if(used & Attribute.INFLUENCES, "JNTS", vertices),
        weights=sections.take_if(used & Attribute.INFLUENCES, "WGTS", vertices),
        morph_positions=sections.take_if(deltas, "MPOS", deltas),
        morph_normals=sections.take_if("MNRM" in sections, "MNRM", deltas),
        morph_tangents=sections.take_if("MTAN" in sections, "MTAN", deltas),
    )
    _check_vertices(geometry)
    return geometry


def _uses(primitives: Primitives, attribute: Attribute) -> Bools:
    uses: Bools = primitives.attributes & attribute.value != 0
    return uses


def _check_triangles(triangles: Ints, primitives: Primitives) -> None:
    if not len(primitives):
        return
    corners = triangles.reshape(-1)
    highest = np.maximum.reduceat(corners, primitives.triangle_offsets[:-1] * 3)
    require((highest < primitives.vertex_counts).all(), "a triangle names a vertex past the end", "ARTIFACT_INDEX")
    # A vertex needs a corner, so this bounds the array below by what has already been decoded.
    require((primitives.vertex_counts <= 3 * primitives.triangle_counts.astype(np.int64)).all(), "a vertex is unused")
    used = np.zeros(primitives.vertex_offsets[-1], np.bool_)
    edges = (primitives.triangle_offsets * 3).tolist()
    for first, start, stop in zip(primitives.vertex_offsets.tolist(), edges, edges[1:], strict=False):
        for at in range(start, stop, _CHUNK):
            used[first:][corners[at : min(at + _CHUNK, stop)].astype(np.intp)] = True
    require(used.all(), "a vertex is unused")


def _check_vertices(geometry: Geometry) -> None:
    primitives = geometry.primitives
    check_magnitude(geometry.positions, "positions")
    check_magnitude(geometry.morph_positions, "morph positions")
    check_finite(geometry.morph_normals, "morph normals")
    check_finite(geometry.morph_tangents, "morph tangents")
    optional: list[tuple[str, Attribute, Array | None]] = [
        ("tangents", Attribute.TANGENTS, geometry.tangents),
        ("UVs", Attribute.UV0, geometry.uv0),
        ("second UVs", Attribute.UV1, geometry.uv1),
        ("colours", Attribute.COLORS, geometry.colors),
        ("weights", Attribute.INFLUENCES, geometry.weights),
    ]
    for what, attribute, values in optional:
        if values is not None:
            check_finite(values, what)
            for primitive in np.flatnonzero(~_uses(primitives, attribute)).tolist():
                require(not values[primitives.vertices(primitive)].any(), f"a primitive has {what} and says not")

    attributes = primitives.attributes.astype(np.uint8).repeat(primitives.vertex_counts)
    for start in range(0, len(attributes), _CHUNK):
        rows = slice(start, start + _CHUNK)
        code, message = "ACCESSOR_VECTOR3_NON_UNIT", "a normal or tangent is not a finite unit vector"
        check_near(squared_lengths(geometry.normals[rows]), 1, UNIT_VECTOR_SLACK, message, code)
        if geometry.tangents is not None:
            tangents, present = geometry.tangents[rows], attributes[rows] & Attribute.TANGENTS.value != 0
            check_near(squared_lengths(tangents[:, :3]), present, UNIT_VECTOR_SLACK, message, code)
            check_near(np.abs(tangents[:, 3]), present, 0, "a tangent's sign is not 1 or -1", "ACCESSOR_INVALID_SIGN")
        if geometry.joints is not None and geometry.weights is not None:
            present = attributes[rows] & Attribute.INFLUENCES.value != 0
            _check_influences(geometry.joints[rows], geometry.weights[rows], present)


def _check_influences(joints: Ints, weights: Floats, present: Bools) -> None:
    require(weights.min() >= 0, "a weight is negative", "ACCESSOR_WEIGHTS_NEGATIVE")
    message = "a vertex's weights do not sum to 1"
    sums = weights @ np.ones(4, np.float32)
    check_near(sums, present, STORED_WEIGHT_SLACK, message, "ACCESSOR_WEIGHTS_NON_NORMALIZED")
    weighted = weights > 0
    message = "a lane without weight names a joint other than 0"
    require(not (joints * ~weighted).any(), message, "ACCESSOR_JOINTS_INDEX_OOB")
    lanes, live = np.ascontiguousarray(joints.T), np.ascontiguousarray(weighted.T)
    for gap in (1, 2, 3):
        repeated = (lanes[gap:] == lanes[:-gap]) & live[gap:] & live[:-gap]
        require(not np.count_nonzero(repeated), "a vertex weighs one joint twice", "ACCESSOR_JOINTS_INDEX_DUPLICATE")
