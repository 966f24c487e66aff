"""The buffers of one primitive, and the reflected variant that a mirrored draw uses."""

from dataclasses import dataclass, fields, replace

import numpy as np

from ..formats.arrays import Array, Floats, Ints
from ..formats.model import Attribute, Model

# A reflection in X. Geometry × REFLECTION under matrices × REFLECTION lands where it did, with positive determinants.
REFLECTION = np.array([-1, 1, 1, 1], np.float32)
REFLECTION.flags.writeable = False


@dataclass(frozen=True, eq=False)
class PrimitiveGeometry:
    """Read-only, since instances share it. Types and meanings are those of `Geometry`."""

    triangles: Ints
    positions: Floats
    normals: Floats
    tangents: Floats | None
    uv0: Floats | None
    uv1: Floats | None
    colors: Floats | None
    joints: Ints | None
    weights: Floats | None
    morph_positions: Floats | None  # (targets, vertices, 3)
    morph_normals: Floats | None
    morph_tangents: Floats | None

    def __post_init__(self) -> None:
        for field in fields(self):
            if (array := getattr(self, field.name)) is not None:
                array.flags.writeable = False


def primitive_geometry(model: Model, primitive: int) -> PrimitiveGeometry:
    """Views of the model's arrays; None for what this primitive does not have."""
    geometry, primitives = model.geometry, model.geometry.primitives
    rows, targets = primitives.vertices(primitive), int(primitives.target_counts[primitive])

    def optional(array: Array | None, attribute: Attribute) -> Array | None:
        return array[rows] if array is not None and primitives.attributes[primitive] & attribute else None

    def deltas(array: Floats | None) -> Floats | None:
        return array[primitives.morphs(primitive)].reshape(targets, -1, 3) if array is not None and targets else None

    tangents = optional(geometry.tangents, Attribute.TANGENTS)
    return PrimitiveGeometry(
        geometry.triangles[primitives.triangles(primitive)],
        geometry.positions[rows],
        geometry.normals[rows],
        tangents,
        optional(geometry.uv0, Attribute.UV0),
        optional(geometry.uv1, Attribute.UV1),
        optional(geometry.colors, Attribute.COLORS),
        optional(geometry.joints, Attribute.INFLUENCES),
        optional(geometry.weights, Attribute.INFLUENCES),
        deltas(geometry.morph_positions),
        deltas(geometry.morph_normals),
        None if tangents is None else deltas(geometry.morph_tangents),
    )


def reflected(geometry: PrimitiveGeometry) -> PrimitiveGeometry:
    """The mirror image, with its winding reversed and its tangent frames of the other hand."""

    def flip(vectors: Floats | None) -> Floats | None:
        return None if vectors is None else vectors * REFLECTION[:3]

    return replace(
        geometry,
        triangles=geometry.triangles[:, [0, 2, 1]],
        positions=geometry.positions * REFLECTION[:3],
        normals=geometry.normals * REFLECTION[:3],
        tangents=None if geometry.tangents is None else geometry.tangents * np.array([-1, 1, 1, -1], np.float32),
        morph_positions=flip(geometry.morph_positions),
        morph_normals=flip(geometry.morph_normals),
        morph_tangents=flip(geometry.morph_tangents),
    )
