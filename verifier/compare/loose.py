"""Test poses as loaders have them that do not give a GLB's rounded rotations unit length again."""

import numpy as np

from ...formats.arrays import Floats, Ints
from ...native.runtime.poser import Instants, Normalising, sample_worlds
from .trials import ClipTrial, Subject

_LOADERS = {Normalising.NEAR: "as in three.js", Normalising.CUBIC: "as in Babylon.js"}


class LooseClipTrial(ClipTrial):
    def __init__(self, subject: Subject, clip: int, normalising: Normalising) -> None:
        super().__init__(subject, clip)
        self._skeleton, self._loader = subject.animator.loose_skeleton(normalising), _LOADERS[normalising]

    def label(self, index: int) -> str:
        return f"{super().label(index)} ({self._loader})"

    def artifact_poses(self, indices: Ints) -> tuple[Floats, Floats]:
        instants = Instants.in_clips(np.full(len(indices), self.clip), self.seconds[indices])
        worlds, weights = sample_worlds(**self.subject.animator.posing(instants) | {"skeleton": self._skeleton})
        return worlds, weights


def loose_trials(subject: Subject) -> list[LooseClipTrial]:
    """None if the rotations have unit length as far as float32 can tell."""
    model = subject.model
    rotations = np.concatenate([model.nodes.rotations, model.clips.rotations]).astype(np.float64)
    if not model.provenance.accuracy or np.abs((rotations * rotations).sum(axis=1) - 1).max(initial=0) < 1e-6:
        return []
    return [LooseClipTrial(subject, clip, each) for each in _LOADERS for clip in range(len(model.clips))]
