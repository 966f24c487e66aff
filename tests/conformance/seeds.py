"""The set as inputs for the C reader's fuzzer. `python -m conformance.seeds FOLDER` writes them."""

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


if __name__ == "__main__":
    write(Path(sys.argv[1]))
