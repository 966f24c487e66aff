"""EXT_meshopt_compression for one buffer view, and whether it pays."""

import meshopt
import numpy as np
import zstandard

from ..arrays import Array

_SAMPLE_BYTES = 1 << 16
_LEVEL = 16  # The first of zstd's that finds short matches as the highest do.
_MOST_SHARE = 0.95  # Bare rows are larger until they are packed, so they must win by this much.


def encode_rows(rows: Array) -> bytes:
    """uint8 (count, stride). Every byte decodes as it is."""
    encoded: bytes = meshopt.encode_vertex_buffer_level(rows, 2, 0)  # The extension has version 0.
    return encoded


def encode_triangles(data: bytes, stride: int) -> bytes:
    """A triangle may come to start from another corner."""
    encoded: bytes = meshopt.encode_index_buffer(np.frombuffer(data, f"<u{stride}"))
    return encoded


def packs_better_bare(rows: Array) -> bool:
    """Whether a web server's compression does better without the codec.

    The codec stores each row's difference from the one before, which hides a row that repeats one further back. In a
    faceted mesh most positions and weights do.
    """
    count = max(_SAMPLE_BYTES // rows.shape[1], 1)
    start = max(len(rows) - count, 0) // 2
    sample, packer = rows[start : start + count], zstandard.ZstdCompressor(_LEVEL)
    return len(packer.compress(sample.tobytes())) <= _MOST_SHARE * len(packer.compress(encode_rows(sample)))
