"""Writes the CURVES codec. Each key is rounded against a prediction from keys as they decode, so errors do not add."""

from dataclasses import replace

import numpy as np

from ....native.runtime.curves import Curves
from ....native.writer.curves import list_residuals, round_curves
from ...arrays import Ints, run_indices
from ...layout import KEY_SECTIONS, Codec
from ...model import Interpolation, Nodes, TrackPath
from .exact import Encoded
from .numbers import Numbers

_FACTORS = np.array([16, 16, 16, 14], np.uint8)  # Sixteenths of the step by level: many keys follow the coarsest.
_SETTINGS, _CODES, _RAW_FLOATS, _AXIS_CODES, _SMOOTH = range(5)  # Streams. The kernel names those of the residuals.


class RoundedCurves:
    def __init__(self, curves: Curves, codes: Ints, tangent_codes: Ints, axis_codes: Ints, nodes: Nodes) -> None:
        """The values lie without gaps. A code is a step; 0 keeps a curve's floats. `axis_codes` is (nodes, 3), and is
        added to a rotation's code. Quaternions keep their signs, and cost least where those do not jump.
        """
        rest = np.concatenate([nodes.translations, nodes.rotations, nodes.scales], axis=1)
        self._keys = round_curves(curves, codes, tangent_codes, axis_codes, _FACTORS, rest, nodes.morph_weights)
        self._tangent_codes, self._axis_codes = tangent_codes, axis_codes
        self.decoded, self.bits = replace(curves, values=self._keys.decoded), self._keys.bits

    def sections(self) -> dict[str, Encoded]:
        paths = np.flatnonzero(np.bincount(self.decoded.paths)).tolist()
        return {KEY_SECTIONS[path]: self._encoded(path) for path in paths}

    def _encoded(self, path: int) -> Encoded:
        curves, keys, numbers = self.decoded, self._keys, Numbers()
        own = np.flatnonzero(curves.paths == path)
        order = own[np.lexsort((curves.slots[own], curves.key_counts[own] > 1))]
        coded, raw = order[keys.codes[order] > 0], order[keys.codes[order] == 0]
        cubic = coded[curves.interpolations[coded] == Interpolation.CUBICSPLINE.value]
        numbers.put(_SETTINGS, _FACTORS)
        numbers.running(_SETTINGS, self._tangent_codes[cubic])
        numbers.running(_CODES, keys.codes[order])
        numbers.floats(_RAW_FLOATS, curves.values[run_indices(curves.first_values[raw], curves.number_counts[raw])])
        if path == TrackPath.ROTATION:
            numbers.put(_AXIS_CODES, self._axis_codes[np.flatnonzero(np.bincount(curves.slots[coded]))].T)
        numbers.put(_SMOOTH, keys.smooth[coded[curves.key_counts[coded] > 3]])
        numbers.tagged(list_residuals(curves, keys.residuals, coded))
        return numbers.encoded(Codec.CURVES)
