"""Poses, as a player returns them. Matrices are float64 4×4 and act on column vectors."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar, overload

import numpy as np

from ..formats.arrays import Bools, Floats, Ints
from .geometry import REFLECTION, PrimitiveGeometry
from .names import checked_index
from .rig import Rig
from .skinning import DrawnVertices, Vertices, matrix_table

Seconds = TypeVar("Seconds", float, Floats)


@dataclass(frozen=True, eq=False)
class PoseObject:
    """One primitive of one node, ready to draw."""

    draw: int
    node: int
    primitive: int
    skin: int | None  # None for a rigid draw.
    material: int | None
    world: Floats  # (4, 4). The identity for a skinned draw, which its palette alone places.
    palette: Floats | None  # (joints of the skin, 4, 4)
    morph_weights: Floats  # (targets,)
    mirrored: bool
    bounds: Floats  # (2, 3)
    geometry: PrimitiveGeometry = field(repr=False)  # Shared. The reflected variant if `mirrored`.

    @property
    def matrices(self) -> Floats:
        """What to draw `geometry` with: the palette, or `world` as a palette of one, corrected if `mirrored`."""
        matrices = self.world[None] if self.palette is None else self.palette
        return matrices * REFLECTION if self.mirrored else matrices.copy()


@dataclass(frozen=True, eq=False)
class _PoseArrays(Generic[Seconds]):
    """`Poses` has one more axis in front of each shape."""

    rig: Rig = field(repr=False)
    clip: int | None  # None for the rest pose or a blend.
    seconds: Seconds  # Within the clip, after looping.
    translations: Floats  # (nodes, 3), local.
    rotations: Floats  # (nodes, 4), local.
    scales: Floats  # (nodes, 3), local.
    morph_weights: Floats  # (weights,), laid out as Nodes.morph_weights.
    node_worlds: Floats  # (nodes, 4, 4)
    joint_worlds: Floats  # (joints, 4, 4): the joints of all skins, end to end.
    palettes: Floats  # (joints, 4, 4): joint world × inverse bind.
    bounds: Floats  # (2, 3): min and max.

    def node_world(self, node: int | str) -> Floats:
        """The world matrix of a node, by index or by name: where to attach something."""
        return self.node_worlds[..., self.rig.node_names.find(node), :, :].copy()

    def palette(self, skin: int) -> Floats:
        """One skin's part of `palettes`."""
        skins = self.rig.model.skins
        return self.palettes[..., skins.span(checked_index("skin", skin, len(skins))), :, :].copy()

    def _drawn(self, draw: int | None) -> DrawnVertices:
        model = self.rig.model
        if draw is None:
            return self.rig.drawn
        return DrawnVertices(model, np.array([checked_index("draw", draw, len(model.draws))]))


@dataclass(frozen=True, eq=False)
class Pose(_PoseArrays[float]):
    """A model at one instant, as `ModelSkeletonPlayer.sample` gives it."""

    def positions(self, draw: int | None = None) -> Floats:
        """(n, 3) world positions of every drawn vertex in draw order, or of one draw's."""
        positions: Floats = self._drawn(draw).positions(self._table(), self.morph_weights[None])[0]
        return positions

    def vertices(self, draw: int | None = None) -> Vertices:
        """The same vertices, with their normals and tangents."""
        return self._drawn(draw).skin(self._table(), self.morph_weights[None], self._mirrored)

    def normals(self, draw: int | None = None) -> Floats:
        """The normals of `vertices`."""
        return self.vertices(draw).normals

    def tangents(self, draw: int | None = None) -> Floats | None:
        """The tangents of `vertices`."""
        return self.vertices(draw).tangents

    def triangles(self, draw: int | None = None) -> Ints:
        """(t, 3) indices into `positions(draw)`, counter-clockwise from outside, for mirrored draws too."""
        return self._drawn(draw).triangles(self._mirrored)

    @cached_property
    def objects(self) -> tuple[PoseObject, ...]:
        """One for each draw."""
        model = self.rig.model
        draws, offsets = model.draws, model.morph_weight_offsets
        bounds = self.rig.boxes.of_draws(self._table(), self.morph_weights[None])[0]
        columns = (draws.nodes, draws.primitives, draws.skins, model.geometry.primitives.materials[draws.primitives])
        rows = zip(*(column.tolist() for column in columns), self._mirrored.tolist(), strict=True)
        return tuple(
            PoseObject(
                draw=draw,
                node=node,
                primitive=primitive,
                skin=skin if skin >= 0 else None,
                material=material if material >= 0 else None,
                world=np.eye(4) if skin >= 0 else self.node_worlds[node],
                palette=self.palettes[model.skins.span(skin)] if skin >= 0 else None,
                morph_weights=self.morph_weights[offsets[node] : offsets[node + 1]],
                mirrored=mirrored,
                bounds=bounds[draw],
                geometry=self.rig.geometry(primitive, mirrored),
            )
            for draw, (node, primitive, skin, material, mirrored) in enumerate(rows)
        )

    @cached_property
    def _mirrored(self) -> Bools:
        mirrored: Bools = self.rig.rules.mirrored(self._table())[0]
        return mirrored

    def _table(self) -> Floats:
        return matrix_table(self.palettes[None], self.node_worlds[None])


@dataclass(frozen=True, eq=False)
class Poses(_PoseArrays[Floats]):
    """One clip at many times. An index gives a `Pose` and a slice `Poses`, whose arrays are views of these."""

    def __len__(self) -> int:
        return len(self.seconds)

    @overload
    def __getitem__(self, index: int) -> Pose: ...

    @overload
    def __getitem__(self, index: slice) -> "Poses": ...

    def __getitem__(self, index: int | slice) -> "Pose | Poses":
        local = (self.translations[index], self.rotations[index], self.scales[index], self.morph_weights[index])
        matrices = (self.node_worlds[index], self.joint_worlds[index], self.palettes[index])
        if isinstance(index, slice):
            return Poses(self.rig, self.clip, self.seconds[index], *local, *matrices, self.bounds[index])
        return Pose(self.rig, self.clip, float(self.seconds[index]), *local, *matrices, self.bounds[index])

    def __iter__(self) -> Iterator[Pose]:
        return (self[index] for index in range(len(self)))

    def positions(self, draw: int | None = None) -> Floats:
        """(poses, n, 3)."""
        return self._drawn(draw).positions(matrix_table(self.palettes, self.node_worlds), self.morph_weights)
