"""The value and slope of a track between its keys, for the few repairs that must make a key.

The player's sampling is not used, since what is stored may not come from trigonometry.
"""

import numpy as np

from ..formats.arrays import Floats, Ints
from .vectors import dot, normalized

_HALVINGS = 30  # Of an arc, after which its ends are equal in float32.


def parted(times: Floats, offsets: Ints) -> Floats:
    """Each time at least one float32 step after the one before it in its timeline."""
    steps = np.abs(times).view(np.int32) * np.where(times < 0, -1, 1)  # These count up as the floats do.
    timelines = np.arange(len(offsets) - 1).repeat(np.diff(offsets))
    # Less this ramp, rising strictly is not falling, and each timeline lies above all those before it.
    ramp = np.arange(len(times)) - (timelines << 33)
    steps = np.maximum.accumulate(steps - ramp) + ramp
    moved: Floats = np.abs(steps).astype(np.int32).view(np.float32) * np.where(steps < 0, -1, 1).astype(np.float32)
    return moved


def linear(seconds: Floats, times: Floats, values: Floats) -> Floats:
    """The ends hold outside the keys. np.interp would do, but that some of its builds fuse the multiply and the add."""
    times, values = times.astype(np.float64), values.astype(np.float64)
    before = (times.searchsorted(seconds, "right") - 1).clip(0)
    after = np.minimum(before + 1, len(times) - 1)
    spans = np.where(after > before, times[after] - times[before], np.inf)
    blends: Floats = values[before] + ((seconds - times[before]) / spans).clip(0) * (values[after] - values[before])
    return blends


def slerp(start: Floats, end: Floats, fraction: float) -> Floats:
    """Along the shorter arc between (..., 4) unit quaternions, by halving it again and again."""
    end = np.where(dot(start, end)[..., None] < 0, -end, end)
    for _ in range(_HALVINGS):
        middle = normalized(start + end)
        start, end, fraction = (start, middle, 2 * fraction) if fraction < 0.5 else (middle, end, 2 * fraction - 1)
    return start


def hermite(first: Floats, second: Floats, span: Floats | float, share: Floats | float) -> tuple[Floats, Floats]:
    """The value and its change in a second, `share` of the way between two cubic keys that are `span` seconds apart.

    A key is its in-tangent, value and out-tangent along the first axis.
    """
    change, leaving, arriving = second[1] - first[1], first[2] * span, second[0] * span
    square, cube = 3 * change - 2 * leaving - arriving, leaving + arriving - 2 * change
    value = first[1] + share * (leaving + share * (square + share * cube))
    return value, (leaving + share * (2 * square + 3 * share * cube)) / span
