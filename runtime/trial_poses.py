"""The test poses on which errors are measured: the rest pose, the clips, probe poses and borrowed clips.

Only nodes, clips and the skins' joint lists are read, so the influences need not be valid. No profile rule applies.
Poses come in batches of a few megabytes. Their last bits differ between processors: round what is measured on them.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from ..formats.arrays import Floats, Ints, run_indices
from ..formats.limits import WIDE
from ..formats.model import Model
from .animator import Animator, Locals
from .borrowing import borrow_clips
from .hierarchy import square, times_fixed
from .names import Names
from .tracks import TrackTables, pairs

PoseKind = Literal["rest", "clip", "probe", "borrowed"]

PROBE_DEGREES = 45
_TURNS = [(axis, sign) for axis in range(3) for sign in (1, -1)]
# With more joints than one skin can hold, each probe turns several, so that the work does not grow as their square.
_MOST_PROBED_ALONE = WIDE.skin_joints


@dataclass(frozen=True, eq=False)
class PoseBatch:
    kind: PoseKind
    worlds: Floats  # float64 (poses, nodes, 4, 4)
    morph_weights: Floats  # float64 (poses, weights), laid out as Nodes.morph_weights.
    clips: Ints  # (poses,): the clip's index in the model that it came from; -1 for the rest pose and probes.
    seconds: Floats  # (poses,)
    label: Callable[[int], str]  # Words for one pose of the batch, such as "clip 2 'Walk' at 0.5 s".

    def __len__(self) -> int:
        return len(self.worlds)

    def palettes(self, joints: Ints, inverse_binds: Floats) -> Floats:
        """(poses, joints, 3, 4), for joint node ids and their (joints, 3, 4) inverse binds."""
        return times_fixed(self.worlds.take(joints, 1)[:, :, :3], square(inverse_binds))


def trial_poses(
    model: Model, *, borrowed: Sequence[Model] = (), between: Sequence[float] = (0.5,), limit: int | None = None
) -> Iterator[PoseBatch]:
    """Every test pose. `between` and `limit` are those of `key_instants`, for each model's clips."""
    animator = Animator(model)
    yield _timeless("rest", animator, animator.rest(), lambda _: "the rest pose")
    yield from _clip_poses(model, animator, *key_instants(animator.tables, len(model.clips), between, limit), "clip")
    yield from _probe_poses(model, animator, model.skins.joints)
    for donor in borrowed:
        lent = borrow_clips(model, donor)
        animator = Animator(lent)
        instants = key_instants(animator.tables, len(lent.clips), between, limit)
        yield from _clip_poses(lent, animator, *instants, "borrowed")


def clip_instants(model: Model, between: Sequence[float] = (0.5,), limit: int | None = None) -> tuple[Ints, Floats]:
    """`key_instants` of a model. Give them to `clip_poses` to pose two versions of it at the same instants."""
    return key_instants(TrackTables(model), len(model.clips), between, limit)


def clip_poses(model: Model, clips: Ints, seconds: Floats) -> Iterator[PoseBatch]:
    """One pose for each pair of a clip and a time, in their order."""
    return _clip_poses(model, Animator(model), clips, np.asarray(seconds, np.float64), "clip")


def probe_poses(model: Model, joints: Ints | None = None) -> Iterator[PoseBatch]:
    """Each joint alone turned each way about each of its own axes; then each morph target at 1, on every mesh.

    `joints` are the nodes to turn, if not the skins' joints.
    """
    return _probe_poses(model, Animator(model), model.skins.joints if joints is None else joints)


def key_instants(
    tables: TrackTables, clip_count: int, between: Sequence[float] = (), limit: int | None = None
) -> tuple[Ints, Floats]:
    """Clips and times, in order: every key of a clip's moving tracks, and the fractions `between` of each gap.

    A clip that does not move has one instant. `limit` keeps that many, evenly spread over the list.
    """
    clocks = tables.clocks
    counts = clocks.lasts - clocks.firsts + 1
    still = np.flatnonzero(np.bincount(clocks.owners, minlength=clip_count) == 0)
    keyed = pairs(np.repeat(clocks.owners, counts), tables.times[run_indices(clocks.firsts, counts)])
    keys = np.sort(np.concatenate([keyed, still]), kind="stable")
    keys = keys[np.diff(keys, prepend=-1) != 0]
    gaps = np.flatnonzero(np.diff(keys.real) == 0)
    inside = [keys[gaps] + fraction * (keys[gaps + 1] - keys[gaps]) for fraction in between]
    instants = np.sort(np.concatenate([keys, *inside]), kind="stable")
    if limit is not None and len(instants) > limit:
        instants = instants[np.arange(limit) * len(instants) // max(limit, 1)]
    return instants.real.astype(np.intp), instants.imag.copy()


def _clip_poses(model: Model, animator: Animator, clips: Ints, seconds: Floats, kind: PoseKind) -> Iterator[PoseBatch]:
    names = Names("clip" if kind == "clip" else "borrowed clip", [clip.name for clip in model.clips.records])

    def label(start: int, pose: int) -> str:
        return f"{names.describe(clips[start + pose])} at {seconds[start + pose]:.4g} s"

    for start in range(0, len(clips), animator.batch_size):
        part = slice(start, start + animator.batch_size)
        state = animator.instants(clips[part], seconds[part])
        worlds = animator.worlds(state)
        yield PoseBatch(kind, worlds, state.weights[0], clips[part], seconds[part], partial(label, start))


def _probe_poses(model: Model, animator: Animator, nodes: Ints) -> Iterator[PoseBatch]:
    joints = np.flatnonzero(np.bincount(nodes))
    groups = np.arange(len(joints)) % _MOST_PROBED_ALONE
    turn_count = min(len(joints), _MOST_PROBED_ALONE) * len(_TURNS)
    targets = run_indices(np.zeros_like(model.target_counts), model.target_counts)
    total = turn_count + int(model.target_counts.max(initial=0))
    turned = _turned(animator.tables.rest[1][:, joints])
    names = Names("node", model.nodes.names)

    def label(start: int, pose: int) -> str:
        if start + pose >= turn_count:
            return f"morph target {start + pose - turn_count} at 1"
        group, turn = divmod(start + pose, len(_TURNS))
        axis, sign = _TURNS[turn]
        return f"{names.describe(joints[group])} turned {sign * PROBE_DEGREES}° about {'XYZ'[axis]}"

    for start in range(0, total, animator.batch_size):
        probes = np.arange(start, min(start + animator.batch_size, total))
        state = animator.rest(len(probes))
        poses, members = np.nonzero((probes[:, None] // len(_TURNS) == groups) & (probes[:, None] < turn_count))
        state.rotations[:, poses, joints[members]] = turned[:, probes[poses] % len(_TURNS), members]
        state.weights[0, probes[:, None] - turn_count == targets] = 1
        yield _timeless("probe", animator, state, partial(label, start))


def _turned(rotations: Floats) -> Floats:
    """(4, turns, joints): each rotation, followed in its own frame by each of the turns."""
    x, y, z, w = rotations
    times_axis = np.array([[w, z, -y, -x], [-z, w, x, -y], [y, -x, w, -z]])
    half = math.radians(PROBE_DEGREES / 2)
    turns = [math.cos(half) * rotations + sign * math.sin(half) * times_axis[axis] for axis, sign in _TURNS]
    return np.stack(turns, axis=1)


def _timeless(kind: PoseKind, animator: Animator, state: Locals, label: Callable[[int], str]) -> PoseBatch:
    worlds = animator.worlds(state)
    return PoseBatch(kind, worlds, state.weights[0], np.full(len(worlds), -1), np.zeros(len(worlds)), label)
