"""Copies accessors out of their buffers."""

from ..kernels import Kernel
from .accessor_table import TABLE

gather_accessors = Kernel(
    "gather_accessors",
    "inout f32 values[floats]",
    "i64 offsets[count + 1] offsets floats",
    "i64 chosen[count] in 0..accessors",
    "size count",
    TABLE,
    "size accessors",
    "u8 buffer[bytes]",
    "size bytes",
    "i64 source",
    returns="bool",
)
