"""KHR_draco_mesh_compression."""

from typing import Any

import DracoPy
import numpy as np

from ...formats.arrays import Array, Ints
from ..errors import Refusal, check_reference
from .accessors import Accessors
from .document import convert
from .draco_header import DracoFault, draco_counts
from .schema import Draco, Primitive

EXTENSION = "KHR_draco_mesh_compression"

_PACK_AGAIN = "Export the model again, without Draco compression if this recurs, or copy the file again."
# Encoders weld and split a little after the accessors are written, so only counts far above theirs are refused.
_COUNT_SLACK = 3
# What the decoder allocates: for each triangle, more for each attribute with seams, and for each component.
_TRIANGLE_BYTES, _SEAM_BYTES, _COMPONENT_BYTES = 64, 16, 8


def decode_primitive(primitive: Primitive, accessors: Accessors, pointer: str) -> tuple[Ints, dict[str, Array]]:
    """Return the triangles, and by name each compressed attribute with its accessor's component type and width."""
    place = f"{pointer}/extensions/{EXTENSION}"
    packed = convert((primitive.extensions or {})[EXTENSION], Draco, place)
    stream = accessors.views.bytes_of(packed.buffer_view, f"{place}/bufferView")
    wanted = {name: primitive.attributes[name] for name in packed.attributes if name in primitive.attributes}
    for name, accessor in wanted.items():
        check_reference(accessor, len(accessors), f"{pointer}/attributes/{name}", "accessor")
    if primitive.indices >= 0:
        check_reference(primitive.indices, len(accessors), f"{pointer}/indices", "accessor")
    try:
        _admit(stream, primitive, list(wanted.values()), accessors, place)
        mesh = _decode(stream)
        arrays = {name: _attribute(mesh, packed.attributes[name], name, at, accessors) for name, at in wanted.items()}
    except DracoFault as fault:
        raise Refusal("DRACO_INVALID", place, f"the Draco data {fault}", _PACK_AGAIN) from None
    return np.asarray(mesh.faces, np.uint32).reshape(-1, 3), arrays


def _admit(stream: memoryview, primitive: Primitive, attributes: list[int], accessors: Accessors, pointer: str) -> None:
    """The decoder allocates whatever the header asks for, so the header is held to the accessors and the limit."""
    counts, vertices = draco_counts(stream), accessors.records[primitive.attributes["POSITION"]].count
    corners = accessors.records[primitive.indices].count if primitive.indices >= 0 else 6 * vertices
    for what, stored, declared in (
        ("triangles", counts.triangles, corners // 3),
        ("vertices", counts.vertices, vertices),
    ):
        if stored > _COUNT_SLACK * declared:
            raise DracoFault(f"claims {stored:,} {what}, and its accessors have {declared:,}")
    components = int(np.abs(accessors.shapes[attributes]).sum())
    connectivity = counts.triangles * (_TRIANGLE_BYTES + _SEAM_BYTES * counts.seamed_attributes)
    accessors.views.spend(connectivity + max(counts.vertices, vertices) * components * _COMPONENT_BYTES, pointer)


def _decode(stream: memoryview) -> Any:
    try:
        return DracoPy.decode(bytes(stream))
    except (DracoPy.FileTypeException, ValueError, TypeError, RuntimeError, IndexError):
        raise DracoFault("does not decode") from None


def _attribute(mesh: Any, unique_id: int, name: str, accessor: int, accessors: Accessors) -> Array:
    attribute = mesh.get_attribute_by_unique_id(unique_id)
    if attribute is None or attribute["data"] is None:
        raise DracoFault(f"has no attribute {unique_id} for {name}")
    values, dtype = np.asarray(attribute["data"]), accessors.dtype(accessor)
    if values.shape[1:] != (abs(accessors.shapes[accessor]),):
        raise DracoFault(f"has {values.shape[-1]} components for {name}, which is {accessors.describe(accessor)}")
    if dtype.kind != "f" and values.dtype != dtype:
        bounds = np.iinfo(dtype)
        if values.dtype.kind == "f":  # Floats are quantised, so whole numbers come back only nearly whole.
            shares = accessors.records[accessor].normalized and np.abs(values).max(initial=0) < 1.5
            values = np.rint(values.clip(-1, 1) * bounds.max if shares else values)
        if not ((values >= bounds.min) & (values <= bounds.max)).all():
            raise DracoFault(f"has values for {name} that do not fit {accessors.describe(accessor)}")
    return values.astype(dtype, copy=False)
