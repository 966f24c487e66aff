"""EXT_meshopt_compression and KHR_meshopt_compression."""

import meshopt

from ..errors import Refusal, check_reference
from .meshopt_filters import FILTERS, STRIDE, unfiltered
from .schema import Meshopt

_PACK_AGAIN = "Compress the model again from its uncompressed source, or copy the file again."
_FILTER_STRIDES = {"OCTAHEDRAL": (4, 8), "COLOR": (4, 8), "QUATERNION": (8,)}
# The most that one stored byte can stand for: a triangle, an index, or four byte planes of a block of 256 vertices.
_BEST_ELEMENTS = {"TRIANGLES": 3, "INDICES": 1}
_BEST_VERTEX_BYTES = 4 * 256


def decode_view(packed: Meshopt, buffers: list[memoryview], pointer: str) -> memoryview:
    """The caller has counted the decoded bytes against its limit."""
    check_reference(packed.buffer, len(buffers), pointer, "buffer")
    stream = buffers[packed.buffer][packed.byte_offset : packed.byte_offset + packed.byte_length]
    if len(stream) < packed.byte_length:
        raise Refusal("BUFFER_VIEW_TOO_LONG", pointer, "the compressed data runs past the end of its buffer")
    if packed.count == 0:
        return memoryview(b"")
    if (fault := _fault(packed)) is None:
        ours = packed.filter in FILTERS and packed.byte_stride == STRIDE
        try:
            theirs = "NONE" if ours else packed.filter
            rows = meshopt.decode_gltf_buffer(stream, packed.count, packed.byte_stride, packed.mode, theirs)
            data = memoryview(rows).cast("B")
            return unfiltered(packed.filter, data).cast("B") if ours else data
        except (ValueError, RuntimeError):
            fault = f"its {packed.byte_length:,} bytes do not decode to {packed.count:,} elements"
    raise Refusal("MESHOPT_INVALID", pointer, f"the meshopt data is not valid: {fault}", _PACK_AGAIN)


def _fault(packed: Meshopt) -> str | None:
    stride = packed.byte_stride
    if packed.mode == "ATTRIBUTES":
        if stride % 4:
            return f"attributes have a stride of {stride}, which is not a multiple of 4"
        if stride not in _FILTER_STRIDES.get(packed.filter, (stride,)):
            return f"the {packed.filter} filter does not go with a stride of {stride}"
        most = packed.byte_length * _BEST_VERTEX_BYTES // stride
    else:
        if stride not in (2, 4):
            return f"indices have a stride of {stride}, not 2 or 4"
        if packed.filter != "NONE":
            return f"indices cannot have the {packed.filter} filter"
        if packed.mode == "TRIANGLES" and packed.count % 3:
            return f"{packed.count:,} indices do not make whole triangles"
        most = packed.byte_length * _BEST_ELEMENTS[packed.mode]
    return f"{packed.byte_length:,} bytes cannot hold {packed.count:,} elements" if packed.count > most else None
