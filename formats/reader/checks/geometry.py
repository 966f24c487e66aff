"""Triangles and vertex arrays."""

from typing import Any

import numpy as np

from ....native.reader.stored_geometry import check_stored_triangles, check_stored_vertices
from ....native.reader.stored_layout import StoredLayout
from ...layout import STORED_WEIGHT_SLACK, UNIT_VECTOR_SLACK
from ...limits import MAX_MAGNITUDE
from ...model import MORPH_ARRAYS, VERTEX_ARRAYS, Geometry, Primitives
from ..faults import number_faults, refuse
from ..sections import Sections

_OPTIONAL = {"tangents": "tangents", "uv0": "UVs", "uv1": "second UVs", "colors": "colours", "weights": "weights"}
_FAULTS = {
    **number_faults(positions="positions", **_OPTIONAL),
    **number_faults(morph_positions="morph positions", morph_normals="morph normals", morph_tangents="morph tangents"),
    **{
        f"{name}_undeclared": ("ARTIFACT_MALFORMED", f"a primitive has {what} and says not")
        for name, what in _OPTIONAL.items()
    },
    "corner_past_end": ("ARTIFACT_INDEX", "a triangle names a vertex past the end"),
    "vertex_unused": ("ARTIFACT_MALFORMED", "a vertex is unused"),
    "direction_not_unit": ("ACCESSOR_VECTOR3_NON_UNIT", "a normal or tangent is not a finite unit vector"),
    "tangent_sign": ("ACCESSOR_INVALID_SIGN", "a tangent's sign is not 1 or -1"),
    "weight_negative": ("ACCESSOR_WEIGHTS_NEGATIVE", "a weight is negative"),
    "weight_sum": ("ACCESSOR_WEIGHTS_NON_NORMALIZED", "a vertex's weights do not sum to 1"),
    "idle_lane_has_joint": ("ACCESSOR_JOINTS_INDEX_OOB", "a lane without weight names a joint other than 0"),
    "joint_weighed_twice": ("ACCESSOR_JOINTS_INDEX_DUPLICATE", "a vertex weighs one joint twice"),
}


def read_geometry(sections: Sections, primitives: Primitives, layout: StoredLayout) -> Geometry:
    vertices, deltas = layout.sizes["vertices"], layout.sizes["deltas"]
    used = int(np.bitwise_or.reduce(primitives.attributes))
    triangles = sections.take("INDX", layout.sizes["triangles"])
    _, fault = check_stored_triangles(layout=layout, corners=triangles)
    refuse(fault, _FAULTS)
    arrays: dict[str, Any] = {
        array.name: sections.take(array.section, vertices) for array in VERTEX_ARRAYS if array.is_in(used)
    }
    for array in MORPH_ARRAYS:
        if array.section in sections or (deltas and array.semantic == "POSITION"):
            arrays[array.name] = sections.take(array.section, deltas)
    geometry = Geometry(primitives, triangles, **arrays)
    fault = check_stored_vertices(
        layout=layout,
        positions=geometry.positions,
        normals=geometry.normals,
        tangents=geometry.tangents,
        uv0=geometry.uv0,
        uv1=geometry.uv1,
        colors=geometry.colors,
        lanes=geometry.joints,
        weights=geometry.weights,
        morph_positions=geometry.morph_positions,
        morph_normals=geometry.morph_normals,
        morph_tangents=geometry.morph_tangents,
        max_magnitude=MAX_MAGNITUDE,
        vector_slack=UNIT_VECTOR_SLACK,
        weight_slack=STORED_WEIGHT_SLACK,
    )
    refuse(fault, _FAULTS)
    return geometry
