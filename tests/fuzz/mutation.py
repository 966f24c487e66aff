"""Reads a fuzzer's bytes as a list of edits to a valid input, so that most attempts get past the first check."""

import copy
import json
import struct

# The last entries of each list are the ones that have broken parsers before.
VALUES = [
    *(0, 1, 2, 3, 4, 5, 6, 7, 12, 16, 64, 65, 255, 5120, 5121, 5122, 5123, 5125, 5126, 0.5, 0.001, 100.0),
    *("SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", "STEP", "CUBICSPLINE", "weights", "scale", "BLEND", "1mm", "10%"),
    *(True, False, None, [], {}, [0], [0, 0], [0, 0, 0], [1, -1, 1], [0, 0, 0, 0], [[]], {"index": 0}),
    *(-1, -0.0, 2**16, 2**31 - 1, 2**31, 2**32, 2**48, 2**63, 10**400, 1e6, -1e6, 1e-30, 1e-320, 3e38, 1e308),
    *("", " ", "..", "/", "a\0b", "a\nb", "\ud800", "\x1b[2J", "名前", "data:,", "data:;base64,A", "*", "[", "9" * 400),
]
FLOATS = [0, 1, -1, 0.5, 2, 1e-3, 1e-20, 1e-45, 999_999, 1e6 + 1, 3e38, -3e38, float("inf"), float("nan")]
MOST_EDITS = 12


class Script:
    """Hands out choices; once the bytes run out, every choice is the first."""

    def __init__(self, data):
        self._data, self._at = data, 0

    def number(self, below):
        width = 1 if below <= 256 else 2 if below <= 65_536 else 3
        self._at += width
        return int.from_bytes(self._data[self._at - width : self._at], "little") % max(below, 1)

    def choose(self, options):
        return options[self.number(len(options))]

    def edits(self):
        for _ in range(MOST_EDITS):
            if self._at < len(self._data):
                yield self.number(256)


def _places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


def edit_json(document, script):
    """Replace, delete, nudge or copy one value, in place."""
    places = list(_places(document))
    if not places:
        return
    (owner, key), action = script.choose(places), script.number(8)
    if action == 0:
        del owner[key]
    elif action == 1 and type(owner[key]) is int:
        owner[key] += script.choose([-4, -1, 1, 4])
    elif action == 2:
        other, other_key = script.choose(places)
        owner[key] = copy.deepcopy(other[other_key])
    elif action == 3 and isinstance(owner, list):
        owner.append(copy.deepcopy(owner[key]))
    elif action == 3:
        other, other_key = script.choose(places)
        owner[str(other_key)] = copy.deepcopy(other[other_key])
    else:
        owner[key] = copy.deepcopy(script.choose(VALUES))


def edit_bytes(data, script, *, resize=False):
    """Change a byte, a float or a run of a bytearray, in place."""
    at, action = script.number(len(data)), script.number(6 if resize else 4)
    if action >= 4:
        data[at : None if action == 4 else at + script.number(8)] = bytes([script.number(256)])
    elif action >= 2:
        run = struct.pack("<f", script.choose(FLOATS)) * (1 if action == 2 else script.number(16))
        at -= at % 4
        data[at : at + len(run)] = run[: len(data) - at]
    elif data:
        data[at] = script.number(256) if action else script.number(4)


def edited_text(document, script, dump=json.dumps):
    """A document with edits to its values, then written out, and now and then with edits to its text."""
    document, raw_edits = copy.deepcopy(document), 0
    for kind in script.edits():
        if kind < 224:
            edit_json(document, script)
        else:
            raw_edits += 1
    text = bytearray(dump(document).encode("utf-8", "surrogatepass"))
    for _ in range(raw_edits):
        edit_bytes(text, script, resize=True)
    return bytes(text)
