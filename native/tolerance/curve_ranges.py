"""The range that each curve covers. See curve_ranges.h."""

from ..kernels import Kernel

curve_ranges = Kernel(
    "curve_ranges",
    "out f64 spreads[curves]",
    "out f64 longest_gaps[curves]",
    "out f64 lows[curves, 3]",
    "out f64 highs[curves, 3]",
    "out u8 fragile[curves]",
    "Curves table",
)
