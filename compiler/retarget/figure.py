"""One side of a retargeting: a model's skeleton, its rest and bind poses, and the points of its surface."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.model import Model, Skins, TrackPath
from ...native.runtime.tree import Tree
from ...runtime.transforms import compose, is_singular, multiply, rest_worlds
from ..draft import Draft
from .points import Points, on_nodes, outermost_vertices
from .rotations import cosine_of, inverted_affine, length, placed, product, rotation_of, scale_of, transposed

_AT_ORIGIN = np.eye(4)[:3]
_SAME_POSE = 1e-3  # Between entries of two world matrices, relative to their scale.
_SAME_SCALE = 0.2


class BindPose(NamedTuple):
    worlds: Floats  # (nodes, 3, 4). The very array of the rest pose, if that is the bind pose.
    is_placed: bool  # Whether the file says where it stands, and not only how it is turned.


class Figure:
    def __init__(self, draft: Draft) -> None:
        self.model: Model = draft.model
        self.nodes, self.parents = draft.model.nodes, draft.model.nodes.parents
        self.names = [name or "" for name in self.nodes.names]
        self.tree = Tree(self.parents)
        self.rest = rest_worlds(self.nodes)
        self.extensions = draft.extensions
        self.skins: Skins = draft.undrawn_skins() if draft.undrawn_skins else draft.model.skins
        self._has_sound_binds = bool((np.abs(draft.bind_rows - [0, 0, 0, 1]) < 1e-3).all())  # Nothing has checked yet.

    def __len__(self) -> int:
        return len(self.parents)

    def label(self, node: int) -> str:
        return self.names[node] or f"unnamed node {node}"

    def target_names(self, node: int) -> object:
        """Of its mesh's morph targets; None if they have none."""
        extras = self.model.meshes[self.nodes.meshes[node]].extras
        return extras.get("targetNames") if isinstance(extras, dict) else None

    def path_to(self, node: int) -> list[int]:
        """From the topmost ancestor down to the node."""
        path = []
        while node >= 0:
            path.append(node)
            node = int(self.parents[node])
        return path[::-1]

    def nearest_above(self, marked: Bools) -> Ints:
        """For each node, its nearest ancestor that is marked, or -1."""
        above, marks = self.parents.copy(), np.append(marked, True)
        while not (found := marks[above]).all():
            above = np.where(found, above, above[above])
        return above

    @cached_property
    def in_scene(self) -> Bools:
        return self.tree.at_or_below(self.nodes.roots) if len(self.nodes.roots) else np.ones(len(self), np.bool_)

    @cached_property
    def in_skin(self) -> Bools:
        return np.bincount(self.skins.joints, minlength=len(self)) > 0

    @cached_property
    def is_joint(self) -> Bools:
        """Without a skin, any node that draws nothing counts, and any that a clip moves."""
        return self.in_skin if len(self.skins) else self.in_scene & ((self.nodes.meshes < 0) | self.is_moved)

    @cached_property
    def is_moved(self) -> Bools:
        """Whether the node's transform is not the same in the rest pose and throughout every clip."""
        clips, nodes = self.model.clips, self.nodes
        moved = np.zeros(len(self), np.bool_)
        for path, rest in zip(TrackPath, (nodes.translations, nodes.rotations, nodes.scales), strict=False):
            tracks = np.flatnonzero(clips.paths == path.value)
            owners = clips.nodes[tracks].repeat(self.model.value_counts[tracks])
            moved[owners[(clips.values(path) != rest[owners]).any(axis=1)]] = True
        return moved

    @cached_property
    def bind(self) -> BindPose | None:
        """The pose in which the mesh was modelled, set into the scene. None if no skin tells it."""
        skins = self.skins
        binds = skins.inverse_binds.astype(np.float64)
        # An identity is what a missing or a faulty inverse bind is read as.
        usable = ~is_singular(binds) & np.isfinite(binds).all(axis=(1, 2)) & (binds != _AT_ORIGIN).any(axis=(1, 2))
        rows_by_skin = [np.flatnonzero(usable[skins.span(at)]) + skins.offsets[at] for at in range(len(skins))]
        rows_by_skin = sorted(filter(len, rows_by_skin), key=len, reverse=True)
        if not (rows_by_skin and self._has_sound_binds):
            return None
        palettes = [multiply(self.rest[skins.joints[rows]], binds[rows]) for rows in rows_by_skin]
        if all(np.abs(each - each[0]).max() <= _SAME_POSE * np.abs(each[0]).max() for each in palettes):
            return BindPose(self.rest, True)

        space, is_placed = self._mesh_space(skins.joints[rows_by_skin[0]], binds[rows_by_skin[0]], palettes[0])
        known: dict[int, Floats] = {}
        for rows in rows_by_skin:
            joints = skins.joints[rows].tolist()
            if shared := [at for at, joint in enumerate(joints) if joint in known]:
                space = multiply(known[joints[shared[0]]], binds[rows[shared[0]]])  # Each skin may have its own.
            known = dict(zip(joints, multiply(space, inverted_affine(binds[rows])), strict=True)) | known
        worlds, own = self.rest.copy(), compose(self.nodes.translations, self.nodes.rotations, self.nodes.scales)
        for node in self.tree.order.tolist():
            if node in known:
                worlds[node] = known[node]
            elif self.parents[node] >= 0:
                worlds[node] = multiply(worlds[self.parents[node]], own[node])
        return BindPose(worlds, is_placed)

    def _mesh_space(self, joints: Ints, binds: Floats, palette: Floats) -> tuple[Floats, bool]:
        """Inverse binds are relative to a space that glTF does not record. Exporters use the world's, the mesh node's
        or the armature's, so this takes the one of those that leaves the joints nearest to their rest pose."""
        top = int(self.tree.depths()[joints].argmin())
        holders = [*self.path_to(int(self.parents[joints[top]])), *self.model.draws.nodes[self.model.draws.skins >= 0]]
        spaces = np.array([_AT_ORIGIN, *self.rest[holders]])
        if len(self.model.clips) and not self.is_moved[joints[top]]:
            spaces = np.concatenate([spaces, palette[None, top]])  # A root that stands still is as it was bound.
        scale = float(np.median(scale_of(palette)))
        fitting = np.abs(scale_of(spaces) / scale - 1) < _SAME_SCALE
        turns = product(transposed(rotation_of(spaces))[:, None], rotation_of(palette))
        likeness = cosine_of(turns).mean(axis=1).round(3)
        places = placed(spaces[:, None], inverted_affine(binds)[:, :, 3])
        distances = length(places - self.rest[joints, :, 3]).mean(axis=1)
        best = int(np.lexsort((distances, -likeness, ~fitting))[0])
        if fitting[best]:
            return spaces[best], True
        # Quantised meshes fold a scale and an offset into their inverse binds.
        return np.column_stack([rotation_of(spaces[best]) * scale, palette[top, :, 3]]), False

    @cached_property
    def surface(self) -> Points:
        return outermost_vertices(self.model) if self._has_sound_binds else on_nodes(np.zeros(0, np.int64))
