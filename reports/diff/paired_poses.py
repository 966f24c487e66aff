"""The same test poses on two versions of a model, whose clips and joints are paired by name."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats
from ...formats.model import Model
from ...runtime.trial_poses import Instants, PoseBatch, Sampler
from ..skeleton import node_labels, skeleton_of

REST = "the rest pose"
_LEAST_BATCH = 256  # Poses. The first of a batch moves every vertex, and most of the others only a few.
_MOST_MATRICES = 200_000  # In a batch.


class PosePair(NamedTuple):
    clip: str | None  # None for the rest pose and the probes.
    old: PoseBatch
    new: PoseBatch

    def label(self, pose: int) -> str:
        if self.clip is not None:
            return f"clip {self.clip!r} at {self.old.instants.seconds[pose]:.3g} s"
        return REST if self.old.instants.probes[pose] < 0 else f"a probe pose, {self.old.label(pose)}"


def unique_labels(kind: str, names: Iterable[str | None]) -> list[str]:
    """Names to pair by: one that is missing goes by its index, and one that repeats by its turn."""
    seen: Counter[str] = Counter()
    labels = []
    for index, name in enumerate(names):
        label = name or f"{kind} {index}"
        seen[label] += 1
        labels.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return labels


def clip_indices(model: Model) -> dict[str, int]:
    """A clip without a name goes by its index in the source, which no edit moves."""
    names = (clip.name or f"clip {at}" for clip, at in zip(model.clips.records, model.source_clips, strict=True))
    return {label: n for n, label in enumerate(unique_labels("clip", names))}


class PairedPoses:
    def __init__(self, old: Model, new: Model, *, animated: bool = False) -> None:
        """The probes turn every joint that both have. `animated` adds the nodes with tracks."""
        a, b = skeleton_of(old), skeleton_of(new)
        moving = np.array(node_labels(old), object)[np.unique(old.clips.nodes)].tolist() if animated else []
        names = [name for name in dict.fromkeys(a.joints + b.joints + moving) if name in a.nodes and name in b.nodes]
        self.old = Sampler(old, probed=np.array([a.nodes[name] for name in names], np.intp))
        self.new = Sampler(new, probed=np.array([b.nodes[name] for name in names], np.intp))
        matrices = max(len(m.nodes) + len(m.skins.joints) + len(m.nodes.morph_weights) // 8 for m in (old, new))
        self._batch_size = max(
            min(self.old.batch_size, self.new.batch_size), min(_LEAST_BATCH, _MOST_MATRICES // (matrices + 1))
        )

    def rest(self) -> PosePair:
        return PosePair(None, self.old.pose(self.old.at_rest()), self.new.pose(self.new.at_rest()))

    def clips(self, clips: Sequence[tuple[str, int, int]]) -> Iterator[PosePair]:
        """For each (label, old index, new index): the keys of both versions, and the times halfway between them."""
        old_keys, new_keys = self.old.keys(), self.new.keys()
        for label, before, after in clips:
            keys = np.union1d(_times_of(old_keys, before), _times_of(new_keys, after))
            times = np.union1d(keys, (keys[1:] + keys[:-1]) / 2)
            yield from self._pairs(label, *(Instants.in_clips(np.full(len(times), n), times) for n in (before, after)))

    def probes(self) -> Iterator[PosePair]:
        """Of the joints, then of the morph targets that both have."""
        shared = min(len(self.old.morph_probes()), len(self.new.morph_probes()))
        probes = self.old.joint_probes() + self.old.morph_probes()[:shared]
        return self._pairs(None, probes, probes)

    def _pairs(self, clip: str | None, before: Instants, after: Instants) -> Iterator[PosePair]:
        batches = self.old.batches(before, self._batch_size), self.new.batches(after, self._batch_size)
        return (PosePair(clip, *pair) for pair in zip(*batches, strict=True))


def _times_of(keys: Instants, clip: int) -> Floats:
    return keys.seconds[slice(*keys.clips.searchsorted([clip, clip + 1]))]
