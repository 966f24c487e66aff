"""Holds the nodes' axes of a lossy artifact to what it promises of them."""

from typing import NamedTuple

import numpy as np

from ...formats.accuracy import AXIS_LEVER
from ...formats.arrays import Floats, Ints
from ...formats.model import Model
from ...runtime.size import working_size
from ..reference.vectors import lengths, rotation_matrices
from .allowance import AXIS_SLACK, GROWTH
from .motion import Worst
from .trials import Batch, ClipTrial, Instant, RestTrial, Subject

# The first release promised nothing of axes. But it rounded each node's own rotation as if it held a prop at the
# lever, so that folding, thinning and rounding its keys together moved that by a few tolerances at most.
_FIRST_TOLERANCES = 4
_FIRST_MOST_TURN = 0.8  # Radians, whatever the tolerance. This much only about the long axis of a thin limb,
_FIRST_MOST_BARE_TURN = 0.3  # and this much for a node with nothing below it.
_FIRST_STRETCH = 0.032


def _lever(size: float, tolerance: float) -> float:
    """Metres. Rounding may have made the model larger than the compiler found it."""
    return AXIS_LEVER * max((size or 1) - GROWTH * tolerance, 1e-30)


class AxisFault(NamedTuple):
    worst: Worst  # As shares of the axes' length.
    node: int


class _Peaks:
    """The largest value that each node has had, and when."""

    def __init__(self, nodes: Ints) -> None:
        self.nodes, self.values = nodes, np.zeros(len(nodes))
        self._instants: list[Instant | None] = [None] * len(nodes)

    def note(self, batch: Batch, values: Floats) -> None:
        poses = np.nan_to_num(values, copy=False, nan=1e100).argmax(axis=0)
        peaks = values[poses, np.arange(len(poses))]
        for place in np.flatnonzero(peaks > self.values).tolist():
            self._instants[place] = Instant(batch.trial, int(batch.indices[poses[place]]))
        self.values = np.maximum(self.values, peaks)

    def fault(self, shares: Floats, allowed: Floats | float) -> AxisFault | None:
        if not (beyond := shares > allowed).any():
            return None
        place, bounds = int(np.where(beyond, shares, 0).argmax()), np.broadcast_to(allowed, shares.shape)
        worst = Worst(float(shares[place]), self._instants[place], float(bounds[place]))
        return AxisFault(worst, int(self.nodes[place]))


class WorldAxes:
    """No world axis is further off than 2 × tolerance / lever, of the longest that its node has in any test pose."""

    def __init__(self, model: Model, nodes: Ints, tolerance: float) -> None:
        self._allowed = 2 * tolerance / _lever(working_size(model), tolerance) + AXIS_SLACK
        self._gaps, self._longest = _Peaks(nodes), np.zeros(len(nodes))

    def measure(self, batch: Batch) -> None:
        before, after = (
            worlds[:, self._gaps.nodes, :3, :3].swapaxes(2, 3) for worlds in (batch.source.worlds, batch.worlds)
        )
        longest = lengths(before).max(axis=2)
        self._longest = np.fmax(self._longest, longest.max(axis=0))
        self._gaps.note(batch, np.where(np.isfinite(longest), lengths(before - after).max(axis=2), 0))

    def fault(self) -> AxisFault | None:
        return self._gaps.fault(self._gaps.values / self._longest.clip(1e-30), self._allowed)


class LocalAxes:
    """For an artifact of the first release: each node's axes in its parent's frame, where errors do not add up."""

    def __init__(self, subject: Subject, nodes: Ints, tolerance: float) -> None:
        self._hierarchy = subject.source.hierarchy
        rotations = self._hierarchy.rotations[nodes]
        sheared = np.abs(rotations.swapaxes(1, 2) @ rotations - np.eye(3)).max(axis=(1, 2), initial=0) > 5e-6
        above = subject.model.nodes.parents[nodes] >= len(self._hierarchy)
        self._gaps = _Peaks(nodes[~(sheared & above)])  # An added parent has a part of a sheared matrix.
        model = subject.model
        laden = np.isin(self._gaps.nodes, np.concatenate([model.nodes.parents, model.draws.nodes, model.skins.joints]))
        most = np.where(laden, _FIRST_MOST_TURN, _FIRST_MOST_BARE_TURN)
        self._allowed = np.minimum(_FIRST_TOLERANCES * tolerance / _lever(model.size, tolerance), most) + _FIRST_STRETCH

    def measure(self, batch: Batch) -> None:
        nodes, trial, parts = self._gaps.nodes, batch.trial, self._hierarchy.rest_parts(1)
        if isinstance(trial, ClipTrial):
            parts = self._hierarchy.clip_parts(trial.source_clip, trial.seconds[batch.indices])
        elif not isinstance(trial, RestTrial):
            return
        stored = trial.artifact_locals(batch.indices)
        before = parts["rotation"][:, nodes].swapaxes(2, 3) * parts["scale"][:, nodes, :, None]
        after = rotation_matrices(stored.rotations[:, nodes]).swapaxes(2, 3) * stored.scales[:, nodes, :, None]
        sizes = lengths(before)
        floors = 1e-3 * sizes.max(axis=2, keepdims=True) + 1e-9  # For an axis that is on its way through zero.
        self._gaps.note(batch, (lengths(before - after) / np.maximum(sizes, floors)).max(axis=2))

    def fault(self) -> AxisFault | None:
        return self._gaps.fault(self._gaps.values, self._allowed)
