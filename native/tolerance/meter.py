"""Measures a rounded model against the exact one. See meter.h."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..kernels import Bools, Filled, Floats, Kernel
from ..runtime.curves import Curves
from ..runtime.poser import Instants

_measure_errors = Kernel(
    "measure_errors",
    "out f64 by_node[rows, nodes]",
    "out f64 by_instant[poses]",
    "Tiles tiling",
    *("Skeleton exact_skeleton", "Curves exact_table", "Shape exact_shape"),
    *("Skeleton rounded_skeleton", "Curves rounded_table", "Shape rounded_shape"),
    "Instants instants",
    "optional u8 middles[poses]",
    "f64 axis_lengths[nodes]",
    "i64 first_clip",
    "size rows",
    "u8 wanted",
    "f64 floor_metres",
    returns="status",
)


class Wanted(IntEnum):
    """Which errors are wanted, of those above the floor. Any other figure may be too small."""

    WORST_OF_ALL = 0
    WORST_BELOW_NODES = 1
    EVERY_INSTANT = 2


class Side(NamedTuple):
    """One version of the model."""

    skeleton: Filled
    curves: Curves
    shape: Filled
    loose_skeletons: tuple[Filled, ...] = ()  # The same skeleton, for each loader that does not normalise rotations.


def measure_errors(
    tiling: Filled,
    exact: Side,
    rounded: Side,
    instants: Instants,
    middles: Bools | None,
    axis_lengths: Floats,
    wanted: Wanted,
    floor: float,
) -> tuple[int, Floats, Floats]:
    """The lowest clip, the errors by clip from that on and by node, and the errors by instant. There must be some."""
    first_clip = int(instants.clips.min())
    by_node, by_instant = _measure_errors(
        tiling=tiling,
        exact_skeleton=exact.skeleton,
        exact_table=exact.curves.table,
        exact_shape=exact.shape,
        rounded_skeleton=rounded.skeleton,
        rounded_table=rounded.curves.table,
        rounded_shape=rounded.shape,
        instants=instants.struct(exact.curves),
        middles=None if middles is None else middles.view(np.uint8),
        axis_lengths=axis_lengths,
        first_clip=first_clip,
        rows=int(instants.clips.max()) - first_clip + 1,
        wanted=wanted.value,
        floor_metres=floor,
    )
    return first_clip, by_node, by_instant
