"""Packs streams of whole numbers into the payload of a compact codec. See docs/codecs.md."""

from collections.abc import Iterable

import numpy as np

from ....native.writer.numbers import STREAM_BITS, Tagged, pack_numbers
from ...arrays import Array, Floats, Ints
from ...layout import MAX_STEP_CODE
from .exact import Encoded
from .frames import rough_size, squeeze

LARGEST = 2**30  # Codecs keep their numbers below this.
_LOWEST_OCTAVE = -64  # A step is 4, 5, 6 or 7 times a power of two, from this one up.
_QUARTERS_BELOW_CODES = 4 * (127 + 2 + _LOWEST_OCTAVE)  # 127 is the bias of the exponent, and 4 is 2².


class Numbers:
    def __init__(self) -> None:
        self._parts: list[Tagged] = [np.zeros(0, np.int64)]

    def tagged(self, numbers: Tagged) -> None:
        """Numbers that carry their streams, as a kernel lists them with native/writer/tagged.h."""
        self._parts.append(numbers)

    def copy(self) -> "Numbers":
        twin = Numbers()
        twin._parts = list(self._parts)
        return twin

    def put(self, streams: int | Array, values: Array | list[int]) -> None:
        """All values go to one stream, or each to the one that is named in its place."""
        numbers = np.array(values, np.int64, order="C")
        numbers <<= STREAM_BITS
        numbers |= streams
        self.tagged(numbers.reshape(-1))

    def signed(self, streams: int | Array, values: Array) -> None:
        self.put(streams, fold(values))

    def running(self, streams: int | Array, values: Array) -> None:
        self.signed(streams, differences(values))

    def floats(self, stream: int, values: Floats) -> None:
        self.put(stream, np.ascontiguousarray(values, np.float32).view(np.uint32))

    def packed(self) -> tuple[Array, list[int]]:
        return pack_numbers(np.concatenate(self._parts))

    def encoded(self, codec: int) -> Encoded:
        return Encoded(codec, squeeze(*self.packed()))


def encode_best(codec: int, trials: Iterable[Numbers]) -> Encoded:
    """The trials must decode to the same content, since the choice depends on the version of zstd."""
    best = min((trial.packed() for trial in trials), key=lambda packed: rough_size(*packed))
    return Encoded(codec, squeeze(*best))


def differences(values: Array) -> Ints:
    """Along the last axis, starting from 0."""
    changes = values.astype(np.int64, order="C")
    changes[..., 1:] -= values[..., :-1]
    return changes


def fold(values: Array) -> Ints:
    whole = values.astype(np.int64, copy=False)
    folded: Ints = (whole << 1) ^ (whole >> 63)
    return folded


def bit_lengths(values: Array, most: int) -> Ints:
    lengths: Ints = np.minimum(np.maximum(np.frexp(values)[1], 0), most)
    return lengths


def step_codes(steps: Floats) -> Ints:
    """The code of the largest step that is at most each of these; 0, which means raw, if there is none."""
    # The exponent of a float32 and its next two bits count quarters of octaves, as codes do.
    quarters = np.minimum(steps, 1e18).astype(np.float32).view(np.int32).astype(np.int64) >> 21
    return np.where(steps > 0, np.minimum(np.maximum(quarters - _QUARTERS_BELOW_CODES, 0), MAX_STEP_CODE), 0)


def steps_of(codes: Ints) -> Floats:
    octaves, quarters = np.divmod(codes, 4)
    steps: Floats = np.ldexp(quarters + 4.0, (octaves + _LOWEST_OCTAVE).astype(np.int32))
    return steps
