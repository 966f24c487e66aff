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
    "out i64 starts[41]",
    f"i64 numbers[count] in 0..{2**43 << STREAM_BITS}",
    "size room",
    "size count",
    returns="status",
)


def pack_numbers(numbers: Tagged) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The content of a payload, and the offsets of its header, bodies and layers."""
    require(len(numbers) < 2**28, "too many numbers for one section")
    content, starts = _pack_numbers(numbers=numbers, room=8 * len(numbers) + _LONGEST_HEADER)
    return content[: starts[-1]], starts[: starts.argmax() + 1]
