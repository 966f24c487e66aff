"""Evaluates a model's clips to local transforms and world matrices. Reads no geometry and applies no profile rule.

The results have the same bits on every machine.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..formats.arrays import Floats, Ints, offsets_of, run_indices
from ..formats.model import Model, TrackPath
from ..native.kernels import Filled
from ..native.runtime import poser
from ..native.runtime.curves import PADDING, WIDTHS, Curves
from ..native.runtime.poser import Instants, Normalising
from ..native.runtime.tree import Tree

_BATCH_SLOTS = 16_384  # Nodes × poses in one batch: 2 MB of matrices, which stays in a processor's cache.
_MOST_SLOTS = 200_000


class Locals(NamedTuple):
    """Local transforms in float64, in the order of `TrackPath`."""

    translations: Floats  # (poses, nodes, 3)
    rotations: Floats  # (poses, nodes, 4), unit length.
    scales: Floats  # (poses, nodes, 3)
    weights: Floats  # (poses, morph weights), laid out as Nodes.morph_weights.


class Animator:
    def __init__(self, model: Model, *, slerp: bool = True) -> None:
        self.model, self.slerp = model, slerp
        self.tree = Tree(model.nodes.parents)
        slots = len(model.nodes) + len(model.nodes.morph_weights) // 8 + 1
        self.batch_size = max(_BATCH_SLOTS // slots, min(16, _MOST_SLOTS // slots), 1)  # Poses best held at once.
        self._probe_groups: Ints = np.full(len(model.nodes), -1)
        self._turn_count = 0

    @cached_property
    def curves(self) -> Curves:
        return curves_of(self.model)

    @cached_property
    def skeleton(self) -> Filled:
        nodes = self.model.nodes
        x, y, z, w = nodes.rotations.T.astype(np.float64)
        rotations = nodes.rotations / np.sqrt(x * x + y * y + z * z + w * w)[:, None]
        return self.skeleton_at(nodes.translations, rotations, nodes.scales, nodes.morph_weights)

    def loose_skeleton(self, normalising: Normalising) -> Filled:
        """As a loader has it that takes rotations as they are stored."""
        nodes = self.model.nodes
        return self.skeleton_at(nodes.translations, nodes.rotations, nodes.scales, nodes.morph_weights, normalising)

    def skeleton_at(
        self,
        translations: Floats,
        rotations: Floats,
        scales: Floats,
        weights: Floats,
        normalising: Normalising = Normalising.ALL,
    ) -> Filled:
        """The skeleton with another rest pose."""
        counts = self.model.target_counts
        return poser.Skeleton(
            parents=self.tree.parents,
            order=self.tree.order,
            rest_translations=translations,
            rest_rotations=rotations,
            rest_scales=scales,
            rest_weights=weights,
            targets=run_indices(np.zeros_like(counts), counts),
            probe_groups=self._probe_groups,
            turn_count=self._turn_count,
            slerp=self.slerp,
            normalising=normalising.value,
        )

    def posing(self, instants: Instants) -> dict[str, Filled]:
        """The arguments of a kernel that poses."""
        return {"skeleton": self.skeleton, "table": self.curves.table, "instants": instants.struct(self.curves)}

    def locals(self, instants: Instants) -> Locals:
        return Locals(*poser.sample_locals(**self.posing(instants)))

    def rest(self, poses: int = 1) -> Locals:
        return self.locals(Instants.of_probes(np.full(poses, -1)))

    def clip(self, clip: int, seconds: Floats) -> Locals:
        return self.locals(Instants.in_clips(np.full(len(seconds), clip), seconds))

    def drifts(self, instants: Instants, reach: Floats) -> tuple[Floats, Floats]:
        """How far values get from those at the instants within `reach` seconds, which must not cross a key.

        (poses, nodes, 3) for translation, rotation and scale, and (poses, weights).
        """
        nodes, weights = poser.sample_drifts(
            table=self.curves.table, instants=instants.struct(self.curves), reach=reach
        )
        return nodes, weights

    def worlds(self, state: Locals) -> Floats:
        """(poses, nodes, 4, 4). Scales that multiply beyond float64 give entries that are not finite."""
        worlds: Floats = poser.compose_worlds(
            skeleton=self.skeleton, translations=state.translations, rotations=state.rotations, scales=state.scales
        )
        return worlds


def curve_counts(model: Model) -> Ints:
    """For each track: one curve, or one for each of its morph targets."""
    clips = model.clips
    return np.where(clips.paths == TrackPath.WEIGHTS.value, model.target_counts[clips.nodes], 1)


def curves_of(model: Model) -> Curves:
    """In the order of the tracks."""
    clips, counts = model.clips, curve_counts(model)
    tracks, places = np.arange(len(counts)).repeat(counts), run_indices(np.zeros_like(counts), counts)
    values = [clips.values(path).reshape(-1) for path in TrackPath]
    widths = WIDTHS[clips.paths]
    first_values = offsets_of([len(each) for each in values])[clips.paths] + model.value_offsets * widths
    slots = np.where(clips.paths == TrackPath.WEIGHTS.value, model.morph_weight_offsets[clips.nodes], clips.nodes)
    return Curves(
        nodes=len(model.nodes),
        weights=len(model.nodes.morph_weights),
        clip_offsets=offsets_of(counts)[clips.track_offsets],
        paths=clips.paths.astype(np.uint8)[tracks],
        interpolations=clips.interpolations.astype(np.uint8)[tracks],
        slots=slots[tracks] + places,
        key_counts=clips.key_counts.astype(np.int64)[tracks],
        first_keys=clips.timeline_offsets[clips.timelines[tracks]],
        first_values=first_values[tracks] + places,
        strides=(widths * counts)[tracks],
        times=clips.times,
        values=np.concatenate([*values, np.zeros(PADDING, np.float32)], dtype=np.float32),
    )
