"""Takes an exact artifact apart and seals it again with a true checksum, without the reader or the writer."""

import hashlib
import json
import struct

import numpy as np
import zstandard

from rigc.formats.layout import SECTIONS, Row

HEADER_BYTES, ENTRY_BYTES = 112, 20
WORDS = Row("<u4", 1)  # The rows of an optional section.


def resealed(data):
    return bytes(data[:8]) + hashlib.sha256(data[:8] + data[40:]).digest() + bytes(data[40:])


def stored_meta(data):
    """META as it is in any artifact, exact or not."""
    tag, codec, _, offset, stored, _ = struct.unpack_from("<4sHHIII", data, HEADER_BYTES)
    assert tag == b"META"
    payload = data[offset : offset + stored]
    return json.loads(zstandard.decompress(payload) if codec else payload)


class Forgery(dict):
    """Section tag to a writable array of rows; `meta` is the META section as JSON."""

    def __init__(self, data):
        self.name = data[40:56].rstrip(b"\0").decode()
        self.number, count = struct.unpack_from("<II", data, 56)
        self.payloads = {}  # Tag to (codec, bytes), stored in place of the raw rows.
        self.unknown = []  # (tag, codec, flags, bytes), stored first.
        table = data[HEADER_BYTES : HEADER_BYTES + count * ENTRY_BYTES]
        for tag, codec, _, offset, stored, _ in struct.iter_unpack("<4sHHIII", table):
            row, plain = SECTIONS.get(tag.decode(), WORDS), data[offset : offset + stored]
            if codec:
                plain = zstandard.decompress(plain)
            if codec == 2:
                plain = np.frombuffer(plain, np.uint8).reshape(row.size, -1).T.tobytes()
            if row is WORDS:
                self.unknown.append((tag.decode(), 0, 0, plain))
            else:
                self[tag.decode()] = np.frombuffer(plain, row.dtype).reshape(-1, row.width).copy()
        self.meta = json.loads(self.pop("META").tobytes())

    def sealed(self):
        name = self.name.encode().ljust(16, b"\0")
        text = self.meta
        if not isinstance(text, bytes):
            text = json.dumps(text, ensure_ascii=False, separators=(",", ":")).encode()
        sections = [(*section, len(section[3])) for section in self.unknown]
        content = hashlib.sha256(name)
        for tag, row in SECTIONS.items():
            if plain := text if tag == "META" else np.asarray(self.get(tag, ()), row.dtype).tobytes():
                codec, payload = self.payloads.get(tag, (0, plain))
                sections.append((tag, codec, 1, payload, len(plain)))
                if tag != "IMGS":
                    content.update(tag.encode() + struct.pack("<I", len(plain)) + plain)
        start, table, body = HEADER_BYTES + ENTRY_BYTES * len(sections), b"", b""
        for tag, codec, flags, payload, size in sections:
            table += struct.pack("<4sHHIII", tag.encode(), codec, flags, start + len(body), len(payload), size)
            body += payload + bytes(-len(payload) % 4)
        sizes = struct.pack("<IIQQ", self.number, len(sections), start + len(body), sum(each[4] for each in sections))
        return resealed(b"\x89RIG\r\n\x1a\n" + bytes(32) + name + sizes + content.digest() + table + body)
