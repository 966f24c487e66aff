"""Forgeries beyond those of the Python reader's own tests, each with the code that docs/format.md gives it, or None."""

import hashlib
import json
import math

import msgspec
import numpy as np
import zstandard

import rigc
from rigc.formats.layout import Codec
from rigc.formats.materials import Material, Sampler, Texture
from rigc.formats.reader.container import open_container
from rigc.formats.records import Metadata
from rigc.formats.writer import write_artifact
from rigc.formats.writer.codecs.numbers import Numbers
from support import golden, rigs
from support.compiling import compiled
from support.faults import DELETE, put
from support.forgery import Forgery

MALFORMED, INDEX, LIMIT, NOT_FINITE = "ARTIFACT_MALFORMED", "ARTIFACT_INDEX", "RESOURCE_LIMIT", "ACCESSOR_INVALID_FLOAT"
PUPPET = (golden.FOLDER / "released" / "every_section.rig").read_bytes()  # Five nodes, two primitives and two clips.
GLTF_SHAPES = {"materials": list[Material], "textures": list[Texture], "samplers": list[Sampler]}


class OrOther(str):
    """The code of a file that breaks two rules, either of which a reader may name."""


def nested(depth):
    return [nested(depth - 1)] if depth else 1


# (pointer, value, code). Several are where the format's text leaves room for two readers to differ.
META_CHANGES = [
    *(("/meshes/0/extras", nested(depth), code) for depth, code in ((64, None), (65, LIMIT))),
    *(("/materials/0/extras", nested(depth), code) for depth, code in ((63, None), (64, LIMIT))),
    ("/later", nested(65), None),
    *(("/node_extras", {key: 1}, MALFORMED) for key in ("01", "+1", "1.0", "")),
    ("/node_extras", {"-1": 1}, INDEX),
    ("/primitive_extras", {"2": 1}, INDEX),
    ("/provenance/accuracy", {"tolerance": 1, "measured": 0, "clip": 1}, None),
    ("/provenance/accuracy", {"tolerance": 1, "measured": 0, "clip": 2}, MALFORMED),
    ("/provenance/unit_scale", 0, MALFORMED),
    ("/provenance/node_sources", [0], MALFORMED),
    ("/node_names/0", 'a "b"\\\n\0 é 骨 🦴', None),
    ("/node_names/0", "\ud800", MALFORMED),
    ("/node_names", [None] * 200_001, LIMIT),
    ("/meshes/0/source_index", 2**31, MALFORMED),
    ("/meshes/0/dropped_targets", [0, 2], None),
    ("/meshes/0/dropped_targets", [1, 0], MALFORMED),
    ("/meshes/0/dropped_targets", [2], MALFORMED),
    ("/skins/0/added_joints", 4, MALFORMED),
    ("/clips/0/rest_tracks", [[4], [], [], []], None),
    ("/clips/0/rest_tracks", [[5], [], [], []], MALFORMED),
    ("/clips/0/rest_tracks", [[4]], MALFORMED),
    ("/images/0/mime_type", "image/gif", "ARTIFACT_IMAGE"),
    ("/materials/0/extensions", {"x": {"aTexture": {"index": 9}}}, INDEX),
    ("/materials/0/extensions", {"x": {"aTexture": {"index": "0"}}}, MALFORMED),
    ("/materials/0/extensions", {"x": {"layers": [{"aTexture": {"index": 9}}]}}, None),
    ("/textures/0/extensions", {"x": {"source": 9}}, INDEX),
    ("/census/nodes", DELETE, MALFORMED),
]
# The text of a key that no reader knows.
JSON_TEXTS = {
    None: [b'[ 1E+2 ,\t-0.0e-0,\r\n{"\\u00e9\\/":"\\ud83e\\uddb4"} ]', b"0." + b"0" * 400 + b"1" * 400],
    MALFORMED: [b"[1,]", b"{,}", b'{"a" 1}', b"01", b"1.", b"1e", b"-", b"NaN", b"tru", b'"\\x"', b'"\n"', b"1}{"],
}
START = [0, 0, 0, 0]
ROOT_PATHS = [  # (counts, keys, code)
    ([2, 0], [START, [0.5, 1, 2, 3]], None),
    ([1], [], MALFORMED),
    ([2, 0], [START], MALFORMED),
    ([2, 0], [START, [0.5, math.inf, 0, 0]], NOT_FINITE),
    ([0, 1], [[0, 1, 0, 0]], MALFORMED),
    ([2, 0], [START, [0, 1, 0, 0]], MALFORMED),
    ([2, 0], [START, [9, 1, 0, 0]], MALFORMED),
]
ARRAY_CHANGES = [  # (section, where, value, code)
    ("PRIM", (1, 0), 2, INDEX),
    ("PRIM", np.s_[:, 0], (1, 0), MALFORMED),
    ("NODE", (4, 1), -1, MALFORMED),
    ("NTRS", (0, 0), math.nan, NOT_FINITE),
    ("NWGT", 0, 2e6, "NUMERIC_BUDGET"),
    ("TANG", (0, 0), math.inf, OrOther(NOT_FINITE)),
    ("TANG", 50, (1, 0, 0, 1), MALFORMED),
    ("WGTS", 50, (1, 0, 0, 0), MALFORMED),
    ("PRIM", (1, 2), 0, MALFORMED),
    ("TLEN", 0, 30_000_000, LIMIT),
]
SOUND_LEVEL = [1, 0, 1, 1, 0, 1, 2, 0, 1, 2]  # One level, without error, of one triangle for each primitive.
LEVELS = [  # (words, code)
    (SOUND_LEVEL, None),
    ([], MALFORMED),
    ([9], MALFORMED),
    ([1, 0], MALFORMED),
    ([1, 0x7FC00000, *SOUND_LEVEL[2:]], NOT_FINITE),
    ([1, 0xBF800000, *SOUND_LEVEL[2:]], MALFORMED),
    ([1, 0, 1, 0, 0, 1, 2], MALFORMED),
    ([1, 0, 60, 12, *[0, 1, 2] * 72], MALFORMED),
    (SOUND_LEVEL[:-1], MALFORMED),
    ([*SOUND_LEVEL[:-1], 24], INDEX),
]


def with_meta(*changes):
    forgery = Forgery(PUPPET)
    for pointer, value in changes:
        put(forgery.meta, pointer, value)
    forgery.meta = json.dumps(forgery.meta).encode()
    return forgery


def with_optional(tag, section):
    forgery = with_meta(("/optional_sections", {tag: hashlib.sha256(section).hexdigest()}))
    forgery.unknown.append((tag, 0, 0, section))
    return forgery


def with_compact(tag):
    """A lossy artifact, with all but one section raw."""
    data = (golden.FOLDER / "released" / "tolerance_every_codec.rig").read_bytes()
    forgery, entry = Forgery(write_artifact(rigc.read_artifact(data).model)), open_container(data).entries[tag]
    forgery.payloads[tag] = (entry.codec, bytes(entry.payload))
    return forgery


def example_of(shape):
    """The least value of a type: a record with only what it needs, a list of one."""
    match shape:
        case msgspec.inspect.UnionType(types=options):
            return example_of(options[0])
        case msgspec.inspect.StructType(fields=fields):
            return {each.encode_name: example_of(each.type) for each in fields if each.required}
        case msgspec.inspect.ListType(item_type=item) | msgspec.inspect.VarTupleType(item_type=item):
            return [example_of(item)]
    return "x" if isinstance(shape, msgspec.inspect.StrType) else 0


def typed_places(shape, pointer="", holders=()):
    """(pointer, type, holders) for each key of META that has a type. `holders` are the places above it, with theirs."""
    match shape:
        case msgspec.inspect.UnionType(types=options):
            yield from typed_places(options[0], pointer, holders)
        case msgspec.inspect.ListType(item_type=item) | msgspec.inspect.VarTupleType(item_type=item):
            yield from typed_places(item, f"{pointer}/0", holders)
        case msgspec.inspect.StructType(fields=fields):
            for field in fields:
                place, own = f"{pointer}/{field.encode_name}", field.type
                if not pointer and field.name in GLTF_SHAPES:
                    own = msgspec.inspect.type_info(GLTF_SHAPES[field.name])
                if not isinstance(own, msgspec.inspect.AnyType) and (pointer != "/census" or field.required):
                    yield place, own, holders
                    yield from typed_places(own, place, (*holders, (place, own)))


def wrong_types():
    """{name: changes}. A holder that the puppet lacks is put in first."""
    changes, meta = {}, Forgery(PUPPET).meta
    for place, shape, holders in typed_places(msgspec.inspect.type_info(Metadata)):
        absent = [(pointer, example_of(own)) for pointer, own in holders if not is_in(meta, pointer)]
        changes[f"wrong type at {place}"] = [
            *absent,
            (place, 1 if isinstance(shape, msgspec.inspect.BoolType) else True),
        ]
    return changes


def is_in(document, pointer):
    for step in pointer.split("/")[1:]:
        document = document[int(step)] if step.isdigit() else document.get(step)
        if not document:
            return False
    return True


def frames():
    plain = Forgery(PUPPET)["POSN"].tobytes()
    checked = zstandard.ZstdCompressor(write_checksum=True).compress(plain)
    return {
        "with a checksum": (checked, None),
        "with a false checksum": (checked[:-4] + bytes(4), MALFORMED),
        "without a size": (zstandard.ZstdCompressor(write_content_size=False).compress(plain), MALFORMED),
        "and an empty one": (checked + zstandard.compress(b""), MALFORMED),
    }


def forgeries():
    """(name, Forgery, code)."""
    for pointer, value, code in META_CHANGES:
        yield f"{pointer} = {'nothing' if value is DELETE else value!r:.70}", with_meta((pointer, value)), code
    for name, changes in wrong_types().items():
        yield name, with_meta(*changes), MALFORMED
    for code, texts in JSON_TEXTS.items():
        for text in texts:
            forgery = with_meta()
            forgery.meta = b'{"later":%b,%b' % (text, forgery.meta[1:])
            yield f"the JSON {text!r:.70}", forgery, code
    for tag, where, value, code in ARRAY_CHANGES:
        forgery = Forgery(PUPPET)
        forgery[tag][where] = value
        yield f"{tag}[{where}] = {value}", forgery, code
    for name, (frame, code) in frames().items():
        forgery = Forgery(PUPPET)
        forgery.payloads["POSN"] = (1, frame)
        yield f"a frame {name}", forgery, code
    for counts, keys, code in ROOT_PATHS:
        section = np.array(counts, "<u4").tobytes() + np.array(keys, "<f4").tobytes()
        yield f"RMOT with the counts {counts} and the keys {keys}", with_optional("RMOT", section), code
    for words, code in LEVELS:
        yield f"LODS with the words {words[:10]}", with_optional("LODS", np.array(words, "<u4").tobytes()), code


def odd_tables():
    """(name, Forgery, code)."""
    forgery = with_meta()
    forgery["ROOT"] = np.zeros(6)
    yield "more roots than nodes", forgery, OrOther(LIMIT)

    forgery = with_meta()
    forgery.payloads["BNDS"] = (0, bytes(28))
    yield "a raw section with two sizes", forgery, MALFORMED

    forgery = Forgery(PUPPET)
    forgery.meta["skins"].append({"source_index": 1, "joint_count": 1})
    for tag in ("JOIN", "IBMS", "IBOX"):
        forgery[tag] = np.concatenate([forgery[tag], forgery[tag][:1]])
    yield "a skin that nothing draws", forgery, MALFORMED

    forgery = Forgery(PUPPET)
    forgery.meta["node_names"] += [None] * 500
    for tag, copies in (("NODE", 500), ("NTRS", 500), ("PRIM", 400)):
        forgery[tag] = np.concatenate([forgery[tag], forgery[tag][-1:].repeat(copies, axis=0)])
    yield "too many draws", forgery, LIMIT

    forgery = with_meta()
    forgery["NTRS"][0, 0] = forgery["IBMS"][0, 3] = 9e5
    yield "a vast rest palette", forgery, "NUMERIC_BUDGET"

    forgery = Forgery((golden.FOLDER / "released" / "wide.rig").read_bytes())
    forgery["NTRS"][:, 7:] = 1e6
    yield "scales that multiply to infinity", forgery, OrOther(NOT_FINITE)

    forgery = with_optional("LODS", np.array(SOUND_LEVEL, "<u4").tobytes())
    forgery.unknown[0] = ("LODS", 0, 0, bytes(40))
    yield "an optional section with another hash", forgery, "ARTIFACT_CONTENT_ID"

    for tag, codec in (("LODS", 3), ("RMOT", 2)):
        forgery = with_optional(tag, b"not this reader's")
        forgery.unknown[0] = (tag, codec, *forgery.unknown[0][2:])
        yield f"{tag} in a later codec", forgery, None

    forgery = with_compact("INDX")
    forgery["PRIM"][0, 3] = 1_000_000
    yield "more vertices than MESH has corners", forgery, MALFORMED

    forgery = with_compact("INDX")
    primitives, triangles = len(forgery["PRIM"]), len(forgery["INDX"])
    streams = Numbers()
    streams.put(0, np.zeros(primitives, np.int64))
    streams.put(1, np.ones(triangles + 1, np.int64))
    forgery.payloads["INDX"] = streams.encoded(Codec.MESH)
    yield "triangles that meshoptimizer refuses", forgery, MALFORMED

    turned = rigs.triangle()
    turned.json["nodes"][0]["rotation"] = [0, 0, 1, 0]
    forgery = Forgery(compiled(turned).artifact)
    forgery["NTRS"][0, 3:7] *= 1.00004
    yield "a rest rotation that is nearly unit", forgery, None


def forged():
    files = [(name, forgery.sealed(), code) for name, forgery, code in (*forgeries(), *odd_tables())]
    files += [(f"the first {length} bytes", PUPPET[:length], "ARTIFACT_TRUNCATED") for length in (4, 100, 1000)]
    files.append(("a changed byte", PUPPET[:999] + bytes([PUPPET[999] ^ 1]) + PUPPET[1000:], "ARTIFACT_CHECKSUM"))
    for name, data, code in files:
        if isinstance(code, OrOther):
            yield {"name": name, "file": data, "code": code, "any_code": True}
        else:
            yield {"name": name, "file": data} | ({"code": code} if code else {"content_id": data[80:112].hex()})
