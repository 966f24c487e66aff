"""A primitive's corners as a checked triangle list."""

import numpy as np

from ...formats.arrays import Ints
from ...formats.findings import Finding, warning
from ..errors import EXPORT_AGAIN, Refusal
from .accessors import UNSIGNED_BYTE, UNSIGNED_INT, UNSIGNED_SHORT, Accessors
from .schema import Primitive

TRIANGLES, FAN = 4, 6  # Mode 5, between them, is a strip.


def read_triangles(
    primitive: Primitive, vertex_count: int, accessors: Accessors, pointer: str, findings: list[Finding]
) -> Ints:
    """Return (t, 3) uint32 corners; t may be 0."""
    index, corner_count = primitive.indices, vertex_count
    if index >= 0:
        accessors.check(index, f"{pointer}/indices")
        if not accessors.has_format(index, ("SCALAR",), (UNSIGNED_BYTE, UNSIGNED_SHORT, UNSIGNED_INT)):
            message = f"the indices are {accessors.describe(index)}, not unsigned integers"
            raise Refusal("MESH_PRIMITIVE_INDICES_ACCESSOR_INVALID_FORMAT", f"{pointer}/indices", message)
        corner_count = accessors.counts.item(index)
    accessors.views.spend(corner_count * (4 if primitive.mode == TRIANGLES else 12), pointer)
    corners = accessors.rows(index)[:, 0].astype(np.uint32) if index >= 0 else np.arange(corner_count, dtype=np.uint32)
    if corner_count < 3 or (primitive.mode == TRIANGLES and corner_count % 3):
        message = f"{corner_count:,} corners do not make whole triangles; the last {corner_count % 3} are left out"
        findings.append(warning("MESH_PRIMITIVE_INCOMPATIBLE_MODE", pointer, message, EXPORT_AGAIN))
    if primitive.mode == TRIANGLES or corner_count < 3:
        return corners[: corner_count - corner_count % 3].reshape(-1, 3)
    if primitive.mode == FAN:
        return np.stack([corners[1:-1], corners[2:], np.full(corner_count - 2, corners[0])], axis=1)
    triangles = np.stack([corners[:-2], corners[1:-1], corners[2:]], axis=1)
    triangles[1::2] = triangles[1::2][:, [0, 2, 1]]  # Every second triangle of a strip is wound the other way.
    return triangles


def check_corners(triangles: Ints, vertex_count: int, pointer: str, subject: str, name: str) -> None:
    if triangles.size and triangles.max() >= vertex_count:
        bad = np.flatnonzero(triangles.ravel() >= vertex_count)
        message = f"{subject} has {vertex_count:,} vertices, and a triangle names vertex {triangles.flat[bad[0]]}"
        if len(bad) > 1:
            message += f" (the first of {len(bad):,} such indices)"
        raise Refusal("ACCESSOR_INDEX_OOB", f"{pointer}/indices", message, name=name)
