"""Everything that a source's scene draws and plays."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.limits import AFFINE_SLACK, MAX_DRAWN_VERTICES, MAX_DRAWS
from .accessors import read_accessor
from .clips import Clip, read_clip
from .document import Document, Object
from .errors import SourceError, reading
from .hierarchy import Hierarchy, read_hierarchy
from .primitives import Primitive, count_targets, read_primitive
from .surfaces import Surfaces, read_surfaces

_LABELLED = ("nodes", "meshes", "skins", "animations")


class Label(NamedTuple):
    name: str | None = None
    extras: Any = None


@dataclass(frozen=True, eq=False)
class Skin:
    joints: Ints  # Node ids.
    inverse_binds: Floats  # (j, 4, 4)


@dataclass(frozen=True, eq=False)
class Draw:
    node: int
    mesh: int
    place: int  # Of the primitive in its mesh.
    primitive: Primitive
    skin: Skin | None  # None if rigid.

    @property
    def pointer(self) -> str:
        return f"/meshes/{self.mesh}/primitives/{self.place}"


@dataclass(frozen=True, eq=False)
class Source:
    hierarchy: Hierarchy
    in_scene: Bools  # For each node.
    draws: list[Draw]
    morph_weights: dict[int, Floats]  # At rest, for each drawn node with morph targets.
    clips: list[Clip]
    surfaces: Surfaces
    labels: dict[str, list[Label]]  # By glTF's name for each kind of object.
    unit_scale: float
    dropped_clips: Sequence[Clip] = ()  # By an edit. They still say which nodes the file animates.

    def mesh_name(self, draw: Draw) -> str:
        return str(self.labels["meshes"][draw.mesh].name or "")


def _is_affine(matrices: Floats) -> bool:
    return bool((np.abs(matrices[:, 3] - [0, 0, 0, 1]) <= AFFINE_SLACK).all())


def _skin(document: Document, index: int) -> Skin:
    with reading(f"/skins/{index}"):
        skin = document.item("skins", index)
        joints = np.array([document.index("nodes", joint) for joint in skin["joints"]], np.int64)
        if "inverseBindMatrices" not in skin:
            return Skin(joints, np.tile(np.eye(4), (len(joints), 1, 1)))
        stored = read_accessor(document, skin["inverseBindMatrices"], 16)[: len(joints)].reshape(-1, 4, 4)
        if len(stored) < len(joints):
            raise SourceError("there are fewer inverse binds than joints")
        finite = np.asarray(np.isfinite(stored).all(axis=(1, 2)))
        matrices = stored.transpose(0, 2, 1)
        if not _is_affine(matrices[finite]) and _is_affine(stored[finite]):
            matrices = stored  # Written row by row, which is the only reading that gives them a meaning.
        matrices = np.where(finite[:, None, None], matrices, 0)  # Harmless for a joint without weight.
        matrices[:, 3] = 0, 0, 0, 1
        return Skin(joints, matrices)


def _scene_roots(document: Document, hierarchy: Hierarchy, scene: int | None) -> list[int]:
    if scene is None and not document.items("scenes"):
        return [int(node) for node in np.flatnonzero(hierarchy.parents < 0)]
    with reading("/scenes"):
        chosen = document.item("scenes", document.json.get("scene", 0) if scene is None else scene)
        return [document.index("nodes", node) for node in chosen.get("nodes", ())]


def _mesh(document: Document, index: int, skinned: bool) -> dict[int, Primitive]:
    with reading(f"/meshes/{index}"):
        mesh = document.item("meshes", index)
        listed, target_count = mesh["primitives"], count_targets(mesh)
    primitives = {}
    for place, primitive in enumerate(listed):
        with reading(f"/meshes/{index}/primitives/{place}"):
            if read := read_primitive(document, primitive, target_count, skinned=skinned):
                primitives[place] = read
    return primitives


def _rest_weights(node: Object, mesh: Object, count: int) -> Floats:
    weights = np.zeros(count)
    given = (node.get("weights") or mesh.get("weights") or [])[:count]
    weights[: len(given)] = given
    return weights


def _draws(document: Document, nodes: list[int]) -> tuple[list[Draw], dict[int, Floats]]:
    meshes: dict[tuple[int, bool], dict[int, Primitive]] = {}
    skins: dict[int, Skin] = {}
    draws, morph_weights, vertex_count = [], {}, 0
    for index in nodes:
        node = document.item("nodes", index)
        if "mesh" not in node:
            continue
        with reading(f"/nodes/{index}"):
            mesh, skinned = document.index("meshes", node["mesh"]), "skin" in node
            if (mesh, skinned) not in meshes:
                meshes[mesh, skinned] = _mesh(document, mesh, skinned)
            for place, primitive in meshes[mesh, skinned].items():
                skin = None
                if primitive.influences is not None:
                    number = document.index("skins", node["skin"])
                    skin = skins[number] = skins.get(number) or _skin(document, number)
                    joints = primitive.influences.joints
                    if joints.min() < 0 or joints.max() >= len(skin.joints):
                        raise SourceError("a vertex is weighted to a joint that its skin does not have")
                if targets := len(primitive.morph_positions):
                    morph_weights[index] = _rest_weights(node, document.item("meshes", mesh), targets)
                draws.append(Draw(index, mesh, place, primitive, skin))
                vertex_count += len(primitive.positions)
                if len(draws) > MAX_DRAWS or vertex_count > 6 * MAX_DRAWN_VERTICES:  # Welding can divide by six.
                    raise SourceError("the scene draws more than an artifact can hold")
    return draws, morph_weights


def _labels(document: Document, kind: str) -> list[Label]:
    with reading(f"/{kind}"):
        return [Label(item.get("name"), item.get("extras")) for item in document.items(kind)]


def read_reference(
    path: Path, *, roots: Sequence[Path] = (), scene: int | None = None, unit_scale: float = 1
) -> Source:
    """Raises SourceError. URIs must stay inside `roots`; `scene` None is the file's own choice."""
    document = Document(path, roots)
    hierarchy = read_hierarchy(document)
    in_scene = hierarchy.below(_scene_roots(document, hierarchy, scene))
    draws, morph_weights = _draws(document, np.flatnonzero(in_scene).tolist())
    target_counts = {node: len(weights) for node, weights in morph_weights.items()}
    return Source(
        hierarchy,
        in_scene,
        draws,
        morph_weights,
        [read_clip(document, index, target_counts) for index in range(len(document.items("animations")))],
        read_surfaces(document, {draw.primitive.material for draw in draws}),
        {kind: _labels(document, kind) for kind in _LABELLED},
        unit_scale,
    )
