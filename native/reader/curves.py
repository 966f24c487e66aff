"""The decoder of keys."""

from ..kernels import Kernel
from .streams import READS

decode_curves = Kernel(
    "decode_curves",
    "out f32 rows[row_count, width]",
    *READS,
    "f32 rest[slot_count, width]",
    "f32 times[time_count]",
    "i64 slots[curves] in 0..slot_count",
    "i64 keys[curves] in 1..time_count + 1",
    "i64 clocks[curves] in 0..time_count",
    "bool cubic[curves]",
    "i64 first_rows[curves] in 0..row_count",
    "i64 strides[curves] in 1..row_count + 1",
    *(f"size {name}" for name in ("row_count", "width", "slot_count", "time_count", "curves")),
    returns="fault",
)
