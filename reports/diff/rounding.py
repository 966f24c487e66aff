"""Tells an edit from rounding. A lossy build rounds all its data anew when anything in the source changes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...formats.arrays import Floats, Ints
from ...formats.edit import select_tracks
from ...formats.model import Draws, Model, TrackPath
from ...formats.records import Json
from .motion import Motion, measure_motion
from .paired_poses import PairedPoses, unique_labels

ClipPair = tuple[str, int, int]  # A label, the old index and the new.

_ARM = 0.01  # Of the model's size. Every node is rounded as if it moved more than that, so a socket's turn shows too.
# What one build may change in a component, from docs/tolerance.md.
_SHADING_BOUNDS = {
    "normals": math.radians(1),
    "tangents": math.radians(2),
    "UVs": 1 / 8192,
    "second UVs": 1 / 8192,
    "vertex colours": 1 / 2040,
}
_AT_REST = {"faces", "positions"}
_IN_PROBES = {"joint indices", "weights", "morph shapes"}


class Rounding:
    def __init__(self, old: Model, new: Model) -> None:
        self._old, self._new = old, new
        tolerances = [model.provenance.accuracy.tolerance for model in (old, new) if model.provenance.accuracy]
        self._builds = len(tolerances)
        self.slack = sum(tolerances)  # Metres. With none, rounding explains nothing.

    def same_clips(self, pairs: Sequence[ClipPair], moves: Mapping[str, float]) -> set[str]:
        """The labels of the pairs whose keys differ only by rounding. `moves` has those that are measured already."""
        pairs = [pair for pair in pairs if self.slack and self._same_tracks(*pair[1:])]
        if not pairs:
            return set()
        same = {label for label, _, _ in pairs}
        # The surface may have moved because it was edited, so the new keys are tried on the old model.
        if doubtful := [pair for pair in pairs if moves.get(pair[0], math.inf) > self.slack]:
            moves = measure_motion(self._old, self._old_with_new_clips, doubtful, same).clips
            same -= {label for label, move in moves.items() if move > self.slack}
        poses = PairedPoses(self._old, self._old_with_new_clips)
        for pair in poses.clips([pair for pair in pairs if pair[0] in same]):
            if not self._node_gap(pair.old.worlds, pair.new.worlds) <= self.slack:
                same.discard(str(pair.clip))
        return same

    def same_parts(
        self, meshes: tuple[int, int], was: Mapping[str, Json], now: Mapping[str, Json], whole: Motion
    ) -> set[str]:
        """The names of those parts of a mesh that differ only by rounding."""
        if not self.slack:
            return set()
        motion = whole
        if max(whole.rest, whole.probes) > self.slack and len(self._old.meshes) + len(self._new.meshes) > 2:
            motion = measure_motion(_drawing(self._old, meshes[0]), _drawing(self._new, meshes[1]), [], set())
        same = set(_AT_REST) if motion.rest <= self.slack else set()
        same |= _IN_PROBES if max(motion.rest, motion.probes) <= self.slack else set()
        # Compression reorders vertices, and then only each component's values as a set can be compared.
        in_order = np.array_equal(was["faces"], now["faces"]) and _gap(was["positions"], now["positions"]) <= (
            _ARM * np.ptp(was["positions"])
        )
        for part, bound in _SHADING_BOUNDS.items():
            sides = [side[part] if in_order else np.sort(side[part], axis=0) for side in (was, now)]
            same |= {part} if _gap(*sides) <= bound * self._builds else set()
        return same

    @cached_property
    def _old_nodes(self) -> Ints:
        """For each new node, the old one of its name, or -1."""
        old, new = (unique_labels("node", model.nodes.names) for model in (self._old, self._new))
        by_label = {label: node for node, label in enumerate(old)}
        return np.array([by_label.get(label, -1) for label in new], np.int32)

    @cached_property
    def _playable(self) -> Ints:
        """For each new track, the old node that could play it, or -1."""
        clips = self._new.clips
        nodes = self._old_nodes[clips.nodes]
        other_targets = np.append(self._old.target_counts, 0)[nodes] != self._new.target_counts[clips.nodes]
        return np.where((clips.paths == TrackPath.WEIGHTS) & other_targets, -1, nodes).astype(np.int32)

    @cached_property
    def _old_with_new_clips(self) -> Model:
        tracks = np.flatnonzero(self._playable >= 0)
        clips = select_tracks(self._new, tracks).model.clips
        return replace(self._old, clips=replace(clips, nodes=self._playable[tracks]))

    def _same_tracks(self, before: int, after: int) -> bool:
        """Compression keeps every track."""
        old, new = self._old.clips, self._new.clips
        was = old.nodes[old.tracks(before)] * len(TrackPath) + old.paths[old.tracks(before)]
        now = self._playable[new.tracks(after)] * len(TrackPath) + new.paths[new.tracks(after)]
        return np.array_equal(np.sort(was), np.sort(now))

    def _node_gap(self, was: Floats, now: Floats) -> float:
        """The most that a node's origin moves, or a point on one of its axes about that origin."""
        gaps = np.linalg.norm(was[..., :3, :] - now[..., :3, :], axis=-2)  # (poses, nodes, three axes and the origin)
        longest_axes = np.linalg.norm(was[..., :3, :3], axis=-2).max(axis=(0, 2))
        arms = _ARM * self._old.size / np.where(longest_axes > 0, longest_axes, math.inf)
        return float(np.maximum(gaps[..., :3].max(axis=-1) * arms, gaps[..., 3]).max())


def is_rounding(old: Model, new: Model, distance: float) -> bool:
    """Whether rounding anew explains a move. What a new or looser tolerance loses is a change that someone made."""
    was, now = old.provenance.accuracy, new.provenance.accuracy
    return bool(was and now and now.tolerance <= was.tolerance and distance <= was.tolerance + now.tolerance)


def _drawing(model: Model, mesh: int) -> Model:
    draws = model.draws
    kept = model.geometry.primitives.meshes[draws.primitives] == mesh
    return replace(model, draws=Draws(draws.nodes[kept], draws.primitives[kept], draws.skins[kept]))


def _gap(was: Json, now: Json) -> float:
    return float(np.abs(np.subtract(was, now)).max(initial=0)) if np.shape(was) == np.shape(now) else math.inf
