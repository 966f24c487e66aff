"""What --keep-nodes protects."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

import numpy as np

from ...formats.arrays import Bools
from ...formats.model import Model
from ...native.runtime.tree import Tree


def named_nodes(model: Model, globs: Sequence[str]) -> Bools:
    """A glob also matches the name that it spells, brackets and all."""
    names = [name or "" for name in model.nodes.names]
    return np.array([any(name == glob or fnmatchcase(name, glob) for glob in globs) for name in names], np.bool_)


def spared_nodes(model: Model, globs: Sequence[str]) -> Bools:
    """Those that are named, and those that a named one groups. A joint groups nothing: it is kept as a socket."""
    parents, is_joint = model.nodes.parents, np.zeros(len(model.nodes) + 1, np.bool_)
    is_joint[model.skins.joints] = True
    groups = Tree(np.where(is_joint[:-1] | is_joint[parents], -1, parents).astype(np.int32))
    return groups.at_or_below(np.flatnonzero(named_nodes(model, globs)))


def spared_meshes(model: Model, globs: Sequence[str]) -> Bools:
    """Copies of one mesh of the source are spared together."""
    sources = np.array([mesh.source_index for mesh in model.meshes], np.int64)
    held = model.nodes.meshes[spared_nodes(model, globs)]
    return np.isin(sources, sources[held[held >= 0]])
