"""Standard glTF as a target of rounding. Values land where the exporter's small forms hold them exactly."""

import numpy as np

from ....formats.arrays import Array, Bools, Floats, Ints
from ....formats.model import Geometry, Model, Nodes
from ....native.runtime.curves import Curves
from ..points import Points
from ..target import CurveSteps, RoundedVertices, SkeletonSteps, StoredCurves, Traits
from .grids import power_below
from .keys import store_curves
from .packing import pack_geometry, without_shading
from .skeleton import store_skeleton

_LARGEST_CELL = 2.0**30
# Those that divide a byte's 255; those that leave few values to a short's low byte; a short's own; a float's.
_TOTALS = np.array([17, 51, 85, 255, 512, 1024, 2048, 4096, 8192, 65_535, 2**24])
_BOLDNESS = 1.42  # A step goes to the nearest power of two, not to the next finer one. The meter has the say.
_TRAITS = Traits(most_kept=0.4, timeline_keys=3, loose_rotations=True, cheap_total=255, stored_total=65_535)
_MESHOPT_TRAITS = _TRAITS._replace(grid_for_each_skin=True, chained_rotations=True)
# Without the codec a key takes twice the bytes of its time, and an accessor's JSON about as many as a dozen keys.
_PLAIN_TRAITS = _TRAITS._replace(most_kept=0.65, timeline_keys=9)


class GlbTarget:
    """Its parts are the `filter_inputs` of the exporter's Style."""

    def __init__(self, exact: Model, points: Points, *, meshopt: bool, flat: Bools) -> None:
        """`flat` marks the primitives that will be written without normals."""
        self._exact, self._points, self._meshopt, self._flat = exact, points, meshopt, flat
        self.twins: Ints = np.full(len(points.owners), -1)
        self.traits = _MESHOPT_TRAITS if meshopt else _PLAIN_TRAITS

    def grid_divisors(self, wanted: Floats, largest: Floats) -> Floats:
        steps = np.maximum(_BOLDNESS / wanted, largest / _LARGEST_CELL)
        return (1 / power_below(steps.clip(1e-30, 1e30))).astype(np.float32)

    def weight_totals(self, wanted: Floats) -> Ints:
        return _TOTALS.take(_TOTALS.searchsorted(wanted), mode="clip")

    def store_skeleton(self, steps: SkeletonSteps) -> tuple[Model, dict[str, Array]]:
        return store_skeleton(self._exact, steps), {}

    def store_curves(self, curves: Curves, steps: CurveSteps, nodes: Nodes) -> StoredCurves[Array]:
        return store_curves(curves, steps)

    def store_geometry(self, vertices: RoundedVertices) -> tuple[Geometry, dict[str, Array]]:
        geometry = without_shading(vertices.geometry, self._flat)
        return pack_geometry(self._exact, self._points, geometry, filtered=self._meshopt)
