"""Rounds curves to what a GLB can hold: rotations to 16-bit components, and all else to grids."""

from dataclasses import replace

import numpy as np

from ....formats.arrays import Array, Floats, Ints, run_indices
from ....formats.export.rows import from_normalized
from ....formats.model import Interpolation, TrackPath
from ....native.runtime.curves import Curves
from ...gltf.meshopt_filters import FILTERS
from ..chains import Links, round_along
from ..target import CurveSteps, StoredCurves
from ..vertices import HALF_DIAGONAL
from .grids import power_below, snapped

_SHORT = np.iinfo(np.int16).max
_SQRT_2 = np.sqrt(2.0)
_LEAST_TURN = 2e-5  # Radians. A rotation that may move less than this is beyond 16 bits, and keeps its floats.
_FEWEST_BITS, _MOST_BITS = 6, 16
_COARSEST_CUBIC = 2.0**-14  # For the keys of a cubic rotation, which glTF wants to be of unit length.


def store_curves(curves: Curves, steps: CurveSteps) -> StoredCurves[Array]:
    """With links, the part "rotations" has the QUATERNION filter's input for each rotation row, or zeros."""
    order = curves.first_values.argsort()
    is_turn = curves.paths == TrackPath.ROTATION.value
    is_cubic = curves.interpolations == Interpolation.CUBICSPLINE.value
    values = curves.values.copy()
    gridded = order[(is_cubic | ~is_turn)[order]]
    places = run_indices(curves.first_values[gridded], curves.number_counts[gridded])
    values[places] = snapped(values[places], _number_steps(curves, steps, gridded))

    turning = order[is_turn[order]]
    row_counts = curves.number_counts[turning] // 4
    start = int(curves.first_values[turning[0]]) if len(turning) else 0
    rotations = values[start : start + 4 * row_counts.sum()].reshape(-1, 4)
    is_short = (~is_cubic & (steps.distances >= _LEAST_TURN))[turning].repeat(row_counts)
    parts: dict[str, Array] = {}
    if steps.links is None:
        rotations[is_short] = from_normalized(np.rint(rotations[is_short].astype(np.float64) * _SHORT).astype(np.int16))
    else:
        ones = _ones(steps.distances[turning]).repeat(row_counts) * is_short
        first_rows = (curves.first_values[steps.links.curves] - start) // 4
        parts["rotations"] = _filter_in_place(rotations, ones, steps.links, first_rows)
    return StoredCurves(replace(curves, values=values), curves.number_counts, lambda: parts)


def _filter_in_place(rotations: Floats, ones: Ints, links: Links, first_rows: Ints) -> Ints:
    """Returns the filter's input. A row whose one is 0 stays as it is."""
    inputs = np.zeros(rotations.shape, np.int16)

    def store(keys: Floats, rows: Ints) -> Floats:
        chosen = rows[ones[rows] > 0]
        inputs[chosen] = _three_smallest(keys[ones[rows] > 0], ones[chosen])
        rotations[chosen] = from_normalized(FILTERS["QUATERNION"](inputs[chosen]))
        return rotations[rows]

    round_along(links, rotations, first_rows, store)
    unlinked = np.flatnonzero(inputs[:, 3] == 0)
    store(rotations[unlinked], unlinked)
    return inputs


def _number_steps(curves: Curves, steps: CurveSteps, chosen: Ints) -> Floats:
    """For each number of the chosen curves."""
    is_turn = curves.paths[chosen] == TrackPath.ROTATION.value
    spans = np.where(is_turn, 2, HALF_DIAGONAL)  # How far a step in every component moves the value.
    of_keys = power_below(np.minimum(steps.distances[chosen] / spans, np.where(is_turn, _COARSEST_CUBIC, np.inf)))
    of_tangents = power_below(steps.tangents[chosen] / spans)
    counts, is_cubic = curves.number_counts[chosen], curves.interpolations[chosen] == Interpolation.CUBICSPLINE.value
    if not is_cubic.any():
        return of_keys.repeat(counts)
    rows = run_indices(np.zeros_like(counts), counts) // curves.widths[chosen].repeat(counts)
    return np.where(is_cubic.repeat(counts) & (rows % 3 != 1), of_tangents.repeat(counts), of_keys.repeat(counts))


def _ones(radians: Floats) -> Ints:
    """The whole number that stands for 1 / √2, for rounding to turn by about that angle at most."""
    wanted = 2 * HALF_DIAGONAL / _SQRT_2 / np.maximum(radians, _LEAST_TURN)
    bits = np.clip(np.frexp(wanted)[1] + 1, _FEWEST_BITS, _MOST_BITS)
    ones: Ints = (1 << (bits - 1)) - 1
    return ones


def _three_smallest(rotations: Floats, ones: Ints) -> Ints:
    """The filter leaves out the largest component, takes it to be positive, and has its place in two bits."""
    largest = np.abs(rotations).argmax(axis=1)
    turned = np.take_along_axis(rotations, (largest[:, None] + np.arange(4)) & 3, axis=1)
    scales = np.where(turned[:, 0] < 0, -_SQRT_2, _SQRT_2) * ones
    cells = np.rint(turned[:, 1:] * scales[:, None]).clip(-ones[:, None], ones[:, None])
    return np.column_stack([cells, ones & ~3 | largest]).astype(np.int16)
