"""Recognises a text file that a checkout has converted, since its hash alone says only that it differs."""

import hashlib

from ...formats.limits import MAX_SOURCE_BYTES
from .ownership import start_of

ONLY_LINE_ENDS = "only in its line endings (CRLF and LF)"
_HINT = "Git converts them on checkout, unless .gitattributes has `*.gltf -text`."


def differs_in_line_ends(path: str, sha256: str) -> bool:
    """Whether a .gltf would have this hash with all its lines ended in one way or the other."""
    if not path.lower().endswith(".gltf"):
        return False
    with_lf = start_of(path, MAX_SOURCE_BYTES).replace(b"\r\n", b"\n")
    return any(hashlib.sha256(text).hexdigest() == sha256 for text in (with_lf, with_lf.replace(b"\n", b"\r\n")))


def hint_for(change: str, hint: str) -> str:
    return f"{_HINT} {hint}" if ONLY_LINE_ENDS in change else hint
