"""Rounds rest transforms to few decimals, since they are written as text, and inverse binds to grids."""

from dataclasses import replace

import numpy as np

from ....formats.arrays import Floats
from ....formats.model import Model
from ..target import SkeletonSteps
from .grids import power_below, snapped

_TENS = np.array([float(10**digits) for digits in range(23)])  # All that a float64 holds exactly.
_COARSEST_ROTATION = 1e-5  # In a component: engines assert that a rotation has unit length, some within 1e-4.


def store_skeleton(exact: Model, steps: SkeletonSteps) -> Model:
    nodes, skins = exact.nodes, exact.skins
    nodes = replace(
        nodes,
        translations=_in_decimals(nodes.translations, steps.translations),
        rotations=_in_decimals(nodes.rotations, np.minimum(steps.rotations / 2, _COARSEST_ROTATION)),
        scales=_in_decimals(nodes.scales, steps.scales),
    )
    columns = power_below(np.column_stack([steps.bind_axes] * 3 + [steps.bind_origins]))
    return replace(
        exact, nodes=nodes, skins=replace(skins, inverse_binds=snapped(skins.inverse_binds, columns[:, None]))
    )


def _in_decimals(rows: Floats, steps: Floats) -> Floats:
    """With the fewest decimals whose last one is worth no more than each row's step."""
    digits = (-1 / _TENS).searchsorted(-steps)
    scales = _TENS.take(digits, mode="clip")[:, None]
    return np.where(digits[:, None] < len(_TENS), np.rint(rows * scales) / scales + 0.0, rows).astype(np.float32)
