import hashlib

import numpy as np
import pytest

import rigc
from rigc.formats import digests
from rigc.formats.digests import hashing_once, sha256_of
from rigc.formats.writer import container
from support import rigs
from support.compiling import codes, compiled

DATA = bytes(range(240))


@pytest.mark.parametrize("largest", [0, 1000])
def test_a_digest_is_that_of_the_bytes_however_they_are_cut(largest, monkeypatch):
    monkeypatch.setattr(digests, "_LARGEST_KEPT", largest)
    rows = np.frombuffer(DATA[24:], np.float32).reshape(-1, 3)
    with hashing_once():
        for pieces in ([DATA], [DATA[:24], b"", rows.data], [memoryview(DATA)[:7], DATA[7:]]):
            assert sha256_of(pieces) == hashlib.sha256(DATA).digest()


@pytest.mark.parametrize("place", [0, 99, 100, 239])
def test_one_changed_byte_gives_its_own_digest(place):
    changed = bytearray(DATA)
    with hashing_once():
        sha256_of([memoryview(changed)])
        changed[place] ^= 1
        assert sha256_of([memoryview(changed)[:100], memoryview(changed)[100:]]) == hashlib.sha256(changed).digest()


def test_the_read_back_still_finds_a_payload_that_is_not_what_was_hashed(monkeypatch):
    encode = container.encode_exactly
    monkeypatch.setattr(container, "encode_exactly", lambda tag, rows: encode(tag, rows + 1 if tag == "UV_0" else rows))
    result = compiled(rigs.limb())
    assert codes(result, "error") == {"READ_BACK_FAILED"}
    assert "content id is false" in result.findings[0].message


def test_nothing_is_kept_after_a_compile():
    assert rigc.compile_model(rigs.limb().glb()).ok
    assert digests._hashed.get() is None
