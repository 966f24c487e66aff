"""Additions to the node hierarchy."""

import numpy as np

from ..formats.arrays import Ints
from ..formats.model import Nodes
from ..formats.replacing import replace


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
