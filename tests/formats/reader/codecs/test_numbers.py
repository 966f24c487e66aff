import pytest
import zstandard

from rigc import ArtifactError
from rigc.formats.reader.codecs.numbers import Numbers, unfold
from rigc.formats.reader.container import Entry


def numbers_of(*plain):
    return Numbers("TEST", Entry(3, memoryview(zstandard.compress(bytes(plain))), 64))


def test_streams_decode_as_the_documentation_says():
    # Stream 0 has three digits a byte, stream 1 is empty, and stream 2 is wide.
    numbers = numbers_of(3, 3, 0, 9, 4, 2, 1 + 6 * 5 + 36 * 2, 4, 7, 200, 10, 193, 1)
    assert numbers.rest(0).tolist() == [1, 5 + 10, 2, 4]
    assert numbers.rest(2).tolist() == [7, 200 + 64 * 193 + 64 * 64 * 1]
    numbers.finish()


def test_signs_and_sums():
    numbers = numbers_of(1, 1, 7, 0, 1, 2, 3, 4, 4, 1)
    assert unfold(numbers.take(0, 4)).tolist() == [0, -1, 1, -2]
    assert numbers.running(0, 3).tolist() == [2, 4, 3]


@pytest.mark.parametrize(
    ("plain", "fault"),
    [
        ((33,), "too many streams"),
        ((1, 5, 1, 0), "bad packing"),
        ((1, 8, 255, 255, 255, 127), "more numbers than it can use"),
        ((1, 8, 128, 128, 128, 128, 128, 0), "count that is too long"),
        ((1, 1, 2, 0), "cut short"),
        ((1, 1, 1, 255), "cut short"),
        ((1, 1, 1, 0, 0), "bytes after"),
        ((1, 9, 1, *[255] * 9), "too large"),
        ((0,) * 2_000, "wrong size"),
    ],
)
def test_malformed_streams_are_refused(plain, fault):
    with pytest.raises(ArtifactError, match=fault):
        numbers_of(*plain)


def test_a_stream_must_be_read_exactly():
    with pytest.raises(ArtifactError, match="runs out"):
        numbers_of(1, 1, 1, 0).take(0, 2)
    with pytest.raises(ArtifactError, match="left over"):
        numbers_of(1, 1, 1, 0).finish()
