"""The writer's files, taken apart as docs/format.md describes them, without the reader."""

import hashlib
import json
import struct
from dataclasses import replace

import pytest
import zstandard

import rigc
from rigc.formats.layout import SECTIONS
from rigc.formats.writer import write_artifact
from support import golden
from support.forgery import ENTRY_BYTES, HEADER_BYTES, Forgery, resealed


@pytest.fixture(scope="module")
def model():
    return rigc.read_artifact(golden.FOLDER / "released" / "every_section.rig").model


def entries(data):
    """By tag: codec, flags, offset, stored size and decoded size."""
    (count,) = struct.unpack_from("<I", data, 60)
    table = data[HEADER_BYTES : HEADER_BYTES + count * ENTRY_BYTES]
    return {tag.decode(): fields for tag, *fields in struct.iter_unpack("<4sHHIII", table)}


def content(data, tag):
    codec, _, offset, stored, _ = entries(data)[tag]
    return zstandard.decompress(data[offset : offset + stored]) if codec else data[offset : offset + stored]


def test_the_header_describes_the_file(model):
    data = write_artifact(model)
    assert data == resealed(data)
    assert data[40:60] == b"glb-skinned.1\0\0\0" + struct.pack("<I", 6)
    assert struct.unpack_from("<QQ", data, 64) == (len(data), sum(entry[4] for entry in entries(data).values()))
    assert data[80:112] == Forgery(data).sealed()[80:112]


def test_payloads_follow_the_table_in_order_and_are_padded_with_zeros(model):
    data = write_artifact(replace(model, optional_sections={"ODDS": b"12345"}))
    assert list(entries(data)) == [*SECTIONS, "ODDS"]
    end = HEADER_BYTES + ENTRY_BYTES * len(entries(data))
    for _, _, offset, stored, _ in entries(data).values():
        assert offset == end
        end += (stored + 3) // 4 * 4
        assert not any(data[offset + stored : end])
    assert end == len(data)


def test_a_model_that_was_read_is_written_with_its_released_id(model):
    released = (golden.FOLDER / "released" / "every_section.rig").read_bytes()
    assert write_artifact(model)[80:112] == released[80:112]


def test_external_images_leave_the_file_and_not_the_id(model):
    inside, outside = write_artifact(model), write_artifact(model, external_images=True)
    assert set(entries(inside)) - set(entries(outside)) == {"IMGS"}
    assert inside[80:112] == outside[80:112]


def test_optional_sections_are_flagged_so_and_hashed_in_meta(model):
    data = write_artifact(replace(model, optional_sections=golden.OPTIONAL_SECTIONS))
    assert {tag: entry[0] for tag, entry in entries(data).items() if entry[1] == 0} == {"NOTE": 0, "RAMP": 1}
    assert {tag: content(data, tag) for tag in ("NOTE", "RAMP")} == golden.OPTIONAL_SECTIONS
    hashes = {tag: hashlib.sha256(plain).hexdigest() for tag, plain in golden.OPTIONAL_SECTIONS.items()}
    assert json.loads(content(data, "META"))["optional_sections"] == hashes
    assert rigc.read_artifact(data).model.optional_sections == golden.OPTIONAL_SECTIONS
    assert "optional_sections" not in json.loads(content(write_artifact(model), "META"))


def test_the_id_covers_an_optional_section_through_meta_alone(model):
    one, other = (write_artifact(replace(model, optional_sections={"NOTE": text})) for text in (b"one.", b"two."))
    assert one[80:112] != other[80:112]
    stripped = Forgery(write_artifact(model))
    stripped.meta = content(one, "META")
    assert rigc.read_artifact(stripped.sealed()).content_id == one[80:112].hex()
    with pytest.raises(rigc.ArtifactError, match=r"ARTIFACT_CONTENT_ID.*'NOTE' does not have the hash"):
        rigc.read_artifact(resealed(one[:-4] + b"two."))


@pytest.mark.parametrize("tag", ["POSN", "LOD", "NOTES", "NÖTE"])
def test_a_tag_that_is_taken_or_malformed_is_refused(model, tag):
    with pytest.raises(ValueError, match="cannot be the tag"):
        write_artifact(replace(model, optional_sections={tag: b"x"}))
