"""The node tree, and its world matrices in many poses at once."""

from dataclasses import dataclass, replace

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.limits import MAX_NODES
from ...native.verifier.affine import chain_matrices
from .clips import Clip
from .document import Document
from .errors import SourceError, reading
from .vectors import lengths, rotation_matrices


@dataclass(frozen=True, eq=False)
class Hierarchy:
    names: list[str | None]
    parents: Ints  # -1 for a root.
    levels: list[Ints]  # The nodes at each depth, roots first.
    has_mesh: Bools
    is_matrix: Bools
    # A matrix node's parts are such that their product is the matrix, so `rotations` keeps any shear.
    translations: Floats  # (n, 3)
    rotations: Floats  # (n, 3, 3)
    scales: Floats  # (n, 3)

    def __len__(self) -> int:
        return len(self.parents)

    def below(self, roots: list[int]) -> Bools:
        """Which nodes are these or their descendants."""
        inside = np.zeros(len(self), bool)
        inside[roots] = True
        for level in self.levels[1:]:
            inside[level] |= inside[self.parents[level]]
        return inside

    def rooted_at(self, listed: list[int]) -> "Hierarchy":
        """With each of a scene's nodes made a root if its parent is outside the scene, as three.js has it."""
        reached = self.below(listed)
        if not (parted := [node for node in listed if self.parents[node] >= 0 and not reached[self.parents[node]]]):
            return self
        parents = self.parents.copy()
        parents[parted] = -1
        return replace(self, parents=parents, levels=_levels(parents))

    def rest_parts(self, count: int) -> dict[str, Floats]:
        """Writable copies of the rest transforms for `count` poses, by glTF's name for each part."""
        parts = {"translation": self.translations, "rotation": self.rotations, "scale": self.scales}
        return {path: np.repeat(values[None], count, axis=0) for path, values in parts.items()}

    def clip_parts(self, clip: Clip, seconds: Floats) -> dict[str, Floats]:
        parts = self.rest_parts(len(seconds))
        for tracks in clip.tracks:
            if tracks.path in parts:
                values = tracks.sample(seconds)
                parts[tracks.path][:, tracks.nodes] = rotation_matrices(values) if tracks.path == "rotation" else values
        return parts

    def worlds(self, parts: dict[str, Floats], unit_scale: float) -> Floats:
        """(poses, n, 4, 4)"""
        matrices = np.zeros((len(parts["scale"]), len(self), 4, 4))
        matrices[..., :3, :3] = parts["rotation"] * parts["scale"][..., None, :]
        matrices[..., :3, 3] = parts["translation"]
        matrices[..., 3, 3] = 1
        matrices[:, self.parents < 0, :3] *= unit_scale
        children = np.concatenate([np.zeros(0, np.int64), *self.levels[1:]])
        chain_matrices(matrices, children, self.parents[children])
        return matrices


def _numbers(values: object) -> Floats:
    """JSON can hold more digits than the float32 that every other number of glTF is."""
    with np.errstate(over="ignore"):
        return np.array(values, np.float64).astype(np.float32).astype(np.float64)


def _levels(parents: Ints) -> list[Ints]:
    children: list[list[int]] = [[] for _ in range(len(parents) + 1)]
    for node, parent in enumerate(parents.tolist()):
        children[parent].append(node)
    levels, level = [], children[-1]
    while level:
        levels.append(np.array(level))
        level = [child for node in level for child in children[node]]
    if sum(map(len, levels)) < len(parents):
        raise SourceError("a node is its own ancestor", "/nodes")
    return levels


def read_hierarchy(document: Document) -> Hierarchy:
    nodes = document.items("nodes")
    if len(nodes) > MAX_NODES:
        raise SourceError(f"there are more than {MAX_NODES:,} nodes", "/nodes")
    parents = np.full(len(nodes), -1)
    translations, scales, quaternions = np.zeros((len(nodes), 3)), np.ones((len(nodes), 3)), np.zeros((len(nodes), 4))
    quaternions[:, 3] = 1
    matrices = {}
    for index, node in enumerate(nodes):
        with reading(f"/nodes/{index}"):
            children = [document.index("nodes", child) for child in node.get("children", ())]
            if (parents[children] >= 0).any():
                raise SourceError("one of its children has another parent")
            parents[children] = index
            if "matrix" in node:
                matrices[index] = _numbers(node["matrix"]).reshape(4, 4).T
            for path, table in (("translation", translations), ("rotation", quaternions), ("scale", scales)):
                if path in node:
                    table[index] = _numbers(node[path]).reshape(table.shape[1])

    quaternions[~quaternions.any(axis=1), 3] = 1  # A zero rotation turns nothing.
    with np.errstate(all="ignore"):
        rotations = rotation_matrices(quaternions)
        for index, matrix in matrices.items():
            scale = lengths(matrix[:3, :3].T)
            scale[0] *= -1 if np.linalg.det(matrix[:3, :3]) < 0 else 1  # A mirror goes on X, as in three.js.
            translations[index], scales[index] = matrix[:3, 3], scale
            rotations[index] = np.where(scale != 0, matrix[:3, :3] / scale, np.eye(3))
    if not all(np.isfinite(table).all() for table in (translations, rotations, scales)):
        raise SourceError("a node's transform is not finite", "/nodes")
    names = [node.get("name") for node in nodes]
    has_mesh, is_matrix = (np.array([key in node for node in nodes], bool) for key in ("mesh", "matrix"))
    return Hierarchy(names, parents, _levels(parents), has_mesh, is_matrix, translations, rotations, scales)
