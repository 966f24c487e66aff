"""Additions to the node hierarchy, and questions about ancestry."""

from dataclasses import replace

import numpy as np

from ..formats.arrays import Bools, Ints
from ..formats.model import Nodes


def add_nodes(nodes: Nodes, parents: Ints, names: list[str]) -> Nodes:
    """Append nodes with no transform and no mesh. The result's arrays are new, and so may be written to."""
    count = len(names)
    return replace(
        nodes,
        parents=np.concatenate([nodes.parents, parents], dtype=np.int32),
        meshes=np.concatenate([nodes.meshes, np.full(count, -1, np.int32)]),
        translations=np.concatenate([nodes.translations, np.zeros((count, 3), np.float32)]),
        rotations=np.concatenate([nodes.rotations, np.tile(np.array([0, 0, 0, 1], np.float32), (count, 1))]),
        scales=np.concatenate([nodes.scales, np.ones((count, 3), np.float32)]),
        names=[*nodes.names, *names],
    )


def add_root(nodes: Nodes, name: str, scale: float = 1.0) -> Nodes:
    """Put the whole scene under one new node."""
    root = len(nodes)
    grown = add_nodes(nodes, np.array([-1]), [name])
    grown.parents[nodes.roots] = root
    grown.scales[root] = scale
    return replace(grown, roots=np.array([root], np.int32))


def at_or_below(parents: Ints, node: int) -> Bools:
    """Which nodes are `node` or descend from it."""
    marked: Bools = np.arange(len(parents) + 1) == node
    above = np.append(parents, -1)
    while np.count_nonzero(above >= 0):
        marked, above = marked | marked[above], above[above]
    return marked[:-1]


def at_or_above(parents: Ints, nodes: Ints) -> Bools:
    """Which nodes are among `nodes` or are their ancestors."""
    marked, above = np.zeros(len(parents) + 1, np.bool_), np.append(parents, -1)
    marked[nodes] = True
    while np.count_nonzero(above >= 0):
        marked[above[marked]] = True
        above = above[above]
    return marked[:-1]
