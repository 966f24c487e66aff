"""Reads JSON arrays of plain objects into columns."""

from ..kernels import Kernel

NAME_BYTES = 16
INTEGER, BOOLEAN, WORD, ANYTHING, OBJECT, NOTHING = range(6)  # The kinds of field.

scan_records = Kernel(
    "scan_records",
    "out i64 columns[fields, capacity]",
    "out i64 spans[2, capacity]",
    "out bool plain[capacity]",
    "size capacity",
    "out i64 offsets[arrays + 1]",
    "size arrays",
    "u8 text[bytes]",
    "size bytes",
    "i64 rules[fields, 5]",
    "size fields",
    "size top",
    "u8 names[name_count, 16]",
    "size name_count",
    returns="bool",
)
