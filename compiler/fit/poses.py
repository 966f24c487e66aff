"""The test poses of a few joints, in tables for the kernels. Only they and the nodes above them are posed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats, Ints, offsets_of
from ...formats.edit import select_nodes, without_geometry
from ...formats.model import Model
from ...native.fit.pose_table import TableBuilder
from ...native.kernels import Filled
from ...native.posing.four_poses import BLOCK_POSES
from ...native.runtime.tree import Tree
from ...runtime.trial_poses import Instants, Sampler
from .instants import amid_fast_turns, without_long_gaps

_TABLE_BYTES = 320 << 20  # The probes of the largest skin fit, so that they can be weighed against each other.


class _Run(NamedTuple):
    """Some poses with the model's own clips, or with those of one donor."""

    whole: Sampler  # Names the poses.
    part: Sampler  # Poses them.
    instants: Instants


class JointPoses:
    """Poses of the given joint nodes with their (n, 4, 4) inverse binds, and the morph weights of `holders`.

    Clips are posed at the keys that move these joints, and between keys far apart in time or angle. `thorough` adds
    every other instant of the model's test poses, for a distance that the verifier will hold the artifact to.
    """

    def __init__(
        self, model: Model, borrowed: Sequence[Model], joints: Ints, binds: Floats, holders: Ints, *, thorough: bool
    ) -> None:
        self._thorough = thorough
        self._binds = np.where(np.isfinite(binds), binds, 0).astype(np.float64)
        self._kept = Tree(model.nodes.parents).at_or_above(np.concatenate([joints, holders]))
        self._morphed = np.bincount(holders, minlength=len(model.nodes)) > 0
        self._places = self._kept.cumsum() - 1
        self._joints = self._places[joints]
        targets = model.target_counts * self._morphed
        self.first_weights: Ints = targets.cumsum() - targets  # For each holder, its first row of morph weights.

        own = Sampler(model, probed=np.flatnonzero(np.bincount(model.skins.joints[self._kept[model.skins.joints]])))
        first, *others = map(self._clip_run, [own, *map(own.borrowing, borrowed)])
        timeless = first.part.at_rest() + first.part.joint_probes() + first.part.morph_probes()
        self._runs = [first._replace(instants=timeless + first.instants), *others]
        self._starts = offsets_of([len(run.instants) for run in self._runs])
        self._only_table: Filled | None = None

    def label(self, pose: int) -> str:
        run = int(self._starts.searchsorted(pose, "right")) - 1
        return self._runs[run].whole.label(self._runs[run].instants, pose - int(self._starts[run]))

    def tables(self) -> Iterator[Filled]:
        """Each is good until the next is asked for."""
        if self._only_table is not None:
            yield self._only_table
            return
        size = -(-self._runs[0].part.batch_size // BLOCK_POSES) * BLOCK_POSES
        size = min(size, int(self._starts[-1]))
        count = sum(-(-len(run.instants) // size) for run in self._runs)
        builder, number, is_only = TableBuilder(len(self._joints), size, count, _TABLE_BYTES), 0, True
        for batch in (batch for run in self._runs for batch in run.part.batches(run.instants, size)):
            if builder.is_full:
                yield builder.table()
                builder.start_over()
                is_only = False
            builder.add(batch.palettes(self._joints, self._binds), batch.morph_weights, number)
            number += len(batch)
        table = builder.table()
        self._only_table = table if is_only else None
        yield table

    def _clip_run(self, whole: Sampler) -> _Run:
        rig = select_nodes(without_geometry(whole.model), self._kept, holders=self._morphed).model
        part = Sampler(rig, probed=self._places[whole.probed])
        if not len(rig.clips.nodes):
            return _Run(whole, part, part.at_rest()[:0])
        if self._thorough:
            return _Run(whole, part, without_long_gaps(whole.keys(between=(0.5,))))
        return _Run(whole, part, without_long_gaps(part.keys()) + amid_fast_turns(rig))
