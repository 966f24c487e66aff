"""The error maps of SSIMULACRA 2."""

from typing import Any

from numpy.typing import NDArray

from ..kernels import Bools, Floats, Kernel

_ssimulacra2 = Kernel(
    "ssimulacra2",
    "out f64 moments[3, 6, 2, 3]",
    "u8 original[height, width, 4]",
    "u8 copy[height, width, 4]",
    "bool mask[height, width]",
    "f32 light[256, 256]",
    "size height",
    "size width",
    "size scales",
    returns="status",
)


def error_moments(original: NDArray[Any], copy: NDArray[Any], mask: Bools, light: Floats, scales: int) -> Floats:
    """(channel, scale, power, map): the means of each map's first and fourth powers."""
    moments: Floats = _ssimulacra2(original=original, copy=copy, mask=mask, light=light, scales=scales)
    return moments
