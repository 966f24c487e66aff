"""EXT_meshopt_compression and KHR_meshopt_compression."""

import meshopt

from ..refusal import Refusal, check_reference
from .schema import Meshopt


def decode_view(packed: Meshopt, buffers: list[memoryview], pointer: str) -> memoryview:
    check_reference(packed.buffer, len(buffers), pointer, "buffer")
    stream = buffers[packed.buffer][packed.byte_offset : packed.byte_offset + packed.byte_length]
    if len(stream) < packed.byte_length:
        raise Refusal("BUFFER_VIEW_TOO_LONG", pointer, "the compressed data runs past the end of its buffer")
    if packed.count == 0:
        return memoryview(b"")
    try:
        rows = meshopt.decode_gltf_buffer(stream, packed.count, packed.byte_stride, packed.mode, packed.filter)
    except (ValueError, RuntimeError) as problem:
        raise Refusal("MESHOPT_INVALID", pointer, f"the meshopt data does not decode: {problem}") from None
    return memoryview(rows).cast("B")
