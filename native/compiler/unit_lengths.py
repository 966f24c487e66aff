"""Finds the normals and tangents that need mending or making."""

from ..kernels import Kernel

length_errors = Kernel(
    "length_errors", "out f32 errors[count]", "f32 vectors[count, 3]", "size count", "f32 slack", returns="size"
)
runs_with_zero = Kernel(
    "runs_with_zero",
    "out bool found[runs]",
    "f32 vectors[count, 3]",
    "i64 offsets[runs + 1] offsets count",
    "size runs",
)
