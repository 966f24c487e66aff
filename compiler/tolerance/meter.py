"""Measures how far a rounded model's vertices, node origins and node axes are from the exact one's."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats
from ...formats.background import in_threads
from ...native.kernels import Filled
from ...native.tolerance.meter import Side, Wanted, measure_errors
from ...runtime.trial_poses import Instants

_PART_SLOTS = 500_000  # Instants × (nodes + tiles) in the part of the work that one thread takes: some milliseconds.
_FEWEST_INSTANTS = 1024  # In a part, since each one starts by measuring the tiles.


class Errors(NamedTuple):
    by_node: Floats  # (clips + 1, nodes): the worst at or below each node. The last row is for poses outside a clip.
    by_instant: Floats  # Without the axes.

    @property
    def worst(self) -> float:
        return float(self.by_node.max())


class Worst(NamedTuple):
    """An error of a vertex or an origin, and where it is."""

    metres: float
    clip: int
    seconds: float


class Meter:
    def __init__(self, tiles: Filled, exact: Side, axis_lengths: Floats) -> None:
        self._tiles, self._exact, self._axis_lengths = tiles, exact, axis_lengths
        self._part_size = max(_PART_SLOTS // (tiles.sizes["nodes"] + tiles.sizes["tiles"]), _FEWEST_INSTANTS)

    def errors(
        self, rounded: Side, instants: Instants, wanted: Wanted, floor: float, middles: Bools | None = None
    ) -> Errors:
        """At one of the `middles` the error is a bound, which the panel's parabola keeps between its two ends."""
        worst = self._errors(rounded, instants, wanted, floor, middles)
        # The errors below nodes only aim the first rounding, and loaders differ too little to matter there.
        for skeleton in rounded.loose_skeletons if wanted != Wanted.WORST_BELOW_NODES else ():
            loose = self._errors(rounded._replace(skeleton=skeleton), instants, wanted, floor, middles)
            worst = Errors(*map(np.maximum, worst, loose))
        return worst

    def _errors(self, rounded: Side, instants: Instants, wanted: Wanted, floor: float, middles: Bools | None) -> Errors:
        def measure(part: slice) -> tuple[int, Floats, Floats]:
            own = None if middles is None else middles[part]
            sides = self._exact, rounded
            return measure_errors(self._tiles, *sides, instants[part], own, self._axis_lengths, wanted, floor)

        by_node = np.zeros((len(self._exact.curves.clip_offsets), len(self._axis_lengths)))
        by_instant, parts = np.zeros(len(instants)), _parts(len(instants), self._part_size, middles)
        for part, (first_clip, of_nodes, of_instants) in zip(parts, in_threads(measure, parts), strict=True):
            clips = np.arange(first_clip, first_clip + len(of_nodes))
            by_node[clips] = np.maximum(by_node[clips], of_nodes)
            by_instant[part] = np.maximum(by_instant[part], of_instants)
        return Errors(by_node, by_instant)

    def worst_instant(self, rounded: Side, instants: Instants, bounds: Floats, floor: float) -> Worst:
        """`bounds` has every instant's figure above `floor`. A middle's is only a bound, so it is posed again."""
        suspects = instants[bounds > floor]
        errors = self.errors(rounded, suspects, Wanted.WORST_OF_ALL, floor).by_instant
        if not (errors > floor).any():
            suspects, errors = instants, self.errors(rounded, instants, Wanted.WORST_OF_ALL, 0).by_instant
        worst = int(errors.argmax())
        return Worst(float(errors[worst]), int(suspects.clips[worst]), float(suspects.seconds[worst]))


def _parts(count: int, size: int, middles: Bools | None) -> list[slice]:
    """Neighbours share an instant, and that is no middle, so every panel is whole in one of them."""
    if count <= size:
        return [slice(0, count)] if count else []
    cuts = np.linspace(0, count - 1, -(-count // size) + 1).astype(np.intp)
    if middles is not None:
        cuts += middles[cuts]
    return [slice(first, last + 1) for first, last in pairwise(cuts.tolist())]
