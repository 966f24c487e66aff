"""The scanner takes the arrays that msgspec takes and no others, and reads the same values from them."""

import msgspec

from rigc.compiler.gltf import schema

from .mutation import Script

TABLES = [
    (
        schema.ACCESSORS,
        schema.Accessor,
        '{"bufferView":3,"byteOffset":8,"componentType":5126,"count":40,"max":[1,2.5],"min":[0],"type":"VEC2"}',
    ),
    (schema.BUFFER_VIEWS, schema.BufferView, '{"buffer":0,"byteLength":672,"byteOffset":164888,"target":34962}'),
    (schema.CHANNELS, schema.Channel, '{"sampler":38,"target":{"node":13,"path":"scale"}}'),
    (schema.SAMPLERS, schema.Sampler, '{"input":76,"interpolation":"STEP","output":114}'),
]
KEYS = [
    *("bufferView", "byteOffset", "byteStride", "componentType", "count", "type", "normalized", "sparse", "min"),
    *("buffer", "extensions", "sampler", "target", "node", "path", "input", "interpolation", "name", "extras"),
    *("", "coun", "counts", r"c\u006funt", r"n\u006fde", r"\"count", "x" * 40),
]
VALUES = [
    *("0", "7", "4096", "4097", "5120", "5127", "2147483647", "2147483648", str(2**48), str(2**48 + 1), str(2**64 + 1)),
    *("-1", "-0", "1.0", "1e2", "1E0", "01", "9" * 18, "9" * 19, "9" * 400, "true", "false", "null", "[]", "{}"),
    *('"VEC3"', '"VEC"', '"VEC33"', r'"VEC\u0033"', '"LINEAR"', '"CUBICSPLINE"', '"weights"', '"pointer"', '""'),
    *(r'"a\\"', r'"}\",]"', '[{"count":1},"]"]', '{"path":"rotation"}', '{"node":1}', '{"path":"scale","path":"x"}'),
    '{"count":1,"indices":{"bufferView":0,"componentType":5121},"values":{"bufferView":1}}',
]


def edited(text, script):
    """Mostly edits that leave it JSON, since nothing else reaches the scanner."""
    for kind in script.edits():
        at = script.choose([at for at, letter in enumerate(text) if letter in "{}[],:"] or [0])
        ends = [end for end in range(at + 1, len(text)) if text[end] in ",}"][:1] or [at]
        if kind < 48:
            at += script.number(2)
            text = text[:at] + script.choose([" ", "\n\t", "\r\n  "]) + text[at:]
        elif kind < 64:
            text = text[:at] + script.choose(["", ",", "0,", "{},", '"', "\\", "\0"]) + text[at + script.number(2) :]
        elif text[at : at + 1] == ":":
            text = text[: at + 1] + script.choose(VALUES) + text[ends[0] :]
        elif text[at : at + 1] == "}":
            text = f'{text[:at]},"{script.choose(KEYS)}":{script.choose(VALUES)}{text[at:]}'
        elif text[at : at + 2] == ',"':
            text = text[:at] + text[ends[0] :]
    return text.encode()


def run(data):
    """Returns whether the text was valid."""
    script = Script(data)
    table, record, seed = script.choose(TABLES)
    first, text = f"[{seed}]".encode(), edited(f"[{seed},{seed}]", script)
    try:
        expected = [msgspec.json.decode(each, type=list[record]) for each in (first, text, b"[]")]
    except msgspec.DecodeError:
        expected = None
    try:
        arrays = table.read([msgspec.json.decode(each, type=msgspec.Raw) for each in (first, text, b"[ ]")])
    except msgspec.DecodeError:
        assert expected is None, text
        return False
    assert [list(each) for each in arrays] == expected, text
    scanned, decoded = table.columns(arrays), table.columns(expected)
    assert all(scanned[name].tolist() == column.tolist() for name, column in decoded.items()), text
    return True
