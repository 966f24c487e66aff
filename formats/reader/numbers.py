"""The streams of whole numbers that every compact codec is written in. See docs/codecs.md."""

from functools import cache
from itertools import accumulate

import numpy as np

from ..arrays import Array, Floats, Ints
from ..errors import ArtifactError
from ..layout import ESCAPE_BASE, ESCAPE_BYTE, ESCAPE_LAYERS, MAX_STEP_CODE, MAX_STREAMS, RADIXES, WIDE_PACKING
from .container import Entry
from .frames import inflate_at_most

_NARROW_LAYERS = 3  # Numbers that end within these fit 32 bits.
_SPARE = 1_024  # Room for the headers of a tiny section.


@cache
def _digits(packing: int) -> Ints:
    """(256, packing): the digits of every byte, lowest first."""
    radix = RADIXES[packing]
    return (np.arange(256)[:, None] // radix ** np.arange(packing) % radix).astype(np.uint8)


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
        values = np.empty(len(named), self._values.dtype)
        if len(named):
            parts = [self._next(stream, count) for stream, count in enumerate(np.bincount(named).tolist()) if count]
            values[named.argsort(kind="stable")] = np.concatenate(parts)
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
        self.require(self._at + count <= len(self._plain), "is cut short")
        self._at += count
        return np.frombuffer(self._plain, np.uint8, count, self._at - count)

    def _byte(self) -> int:
        self.require(self._at < len(self._plain), "is cut short")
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
        escaped, scales = [np.zeros(0, np.intp)], [1]
        for packing, count, start in zip(packings, counts, self._cursors, strict=False):
            if packing == WIDE_PACKING:
                digits, escape, scale = self._bytes(count), ESCAPE_BYTE, ESCAPE_BASE
            elif packing:
                digits = self._bytes(-(-count // packing))
                digits = digits if packing == 1 else _digits(packing).take(digits, axis=0).reshape(-1)[:count]
                escape, scale = RADIXES[packing] - 1, 1
            else:
                continue
            parts.append(digits)
            escaped.append((digits >= escape).nonzero()[0] + start)
            scales.append(scale)
        values, places = np.concatenate(parts, dtype=np.int32), np.concatenate(escaped)
        factors = np.array(scales).repeat([len(each) for each in escaped])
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
