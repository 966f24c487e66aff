"""What rounding needs of an output format. Rounding decides how far a value may move, and the format where it lands."""

from collections.abc import Callable
from typing import Generic, NamedTuple, Protocol, TypeVar

from ...formats.arrays import Floats, Ints
from ...formats.model import Geometry, Model, Nodes
from ...native.runtime.curves import Curves
from .chains import Links
from .points import Points

Part = TypeVar("Part")  # A stored piece of a model, such as a section's payload. Rounding only collects them by name.


class Traits(NamedTuple):
    """What rounding must know of a format before it tries anything."""

    most_kept: float  # A thinned track pays for a timeline of its own if it keeps at most this share of its keys,
    timeline_keys: int = 0  # less this many.
    loose_rotations: bool = False  # Stored rotations are only near unit length, and some loaders leave them so.
    grid_for_each_skin: bool = False  # Meshes that are drawn with one skin must have the same grid.
    cheap_total: int = 0  # Weights in this many shares cost so much less that they may take more of the tolerance.
    stored_total: int = 0  # Weights in fewer shares are stored as shares of this.
    chained_rotations: bool = False  # It rounds the rotations along a limb as chains.py does.


class SkeletonSteps(NamedTuple):
    """The coarsest step for each value. A step of 0 keeps it exact."""

    translations: Floats  # (nodes,)
    rotations: Floats  # (nodes,) radians.
    scales: Floats  # (nodes,)
    bind_axes: Floats  # (joints,): the first three columns of an inverse bind.
    bind_origins: Floats  # (joints,): the last column.
    alike: Ints  # (joints,): the first joint, of any skin, with the same node and inverse bind. They must round alike.


class RoundedVertices(NamedTuple):
    """What moves a vertex, as whole numbers. A value is its cell over its divisor; a weight its share of its total."""

    geometry: Geometry  # Those values, in the order of the exact vertices and lanes.
    cells: Ints  # (vertices, 3)
    divisors: Floats  # float32 (primitives,)
    morph_cells: Ints | None  # (deltas, 3)
    morph_divisors: Floats  # float32 (primitives,)
    shares: Ints | None  # (vertices, 4)
    totals: Ints | None  # For each of Points.sets.


class CurveSteps(NamedTuple):
    """How far rounding may move each curve. A distance of 0 keeps it exact."""

    distances: Floats  # (curves,): for a rotation, in radians.
    tangents: Floats  # (curves,): the same for a cubic's tangents, a second.
    axis_factors: Floats  # (nodes, 3): a rotation may turn this many times as far about each of its own axes.
    links: Links | None = None  # For a target with `chained_rotations`, whose distances count on them.


class StoredCurves(NamedTuple, Generic[Part]):
    curves: Curves  # As they decode, in the layout that was given.
    bits: Ints  # A rough cost of each curve.
    parts: Callable[[], dict[str, Part]]  # Most roundings are only tried, and never encoded.


class Target(Protocol[Part]):
    """An output format, for one exact model. What a `store_` method returns is what a reader will see, to the bit."""

    @property
    def traits(self) -> Traits: ...

    @property
    def twins(self) -> Ints:
        """For the first vertex of each point, that of the point which is stored as its mirror image; else -1."""

    def grid_divisors(self, wanted: Floats, largest: Floats) -> Floats:
        """float32 cells to a unit, for grids that hold values up to `largest`: at least `wanted` where that fits."""

    def weight_totals(self, wanted: Floats) -> Ints:
        """Whole numbers for the shares of a vertex to add up to: at least `wanted` where that fits."""

    def store_skeleton(self, steps: SkeletonSteps) -> tuple[Model, dict[str, Part]]:
        """The exact model, with its rest transforms and inverse binds rounded."""

    def store_curves(self, curves: Curves, steps: CurveSteps, nodes: Nodes) -> StoredCurves[Part]:
        """Round every key that is given. The values lie without gaps. `nodes` is as `store_skeleton` left it."""

    def store_geometry(self, vertices: RoundedVertices) -> tuple[Geometry, dict[str, Part]]:
        """May weld and reorder, and round what only shades a vertex within formats/accuracy.py. Moves no vertex."""


TargetFor = Callable[[Model, Points], Target[Part]]
