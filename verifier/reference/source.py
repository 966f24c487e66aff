"""Everything that a source's scene draws and plays."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.limits import AFFINE_NOISE, MAX_DRAWN_VERTICES, MAX_DRAWS
from .accessors import read_accessor
from .clips import Clip, read_clip
from .document import Document, Object
from .errors import SourceError, reading
from .hierarchy import Hierarchy
from .labels import Label, MorphNames, file_labels, morph_names, read_labels
from .omissions import Omission, list_omissions
from .primitives import Primitive, count_targets, read_primitive
from .scene import read_scene
from .surfaces import Surfaces, read_surfaces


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
    file_labels: dict[str, Any]
    morph_names: dict[int, MorphNames]  # By mesh.
    required_extensions: list[str]
    omissions: list[Omission]
    unit_scale: float
    dropped_clips: Sequence[Clip] = ()  # By an edit. They still say which nodes the file animates.
    trims: frozenset[str] = frozenset()  # The options that let the artifact have less: see `verifier.trimming`.
    kept_nodes: Sequence[int] = ()  # Those that --keep-nodes names.
    left_draws: Sequence[Draw] = ()  # Those that --only-clips has left out.

    def mesh_name(self, draw: Draw) -> str:
        return str(self.labels["meshes"][draw.mesh].name or "")


def _distance_from_affine(matrices: Floats) -> float:
    return float(np.abs(matrices[:, 3] - [0, 0, 0, 1]).max(initial=0))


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
        by_columns, by_rows = (_distance_from_affine(each[finite]) for each in (matrices, stored))
        if by_rows <= AFFINE_NOISE and by_columns > max(by_rows, AFFINE_NOISE / 10):
            matrices = stored  # Written row by row, which is the only reading that gives them a meaning.
        matrices = np.where(finite[:, None, None], matrices, 0)  # Harmless for a joint without weight.
        matrices[:, 3] = 0, 0, 0, 1
        return Skin(joints, matrices)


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


def read_reference(
    path: Path, *, roots: Sequence[Path] = (), scene: int | None = None, unit_scale: float = 1
) -> Source:
    """Raises SourceError. URIs must stay inside `roots`; `scene` None is the file's own choice."""
    return reference_of(Document(path, roots), scene, unit_scale)


def reference_of(document: Document, scene: int | None = None, unit_scale: float = 1) -> Source:
    chosen = read_scene(document, scene)
    draws, morph_weights = _draws(document, np.flatnonzero(chosen.shown).tolist())
    target_counts = {node: len(weights) for node, weights in morph_weights.items()}
    clip_count = len(document.items("animations"))
    clips = [read_clip(document, index, target_counts, chosen.copies) for index in range(clip_count)]
    surfaces = read_surfaces(document, {draw.primitive.material for draw in draws})
    return Source(
        chosen.hierarchy,
        chosen.inside,
        draws,
        morph_weights,
        clips,
        surfaces,
        read_labels(document),
        file_labels(document, chosen.written),
        {mesh: morph_names(document, mesh) for mesh in {draw.mesh for draw in draws if draw.node in morph_weights}},
        list(document.json.get("extensionsRequired", ())),
        list_omissions(document, chosen, surfaces),
        unit_scale,
    )
