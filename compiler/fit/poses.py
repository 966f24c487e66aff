"""The test poses, evaluated for a few joints and the nodes above them only."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import msgspec
import numpy as np

from ...formats.arrays import Bools, Floats, Ints, run_indices
from ...formats.model import Clips, Model, Nodes, TrackPath
from ...runtime.borrowing import borrow_clips
from ...runtime.transforms import rest_worlds
from ...runtime.trial_poses import PoseBatch, clip_instants, clip_poses, probe_poses
from ..hierarchy import at_or_above

_TABLE_MATRICES = 200_000  # Joints × poses in one table: 19 MB.
_FEW_INSTANTS = 256  # Clips with fewer keys than this are also sampled more finely between them.
_MOST_STEPS = 16


class PoseTable(NamedTuple):
    palettes: Floats  # (joints, 4, 3, poses): each matrix transposed, so that a point's row multiplies it.
    morph_weights: Floats  # (weights, poses)
    first: int  # The number of its first pose.


class JointPoses:
    """Poses of the given joint nodes with their (n, 4, 4) inverse binds, and the morph weights of `holders`."""

    def __init__(self, model: Model, borrowed: Sequence[Model], joints: Ints, binds: Floats, holders: Ints) -> None:
        self._models = [model, *(borrow_clips(model, donor) for donor in borrowed)]
        self._binds = np.where(np.isfinite(binds), binds, 0).astype(np.float64)
        self._kept = at_or_above(model.nodes.parents, np.concatenate([joints, holders]))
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
        for batch, label in self._batches():
            if (count - first) * len(self._joints) > _TABLE_MATRICES:
                yield PoseTable(np.concatenate(palettes, axis=3), np.concatenate(weights, axis=1), first)
                palettes, weights, first = [], [], count
            worlds = np.ascontiguousarray(batch.worlds.transpose(1, 3, 2, 0)[self._joints, :, :3])
            products = self._binds.transpose(0, 2, 1) @ worlds.reshape(len(worlds), 4, -1)
            palettes.append(products.reshape(worlds.shape))
            weights.append(batch.morph_weights.T)
            self._starts.append(count)
            self._labels.append(label)
            count += len(batch)
        table = PoseTable(np.concatenate(palettes, axis=3), np.concatenate(weights, axis=1), first)
        self._only_table = None if first else table
        yield table

    def _batches(self) -> Iterator[tuple[PoseBatch, Callable[[int], str]]]:
        own = _part_of_rig(self._models[0], self._kept, self._morphed)
        yield (rest := _rest_pose(own)), rest.label
        for batch in probe_poses(own):
            yield batch, partial(_with_source_node, batch.label, np.flatnonzero(self._kept))
        parts = chain([own], (_part_of_rig(model, self._kept, self._morphed) for model in self._models[1:]))
        for model, part in zip(self._models, parts, strict=True):
            if len(part.clips.nodes):
                for batch in clip_poses(part, *_instants(model)):
                    yield batch, batch.label if part is own else partial(_as_borrowed, batch.label)


def _instants(model: Model) -> tuple[Ints, Floats]:
    """Those of the whole model, so that the part is posed wherever the whole would be."""
    instants = clip_instants(model)
    steps = 2 * min(_FEW_INSTANTS // max(len(instants[0]), 1), _MOST_STEPS // 2)
    return clip_instants(model, [step / steps for step in range(1, steps)]) if steps > 2 else instants


def _rest_pose(model: Model) -> PoseBatch:
    worlds = np.zeros((1, len(model.nodes), 4, 4))
    worlds[0, :, :3] = rest_worlds(model.nodes)
    weights = model.nodes.morph_weights[None].astype(np.float64)
    return PoseBatch("rest", worlds, weights, np.array([-1]), np.zeros(1), lambda _: "the rest pose")


def _with_source_node(label: Callable[[int], str], source_nodes: Ints, pose: int) -> str:
    return re.sub(r"^node (\d+)", lambda match: f"node {source_nodes[int(match[1])]}", label(pose))


def _as_borrowed(label: Callable[[int], str], pose: int) -> str:
    return f"borrowed {label(pose)}"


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
    counts = np.diff(tracks.searchsorted(clips.track_offsets)).tolist()
    values = []
    for path in TrackPath:
        own = tracks[clips.paths[tracks] == path.value]
        values.append(clips.values(path).take(run_indices(model.value_offsets[own], model.value_counts[own]), axis=0))
    played = Clips(
        [msgspec.structs.replace(clip, track_count=count) for clip, count in zip(clips.records, counts, strict=True)],
        numbers[clips.nodes[tracks]],
        clips.paths[tracks],
        clips.interpolations[tracks],
        clips.timelines[tracks],
        clips.timeline_lengths,
        clips.times,
        *values,
    )
    joints = numbers[model.skins.joints[kept[model.skins.joints]]]
    return replace(model, nodes=part, clips=played, skins=replace(model.skins, joints=joints))
