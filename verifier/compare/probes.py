"""Test poses that neither file holds: probe poses, and the clips of other files. Both sides get the same values."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...formats.arrays import Floats, Ints, run_indices
from ...formats.limits import WIDE
from ...runtime.animator import Locals
from ...runtime.borrowing import match_nodes
from ...runtime.trial_poses import PROBE_DEGREES
from ..reference.clips import Clip, Tracks
from ..reference.donor import Donor
from ..reference.posing import Poses, clip_poses, rest_weights
from ..reference.source import Source
from ..reference.vectors import rotation_matrices
from .trials import Subject, Trial, named, sample_times

_HALF = math.radians(PROBE_DEGREES / 2)
_TURNS = np.column_stack([np.kron(np.eye(3), [[1], [-1]]) * math.sin(_HALF), np.full(6, math.cos(_HALF))])  # +X -X +Y…
_PATHS = ("translation", "rotation", "scale")


def _split_like_artifact(subject: Subject) -> Source:
    """A mirrored or sheared matrix splits into rotation and scale in many ways, and a turn goes between the two."""
    hierarchy = subject.source.hierarchy
    stored = subject.model.nodes.scales[: len(hierarchy)]
    split = (hierarchy.is_matrix & (stored != 0).all(axis=1))[:, None]
    ratios = np.divide(hierarchy.scales, stored, out=np.ones_like(hierarchy.scales), where=split)
    rotations, scales = hierarchy.rotations * ratios[:, None], np.where(split, stored, hierarchy.scales)
    return replace(subject.source, hierarchy=replace(hierarchy, rotations=rotations, scales=scales))


def _product(first: Floats, second: Floats) -> Floats:
    (u, a), (v, b) = np.hsplit(first, [3]), np.hsplit(second, [3])
    return np.hstack([a * v + b * u + np.cross(u, v), a * b - (u * v).sum(axis=1, keepdims=True)])


class JointProbes(Trial):
    """Each joint alone, turned each way about each of its own axes. Past 1,024 joints, several turn together."""

    def __init__(self, subject: Subject) -> None:
        self._source = _split_like_artifact(subject)
        joints = [subject.model.skins.joints]
        for draw in subject.source.draws:
            if draw.skin is not None and (influences := draw.primitive.influences) is not None:
                followed = (influences.weights > 0) & ~influences.crowded[:, None]
                joints.append(draw.skin.joints[np.flatnonzero(np.bincount(influences.joints[followed]))])
        nodes = np.unique(np.concatenate(joints))
        self._joints = nodes[nodes < len(self._source.hierarchy)]
        self._groups = np.arange(len(self._joints)) % WIDE.skin_joints
        super().__init__(subject, min(len(self._joints), WIDE.skin_joints) * len(_TURNS))

    def label(self, index: int) -> str:
        group, turn = divmod(index, len(_TURNS))
        joint = named("joint", self._joints[group], self._source.hierarchy.names[self._joints[group]])
        return f"the probe that turns {joint} by {'-' * (turn % 2)}{PROBE_DEGREES}° about {'XYZ'[turn // 2]}"

    def _turned(self, indices: Ints) -> tuple[Ints, Ints, Floats]:
        poses, members = np.nonzero(indices[:, None] // len(_TURNS) == self._groups)
        return poses, self._joints[members], _TURNS[indices[poses] % len(_TURNS)]

    def source_poses(self, indices: Ints) -> Poses:
        source, (poses, nodes, turns) = self._source, self._turned(indices)
        parts = source.hierarchy.rest_parts(len(indices))
        parts["rotation"][poses, nodes] = source.hierarchy.rotations[nodes] @ rotation_matrices(turns)
        return Poses(source.hierarchy.worlds(parts, source.unit_scale), rest_weights(source, len(indices)))

    def artifact_locals(self, indices: Ints) -> Locals:
        state, (poses, nodes, turns) = self.subject.animator.rest(len(indices)), self._turned(indices)
        state.rotations[poses, nodes] = _product(state.rotations[poses, nodes], turns)
        return state


class MorphProbes(Trial):
    """Each morph target at 1, on every mesh that has it."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject, max(map(len, subject.source.morph_weights.values()), default=0))

    def label(self, index: int) -> str:
        return f"the probe that sets morph target {index} to 1"

    def source_poses(self, indices: Ints) -> Poses:
        source = self.subject.source
        weights = rest_weights(source, len(indices))
        for values in weights.values():
            values[indices[:, None] == np.arange(values.shape[1])] = 1
        return Poses(source.hierarchy.worlds(source.hierarchy.rest_parts(len(indices)), source.unit_scale), weights)

    def artifact_locals(self, indices: Ints) -> Locals:
        state, counts = self.subject.animator.rest(len(indices)), self.subject.model.target_counts
        state.weights[indices[:, None] == run_indices(np.zeros_like(counts), counts)] = 1
        return state


class BorrowedTrial(Trial):
    def __init__(self, subject: Subject, source: Source, clip: Clip, title: str) -> None:
        self._source, self._clip, self._title = source, clip, title
        self._seconds = sample_times(clip.key_times, 1)
        super().__init__(subject, len(self._seconds))

    def label(self, index: int) -> str:
        return f"{self._title} at {self._seconds[index]:.4g} s"

    def source_poses(self, indices: Ints) -> Poses:
        return clip_poses(self._source, self._clip, self._seconds[indices])

    def artifact_locals(self, indices: Ints) -> Locals:
        state, offsets = self.subject.animator.rest(len(indices)), self.subject.model.morph_weight_offsets
        for tracks in self._clip.tracks:
            values = tracks.sample(self._seconds[indices])
            if tracks.path == "weights":
                state.weights[:, offsets[tracks.nodes, None] + (tracks.morph or 0) + np.arange(values.shape[2])] = (
                    values
                )
            else:
                state[_PATHS.index(tracks.path)][:, tracks.nodes] = values
        return state


def borrowed_trials(subject: Subject, donor: Donor) -> list[Trial]:
    """The donor's clips that move this model."""
    source, clips = lent_clips(subject, donor)
    return [
        BorrowedTrial(subject, source, clip, f"{named('clip', clip.index, clip.name)} of {donor.name}")
        for clip in clips
        if clip.tracks
    ]


def lent_clips(subject: Subject, donor: Donor) -> tuple[Source, list[Clip]]:
    """A source to play them on, and each of the donor's clips. Tracks find their nodes by name, as in the player."""
    source, nodes, theirs = _split_like_artifact(subject), subject.model.nodes, donor.hierarchy
    partners = match_nodes(
        nodes, replace(nodes, names=theirs.names, parents=theirs.parents, meshes=theirs.has_mesh - 1)
    )
    rotations = source.hierarchy.rotations
    # The artifact keeps a shear in an added parent, so the same local values would not mean the same there.
    plain = np.abs(rotations @ rotations.swapaxes(1, 2) - np.eye(3)).max(axis=(1, 2)) < 1e-4
    partners = np.where(np.isin(partners, np.flatnonzero(plain)), partners, -1)
    clips = []
    for clip in donor.clips:
        lent: list[Tracks] = []
        for tracks in clip.tracks:
            targets = partners[tracks.nodes]
            if tracks.path == "weights":
                lent += _lent_weights(subject, tracks, targets)
            elif (kept := targets >= 0).any():
                lent.append(replace(tracks, nodes=targets[kept], values=tracks.values[..., kept, :]))
        clips.append(replace(clip, tracks=tuple(lent)))
    return source, clips


def _lent_weights(subject: Subject, tracks: Tracks, partners: Ints) -> Iterator[Tracks]:
    """To each partner that had as many morph targets in its source, for those that pruning has left it."""
    model = subject.model
    for column, node in enumerate(partners.tolist()):
        count = len(subject.source.morph_weights.get(node, ()))
        if not count or count != model.target_counts[node]:
            continue
        dropped = model.meshes[model.nodes.meshes[node]].dropped_targets
        kept = [target for target in range(count + len(dropped)) if target not in dropped]
        alone = replace(tracks, nodes=np.array([node]), values=tracks.values[..., [column], :])
        if tracks.morph in kept:
            yield replace(alone, morph=kept.index(tracks.morph))
        elif tracks.morph is None and tracks.values.shape[-1] == count + len(dropped):
            yield replace(alone, values=alone.values[..., kept])
