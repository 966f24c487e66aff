"""Chooses where the blocks of a zstd frame end."""

import numpy as np
from numpy.typing import NDArray

from ..kernels import Kernel, require

_MOST_PIECES = 64

_plan_blocks = Kernel(
    "plan_blocks",
    "out i64 ends[pieces]",
    "u8 content[size]",
    "i64 starts[pieces + 1] offsets size",
    "size size",
    "size pieces",
    returns="status",
)


def block_ends(content: NDArray[np.uint8], starts: NDArray[np.int64]) -> list[int]:
    """Those of `starts`, which cut the content into pieces, at which a new Huffman table pays; then its size."""
    require(len(starts) <= _MOST_PIECES + 1 and len(content) < 2**31, "too much to plan blocks for")
    return [end for end in _plan_blocks(content=content, starts=starts).tolist() if end]
