"""SHA-256 of data in pieces.

A compile reads its artifact back, so nearly all that the writer hashes the reader hashes again. Comparing bytes is
several times as fast as hashing them, and equal bytes have the same digest.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import accumulate

_LARGEST_KEPT = 8 << 20  # Bytes. More than that is hashed on a second core, and a copy would raise the peak memory.

# By length: the latest bytes that were hashed, and their digest.
_hashed: ContextVar[dict[int, tuple[bytes, bytes]] | None] = ContextVar("hashed", default=None)


@contextmanager
def hashing_once() -> Iterator[None]:
    """Within this, bytes that prove equal to ones hashed before take their digest."""
    token = _hashed.set({})
    try:
        yield
    finally:
        _hashed.reset(token)


def sha256_of(pieces: Sequence[bytes | memoryview]) -> bytes:
    """The digest of the pieces end to end."""
    hashed, lengths = _hashed.get(), [len(piece) if isinstance(piece, bytes) else piece.nbytes for piece in pieces]
    total = sum(lengths)
    if hashed is None or total > _LARGEST_KEPT:
        digest = hashlib.sha256()
        for piece in pieces:
            digest.update(piece)
        return digest.digest()
    if total not in hashed or not _consists_of(hashed[total][0], pieces, lengths):
        data = b"".join(pieces)
        hashed[total] = data, hashlib.sha256(data).digest()
    return hashed[total][1]


def _consists_of(data: bytes, pieces: Sequence[bytes | memoryview], lengths: list[int]) -> bool:
    return all(map(data.startswith, pieces, accumulate(lengths, initial=0)))
