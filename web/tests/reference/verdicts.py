"""Damaged and forged artifacts, each with the Python reader's verdict: its code, or None if it accepts the file.

`tests` gives every file that the Python reader's own tests hand to it, and some edge cases.
`random` gives forgeries with one random change.
"""

import contextlib
import json
import math
import os
import random
import struct
import sys

import numpy as np
import pytest
import zstandard

import rigc
from support import golden, outside, rigs
from support.compiling import compiled
from support.faults import DELETE, put
from support.forgery import ENTRY_BYTES, HEADER_BYTES, Forgery, resealed

from .output import finish, keep

# Too many files to hand over. The JavaScript tests make these themselves.
EXHAUSTIVE = "not (every_truncation or every_single_byte or checksum_error)"
MOST_FROM_ONE_TEST = 150
JSON_VALUES = (DELETE, None, True, -1, 0, 1, 2, 0.5, 2**31, "", "BLEND", [], [1, 2], {}, {"index": 0}, {"0": 1})
UNCHANGED = ("/census/", "/node_extras/")
read_artifact, cases = rigc.read_artifact, {}


def judged(label, data, *arguments, **options):
    if arguments or options or not isinstance(data, bytes | bytearray):
        return read_artifact(data, *arguments, **options)
    case = cases.setdefault(bytes(data), {"label": label, "code": None})
    try:
        return read_artifact(data)
    except rigc.ArtifactError as error:
        case.update(code=error.code, message=error.message)
        raise


class Recorder:
    """A pytest plugin that stands in for `rigc.read_artifact`."""

    label, count = "collection", 0

    def pytest_runtest_setup(self, item):
        self.label, self.count = item.name, 0

    def read(self, data, *arguments, **options):
        self.count += 1
        if self.count > MOST_FROM_ONE_TEST:
            pytest.skip("enough files from this test")
        return judged(self.label, data, *arguments, **options)


def from_tests():
    recorder = Recorder()
    rigc.read_artifact = recorder.read
    folder = outside.ROOT / "tests" / "formats" / "reader"
    assert pytest.main(["-q", "-p", "no:cacheprovider", "-k", EXHAUSTIVE, str(folder)], [recorder]) == 0


def pointers(value, pointer=""):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items:
        yield f"{pointer}/{key}"
        yield from pointers(item, f"{pointer}/{key}")


def change_meta(forgery, chance):
    pointer = chance.choice([each for each in pointers(forgery.meta) if not each.startswith(UNCHANGED)])
    value = chance.choice(JSON_VALUES)
    put(forgery.meta, pointer, value)
    return f"{pointer} = {value}"


def change_number(forgery, chance):
    tag = chance.choice(list(forgery))
    values = forgery[tag].reshape(-1)
    at = chance.randrange(len(values))
    old = values[at].item()
    near = (0, 1, -1, old + 1, old - 1)
    far = (math.nan, math.inf, 2e6, -old, old * 1.01, old + 1e-7) if values.dtype.kind == "f" else (2, 3, 2**31 - 1)
    values[at] = np.array(chance.choice(near + far)).astype(values.dtype)
    return f"{tag}[{at}] = {values[at]}, not {old}"


def change_stream(data, chance):
    """One byte of a compact section's numbers. The content id stays, so only a harmless change is accepted."""
    end = HEADER_BYTES + ENTRY_BYTES * struct.unpack_from("<I", data, 60)[0]
    table = list(struct.iter_unpack("<4sHHIII", data[HEADER_BYTES:end]))
    payloads = {tag: data[offset : offset + stored] for tag, _, _, offset, stored, _ in table}
    chosen = chance.choice([tag for tag, codec, *_ in table if codec > 2 and payloads[tag]])
    content = bytearray(zstandard.decompress(payloads[chosen]))
    at = chance.randrange(len(content))
    content[at] = chance.choice((0, 255, content[at] ^ 1 << chance.randrange(8)))
    payloads[chosen] = zstandard.compress(bytes(content))
    head, body = bytearray(data[:HEADER_BYTES]), b""
    for tag, codec, flags, _, _, size in table:
        head += struct.pack("<4sHHIII", tag, codec, flags, end + len(body), len(payloads[tag]), size)
        body += payloads[tag] + bytes(-len(payloads[tag]) % 4)
    struct.pack_into("<Q", head, 64, end + len(body))
    return f"byte {at} of {chosen.decode()} = {content[at]}", resealed(bytes(head + body))


def edges():
    """Where the format's text leaves room for two readers to differ."""

    def nested(depth):
        return [nested(depth - 1)] if depth else 1

    changes = [
        *(
            (place, nested(depth))
            for place in ("/meshes/0/extras", "/materials/0/extras", "/later")
            for depth in (63, 64, 65)
        ),
        *(("/node_extras", {key: 1}) for key in ("01", "+1", "1.0", "-1", "")),
        *(("/provenance/accuracy", {"tolerance": 1, "measured": 0, "clip": clip}) for clip in (1, 2)),
        ("/provenance/unit_scale", 0),
        ("/node_names/0", "\ud800"),
        ("/materials/0/extensions", {"x": {"aTexture": {"index": 9}}}),
        ("/materials/0/extensions", {"x": {"layers": [{"aTexture": {"index": 9}}]}}),
        ("/textures/0/extensions", {"x": {"source": 9}}),
    ]
    data = golden.artifact_path("every_section").read_bytes()
    for pointer, value in changes:
        forgery = Forgery(data)
        put(forgery.meta, pointer, value)
        forgery.meta = json.dumps(forgery.meta).encode()
        yield f"{pointer} = {value!r}", forgery
    plain = Forgery(data)["POSN"].tobytes()
    checked = zstandard.ZstdCompressor(write_checksum=True).compress(plain)
    frames = {
        "with a checksum": checked,
        "with a false checksum": checked[:-4] + bytes(4),
        "without a size": zstandard.ZstdCompressor(write_content_size=False).compress(plain),
        "and an empty one": checked + zstandard.compress(b""),
    }
    for label, frame in frames.items():
        forgery = Forgery(data)
        forgery.payloads["POSN"] = (1, frame)
        yield f"a frame {label}", forgery
    turned = rigs.triangle()
    turned.json["nodes"][0]["rotation"] = [0, 0, 1, 0]
    forgery = Forgery(compiled(turned).artifact)
    forgery["NTRS"][0, 3:7] *= 1.00004
    yield "a rest rotation that is nearly unit", forgery


def at_random(count):
    chance = random.Random(os.environ.get("RIGC_SEED", "0"))
    files = {path.stem: path.read_bytes() for path in sorted(golden.FOLDER.glob("artifacts/*.rig"))}
    for _ in range(count):
        name = chance.choice(list(files))
        if name.startswith("tolerance"):
            label, data = change_stream(files[name], chance)
        else:
            forgery = Forgery(files[name])
            label = chance.choice((change_meta, change_number))(forgery, chance)
            data = forgery.sealed()
        with contextlib.suppress(rigc.ArtifactError):
            judged(f"{name}: {label}", data)


if sys.argv[2] == "tests":
    from_tests()
    for label, forgery in edges():
        with contextlib.suppress(rigc.ArtifactError):
            judged(label, forgery.sealed())
else:
    at_random(int(sys.argv[3]))
finish([{"file": keep(data), **case} for data, case in cases.items()])
