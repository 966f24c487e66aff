"""Zstandard frames for payloads whose size matters more than their time."""

import threading
from functools import partial
from itertools import pairwise

import numpy as np
import zstandard
from numpy.typing import NDArray

_search = partial(
    zstandard.ZstdCompressionParameters, window_log=22, hash_log=14, chain_log=14, write_content_size=True
)
# Most of a payload is noise, in which a short match costs more than its bytes. So a search either prices each match
# or takes only long ones. Pricing takes over twice the time and saves about 1%; being thorough twice again, for 0.3%.
_SEARCHES = {
    "thorough": _search(strategy=zstandard.STRATEGY_BTULTRA, min_match=3, search_log=3, target_length=128),
    "priced": _search(strategy=zstandard.STRATEGY_BTOPT, min_match=4, search_log=1, target_length=64),
    "long": _search(strategy=zstandard.STRATEGY_LAZY2, min_match=6, search_log=2, hash_log=17, chain_log=16),
    "hasty": _search(strategy=zstandard.STRATEGY_FAST, min_match=7),
}
_MOST_THOROUGH, _MOST_PRICED = 1 << 12, 1 << 15  # Bytes.

_local = threading.local()


def squeeze(content: NDArray[np.uint8], ends: list[int]) -> bytes:
    """One frame, with a block up to each of `ends`. The last is the content's size."""
    size = len(content)
    return _frame(content, ends, "thorough" if size <= _MOST_THOROUGH else "priced" if size <= _MOST_PRICED else "long")


def rough_size(content: NDArray[np.uint8], ends: list[int]) -> int:
    """A little more than `squeeze` would take, in a fifth of the time."""
    return len(_frame(content, ends, "hasty"))


def _frame(content: NDArray[np.uint8], ends: list[int], search: str) -> bytes:
    if search not in _local.__dict__:  # Making a compressor costs more than compressing a small section.
        _local.__dict__[search] = zstandard.ZstdCompressor(compression_params=_SEARCHES[search])
    stream = _local.__dict__[search].compressobj(len(content))
    parts: list[bytes] = []
    for start, end in pairwise([0, *ends]):
        flush = zstandard.COMPRESSOBJ_FLUSH_BLOCK if end < len(content) else zstandard.COMPRESSOBJ_FLUSH_FINISH
        parts += stream.compress(content[start:end].data), stream.flush(flush)
    return b"".join(parts)
