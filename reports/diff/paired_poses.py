"""The same test poses on two versions of a model, whose clips and joints are paired by name."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats, Ints
from ...formats.model import Model
from ...runtime.trial_poses import Instants, Sampler
from ..skeleton import node_labels, skeleton_of

REST = "the rest pose"
_PROBED_TOGETHER = 16  # Joints; it bounds the matrices held at once.


class Posed(NamedTuple):
    worlds: Floats  # (poses, nodes, 4, 4)
    morph_weights: Floats  # (poses, weights)

    def take(self, poses: Ints | slice) -> "Posed":
        return Posed(self.worlds[poses], self.morph_weights[poses])


class PosePair(NamedTuple):
    clip: str | None  # None for the rest pose and the probes.
    old: Posed
    new: Posed
    label: Callable[[int], str]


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
    return {label: n for n, label in enumerate(unique_labels("clip", (clip.name for clip in model.clips.records)))}


def rest_pair(old: Model, new: Model) -> PosePair:
    a, b = (sampler.pose(sampler.at_rest()) for sampler in (Sampler(old), Sampler(new)))
    return PosePair(None, Posed(a.worlds, a.morph_weights), Posed(b.worlds, b.morph_weights), lambda _: REST)


def clip_pairs(old: Model, new: Model, clips: Sequence[tuple[str, int, int]]) -> Iterator[PosePair]:
    """For each (label, old index, new index): the keys of both versions, and the times halfway between them."""
    animators = Sampler(old), Sampler(new)
    instants = [sampler.keys() for sampler in animators]
    step = min(animator.batch_size for animator in animators)
    for label, *indices in clips:
        keys = np.union1d(*(own.seconds[own.clips == index] for own, index in zip(instants, indices, strict=True)))
        times = np.union1d(keys, (keys[1:] + keys[:-1]) / 2)
        for start in range(0, len(times), step):
            part = times[start : start + step]
            a, b = (_in_clip(animator, index, part) for animator, index in zip(animators, indices, strict=True))
            yield PosePair(label, a, b, partial(_instant, label, part))


def probe_pairs(old: Model, new: Model, *, animated: bool = False) -> Iterator[PosePair]:
    """The probes of every joint that both have, then of their morph targets. `animated` adds nodes with tracks."""
    a, b = skeleton_of(old), skeleton_of(new)
    moving = np.array(node_labels(old), object)[np.unique(old.clips.nodes)].tolist() if animated else []
    names = [name for name in dict.fromkeys(a.joints + b.joints + moving) if name in a.nodes and name in b.nodes]
    for start in range(0, len(names), _PROBED_TOGETHER):
        part = names[start : start + _PROBED_TOGETHER]
        before, labels = _turned(old, np.array([a.nodes[name] for name in part]))
        yield PosePair(None, before, _turned(new, np.array([b.nodes[name] for name in part]))[0], labels.__getitem__)
    if old.target_counts.any() and new.target_counts.any():
        (before, labels), (after, _) = (_probes(model, np.zeros(0, np.intp)) for model in (old, new))
        shared = slice(min(len(before.worlds), len(after.worlds)))
        yield PosePair(None, before.take(shared), after.take(shared), labels.__getitem__)


def _in_clip(sampler: Sampler, clip: int, seconds: Floats) -> Posed:
    batch = sampler.pose(Instants.in_clips(np.full(len(seconds), clip), seconds))
    return Posed(batch.worlds, batch.morph_weights)


def _instant(clip: str, seconds: Floats, pose: int) -> str:
    return f"clip {clip!r} at {seconds[pose]:.3g} s"


def _probes(model: Model, joints: Ints) -> tuple[Posed, list[str]]:
    sampler = Sampler(model, probed=np.sort(joints))
    batches = list(sampler.batches(sampler.joint_probes() + sampler.morph_probes()))
    posed = Posed(np.concatenate([b.worlds for b in batches]), np.concatenate([b.morph_weights for b in batches]))
    return posed, [f"a probe pose, {batch.label(pose)}" for batch in batches for pose in range(len(batch))]


def _turned(model: Model, joints: Ints) -> tuple[Posed, list[str]]:
    """The six turns of each joint in the order given; the runtime gives them in the order of node ids."""
    posed, labels = _probes(model, joints)
    poses = (6 * joints.argsort().argsort()[:, None] + np.arange(6)).ravel()
    return posed.take(poses), [labels[pose] for pose in poses]
