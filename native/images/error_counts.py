"""Counts the texels of an image's copy by how far they are off."""

from ..kernels import Bools, Ints, Kernel

ANGLES = 4  # The row after the channels.
BINS_IN_A_DEGREE = 8

_count_errors = Kernel(
    "count_errors",
    "out i64 counts[5, 1024]",
    "u8 original[height, width, 4]",
    "u8 copy[height, width, 4]",
    "bool mask[height, width]",
    "size height",
    "size width",
    "bool normals",
)


def count_errors(original: Ints, copy: Ints, mask: Bools, *, normals: bool) -> Ints:
    counts: Ints = _count_errors(original=original, copy=copy, mask=mask, normals=normals)
    return counts
