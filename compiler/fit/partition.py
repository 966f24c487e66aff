"""Deals triangles out to palettes: few palettes first, then few draws, repeated joints and repeated vertices."""

from typing import NamedTuple

import numpy as np

from ...formats.arrays import Array, Bools, Ints
from ...native.compiler.equal_rows import first_equal_rows
from .palettes import holds, pack_whole, palette_choices
from .seams import with_better_seams

# What a further draw and a repeated joint cost, counted in repeated vertices.
_DRAW_COST = 200
_JOINT_COST = 20


class Partition(NamedTuple):
    palettes: Bools  # (palettes, joints): the joints that each one's triangles follow.
    choices: Ints  # Each triangle's palette.
    repeated_vertices: int
    draws: int

    @property
    def cost(self) -> tuple[int, int]:
        rest = _DRAW_COST * self.draws + _JOINT_COST * int(self.palettes.sum()) + self.repeated_vertices
        return len(self.palettes), rest


def partition_triangles(
    triangles: Ints, starts: Ints, lanes: Ints, limit: int, most: int, *, frugal: bool = False
) -> list[Partition]:
    """Good ways to use at most `most` palettes of `limit` joints; there may be none.

    `starts` is each primitive's first triangle. `lanes` is each vertex's four joints, where a lane without weight
    repeats another. `frugal` spends far longer on repeating fewer joints.
    """
    joint_count = int(lanes.max()) + 1
    needs, need_of = _needs(triangles, lanes)
    owners = np.arange(len(starts)).repeat(np.diff(starts, append=len(triangles)))
    options = list(palette_choices(needs, joint_count, limit, most))
    if frugal:
        options = [with_better_seams(palettes, needs, limit) for palettes in options]
    if len(starts) > 1:
        whole = pack_whole(_joints_by_group(owners, len(starts), need_of, needs, joint_count), limit)
        options += [whole] if whole is not None and len(whole) <= most else []
    results = []
    for palettes in options:
        fits = np.array([holds(palette, needs) for palette in palettes])
        # A triangle that fits two palettes may go with either, which decides where the seam lies.
        for order in (fits, fits[::-1]):
            whole_fits = np.logical_and.reduceat(order.take(need_of, axis=1), starts, axis=1)
            choices = np.where(
                whole_fits.max(axis=0)[owners], whole_fits.argmax(axis=0)[owners], order.argmax(0)[need_of]
            )
            taken = np.bincount(choices) > 0
            choices, count = (taken.cumsum() - 1)[choices], int(taken.sum())
            repeated = _count_pairs(choices[:, None], triangles, count, len(lanes)) - len(lanes)
            used = _joints_by_group(choices, count, need_of, needs, joint_count)
            results.append(Partition(used, choices, repeated, _count_pairs(choices, owners, count, len(starts))))
    return results


def _needs(triangles: Ints, lanes: Ints) -> tuple[Ints, Ints]:
    """The distinct sets of joints that triangles follow, and each triangle's. A set rises, and repeats its last."""
    firsts, kind_of = _distinct(np.sort(lanes.astype(np.uint16), axis=1).view("<u8")[:, 0])
    kinds, corners = lanes[firsts].astype(np.uint32), np.sort(kind_of[triangles], axis=1)
    edges = _distinct(corners[:, 0] * len(kinds) + corners[:, 1])[1]
    firsts, trio_of = _distinct(edges * len(kinds) + corners[:, 2])
    sets = np.sort(kinds.take(corners.take(firsts, axis=0), axis=0).reshape(len(firsts), -1), axis=1)
    sets[:, 1:] = np.sort(np.where(sets[:, 1:] == sets[:, :-1], sets[:, -1:], sets[:, 1:]), axis=1)
    firsts, need_of = _distinct(first_equal_rows([sets]))
    return sets[firsts], need_of[trio_of]


def _distinct(keys: Array) -> tuple[Ints, Ints]:
    """One row for each distinct key, in the keys' order, and each row's number among those."""
    order = keys.argsort()
    fresh = np.append(True, np.diff(keys[order]) != 0)
    numbers = np.empty(len(keys), np.intp)
    numbers[order] = fresh.cumsum() - 1
    return np.minimum.reduceat(order, np.flatnonzero(fresh)), numbers


def _joints_by_group(groups: Ints, count: int, need_of: Ints, needs: Ints, joint_count: int) -> Bools:
    firsts = np.flatnonzero(first_equal_rows([groups * len(needs) + need_of]) == np.arange(len(groups)))
    used = np.zeros(count * joint_count, np.bool_)
    used[groups[firsts, None] * joint_count + needs[need_of[firsts]]] = True
    return used.reshape(count, joint_count)


def _count_pairs(rows: Ints, columns: Ints, height: int, width: int) -> int:
    marks = np.zeros(height * width, np.bool_)
    marks[rows * width + columns] = True
    return int(np.count_nonzero(marks))
