import numpy as np
import pytest
import zstandard

from rigc.formats.layout import Codec
from rigc.formats.writer.codecs.exact import encode_exactly
from rigc.formats.writer.codecs.tables import encode_smallest
from support.plain_codecs import Calls, streams_of

NOISE = np.random.default_rng(0).integers(0, 2**31, (600, 3)).astype(np.int32)


def test_columns_are_running_totals():
    rows = np.column_stack([np.arange(500) - 1, np.full(500, -1)]).astype(np.int32)
    codec, payload = encode_smallest("NODE", {"NODE": rows})
    read = Calls(payload)
    assert (codec, [read.sums(column, 500) for column in range(2)]) == (Codec.COLUMNS, rows.T.tolist())


@pytest.mark.parametrize(
    ("timelines", "told"), [([0, 1, 1, 2, 0, 1], [0, 1, 4, 1, 0, 2]), ([0, 2, 1, 1, 0, 3], [0, 6, 3, 2, 0, 6])]
)
def test_a_timeline_is_the_first_the_next_or_named(timelines, told):
    rows = np.zeros((300, 4), np.int32)
    rows[:, 0], rows[:, 1], rows[:6, 3] = np.arange(300), 1, timelines
    codec, payload = encode_smallest("TRAK", {"TRAK": rows})
    assert (codec, streams_of(payload)[:3]) == (Codec.TRACKS, [[2] + [8] * 299, [0] * 300, told + [0] * 294])


def test_times_are_places_in_a_table():
    times = np.float32(1 + np.append(np.arange(300), [2, 7]) / 2**20)[:, None]  # Their bits are 8 apart.
    codec, payload = encode_smallest("TIME", {"TIME": times, "TLEN": np.int32([[300], [2]])})
    read, one = Calls(payload), 0x3F800000
    assert (codec, read.u(0), read.sums(1, 300)) == (Codec.TIMES, 300, [one] + [8] * 299)
    assert streams_of(payload)[2:4] == [[0, 2], [0] * 299 + [4]]


@pytest.mark.parametrize("encode", [encode_exactly, lambda tag, rows: encode_smallest(tag, {tag: rows})])
def test_noise_is_stored_raw(encode):
    rows = NOISE ^ (NOISE << 1)
    codec, payload = encode("CVTX", rows.view(np.float32))
    assert (codec, bytes(payload)) == (Codec.RAW, rows.tobytes())


def test_planes_hold_each_byte_of_a_row_together():
    rows = (NOISE % 200).view(np.uint32)
    codec, payload = encode_exactly("INDX", rows)
    planes = b"".join(rows.tobytes()[byte::12] for byte in range(12))
    assert (codec, zstandard.decompress(payload)) == (Codec.PLANES, planes)
    codec, payload = encode_smallest("CVTX", {"CVTX": rows.view(np.float32)})
    assert (codec, zstandard.decompress(payload)) == (Codec.PLANES, planes)
