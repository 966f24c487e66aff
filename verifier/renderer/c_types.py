"""Shortens wgpu's start.

wgpu names a C type as text the first time that it builds each kind of struct, and for each such text cffi parses a
declaration of all of wgpu's several hundred typedefs again. That is most of the cost of a first frame. Nearly all of
the texts are a typedef, a pointer to one or an array of one, which can be looked up instead.
"""

import re
from importlib import import_module
from typing import Any

_SIMPLE_TYPE = re.compile(r"(\w+) ?(\*|\[\])?")


def shorten_type_parsing(ffi: Any) -> None:
    """Patch this one FFI object. A cffi whose insides have changed is left alone, and is only slower."""
    parser = getattr(ffi, "_parser", None)
    declarations = getattr(parser, "_declarations", None)
    if parser is None or declarations is None or not hasattr(parser, "parse_type") or "parse_type" in vars(parser):
        return
    model, parse_in_full = import_module("cffi.model"), parser.parse_type

    def parse_type(text: str) -> Any:
        match = _SIMPLE_TYPE.fullmatch(text)
        if match is None or f"typedef {match[1]}" not in declarations:
            return parse_in_full(text)
        named, qualifiers = declarations[f"typedef {match[1]}"]
        if match[2] == "*":
            return model.PointerType(named, qualifiers)
        return model.ArrayType(named, None) if match[2] else named

    parser.parse_type = parse_type
