"""Rounds the rotations along a limb from its root on, so that each joint undoes the errors of those above it.

A joint's error then swings only its own bone and not the whole limb, and so it may be rounded more coarsely.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats, Ints, offsets_of, run_indices
from ...formats.model import Interpolation, TrackPath
from ...native.runtime.poser import sample_worlds
from ...runtime.animator import Animator
from ...runtime.trial_poses import Instants
from ..vectors import cross, dot, normalized
from .reach import Reach

_MOST_FACTOR = 8
_MOST_KEYS = 4_000_000  # Each takes 36 bytes for its axes.


class Links(NamedTuple):
    """The curves that take part. A curve's parent is the nearest one above it, if that has the same times."""

    curves: Ints
    parents: Ints  # Places in `curves`, or -1.
    depths: Ints
    key_counts: Ints
    axes: Floats  # float32 (keys, 3, 3), curve after curve: the node's own axes in the world, as rows.


class Chains:
    def __init__(self, animator: Animator, reach: Reach) -> None:
        curves, nodes = animator.curves, animator.model.nodes
        self._curves, self._parents, self._reach = curves, nodes.parents, reach
        self._node_depths = depths = animator.tree.depths()
        self._levels = np.split(depths.argsort(kind="stable"), np.bincount(depths).cumsum()[:-1])
        offsets = nodes.translations.astype(np.float64)
        self._bones = np.sqrt(dot(offsets, offsets)) * reach.translations  # Metres from each node's parent.
        turning = (curves.paths == TrackPath.ROTATION.value) & (curves.interpolations == Interpolation.LINEAR.value)
        turning &= curves.key_counts > 1
        self._candidates = turning & (curves.key_counts[turning].sum() <= _MOST_KEYS)
        self._first_axes = offsets_of(curves.key_counts * self._candidates)[:-1]
        self._axes = _axes_at_keys(animator, np.flatnonzero(self._candidates))

    def link(self, whole: Bools) -> tuple[Links, Floats]:
        """`whole` marks the curves that are rounded and keep every key. Also returns how many times coarser each
        curve may be for it.
        """
        table, chosen = self._curves, np.flatnonzero(whole & self._candidates)
        nodes, clips = table.slots[chosen], table.owners[chosen]
        nearest = np.full((len(self._parents) + 1, len(table.clip_offsets) - 1), -1)  # The last row is above the roots.
        nearest[nodes, clips] = np.arange(len(chosen))
        for level in self._levels[1:]:
            nearest[level] = np.where(nearest[level] >= 0, nearest[level], nearest[self._parents[level]])
        parents = nearest[self._parents[nodes], clips]
        starts, counts = table.first_keys[chosen], table.key_counts[chosen]
        parents[(starts[parents] != starts) | (counts[parents] != counts)] = -1

        passes_on = np.ones(nearest.shape, np.bool_)
        passes_on[nodes, clips] = parents < 0
        levers = self._reach.own_rotations[:, None].repeat(nearest.shape[1], axis=1)
        for level in self._levels[:0:-1]:
            np.maximum.at(levers, self._parents[level], self._bones[level, None] + levers[level] * passes_on[level])
        factors = np.ones(len(table))
        factors[chosen] = np.clip(self._reach.rotations.max(axis=1)[nodes] / levers[nodes, clips], 1, _MOST_FACTOR)
        axes = self._axes[run_indices(self._first_axes[chosen], counts)]
        return Links(chosen, parents, self._node_depths[nodes], counts, axes), factors


def round_along(links: Links, rotations: Floats, first_rows: Ints, rounded: Callable[[Floats, Ints], Floats]) -> None:
    """Calls `rounded` with each depth's corrected keys and their rows. It stores them, and returns how they decode.

    `first_rows` says where each linked curve starts in the exact `rotations`.
    """
    starts = offsets_of(links.key_counts)
    errors = np.zeros((starts[-1], 3))  # Of each key's world rotation: its axis, times half its angle.
    for depth in np.unique(links.depths).tolist():
        chosen = np.flatnonzero(links.depths == depth)
        counts, parents = links.key_counts[chosen], links.parents[chosen]
        keys, rows = run_indices(starts[chosen], counts), run_indices(first_rows[chosen], counts)
        inherited = errors[run_indices(starts[np.where(parents < 0, chosen, parents)], counts)]  # A root's are zero.
        axes, exact = links.axes[keys], rotations[rows].astype(np.float64)
        stored = rounded(_turned(exact, -dot(axes, inherited[:, None])), rows)
        errors[keys] = inherited + dot(axes.swapaxes(1, 2), _turn_between(exact, stored)[:, None])


def _turned(rotations: Floats, turns: Floats) -> Floats:
    """Each quaternion, followed by a small turn about its own axes."""
    vectors, scalars = rotations[:, :3], rotations[:, 3]
    moved = vectors + scalars[:, None] * turns + cross(vectors, turns)
    return normalized(np.column_stack([moved, scalars - dot(vectors, turns)]))


def _turn_between(before: Floats, after: Floats) -> Floats:
    turns = before[:, 3:] * after[:, :3] - after[:, 3:] * before[:, :3] - cross(before[:, :3], after[:, :3])
    return np.where(dot(before, after)[:, None] < 0, -turns, turns)


def _axes_at_keys(animator: Animator, chosen: Ints) -> Floats:
    """A mirrored node's are negated, since it turns the other way about them."""
    table = animator.curves
    counts = table.key_counts[chosen]
    times = np.abs(table.times[run_indices(table.first_keys[chosen], counts)])
    names = table.owners[chosen].repeat(counts) << 32 | times.view(np.uint32)
    _, firsts, poses = np.unique(names, return_index=True, return_inverse=True)
    instants = Instants.in_clips(names[firsts] >> 32, times[firsts].astype(np.float64))
    nodes, by_pose = table.slots[chosen].repeat(counts), poses.argsort(kind="stable")
    size = animator.batch_size
    cuts = poses[by_pose].searchsorted(np.arange(0, len(firsts) + size, size))
    axes = np.zeros((len(times), 3, 3), np.float32)
    for batch, start in enumerate(range(0, len(firsts), size)):
        worlds, _ = sample_worlds(**animator.posing(instants[start : start + size]))
        keys = by_pose[cuts[batch] : cuts[batch + 1]]
        own = normalized(worlds[poses[keys] - start, nodes[keys], :3, :3].swapaxes(1, 2))
        axes[keys] = np.nan_to_num(own * np.sign(dot(cross(own[:, 0], own[:, 1]), own[:, 2]))[:, None, None])
    return axes
