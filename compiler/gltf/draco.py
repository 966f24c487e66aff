"""KHR_draco_mesh_compression."""

import DracoPy
import numpy as np

from ...formats.arrays import Array, Ints
from ..refusal import Refusal
from .accessors import Accessors
from .document import convert
from .schema import Draco, Primitive

EXTENSION = "KHR_draco_mesh_compression"


def decode_primitive(primitive: Primitive, accessors: Accessors, pointer: str) -> tuple[Ints, dict[str, Array]]:
    """Return the triangles, and by name each compressed attribute with its accessor's component type and width."""
    pointer = f"{pointer}/extensions/{EXTENSION}"
    packed = convert((primitive.extensions or {})[EXTENSION], Draco, pointer)
    stream = accessors.views.bytes_of(packed.buffer_view, f"{pointer}/bufferView")
    mesh = DracoPy.decode(bytes(stream))
    arrays = {}
    for name, unique_id in packed.attributes.items():
        if name in primitive.attributes:
            attribute = mesh.get_attribute_by_unique_id(unique_id)
            if attribute is None:
                raise Refusal("DRACO_INVALID", pointer, f"the Draco data has no attribute {unique_id} for {name}")
            arrays[name] = np.asarray(attribute["data"], accessors.dtype(primitive.attributes[name]))
    return np.asarray(mesh.faces, np.uint32), arrays
