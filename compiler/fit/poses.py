"""The test poses, evaluated for a few joints and the nodes above them only."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import msgspec
import numpy as np

from ...formats.arrays import Bools, Floats, Ints, run_indices
from ...formats.model import Clips, Interpolation, Model, Nodes, TrackPath
from ...native.runtime.tree import Tree
from ...runtime.borrowing import borrow_clips
from ...runtime.trial_poses import Instants, Sampler
from ..vectors import dot

_TABLE_MATRICES = 200_000  # Joints × poses in one table: 19 MB.
_LONG_GAP = 0.051  # Seconds: just above a frame at 20 a second.
_MOST_STEPS = 16
_FAST_TURN = 0.966  # The dot product of rotations 30° apart, whose arc strays from its chord by 3% of its radius.


class PoseTable(NamedTuple):
    palettes: Floats  # (joints, 4, 3, poses): each matrix transposed, so that a point's row multiplies it.
    morph_weights: Floats  # (weights, poses)
    first: int  # The number of its first pose.

    def changes(self) -> Bools:
        """(joints, poses): where a joint or any morph weight is not as in the first pose, and that pose itself."""
        changed: Bools = (self.palettes != self.palettes[..., :1]).any(axis=(1, 2))
        changed |= (self.morph_weights != self.morph_weights[:, :1]).any(axis=0)
        changed[:, 0] = True
        return changed


class JointPoses:
    """Poses of the given joint nodes with their (n, 4, 4) inverse binds, and the morph weights of `holders`.

    Clips are posed at the keys that move these joints, and between keys far apart in time or angle. `thorough` adds
    every other instant of the model's test poses, for a distance that the verifier will hold the artifact to.
    """

    def __init__(
        self, model: Model, borrowed: Sequence[Model], joints: Ints, binds: Floats, holders: Ints, *, thorough: bool
    ) -> None:
        self._thorough = thorough
        self._models = [model, *(borrow_clips(model, donor) for donor in borrowed)]
        self._binds = np.where(np.isfinite(binds), binds, 0).astype(np.float64)
        self._kept = Tree(model.nodes.parents).at_or_above(np.concatenate([joints, holders]))
        self._morphed = np.bincount(holders, minlength=len(model.nodes)) > 0
        self._joints = (self._kept.cumsum() - 1)[joints]
        self._starts: list[int] = []
        self._labels: list[Callable[[int], str]] = []
        self._only_table: PoseTable | None = None
        targets = model.target_counts * self._morphed
        self.first_weights: Ints = targets.cumsum() - targets  # For each holder, its first row of morph weights.

    def label(self, pose: int) -> str:
        batch = bisect_right(self._starts, pose) - 1
        return self._labels[batch](pose - self._starts[batch])

    def tables(self) -> Iterator[PoseTable]:
        if self._only_table is not None:
            yield self._only_table
            return
        self._starts, self._labels = [], []
        palettes: list[Floats] = []
        weights: list[Floats] = []
        first = count = 0
        for matrices, morph_weights, label in self._batches():
            if (count - first) * len(self._joints) > _TABLE_MATRICES:
                yield PoseTable(np.concatenate(palettes, axis=3), np.concatenate(weights, axis=1), first)
                palettes, weights, first = [], [], count
            worlds = np.ascontiguousarray(matrices.transpose(1, 3, 2, 0)[self._joints, :, :3])
            products = self._binds.transpose(0, 2, 1) @ worlds.reshape(len(worlds), 4, -1)
            palettes.append(products.reshape(worlds.shape))
            weights.append(morph_weights.T)
            self._starts.append(count)
            self._labels.append(label)
            count += len(matrices)
        table = PoseTable(np.concatenate(palettes, axis=3), np.concatenate(weights, axis=1), first)
        self._only_table = None if first else table
        yield table

    def _batches(self) -> Iterator[tuple[Floats, Floats, Callable[[int], str]]]:
        """Yield (poses, nodes, 4, 4) world matrices, (poses, weights) morph weights, and the words for each pose."""
        for model in self._models:
            part = _part_of_rig(model, self._kept, self._morphed)
            own = model is self._models[0]
            sampler = Sampler(part, clip_kind="clip" if own else "borrowed clip")
            instants = sampler.at_rest() + sampler.joint_probes() + sampler.morph_probes()
            instants = instants if own else instants[:0]
            if len(part.clips.nodes):
                keys = Sampler(model).keys((0.5,)) if self._thorough else sampler.keys()
                instants += Instants.in_clips(*_without_long_gaps(keys.clips, keys.seconds))
                if not self._thorough:
                    instants += Instants.in_clips(*_amid_fast_turns(part))
            for batch in sampler.batches(instants):
                yield batch.worlds, batch.morph_weights, partial(_in_source, batch.label, np.flatnonzero(self._kept))


def _without_long_gaps(clips: Ints, seconds: Floats) -> tuple[Ints, Floats]:
    """Add instants evenly between those that are far apart, where the largest move may lie."""
    gaps = np.append(np.diff(seconds) * (np.diff(clips) == 0), 0)
    steps = np.ceil(gaps / _LONG_GAP).clip(1, _MOST_STEPS).astype(np.intp)
    steps += (steps > 1) & (steps % 2 == 1)  # So that the middle is among them.
    places = run_indices(np.zeros_like(steps), steps)
    return clips.repeat(steps), seconds.repeat(steps) + places * (gaps / steps).repeat(steps)


def _amid_fast_turns(model: Model) -> tuple[Ints, Floats]:
    """Instants halfway between near keys across which a joint turns far, as a wing or a wheel does."""
    clips = model.clips
    linear = clips.interpolations == Interpolation.LINEAR.value
    tracks = np.flatnonzero(linear & (clips.paths == TrackPath.ROTATION.value))
    gaps = clips.key_counts[tracks] - 1
    values = run_indices(model.value_offsets[tracks], gaps)
    fast = np.abs(dot(clips.rotations[:-1], clips.rotations[1:]))[values] < _FAST_TURN
    keys = run_indices(clips.timeline_offsets[clips.timelines[tracks]], gaps)[fast]
    owners = (clips.track_offsets.searchsorted(tracks, "right") - 1).repeat(gaps)[fast]
    starts, ends = clips.times[keys].astype(np.float64), clips.times[keys + 1]
    instants = np.unique(np.column_stack([owners, (starts + ends) / 2])[ends - starts <= _LONG_GAP], axis=0)
    return instants[:, 0].astype(np.intp), instants[:, 1]


def _in_source(label: Callable[[int], str], source_nodes: Ints, pose: int) -> str:
    return re.sub(r"^node (\d+)", lambda match: f"node {source_nodes[int(match[1])]}", label(pose))


def _part_of_rig(model: Model, kept: Bools, morphed: Bools) -> Model:
    """Only what posing reads is brought into step: nodes, clips and the list of joints."""
    nodes, clips, ids = model.nodes, model.clips, np.flatnonzero(kept)
    numbers = np.append(kept.cumsum() - 1, -1)
    weights = run_indices(model.morph_weight_offsets[:-1][morphed], model.target_counts[morphed])
    part = Nodes(
        numbers[nodes.parents[ids]],
        np.where(morphed, nodes.meshes, -1)[ids],
        nodes.translations[ids],
        nodes.rotations[ids],
        nodes.scales[ids],
        nodes.morph_weights[weights],
        roots=nodes.roots[:0],
        names=[nodes.names[node] for node in ids.tolist()],
        extras={},
    )
    tracks = np.flatnonzero(np.where(clips.paths == TrackPath.WEIGHTS.value, morphed[clips.nodes], kept[clips.nodes]))
    played = replace(_only_tracks(model, tracks), nodes=numbers[clips.nodes[tracks]])
    joints = numbers[model.skins.joints[kept[model.skins.joints]]]
    return replace(model, nodes=part, clips=played, skins=replace(model.skins, joints=joints))


def _only_tracks(model: Model, tracks: Ints) -> Clips:
    clips, values = model.clips, []
    counts = np.diff(tracks.searchsorted(clips.track_offsets)).tolist()
    for path in TrackPath:
        own = tracks[clips.paths[tracks] == path.value]
        values.append(clips.values(path).take(run_indices(model.value_offsets[own], model.value_counts[own]), axis=0))
    records = [msgspec.structs.replace(clip, track_count=n) for clip, n in zip(clips.records, counts, strict=True)]
    tables = clips.nodes[tracks], clips.paths[tracks], clips.interpolations[tracks], clips.timelines[tracks]
    return Clips(records, *tables, clips.timeline_lengths, clips.times, *values)
