"""Files that are not whole glTF 2.0 models each get their own plain message."""

import json
import struct

import pytest

from support import rigs
from support.compiling import compiled, refusal
from support.gltf_builder import pack_glb

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"4d" * 32 + b"\nsize 12345\n"
GLTF_1 = json.dumps({"asset": {"version": "1.0"}, "scene": "main", "scenes": {"main": {"nodes": []}}}).encode()
GLB_1 = struct.pack("<4sIIII", b"glTF", 1, 20 + len(GLTF_1), len(GLTF_1), 0) + GLTF_1
GOOD = rigs.limb().glb()

NOT_MODELS = {
    "lfs pointer": (LFS_POINTER, "git lfs pull"),
    "lfs pointer with CRLF": (LFS_POINTER.replace(b"\n", b"\r\n"), "git lfs pull"),
    "empty": (b"", "empty"),
    "cut glb": (GOOD[: len(GOOD) // 2], f"{len(GOOD):,}"),
    "cut gltf": (rigs.limb().gltf()[:900], "cut"),
    "gltf 1.0": (GLTF_1, "1.0"),
    "glb 1.0": (GLB_1, "1.0"),
}


@pytest.mark.parametrize(("data", "words"), NOT_MODELS.values(), ids=NOT_MODELS)
def test_plain_message(data, words):
    (finding,) = compiled(data).findings
    assert finding.severity == "error"
    assert words in f"{finding.message} {finding.hint}"


def test_each_cause_has_its_own_code():
    assert len({refusal(NOT_MODELS[name][0]).code for name in ("lfs pointer", "empty", "cut glb", "gltf 1.0")}) == 4


def test_every_truncation_is_refused():
    data = rigs.triangle().glb()
    cut_off = refusal(NOT_MODELS["cut glb"][0]).code
    assert all(refusal(data[:length]) for length in range(12))
    assert {refusal(data[:length]).code for length in range(12, len(data))} == {cut_off}


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(b"<!DOCTYPE html><title>404</title>", id="web page"),
        pytest.param(b"Kaydara FBX Binary  \0\x1a\0", id="fbx"),
        pytest.param(bytes(64), id="zeros"),
        pytest.param(b"[]", id="array"),
        pytest.param(b"{}", id="no asset"),
        pytest.param(b'{"asset":{"version":"3.0"}}', id="later version"),
        pytest.param(b'{"asset":{"version":"2.0"},"nodes":[{"name":"\xe9"}]}', id="not utf-8"),
        pytest.param(b'{"asset":{"version":"2.0"},"nodes":[{"scale":[NaN,1,1]}]}', id="NaN"),
        pytest.param(GOOD[:12] + struct.pack("<I", 2**32 - 4) + GOOD[16:], id="chunk past the end"),
        pytest.param(GOOD[:16] + b"BIN\0" + GOOD[20:], id="first chunk not JSON"),
        pytest.param(pack_glb(rigs.limb().json), id="no binary chunk"),
        pytest.param(pack_glb(rigs.limb().json, bytes(64)), id="short binary chunk"),
    ],
)
def test_other_broken_files_are_refused(data):
    assert refusal(data).severity == "error"


def test_an_unknown_chunk_is_skipped():
    chunk = struct.pack("<I4s", 4, b"NOTE") + b"abcd"
    data = GOOD[:8] + struct.pack("<I", len(GOOD) + len(chunk)) + GOOD[12:] + chunk
    assert compiled(data).content_id == compiled(GOOD).content_id


@pytest.mark.parametrize("start", [b"\xef\xbb\xbf", b"\r\n\t "], ids=["byte order mark", "white space"])
def test_text_before_the_json(start):
    assert compiled(start + rigs.limb().gltf()).content_id == compiled(GOOD).content_id
