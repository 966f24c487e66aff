"""Makes a table of curves with fewer keys. See thinning.h."""

from dataclasses import replace

import numpy as np

from ..kernels import Bools, Floats, Kernel
from ..runtime.curves import PADDING, Curves

_thin_curves = Kernel(
    "thin_curves",
    "out u8 interpolations[curves]",
    *(f"out i64 {name}[curves]" for name in ("key_counts", "first_keys", "first_values")),
    "out f32 times[time_room]",
    "out f32 values[value_room]",
    "out i64 ends[5]",
    "size time_room",
    "size value_room",
    "Curves table",
    "f32 importance[ranks]",
    "size ranks",
    "f64 thresholds[curves]",
    "u8 still[curves]",
    "f32 rest_rotations[nodes, 4]",
    "f64 most_kept",
)


def thin_curves(
    curves: Curves, importance: Floats, thresholds: Floats, still: Bools, rest_rotations: Floats, most_kept: float
) -> Curves:
    """The result's values lie without gaps, by path and then by curve."""
    interpolations, key_counts, first_keys, first_values, times, values, ends = _thin_curves(
        time_room=len(curves.times) + curves.total_keys,
        value_room=curves.total_numbers + PADDING,
        table=curves.table,
        importance=importance,
        ranks=curves.total_keys,
        thresholds=thresholds,
        still=still.view(np.uint8),
        rest_rotations=rest_rotations,
        most_kept=most_kept,
    )
    *_, value_count, time_count = ends.tolist()
    return replace(
        curves,
        interpolations=interpolations,
        key_counts=key_counts,
        first_keys=first_keys,
        first_values=first_values,
        strides=curves.widths,
        times=times[:time_count],
        values=values[: value_count + PADDING],
    )
