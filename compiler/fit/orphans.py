"""Influences for the vertices that have none."""

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.model import Model
from ...native.runtime.tree import Tree
from ...native.spatial.nearest_points import nearest_points
from .drafts import primitives_of


def adopt_orphans(model: Model, joints: Ints, weights: Floats, orphans: Bools) -> dict[int, int]:
    """Fill in the orphans' rows from the nearest weighted vertex in any primitive of their skin.

    A primitive under several skins looks only at those that all of them draw, where a place means the same joint.
    Returns the primitives that found no weighted vertex, each with the node of the root joint that they got instead.
    """
    table, draws, skins = model.geometry.primitives, model.draws, model.skins
    drawn_by: list[set[int]] = [set() for _ in range(len(table))]
    for primitive, skin in zip(draws.primitives.tolist(), draws.skins.tolist(), strict=True):
        if skin >= 0:
            drawn_by[primitive].add(skin)
    groups: dict[frozenset[int], list[int]] = {}
    for primitive in np.unique(primitives_of(model, np.flatnonzero(orphans))).tolist():
        groups.setdefault(frozenset(drawn_by[primitive]), []).append(primitive)

    positions, rooted = np.nan_to_num(model.geometry.positions), dict[int, int]()
    for own, members in groups.items():
        rows = np.flatnonzero(orphans & np.isin(np.arange(len(table)), members).repeat(table.vertex_counts))
        donors = np.flatnonzero(~orphans & np.array([own <= each for each in drawn_by]).repeat(table.vertex_counts))
        if donors.size:
            chosen = donors[nearest_points(positions[rows], positions[donors])]
            joints[rows], weights[rows] = joints[chosen], weights[chosen]
        else:
            nodes = skins.joints[skins.span(min(own))][: min(skins.records[skin].joint_count for skin in own)]
            root = int(Tree(model.nodes.parents).depths()[nodes].argmin())
            joints[rows], weights[rows] = 0, 0
            joints[rows, 0], weights[rows, 0] = root, 1
            rooted |= dict.fromkeys(members, int(nodes[root]))
    return rooted
