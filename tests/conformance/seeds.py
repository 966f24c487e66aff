"""The set as inputs for the C reader's fuzzer, and its zstd frames for that of the browser's decoder.

`python -m conformance.seeds FOLDER FRAME_FOLDER` writes them.
"""

import random
import struct
import sys
from pathlib import Path

import zstandard

from rigc.formats.reader.container import open_container

from . import stored

DIVIDER, LARGEST = b"\xf5|\xf5|", 100_000  # As in tests/engine/programs/fuzz.c.


def opened(data):
    """A valid artifact in the fuzzer's second form, in which no section is compressed."""
    container, parts = open_container(data), []
    for tag, (codec, payload, size) in container.entries.items():
        content = zstandard.decompress(payload) if codec and payload[:4] == zstandard.FRAME_HEADER else bytes(payload)
        parts.append(tag.encode() + struct.pack("<BI", codec, size) + content)
    return bytes([container.format.number - 5]) + DIVIDER.join(parts)


def write(folder):
    for index, case in enumerate(stored.cases()):
        data = stored.bytes_at(case["file"])
        if 0 < len(data) <= LARGEST:
            (folder / f"case-{index}").write_bytes(data)
            if "content_id" in case:
                (folder / f"case-{index}-opened").write_bytes(opened(data))


def write_frames(folder):
    """With recipes for more: see tests/engine/programs/fuzz_zstd.c."""
    valid = [open_container(stored.bytes_at(case["file"])) for case in stored.cases() if "content_id" in case]
    payloads = {bytes(entry.payload) for container in valid for entry in container.entries.values() if entry.codec}
    recipes = [random.Random(seed).randbytes(4 << seed % 9) for seed in range(200)]
    for index, data in enumerate([*sorted(payloads), *recipes]):
        (folder / f"frame-{index}").write_bytes(data)


if __name__ == "__main__":
    write(Path(sys.argv[1]))
    write_frames(Path(sys.argv[2]))
