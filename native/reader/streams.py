"""Unpacks the streams of whole numbers that every compact codec is written in."""

from ..kernels import Kernel, Struct

OUT_OF_MEMORY = "out of memory"
FIRST_LARGE = 1 << 31  # A number from here on is held as this plus its place in `large`.

Streams = Struct(
    "Streams",
    "u32 numbers[count]",
    "i64 large[large_count]",
    "i64 starts[33] offsets count",
    "size count",
    "size large_count",
    "optional Heap heap",
)
# The parameters through which a decoder reads. Whatever else its arguments could get wrong, it checks itself.
READS = ("Streams streams", "inout i64 cursors[32] in 0..count + 1")

count_numbers = Kernel(
    "count_numbers",
    "out i64 starts[33]",
    "out i64 most_large[1]",
    "u8 content[size]",
    "size size",
    "size most",
    returns="fault",
)
unpack_numbers = Kernel(
    "unpack_numbers",
    "out u32 numbers[count]",
    "out i64 large[large_count]",
    "u8 content[size]",
    "size size",
    "size count",
    "size large_count",
    returns="fault",
)
