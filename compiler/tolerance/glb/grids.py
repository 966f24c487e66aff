"""Floats on grids whose step is a power of two. Their low bits are zero, and the exporter finds the grid again."""

import numpy as np

from ....formats.arrays import Floats

_FINEST, _COARSEST = -100, 100  # Exponents, as the EXPONENTIAL filter allows them.


def power_below(steps: Floats) -> Floats:
    """The largest power of two that is no more than each step. 0 stays 0."""
    exponents = np.frexp(np.minimum(steps, 2.0**_COARSEST))[1] - 1
    return np.where(steps >= 2.0**_FINEST, np.ldexp(1.0, exponents), 0)


def snapped(values: Floats, steps: Floats | float) -> Floats:
    """The nearest multiples of the steps, which broadcast, as float32. A step of 0 keeps a value."""
    divisors = np.where(np.asarray(steps) > 0, steps, 1)
    return np.where(np.asarray(steps) > 0, np.rint(values / divisors) * divisors + 0.0, values).astype(np.float32)
