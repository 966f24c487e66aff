"""The streams of whole numbers that every compact codec is written in. See docs/codecs.md."""

from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from ...arrays import Array, Floats, Ints
from ...errors import ArtifactError
from ...layout import ESCAPE_BASE, ESCAPE_BYTE, ESCAPE_LAYERS, MAX_STEP_CODE, MAX_STREAMS, RADIXES, WIDE_PACKING
from ..container import Entry
from .frames import inflate_at_most

_STREAM_NUMBERS = np.arange(MAX_STREAMS + 1, dtype=np.uint8)
# By packing: the least digit that goes on in a layer.
_ESCAPES = np.array([RADIXES.get(packing, 1) - 1 for packing in range(WIDE_PACKING)] + [ESCAPE_BYTE], np.uint8)
_NARROW_LAYERS = 3  # Numbers that end within these fit 32 bits.
_SPARE = 1_024  # Room for the headers of a tiny section.


@cache
def _digits(packing: int) -> Array:
    """The digits of every byte, lowest first, as one item."""
    radix = RADIXES[packing]
    digits = np.arange(256)[:, None] // radix ** np.arange(packing) % radix
    return digits.astype(np.uint8).view(f"V{packing}")[:, 0]


class Numbers:
    def __init__(self, tag: str, entry: Entry) -> None:
        self._tag = tag
        self._plain = inflate_at_most(tag, entry.payload, 8 * entry.decoded_bytes + _SPARE)
        self._at = 0
        streams = self._byte()
        self.require(streams <= MAX_STREAMS, "has too many streams")
        packings = self._bytes(streams).tolist()
        self.require(all(not kind or kind in RADIXES or kind == WIDE_PACKING for kind in packings), "has a bad packing")
        counts = [self._count() if packing else 0 for packing in packings] + [0] * (MAX_STREAMS - streams)
        self.require(sum(counts) <= 2 * entry.decoded_bytes + _SPARE, "has more numbers than it can use")
        self._ends: list[int] = list(accumulate(counts))
        self._cursors = [0, *self._ends[:-1]]
        self._values = self._unpack(packings, counts)
        self.require(self._at == len(self._plain), "has bytes after its numbers")

    def fault(self, words: str) -> ArtifactError:
        return ArtifactError("ARTIFACT_MALFORMED", f"section {self._tag} {words}")

    def require(self, condition: object, words: str) -> None:
        if not condition:
            raise self.fault(words)

    def take(self, stream: int, count: int) -> Ints:
        return self._next(stream, count).astype(np.int64)

    def one(self, stream: int) -> int:
        return int(self.take(stream, 1)[0])

    def rest(self, stream: int) -> Ints:
        return self.take(stream, self._ends[stream] - self._cursors[stream])

    def signed(self, stream: int, count: int) -> Ints:
        return unfold(self.take(stream, count))

    def running(self, stream: int, count: int) -> Ints:
        """Signed differences, summed."""
        return self.signed(stream, count).cumsum()

    def floats(self, stream: int, count: int) -> Floats:
        return self.take(stream, count).astype(np.uint32).view(np.float32)

    def each(self, streams: Array) -> Ints:
        """One number from each of the named streams, in the array's order and shape. They may be int32."""
        named = streams.astype(np.uint8, copy=False).reshape(-1)
        order = named.argsort(kind="stable")
        edges = named.searchsorted(_STREAM_NUMBERS, sorter=order).tolist()
        parts = [
            self._next(stream, stop - start) for stream, (start, stop) in enumerate(pairwise(edges)) if stop > start
        ]
        values = np.empty(len(named), self._values.dtype)
        values[order] = np.concatenate(parts or [values])
        return values.reshape(streams.shape)

    def steps(self, codes: Ints) -> Floats:
        self.require(not codes.size or 0 <= codes.min() <= codes.max() <= MAX_STEP_CODE, "has a step out of range")
        steps: Floats = np.ldexp(4.0 + (codes & 3), ((codes >> 2) - 64).astype(np.int32))
        return steps

    def finish(self) -> None:
        self.require(self._cursors == self._ends, "has numbers left over")

    def _next(self, stream: int, count: int) -> Ints:
        start = self._cursors[stream]
        if not 0 <= count <= self._ends[stream] - start:
            raise self.fault("runs out of numbers")
        self._cursors[stream] += count
        return self._values[start : start + count]

    def _bytes(self, count: int) -> Ints:
        if self._at + count > len(self._plain):
            raise self.fault("is cut short")
        self._at += count
        return np.frombuffer(self._plain, np.uint8, count, self._at - count)

    def _byte(self) -> int:
        if self._at >= len(self._plain):
            raise self.fault("is cut short")
        self._at += 1
        return self._plain[self._at - 1]

    def _count(self) -> int:
        count = 0
        for shift in range(0, 35, 7):
            byte = self._byte()
            count |= (byte & 127) << shift
            if byte < 128:
                return count
        raise self.fault("has a count that is too long")

    def _unpack(self, packings: list[int], counts: list[int]) -> Ints:
        parts: list[Ints] = [np.zeros(0, np.uint8)]
        for packing, count in zip(packings, counts, strict=False):
            if packing in (1, WIDE_PACKING):
                parts.append(self._bytes(count))
            elif packing:
                parts.append(_digits(packing).take(self._bytes(-(-count // packing))).view(np.uint8)[:count])
        digits, kinds = np.concatenate(parts), np.array(packings, np.intp)
        places = (digits >= _ESCAPES[kinds].repeat(counts[: len(kinds)])).nonzero()[0]
        values: Ints = digits.astype(np.int32)
        if not len(places):
            return values
        escaped = np.diff(places.searchsorted([0, *self._ends[: len(kinds)]]))
        factors = np.where(kinds == WIDE_PACKING, ESCAPE_BASE, 1).repeat(escaped)
        for depth in range(ESCAPE_LAYERS):
            if not len(places):
                break
            if depth == _NARROW_LAYERS:
                values = values.astype(np.int64)
            layer = self._bytes(len(places))
            values[places] += factors * layer
            further = layer >= ESCAPE_BYTE
            places, factors = places[further], factors[further] * ESCAPE_BASE
        self.require(not len(places), "has a number that is too large")
        return values


def unfold(numbers: Ints) -> Ints:
    """0, 1, 2, 3, 4 stand for 0, -1, 1, -2, 2."""
    signed: Ints = numbers & 1
    np.negative(signed, out=signed)
    signed ^= numbers >> 1
    return signed


def magnitude(values: Floats, most: int) -> Ints:
    """The bits in the whole part of each value, up to `most`. Contexts are made of these."""
    bits: Ints = np.minimum(np.maximum(np.frexp(values)[1], 0), most)
    return bits
