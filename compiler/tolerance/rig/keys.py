"""Stores curves in the CURVES codec."""

import numpy as np

from ....formats.layout import MAX_STEP_CODE
from ....formats.model import Nodes, TrackPath
from ....formats.writer.codecs.curves import RoundedCurves
from ....formats.writer.codecs.exact import Encoded
from ....formats.writer.codecs.numbers import step_codes
from ....native.runtime.curves import Curves
from ..target import CurveSteps, StoredCurves
from ..vertices import HALF_DIAGONAL

STEPS_IN_A_RADIAN = 4  # A quaternion's offset is the tangent of a quarter of its turn.
_MOST_AXIS_CODE = 16
_AXIS_BONUS = 1.05  # Codes round down, and this lets a factor that just misses one have it.


def store_curves(curves: Curves, steps: CurveSteps, nodes: Nodes) -> StoredCurves[Encoded]:
    divisors = np.where(curves.paths == TrackPath.ROTATION.value, STEPS_IN_A_RADIAN * HALF_DIAGONAL, HALF_DIAGONAL)
    codes = np.minimum(step_codes(steps.distances / divisors), MAX_STEP_CODE - _MOST_AXIS_CODE)
    axis_codes = np.clip(step_codes(steps.axis_factors * _AXIS_BONUS) - step_codes(np.ones(1)), 0, _MOST_AXIS_CODE)
    rounded = RoundedCurves(curves, codes, step_codes(steps.tangents / divisors), axis_codes, nodes)
    return StoredCurves(rounded.decoded, rounded.bits, rounded.sections)
