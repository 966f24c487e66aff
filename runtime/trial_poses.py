"""The test poses on which errors are measured: the rest pose, the clips, probe poses and borrowed clips.

Only nodes, clips and the skins' joint lists are read, so the influences need not be valid. No profile rule applies.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..formats.arrays import Bools, Floats, Ints
from ..formats.limits import WIDE
from ..formats.model import Model
from ..native.runtime.player import bind_palettes
from ..native.runtime.poser import PROBE_TURNS, sample_worlds
from ..native.runtime.poser import Instants as Instants
from .animator import Animator, curve_counts
from .borrowing import borrow_clips
from .names import Names

PROBE_DEGREES = 45
# With more joints than one skin can hold, each probe turns several, so that the work does not grow as their square.
_MOST_PROBED_ALONE = WIDE.skin_joints


@dataclass(frozen=True, eq=False)
class PoseBatch:
    instants: Instants
    worlds: Floats  # float64 (poses, nodes, 4, 4)
    morph_weights: Floats  # float64 (poses, weights), laid out as Nodes.morph_weights.
    label: Callable[[int], str]  # Words for one pose of the batch, such as "clip 2 'Walk' at 0.5 s".

    def __len__(self) -> int:
        return len(self.worlds)

    def palettes(self, joints: Ints, inverse_binds: Floats) -> Floats:
        """(poses, joints, 3, 4), for any node ids and their 3 × 4 or 4 × 4 inverse binds."""
        return bind_palettes(self.worlds, joints, inverse_binds)


class Sampler(Animator):
    """Lists a model's test poses as `Instants`, and poses them."""

    def __init__(
        self, model: Model, *, probed: Ints | None = None, each_alone: bool = False, clip_kind: str = "clip"
    ) -> None:
        """`probed` lists the distinct nodes that the probes turn, in their order: by default, every joint."""
        super().__init__(model)
        self.probed: Ints = np.flatnonzero(np.bincount(model.skins.joints)) if probed is None else probed
        groups = len(self.probed) if each_alone else min(len(self.probed), _MOST_PROBED_ALONE)
        self._probe_groups[self.probed] = np.arange(len(self.probed)) % max(groups, 1)
        self._turn_count, self._clip_kind = groups * PROBE_TURNS, clip_kind

    def borrowing(self, donor: Model) -> "Sampler":
        """The same rig with the donor's clips in place of its own."""
        return Sampler(borrow_clips(self.model, donor), probed=self.probed, clip_kind="borrowed clip")

    def at_rest(self) -> Instants:
        return Instants.of_probes(np.array([-1]))

    def joint_probes(self) -> Instants:
        """Each node turned each way about each of its own axes. What is not below it has the rest pose's bits."""
        return Instants.of_probes(np.arange(self._turn_count))

    def morph_probes(self) -> Instants:
        """Each morph target at 1, on every mesh."""
        return Instants.of_probes(self._turn_count + np.arange(self.model.target_counts.max(initial=0)))

    def keys(self, between: Sequence[float] = (), tracks: Bools | None = None) -> Instants:
        """In order: every key of each clip's moving tracks, and the rising fractions `between` of each gap.

        `tracks` marks those that count. A clip that does not move has one instant.
        """
        clips, seconds = self.curves.key_instants(None if tracks is None else tracks.repeat(curve_counts(self.model)))
        if not between:
            return Instants.in_clips(clips, seconds)
        fractions, gaps = np.array([0, *between]), np.diff(seconds, append=0)
        wanted = (np.diff(clips, append=-1) == 0)[:, None] | (fractions == 0)
        return Instants.in_clips(
            clips.repeat(wanted.sum(axis=1)), (seconds[:, None] + fractions * gaps[:, None])[wanted]
        )

    def pose(self, instants: Instants) -> PoseBatch:
        worlds, morph_weights = sample_worlds(**self.posing(instants))
        return PoseBatch(instants, worlds, morph_weights, partial(self.label, instants))

    def batches(self, instants: Instants, size: int | None = None) -> Iterator[PoseBatch]:
        """By default of a few megabytes each."""
        step = size or self.batch_size
        return (self.pose(instants[start : start + step]) for start in range(0, len(instants), step))

    def label(self, instants: Instants, index: int) -> str:
        clip, probe = int(instants.clips[index]), int(instants.probes[index])
        if clip >= 0:
            return f"{self._clip_names.describe(clip)} at {instants.seconds[index]:.4g} s"
        if probe < 0:
            return "the rest pose"
        if probe >= self._turn_count:
            return f"morph target {probe - self._turn_count} at 1"
        group, turn = divmod(probe, PROBE_TURNS)
        node = self._node_names.describe(int(self.probed[group]))
        return f"{node} turned {'-' * (turn % 2)}{PROBE_DEGREES}° about {'XYZ'[turn // 2]}"

    @cached_property
    def _clip_names(self) -> Names:
        return Names(self._clip_kind, [clip.name for clip in self.model.clips.records])

    @cached_property
    def _node_names(self) -> Names:
        return Names("node", self.model.nodes.names)
