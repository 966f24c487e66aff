"""EXT_meshopt_compression for one buffer view, and whether it pays."""

import meshopt
import numpy as np
import zstandard

from ..arrays import Array

_SAMPLE_BYTES = 1 << 16
_LEVEL = 16  # The first of zstd's that finds short matches as the highest do.
_WHOLE_MARGIN, _BARE_MARGIN = 1.015, 1.03

# The format of the vertex codec, from the extension's specification.
_VERSION_0 = b"\xa0"
_GROUP, _BLOCK_ROWS, _BLOCK_BYTES, _TAIL_BYTES = 16, 256, 8192, 32


def encode_rows(rows: Array) -> bytes:
    """uint8 (count, stride). Every byte decodes as it is."""
    encoded: bytes = meshopt.encode_vertex_buffer_level(rows, 2, 0)  # The extension has version 0.
    return encoded


def encode_triangles(data: bytes, stride: int) -> bytes:
    """A triangle may come to start from another corner."""
    encoded: bytes = meshopt.encode_index_buffer(np.frombuffer(data, f"<u{stride}"))
    return encoded


def encode_for_download(rows: Array, *, may_stay_bare: bool) -> bytes | None:
    """In the form that a web server's compression makes smallest, going by a sample. None is without the codec.

    The codec stores each row's difference from the one before, which hides a row that repeats one further back. In a
    faceted mesh most positions and weights do.
    """
    count = max(_SAMPLE_BYTES // rows.shape[1], 1)
    start = max(len(rows) - count, 0) // 2
    sample, packer = rows[start : start + count], zstandard.ZstdCompressor(_LEVEL)
    # The later forms are larger until they are packed, so they must win by a margin.
    costs = [len(packer.compress(encode_rows(sample))), len(packer.compress(_in_whole_bytes(sample))) * _WHOLE_MARGIN]
    if may_stay_bare and len(packer.compress(sample.tobytes())) * _BARE_MARGIN <= min(costs):
        return None
    return encode_rows(rows) if costs[0] <= costs[1] else _in_whole_bytes(rows)


def _in_whole_bytes(rows: Array) -> bytes:
    """The codec's format, without its groups of 2 and of 4 bits, which an entropy coder cannot see through."""
    count, stride = rows.shape
    changes = np.diff(rows, axis=0, prepend=rows[:1]).view(np.int8)
    zigzags = (changes << 1 ^ changes >> 7).view(np.uint8)
    block = min(_BLOCK_BYTES // stride // _GROUP * _GROUP, _BLOCK_ROWS)
    whole = count // block * block
    rest = np.pad(zigzags[whole:], ((0, (whole - count) % _GROUP), (0, 0)))
    blocks = _blocks(zigzags[:whole].reshape(-1, block, stride)) + _blocks(rest[None])
    first_row: bytes = rows[0].tobytes()
    return _VERSION_0 + blocks + first_row.rjust(_TAIL_BYTES, b"\0")


def _blocks(zigzags: Array) -> bytes:
    """From (blocks, rows, stride). Each byte of the stride has two bits a group, then the groups that are not 0."""
    if not zigzags.size:
        return b""
    lanes = zigzags.transpose(0, 2, 1).reshape(-1, zigzags.shape[1])
    is_stored = np.asarray(lanes.reshape(len(lanes), -1, _GROUP).any(axis=2))
    headers = np.packbits(is_stored.repeat(2, axis=1), axis=1, bitorder="little")
    written = np.hstack([np.ones(headers.shape, np.bool_), is_stored.repeat(_GROUP, axis=1)])
    return np.hstack([headers, lanes])[written].tobytes()
