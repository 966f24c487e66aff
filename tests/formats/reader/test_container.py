"""Damage to an artifact's bytes, and false headers and tables under a true checksum."""

import random
import struct
import tracemalloc

import pytest
import zstandard

from rigc import ArtifactError, read_artifact
from support import golden
from support.forgery import ENTRY_BYTES, HEADER_BYTES, Forgery, resealed


@pytest.fixture
def data():
    return golden.artifact_path("skinned").read_bytes()


def refusal(data):
    try:
        read_artifact(data)
    except ArtifactError as error:
        return error
    pytest.fail("the artifact was accepted")


def patched(data, offset, layout, value):
    changed = bytearray(data)
    struct.pack_into(layout, changed, offset, value)
    return resealed(changed)


@pytest.mark.parametrize("name", ["rigid", "skinned", "every_section"])
def test_every_truncation_is_refused(name):
    data = golden.artifact_path(name).read_bytes()
    assert {refusal(data[:length]).code for length in range(len(data))} == {"ARTIFACT_TRUNCATED"}


def test_every_single_byte_change_is_refused(data):
    """All 255 other values of every byte."""
    changed, refused = bytearray(data), 0
    for offset, original in enumerate(data):
        for mask in range(1, 256):
            changed[offset] = original ^ mask
            refused += bool(refusal(changed))
        changed[offset] = original
    assert refused == 255 * len(data)


def test_a_change_past_the_header_is_a_checksum_error():
    data = golden.artifact_path("every_section").read_bytes()
    damaged = (data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :] for at in range(HEADER_BYTES, len(data)))
    assert {refusal(each).code for each in damaged} == {"ARTIFACT_CHECKSUM"}


def test_a_resealed_change_never_yields_other_content(data):
    """Only a few bytes, such as a known section's flags, can change without changing the content."""
    original, choose = read_artifact(data).content_id, random.Random(1).randrange
    for offset in range(40, len(data)):
        changed = patched(data, offset, "B", data[offset] ^ choose(1, 256))
        try:
            artifact = read_artifact(changed)
        except ArtifactError:
            continue
        assert artifact.content_id == original
        assert Forgery(changed).sealed() == Forgery(data).sealed()


@pytest.mark.parametrize("tail", [b"\0", bytes(4)])
def test_trailing_bytes_are_refused(data, tail):
    assert "appended" in refusal(data + tail).message
    assert "after the last section" in refusal(patched(data + tail, 64, "<Q", len(data + tail))).message


@pytest.mark.parametrize(
    ("start", "words"),
    [
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"glTF\2\0\0\0", "compile it"),
        (b'\xef\xbb\xbf {"asset": {}}', ".gltf file, compile it"),
        (b"", "empty"),
    ],
)
def test_other_files_are_named(start, words):
    assert words in refusal(start).message


def test_a_transfer_in_text_mode_is_caught_by_the_magic(data):
    assert refusal(data.replace(b"\r\n", b"\n")).code == "ARTIFACT_MAGIC"


@pytest.mark.parametrize(("name", "number"), [("glb-skinned.2", 6), ("glb-skinned.1", 8), ("glb-wide.1", 6)])
def test_an_unknown_format_is_refused_by_name(data, name, number):
    forgery = Forgery(data)
    forgery.name, forgery.number = name, number
    error = refusal(forgery.sealed())
    assert (error.code, name in error.message) == ("ARTIFACT_FORMAT_UNKNOWN", True)


def test_an_unknown_optional_section_is_skipped(data):
    forgery = Forgery(data)
    forgery.unknown.append(("XTRA", 99, 0, b"for a later reader"))
    assert read_artifact(forgery.sealed()).content_id == golden.content_ids()["skinned"]


def test_a_listed_optional_section_may_be_absent(data):
    forgery = Forgery(data)
    forgery.meta["optional_sections"] = {"XTRA": "0" * 64}
    assert read_artifact(forgery.sealed()).model.optional_sections == {}


@pytest.mark.parametrize("listed", [None, [], {"XTRA": 1}, {"XTRA": "0" * 63}, {"XTRA": "A" * 64}, {"POSN": "0" * 64}])
def test_a_false_list_of_optional_sections_is_refused(data, listed):
    forgery = Forgery(data)
    forgery.meta["optional_sections"] = listed
    assert refusal(forgery.sealed()).code == "ARTIFACT_MALFORMED"


def test_an_unknown_required_section_is_refused_by_name(data):
    forgery = Forgery(data)
    forgery.unknown.append(("XTRA", 0, 1, b"for a later reader"))
    error = refusal(forgery.sealed())
    assert (error.code, "XTRA" in error.message) == ("ARTIFACT_SECTION_UNKNOWN", True)


def test_a_section_listed_twice_is_refused(data):
    forgery = Forgery(data)
    forgery.unknown.append(("POSN", 0, 1, forgery["POSN"].tobytes()))
    assert "twice" in refusal(forgery.sealed()).message


@pytest.mark.parametrize("name", ["rigid", "skinned", "wide", "every_section"])
def test_the_content_id_does_not_depend_on_the_codecs(name):
    forgery = Forgery(golden.artifact_path(name).read_bytes())
    forgery.payloads["POSN"] = (1, zstandard.compress(forgery["POSN"].tobytes(), 19))
    assert read_artifact(forgery.sealed()).content_id == golden.content_ids()[name]


@pytest.mark.parametrize(
    ("offset", "layout", "value", "code"),
    [
        pytest.param(60, "<I", 2**32 - 1, "ARTIFACT_MALFORMED", id="section count"),
        pytest.param(72, "<Q", 2**40, "RESOURCE_LIMIT", id="decoded bytes over the limit"),
        pytest.param(72, "<Q", 1, "ARTIFACT_MALFORMED", id="decoded bytes not the sum"),
        pytest.param(80, "<Q", 0, "ARTIFACT_CONTENT_ID", id="content id"),
        pytest.param(HEADER_BYTES + 4, "<H", 999, "ARTIFACT_CODEC_UNKNOWN", id="codec"),
        pytest.param(HEADER_BYTES + 6, "<H", 3, "ARTIFACT_MALFORMED", id="flags"),
        pytest.param(HEADER_BYTES + ENTRY_BYTES + 8, "<I", 0, "ARTIFACT_MALFORMED", id="overlapping section"),
        pytest.param(HEADER_BYTES + 12, "<I", 2**32 - 1, "ARTIFACT_MALFORMED", id="section past the end"),
    ],
)
def test_false_header_field(data, offset, layout, value, code):
    assert refusal(patched(data, offset, layout, value)).code == code


@pytest.mark.parametrize("declared", [True, False])
def test_a_frame_that_inflates_past_its_section_is_refused_before_it_is_inflated(data, declared):
    forgery = Forgery(data)
    forgery.payloads["POSN"] = (1, zstandard.ZstdCompressor(1, write_content_size=declared).compress(bytes(50_000_000)))
    bomb = forgery.sealed()
    tracemalloc.start()
    try:
        assert "POSN" in refusal(bomb).message
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


def test_bytes_after_a_frame_are_refused(data):
    forgery = Forgery(data)
    forgery.payloads["POSN"] = (1, zstandard.compress(forgery["POSN"].tobytes()) + b"more")
    assert "POSN" in refusal(forgery.sealed()).message
