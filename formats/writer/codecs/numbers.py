"""Packs streams of whole numbers into the payload of a compact codec. See docs/codecs.md."""

from typing import NamedTuple

import numpy as np
import zstandard

from ...arrays import Array, Floats, Ints
from ...layout import ESCAPE_BASE, ESCAPE_BYTE, MAX_STEP_CODE, MAX_STREAMS, RADIXES, WIDE_PACKING
from .exact import Encoded

LARGEST = 2**30  # Codecs keep their numbers below this.
_OWN_TABLE = 96  # Bytes from which a stream is worth a Huffman table of its own.
_SAMPLE = 1 << 16  # Numbers on which a packing is chosen.
_LARGE = 1 << 18  # Bytes from which zstd's strongest search takes too long.


class _Packed(NamedTuple):
    packing: int
    body: Ints
    overflow: Ints


class Numbers:
    def __init__(self) -> None:
        self._streams: list[list[Ints]] = [[] for _ in range(MAX_STREAMS)]

    def put(self, stream: int, values: Array | list[int]) -> None:
        self._streams[stream].append(np.asarray(values).astype(np.int64).reshape(-1))

    def signed(self, stream: int, values: Array) -> None:
        self.put(stream, fold(values))

    def running(self, stream: int, values: Array) -> None:
        """Signed differences along the last axis."""
        self.signed(stream, np.diff(values.astype(np.int64), prepend=0))

    def floats(self, stream: int, values: Floats) -> None:
        self.put(stream, np.ascontiguousarray(values, np.float32).view(np.uint32))

    def each(self, streams: Array, values: Array) -> None:
        """Each value goes to the stream that is named in its place."""
        named = np.broadcast_to(streams, values.shape).astype(np.uint8).reshape(-1)
        ordered, start = values.reshape(-1)[named.argsort(kind="stable")], 0
        for stream, count in enumerate(np.bincount(named).tolist()):
            if count:
                self.put(stream, ordered[start : start + count])
                start += count

    def encoded(self, codec: int) -> Encoded:
        streams = [np.concatenate(parts) if parts else np.zeros(0, np.int64) for parts in self._streams]
        while streams and not len(streams[-1]):
            streams.pop()
        packed = [_best_packing(values) for values in streams if len(values)]
        kinds = iter(each.packing for each in packed)
        header = [len(streams), *(next(kinds) if len(values) else 0 for values in streams)]
        header += [byte for values in streams if len(values) for byte in _count_bytes(len(values))]
        pieces = [np.array(header), *(each.body for each in packed)]
        overflow = np.concatenate([np.zeros(0, np.int64), *(each.overflow for each in packed)])
        while len(overflow):
            _, layer, overflow = _pack(overflow, WIDE_PACKING)
            pieces.append(layer)
        return Encoded(codec, squeeze([piece.astype(np.uint8).tobytes() for piece in pieces]))


def squeeze(pieces: list[bytes]) -> bytes:
    """One zstd frame. Ending a block after a piece gives the next its own entropy tables."""
    size = sum(map(len, pieces))
    frames = []
    # A low level finds fewer matches, which in noise are not worth their cost.
    for level, block in ((19, _OWN_TABLE), (19, 8 * _OWN_TABLE), (1, _OWN_TABLE)) if size < _LARGE else ((3, 1),):
        compressor, frame, waiting = zstandard.ZstdCompressor(level=level).compressobj(size), [], 0
        for piece, following in zip(pieces, [*pieces[1:], b""], strict=True):
            frame.append(compressor.compress(piece))
            waiting += len(piece)
            if waiting >= block // 2 and (len(following) >= block or (following and len(piece) >= 4 * block)):
                frame.append(compressor.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK))
                waiting = 0
        frames.append(b"".join([*frame, compressor.flush()]))
    return min(frames, key=len)


def fold(values: Array) -> Ints:
    whole = values.astype(np.int64)
    folded: Ints = (whole << 1) ^ (whole >> 63)
    return folded


def bit_lengths(values: Array, most: int) -> Ints:
    lengths: Ints = np.clip(np.frexp(values)[1], 0, most)
    return lengths


def step_codes(steps: Floats) -> Ints:
    """The code of the largest step that is at most each of these; 0, which means raw, if there is none."""
    fractions, exponents = np.frexp(np.minimum(steps, 1e18).astype(np.float32))
    codes = 4 * (exponents + 61) + (8 * fractions).astype(np.int64) - 4
    return np.where(steps > 0, np.clip(codes, 0, MAX_STEP_CODE), 0)


def steps_of(codes: Ints) -> Floats:
    octaves, quarters = np.divmod(codes, 4)
    steps: Floats = np.ldexp(quarters + 4.0, (octaves - 64).astype(np.int32))
    return steps


def _count_bytes(count: int) -> list[int]:
    return [count] if count < 128 else [count & 127 | 128, *_count_bytes(count >> 7)]


def _pack(values: Ints, packing: int) -> _Packed:
    if packing == WIDE_PACKING:
        beyond, low = np.divmod(values - ESCAPE_BYTE, ESCAPE_BASE)
        return _Packed(packing, np.where(beyond < 0, values, ESCAPE_BYTE + low), beyond[beyond >= 0])
    radix = RADIXES[packing]
    digits = np.zeros(-(-len(values) // packing) * packing, np.int64)
    digits[: len(values)] = np.minimum(values, radix - 1)
    body = sum(digits[place::packing] * radix**place for place in range(packing))
    return _Packed(packing, np.asarray(body), values[values >= radix - 1] - (radix - 1))


def _best_packing(values: Ints) -> _Packed:
    sample = values[:_SAMPLE]
    hopeful = [kind for kind, radix in RADIXES.items() if 4 * np.count_nonzero(sample >= radix - 1) <= len(sample)]
    return _pack(values, min([WIDE_PACKING, *hopeful], key=lambda kind: _cost(_pack(sample, kind))))


def _cost(packed: _Packed) -> int:
    """About the bits of a Huffman code, which spends at least one on a byte, with its table and the overflow."""
    counts = np.bincount(packed.body)
    counts = counts[counts > 0]
    coded = (counts * np.maximum(np.log2(len(packed.body) / counts), 1)).sum() + 6 * len(counts) + 64
    return round(min(float(coded), 8 * len(packed.body)) + 1e-3) + int((3 + bit_lengths(packed.overflow, 64)).sum())
