"""Evaluates a model's clips to local transforms and world matrices. Reads no geometry and applies no profile rule."""

from typing import NamedTuple

import numpy as np

from ..formats.arrays import Floats, Ints
from ..formats.model import Model
from .hierarchy import Hierarchy, local_matrices
from .interpolation import drift, interpolate
from .tracks import Plan, TrackTables

_BATCH_SLOTS = 16_384  # Nodes × poses in one batch: 2 MB of matrices, which stays in a processor's cache.
_MOST_SLOTS = 200_000
_PLANNED_SLOTS = 1_000_000  # Nodes × clips whose plans are kept.


class Locals(NamedTuple):
    """Local transforms in float64, component first, in the order of `TrackPath`."""

    translations: Floats  # (3, poses, nodes)
    rotations: Floats  # (4, poses, nodes), unit length.
    scales: Floats  # (3, poses, nodes)
    weights: Floats  # (1, poses, morph weights), laid out as Nodes.morph_weights.


class Animator:
    def __init__(self, model: Model, *, slerp: bool = True) -> None:
        self.slerp = slerp
        self.tables = TrackTables(model)
        self.hierarchy = Hierarchy(model.nodes)
        self._slots = len(model.nodes) + len(model.nodes.morph_weights) // 8 + 1
        # Poses that are best evaluated together. A large model gets a few, to share the steps down its hierarchy.
        self.batch_size = max(_BATCH_SLOTS // self._slots, min(16, _MOST_SLOTS // self._slots), 1)
        self._plans: dict[int, Plan] = {}

    def rest(self, poses: int = 1) -> Locals:
        return Locals(*(rest[:, None].repeat(poses, 1) for rest in self.tables.rest))

    def clip(self, clip: int, seconds: Floats) -> Locals:
        """One clip at many times."""
        plan = self._plans.get(clip)
        if plan is None:
            if len(self._plans) * self._slots > _PLANNED_SLOTS:
                self._plans.clear()
            plan = self._plans[clip] = self.tables.plan(np.array([clip]))
        return Locals(*self._evaluate(plan, seconds[:, None]))

    def instants(self, clips: Ints, seconds: Floats) -> Locals:
        """One pose for each pair of a clip and a time."""
        states = self._evaluate(self.tables.plan(clips), seconds[None])
        return Locals(*(state.reshape(len(state), len(clips), -1) for state in states))

    def drifts(self, clips: Ints, seconds: Floats, reach: Floats) -> list[Floats]:
        """For each path, (poses, slots): how far values get from those of `instants` within `reach` seconds."""
        plan = self.tables.plan(clips)
        segments = self.tables.locate(plan.clocks, seconds[None])
        reach = reach[None].take(plan.clocks.owners, 1)
        drifts = [np.zeros(base.shape[2]) for base in plan.bases]
        for lanes in plan.groups:
            drifts[lanes.path][lanes.slots] = drift(self.tables.values[lanes.path], lanes, segments, reach)[0]
        return [distances.reshape(len(clips), -1) for distances in drifts]

    def worlds(self, state: Locals) -> Floats:
        """(poses, nodes, 4, 4). Scales that multiply beyond float64 give entries that are not finite."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self.hierarchy.accumulate(local_matrices(state.translations, state.rotations, state.scales))

    def _evaluate(self, plan: Plan, seconds: Floats) -> list[Floats]:
        states = [base.repeat(len(seconds), 1) for base in plan.bases]
        segments = self.tables.locate(plan.clocks, seconds)
        for lanes in plan.groups:
            values = interpolate(self.tables.values[lanes.path], lanes, segments, slerp=self.slerp)
            states[lanes.path][:, :, lanes.slots] = values
        return states
