"""The streams of whole numbers that every compact codec is written in. See docs/codecs.md."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ....native.reader.streams import FIRST_LARGE, OUT_OF_MEMORY, Streams, count_numbers, unpack_numbers
from ...arrays import Ints
from ...errors import ArtifactError
from ..container import Entry
from .frames import inflate_at_most

_SPARE = 1_024  # Room for the headers of a tiny section.


class Numbers:
    def __init__(self, tag: str, entry: Entry) -> None:
        self._tag = tag
        content = np.frombuffer(inflate_at_most(tag, entry.payload, 8 * entry.decoded_bytes + _SPARE), np.uint8)
        starts, (most_large,) = self.checked(*count_numbers(content=content, most=2 * entry.decoded_bytes + _SPARE))
        self._held, self._large = self.checked(
            *unpack_numbers(content=content, count=starts[-1], large_count=most_large)
        )
        self._starts, self._cursors, self._ends = starts, starts[:-1].copy(), starts[1:]

    def fault(self, words: str) -> ArtifactError:
        return ArtifactError("ARTIFACT_MALFORMED", f"section {self._tag} {words}")

    def require(self, condition: object, words: str) -> None:
        if not condition:
            raise self.fault(words)

    def checked(self, *results: Any) -> Any:
        """A kernel's outputs, one alone or several as a tuple, unless the fault that follows them is set."""
        if results[-1] == OUT_OF_MEMORY:
            raise MemoryError
        self.require(results[-1] is None, results[-1])
        return results[0] if len(results) == 2 else results[:-1]

    def read_with(self, decoder: Callable[..., Any], **arguments: Any) -> Any:
        streams = Streams(numbers=self._held, large=self._large, starts=self._starts, heap=None)
        return self.checked(*decoder(streams=streams, cursors=self._cursors, **arguments))

    def take(self, stream: int, count: int) -> Ints:
        start = int(self._cursors[stream])
        self.require(0 <= count <= self._ends[stream] - start, "runs out of numbers")
        self._cursors[stream] = start + count
        numbers: Ints = self._held[start : start + count].astype(np.int64)
        if len(self._large):
            large = numbers >= FIRST_LARGE
            numbers[large] = self._large[numbers[large] - FIRST_LARGE]
        return numbers

    def rest(self, stream: int) -> Ints:
        return self.take(stream, int(self._ends[stream] - self._cursors[stream]))

    def running(self, stream: int, count: int) -> Ints:
        """Signed differences, summed."""
        return unfold(self.take(stream, count)).cumsum()

    def finish(self) -> None:
        self.require(self._cursors.tolist() == self._ends.tolist(), "has numbers left over")


def unfold(numbers: Ints) -> Ints:
    """0, 1, 2, 3, 4 stand for 0, -1, 1, -2, 2."""
    signed: Ints = (numbers >> 1) ^ -(numbers & 1)
    return signed
