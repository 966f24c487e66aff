"""Zstandard frames for payloads whose size matters more than their time."""

import threading
from functools import partial
from itertools import pairwise

import numpy as np
import zstandard
from numpy.typing import NDArray

from ....native.writer.blocks import block_ends

_search = partial(zstandard.ZstdCompressionParameters, window_log=22, write_content_size=True)
# Most of a payload is noise, in which a short match costs more than its bytes. A search either prices each match or
# takes only long ones. Pricing takes twice the time and saves about 1%; zstd's level 19 six times, for 0.5% more.
_SEARCHES = {
    "priced": _search(
        strategy=zstandard.STRATEGY_BTOPT, min_match=4, search_log=1, target_length=64, hash_log=14, chain_log=14
    ),
    "long": _search(strategy=zstandard.STRATEGY_LAZY2, min_match=6, search_log=2, hash_log=17, chain_log=16),
    "hasty": _search(strategy=zstandard.STRATEGY_FAST, min_match=7, hash_log=14),
}
_MOST_PRICED = 1 << 15  # Bytes.

_local = threading.local()


def squeeze(content: NDArray[np.uint8], starts: NDArray[np.int64]) -> bytes:
    """One frame. `starts` cuts the content into pieces that may differ in kind, and ends with its size."""
    return _frame(content, starts, "priced" if len(content) <= _MOST_PRICED else "long")


def rough_size(content: NDArray[np.uint8], starts: NDArray[np.int64]) -> int:
    """A little more than `squeeze` would take, in a fifth of the time."""
    return len(_frame(content, starts, "hasty"))


def _frame(content: NDArray[np.uint8], starts: NDArray[np.int64], search: str) -> bytes:
    if search not in _local.__dict__:  # Making a compressor costs more than compressing a small section.
        _local.__dict__[search] = zstandard.ZstdCompressor(compression_params=_SEARCHES[search])
    stream = _local.__dict__[search].compressobj(len(content))
    parts: list[bytes] = []
    for start, end in pairwise([0, *(block_ends(content, starts) if len(starts) > 2 else [len(content)])]):
        flush = zstandard.COMPRESSOBJ_FLUSH_BLOCK if end < len(content) else zstandard.COMPRESSOBJ_FLUSH_FINISH
        parts += stream.compress(content[start:end].data), stream.flush(flush)
    return b"".join(parts)
