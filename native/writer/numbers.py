"""Packs streams of whole numbers into bytes."""

import numpy as np
from numpy.typing import NDArray

from ..kernels import Kernel, require

STREAM_BITS = 5  # A tagged number is its value shifted left by this, plus its stream.
Tagged = NDArray[np.int64]
_LONGEST_HEADER = 193

_pack_numbers = Kernel(
    "pack_numbers",
    "out u8 content[room]",
    "out i64 ends[40]",
    f"i64 numbers[count] in 0..{2**43 << STREAM_BITS}",
    "size room",
    "size count",
    returns="status",
)


def pack_numbers(numbers: Tagged) -> tuple[NDArray[np.uint8], list[int]]:
    """The content of a payload, and where the blocks of its zstd frame should end."""
    require(len(numbers) < 2**28, "too many numbers for one section")
    content, ends = _pack_numbers(numbers=numbers, room=8 * len(numbers) + _LONGEST_HEADER)
    block_ends = [end for end in ends.tolist() if end]
    return content[: block_ends[-1]], block_ends
