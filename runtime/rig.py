"""The tables that all poses of one model share. They are derived from the model and never change."""

from functools import cached_property

import numpy as np

from ..formats.arrays import Bools, Floats
from ..formats.model import Model
from .animator import Animator
from .bounds import InfluenceBoxes, around
from .geometry import PrimitiveGeometry, primitive_geometry, reflected
from .hierarchy import square
from .names import Names
from .orientation import OrientationRules
from .rest import in_scene
from .skinning import DrawnVertices, matrix_table, palettes_of


class Rig:
    def __init__(self, model: Model, *, slerp: bool) -> None:
        self.model = model
        self.animator = Animator(model, slerp=slerp)
        self.inverse_binds = square(model.skins.inverse_binds)
        self.node_names = Names("node", model.nodes.names)
        self.clip_names = Names("clip", [clip.name for clip in model.clips.records])
        self._geometries: dict[tuple[int, bool], PrimitiveGeometry] = {}

    @cached_property
    def in_scene(self) -> Bools:
        return in_scene(self.model.nodes)

    @cached_property
    def drawn(self) -> DrawnVertices:
        return DrawnVertices(self.model)

    @cached_property
    def boxes(self) -> InfluenceBoxes:
        return InfluenceBoxes(self.model)

    @cached_property
    def fine_boxes(self) -> InfluenceBoxes:
        return InfluenceBoxes(self.model, octants=True)

    @cached_property
    def rest_table(self) -> Floats:
        worlds = self.animator.worlds(self.animator.rest())
        with np.errstate(over="ignore", invalid="ignore"):
            return matrix_table(palettes_of(self.model, worlds), worlds)

    @cached_property
    def rules(self) -> OrientationRules:
        return OrientationRules(self.model, self.boxes, self.rest_table)

    def bounds(self, table: Floats, morph_weights: Floats) -> Floats:
        """(poses, 2, 3), from a `matrix_table`: around every vertex, or every node origin if nothing is drawn."""
        if len(self.model.draws):
            return around(*self.boxes.posed(table, morph_weights))
        origins = table[:, len(self.inverse_binds) :, :, 3][:, self.in_scene]
        return around(origins, origins)

    def geometry(self, primitive: int, mirrored: bool) -> PrimitiveGeometry:
        if (primitive, mirrored) not in self._geometries:
            plain = primitive_geometry(self.model, primitive)
            self._geometries[primitive, mirrored] = reflected(plain) if mirrored else plain
        return self._geometries[primitive, mirrored]
