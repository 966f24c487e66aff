"""The keys of the CURVES codec. See curve_rounding.h and curve_streams.h."""

from typing import NamedTuple

import numpy as np

from ..kernels import Floats, Ints, Kernel
from ..runtime.curves import Curves
from .numbers import Tagged

_round_curves = Kernel(
    "round_curves",
    "out f32 decoded[room]",
    "out i32 residuals[room]",
    "size room",
    "out u8 smooth[curves]",
    "out i64 bits[curves]",
    "inout i64 codes[curves] in 0..512",
    "Curves table",
    "i64 tangent_codes[curves] in 0..512",
    "i64 axis_codes[nodes, 3] in 0..512",
    "u8 factors[4]",
    "f32 rest_transforms[nodes, 10]",
    "f32 rest_weights[weights]",
    returns="status",
)
_list_residuals = Kernel(
    "list_residuals",
    "out i64 numbers[number_room]",
    "size number_room",
    "Curves table",
    "i32 residuals[room]",
    "size room",
    "i64 order[count] in 0..curves",
    "size count",
    returns="i64",
)


class RoundedKeys(NamedTuple):
    decoded: Floats
    residuals: Ints
    smooth: Ints
    bits: Ints
    codes: Ints  # 0 for a curve that keeps its floats.


def round_curves(
    curves: Curves, codes: Ints, tangent_codes: Ints, axis_codes: Ints, factors: Ints, rest: Floats, weights: Floats
) -> RoundedKeys:
    """`rest` has each node's translation, rotation and scale, and `weights` the morph weights at rest."""
    codes = codes.astype(np.int64)
    decoded, residuals, smooth, bits = _round_curves(
        room=len(curves.values),
        codes=codes,
        table=curves.table,
        tangent_codes=tangent_codes,
        axis_codes=axis_codes,
        factors=factors,
        rest_transforms=rest,
        rest_weights=weights,
    )
    return RoundedKeys(decoded, residuals, smooth, bits, codes)


def list_residuals(curves: Curves, residuals: Ints, order: Ints) -> Tagged:
    numbers, count = _list_residuals(
        number_room=int(curves.number_counts[order].sum()),
        table=curves.table,
        residuals=residuals,
        room=len(curves.values),
        order=order,
    )
    if count < 0:
        raise MemoryError("the kernel list_residuals could not allocate")
    listed: Tagged = numbers[:count]
    return listed
