"""Hostile payloads under a true checksum."""

import numpy as np
import pytest
import zstandard

import rigc
from rigc.formats.layout import Codec
from rigc.formats.reader.codecs.numbers import Numbers
from rigc.formats.reader.container import open_container
from rigc.formats.writer import write_artifact
from rigc.formats.writer.codecs import numbers as writer
from rigc.formats.writer.codecs.exact import Encoded
from support import golden
from support.forgery import Forgery

STREAMS = 32  # The most that docs/codecs.md allows.
DATA = golden.artifact_path("tolerance_every_codec").read_bytes()
ENTRIES = open_container(DATA).entries
COMPACT = [tag for tag, entry in ENTRIES.items() if entry.codec > 2 and entry.payload]


@pytest.fixture(scope="module")
def forged():
    """Reads the golden artifact with some payloads replaced; None stores a section raw."""
    forgery = Forgery(write_artifact(rigc.read_artifact(DATA).model))

    def read(**payloads):
        chosen = {tag: (entry.codec, bytes(entry.payload)) for tag, entry in ENTRIES.items()} | payloads
        forgery.payloads = {tag: payload for tag, payload in chosen.items() if payload}
        return rigc.read_artifact(forgery.sealed())

    return read


def test_the_golden_artifact_uses_every_compact_codec(forged):
    assert {section.codec for section in forged().sections} >= set(Codec) - {Codec.RAW, Codec.ZSTD, Codec.PLANES}


@pytest.mark.parametrize("tag", COMPACT)
def test_a_wrong_number_in_any_stream_is_refused_or_changes_nothing(forged, tag):
    numbers, random = Numbers(tag, ENTRIES[tag]), np.random.default_rng(0)
    streams, refused = [numbers.rest(stream) for stream in range(STREAMS)], 0
    for stream in np.flatnonzero([len(values) for values in streams]):
        for wrong in (random.integers(8), 2 ** random.integers(8, 43) - random.integers(2)):
            written, changed = writer.Numbers(), streams[stream].copy()
            changed[random.integers(len(changed))] = wrong
            for number, values in enumerate(streams):
                written.put(number, changed if number == stream else values)
            try:
                assert forged(**{tag: written.encoded(ENTRIES[tag].codec)}).content_id == DATA[80:112].hex()
            except rigc.ArtifactError:
                refused += 1
    assert refused


@pytest.mark.parametrize("tag", COMPACT)
def test_a_payload_without_numbers_is_refused(forged, tag):
    with pytest.raises(rigc.ArtifactError, match=tag):
        forged(**{tag: Encoded(ENTRIES[tag].codec, zstandard.compress(b"\0"))})


@pytest.mark.parametrize(
    ("payloads", "fault"),
    [
        ({"INDX": None}, "needs INDX"),
        ({"POSN": None}, "needs POSN"),
        ({"JNTS": None}, "does not go with JNTS"),
        ({"WGTS": (Codec.INFLUENCES, b"x")}, "does not go with JNTS"),
        ({"META": (Codec.CURVES, b"x")}, "cannot use codec CURVES"),
    ],
)
def test_a_codec_out_of_place_is_refused(forged, payloads, fault):
    with pytest.raises(rigc.ArtifactError, match=fault):
        forged(**payloads)


def test_the_content_id_does_not_depend_on_the_codecs(forged):
    assert forged(**dict.fromkeys(ENTRIES)).content_id == DATA[80:112].hex()
