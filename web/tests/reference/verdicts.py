"""Forgeries with one random change, each with the Python reader's verdict: its code, or None if it accepts the file."""

import math
import os
import random
import struct
import sys

import numpy as np
import zstandard

import rigc
from support import golden
from support.faults import DELETE, put
from support.forgery import ENTRY_BYTES, HEADER_BYTES, Forgery, resealed

from .output import finish, keep

JSON_VALUES = (DELETE, None, True, -1, 0, 1, 2, 0.5, 2**31, "", "BLEND", [], [1, 2], {}, {"index": 0}, {"0": 1})
UNCHANGED = ("/census/", "/node_extras/")


def judged(label, data):
    try:
        rigc.read_artifact(data)
    except rigc.ArtifactError as error:
        return {"file": keep(data), "label": label, "code": error.code, "message": error.message}
    return {"file": keep(data), "label": label, "code": None}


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
        yield judged(f"{name}: {label}", data)


finish(list(at_random(int(sys.argv[2]))))
