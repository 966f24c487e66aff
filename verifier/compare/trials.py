"""The test poses, each evaluated twice: from the source by the reference, and from the artifact by the runtime."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats, Ints, run_indices
from ...formats.findings import Finding, warning
from ...formats.limits import WIDE
from ...formats.model import Model
from ...runtime.animator import Animator, Locals
from ...runtime.errors import PoseError
from ...runtime.player import ModelSkeletonPlayer
from ...runtime.pose import Pose
from ..reference.posing import Poses, clip_poses, rest_pose
from ..reference.source import Source
from ..reference.vectors import rotation_matrices

_BATCH_SLOTS = 100_000  # Nodes × poses evaluated at once.
_BATCH_POSES = 256
_PRINTED_SHEAR = 1e-3
_GOLDEN = 0.381966  # Not a half, where the long arc and a plain NLERP both cross the right path.
_LONGEST_GAP = 0.05  # Seconds between samples, where keys are further apart than that,
_MOST_PER_GAP = 8  # unless it takes more samples than this.


def _with_animated_matrices_split(source: Source, model: Model) -> Source:
    """glTF forbids an animated matrix. If one was printed with few digits, any rotation as near as that is right."""
    hierarchy = source.hierarchy
    clips = [*source.clips, *source.dropped_clips]
    moved = [tracks.nodes for clip in clips for tracks in clip.tracks if tracks.path != "weights"]
    nodes = np.unique(np.concatenate([np.zeros(0, np.int64), *moved]))
    nodes = nodes[hierarchy.is_matrix[nodes] & (nodes < len(model.nodes))]
    rotations, chosen = hierarchy.rotations.copy(), rotation_matrices(model.nodes.rotations[nodes].astype(np.float64))
    ours = rotations[nodes]
    shears = np.abs(ours.swapaxes(1, 2) @ ours - np.eye(3)).max(axis=(1, 2))
    near = np.abs(chosen - ours).max(axis=(1, 2)) <= 2 * np.minimum(shears, _PRINTED_SHEAR)
    rotations[nodes[near]] = chosen[near]
    return replace(source, hierarchy=replace(hierarchy, rotations=rotations))


class Subject:
    """An artifact and its source."""

    def __init__(self, source: Source, model: Model) -> None:
        self.source, self.model = _with_animated_matrices_split(source, model), model
        self.player = ModelSkeletonPlayer(model)
        self.unruled = ModelSkeletonPlayer(replace(model, profile=WIDE))
        self.animator = Animator(model)


class Batch(NamedTuple):
    trial: "Trial"
    indices: Ints  # Of its poses in the trial.
    source: Poses
    worlds: Floats  # The artifact's: (poses, nodes, 4, 4).
    morph_weights: Floats  # The artifact's: (poses, weights).


class Trial(ABC):
    """A numbered series of poses."""

    def __init__(self, subject: Subject, count: int) -> None:
        self.subject, self.count = subject, count

    @abstractmethod
    def label(self, index: int) -> str: ...

    @abstractmethod
    def source_poses(self, indices: Ints) -> Poses: ...

    @abstractmethod
    def artifact_locals(self, indices: Ints) -> Locals: ...

    def artifact_poses(self, indices: Ints) -> tuple[Floats, Floats]:
        state = self.artifact_locals(indices)
        return self.subject.animator.worlds(state), state.weights

    def artifact_pose(self, index: int) -> Pose:
        """The player only plays clips, so it is given a model whose rest pose is this one."""
        model = self.subject.unruled.model
        translations, rotations, scales, weights = (values[0] for values in self.artifact_locals(np.array([index])))
        nodes = replace(
            model.nodes, translations=translations, rotations=rotations, scales=scales, morph_weights=weights
        )
        return ModelSkeletonPlayer(replace(model, nodes=nodes)).sample(None)

    def batches(self) -> Iterator[Batch]:
        model = self.subject.model
        size = int(np.clip(_BATCH_SLOTS // (len(model.nodes) + len(model.skins.joints) + 1), 1, _BATCH_POSES))
        for start in range(0, self.count, size):
            indices = np.arange(start, min(start + size, self.count))
            yield Batch(self, indices, self.source_poses(indices), *self.artifact_poses(indices))


class Instant(NamedTuple):
    trial: Trial
    number: int

    def __str__(self) -> str:
        return self.trial.label(self.number)

    def source_pose(self) -> Poses:
        return self.trial.source_poses(np.array([self.number]))

    def artifact_pose(self) -> Pose:
        return self.trial.artifact_pose(self.number)


class RestTrial(Trial):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject, 1)

    def label(self, index: int) -> str:
        return "the rest pose"

    def source_poses(self, indices: Ints) -> Poses:
        return rest_pose(self.subject.source)

    def artifact_locals(self, indices: Ints) -> Locals:
        return self.subject.animator.rest()

    def artifact_pose(self, index: int) -> Pose:
        return self.subject.unruled.sample(None)


def named(kind: str, index: int, name: str | None) -> str:
    return f"{kind} {index} {name!r}" if name else f"{kind} {index}"


def sample_times(keys: Floats, least_per_gap: int) -> Floats:
    """Zero, every key, and instants inside every gap between keys."""
    keys = np.unique(np.append(keys, 0).clip(0))
    gaps = np.diff(keys)
    counts = np.minimum(gaps / _LONGEST_GAP, _MOST_PER_GAP).astype(np.int64).clip(least_per_gap)
    fractions = (run_indices(np.zeros_like(counts), counts) + _GOLDEN) / np.repeat(counts, counts)
    inside = np.repeat(keys[:-1], counts) + fractions * np.repeat(gaps, counts)
    # A jump lasts the least step of a float32, and how it is crossed is left open.
    return np.unique(np.append(keys, inside.astype(np.float32)))


class ClipTrial(Trial):
    def __init__(self, subject: Subject, clip: int) -> None:
        self.clip, self.source_clip = clip, subject.source.clips[clip]
        self.undrawable: Finding | None = None  # The first instant met that the artifact's profile refuses.
        clips = subject.model.clips
        tracks = clips.tracks(clip)
        timelines = np.unique(clips.timelines[tracks])
        stored = clips.times[run_indices(clips.timeline_offsets[timelines], clips.timeline_lengths[timelines])]
        # Two wrong tangents of a cubic segment can cancel at one instant, but not at two.
        cubic = any(group.interpolation == "CUBICSPLINE" for group in self.source_clip.tracks)
        self.seconds = sample_times(np.append(self.source_clip.key_times, stored), 3 if cubic else 1)
        super().__init__(subject, len(self.seconds))

    def label(self, index: int) -> str:
        return f"{named('clip', self.source_clip.index, self.source_clip.name)} at {self.seconds[index]:.4g} s"

    def source_poses(self, indices: Ints) -> Poses:
        return clip_poses(self.subject.source, self.source_clip, self.seconds[indices])

    def artifact_locals(self, indices: Ints) -> Locals:
        return self.subject.animator.clip(self.clip, self.seconds[indices])

    def artifact_poses(self, indices: Ints) -> tuple[Floats, Floats]:
        try:
            poses = self.subject.player.sample_many(self.clip, self.seconds[indices])
        except PoseError as refusal:
            hint = "Keep joint scales away from zero in this clip, or compile with --profile wide."
            pointer, name = f"/animations/{self.source_clip.index}", self.source_clip.name or ""
            self.undrawable = self.undrawable or warning("VERIFY_UNDRAWABLE", pointer, refusal.message, hint, name=name)
            return super().artifact_poses(indices)
        return poses.node_worlds, poses.morph_weights

    def artifact_pose(self, index: int) -> Pose:
        return self.subject.unruled.sample(self.clip, float(self.seconds[index]))
