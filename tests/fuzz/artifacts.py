"""A damaged artifact with a true checksum is refused with ArtifactError, or else can be played and exported."""

import contextlib
import functools
import struct

import numpy as np
import zstandard

import rigc
from support import golden
from support.forgery import ENTRY_BYTES, HEADER_BYTES, Forgery, resealed

from .mutation import Script, edit_bytes, edit_json
from .sources import play

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


@functools.cache
def seeds():
    stored = [(golden.artifact_path(name), "tolerance" in row[1]) for name, row in golden.ARTIFACTS.items()]
    built = golden.FOLDER / "released/project/built"
    stored += [(built / entry.artifact, "tolerance" in entry.options) for entry in rigc.read_manifest(built).assets]
    return [(path.read_bytes(), lossy) for path, lossy in stored]


def _with_edited_content(data, script):
    """The content id is made true as well, so that the checks behind it are reached."""
    forgery = Forgery(data)
    for kind in script.edits():
        if kind < 96:
            edit_json(forgery.meta, script)
            continue
        tag = script.choose(list(forgery))
        rows = forgery[tag]
        if kind < 240:
            edit_bytes(raw := bytearray(rows.tobytes()), script)
            forgery[tag] = np.frombuffer(raw, rows.dtype).reshape(rows.shape)
        else:
            forgery[tag] = rows[: script.number(len(rows))] if kind % 2 else np.concatenate([rows, rows[:1]])
    try:
        return forgery.sealed()
    except UnicodeEncodeError:  # A lone surrogate, which UTF-8 cannot hold.
        return data


def _with_edited_payloads(data, script):
    """Edits go inside a payload's zstd frame, where the section codecs read."""
    start = HEADER_BYTES + struct.unpack_from("<I", data, 60)[0] * ENTRY_BYTES
    entries = [list(entry) for entry in struct.iter_unpack("<4sHHIII", data[HEADER_BYTES:start])]
    payloads = [data[offset : offset + stored] for *_, offset, stored, _ in entries]
    for kind in script.edits():
        at = script.number(len(entries))
        head, magic, rest = payloads[at].partition(_ZSTD_MAGIC)
        if kind < 16:
            entries[at][1] = script.number(24)
        elif magic and kind < 208:
            with contextlib.suppress(zstandard.ZstdError):
                frame = zstandard.ZstdDecompressor().decompressobj()
                edit_bytes(plain := bytearray(frame.decompress(magic + rest)), script, resize=kind < 48)
                payloads[at] = head + zstandard.compress(plain) + frame.unused_data
        else:
            edit_bytes(raw := bytearray(payloads[at]), script, resize=True)
            payloads[at] = bytes(raw)
    body = b""
    for entry, payload in zip(entries, payloads, strict=True):
        entry[3:5] = start + len(body), len(payload)
        body += payload + bytes(-len(payload) % 4)
    header = data[:64] + struct.pack("<Q", start + len(body)) + data[72:HEADER_BYTES]
    return resealed(header + b"".join(struct.pack("<4sHHIII", *entry) for entry in entries) + body)


def run(data):
    script = Script(data)
    (seed, lossy), way = script.choose(seeds()), script.number(8)
    if way == 7:
        raw = bytearray(seed)
        for _ in script.edits():
            edit_bytes(raw, script)
        damaged = resealed(raw)
    else:
        damaged = _with_edited_payloads(seed, script) if lossy or way == 6 else _with_edited_content(seed, script)
    try:
        artifact = rigc.read_artifact(damaged)
    except rigc.ArtifactError:
        return
    play(artifact)
    if way == 0:
        with contextlib.suppress(rigc.RigcError):
            rigc.export_glb(artifact)
