"""The tables that all poses of one model share. They are derived from the model and never change."""

from functools import cached_property

import numpy as np

from ..formats.arrays import Bools, Floats
from ..formats.limits import MAX_MAGNITUDE, SINGULAR_RATIO
from ..formats.model import Model
from ..native.kernels import Filled
from ..native.runtime.player import Playback, Skins
from .animator import Animator
from .bounds import InfluenceBoxes
from .geometry import PrimitiveGeometry, primitive_geometry, reflected
from .names import Names
from .orientation import OrientationRules
from .rest import in_scene
from .skinning import DrawnVertices, matrix_table, palettes_of


class Rig:
    def __init__(self, model: Model, *, slerp: bool) -> None:
        self.model = model
        self.animator = Animator(model, slerp=slerp)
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
        return matrix_table(palettes_of(self.model, worlds), worlds)

    @cached_property
    def rules(self) -> OrientationRules:
        return OrientationRules(self.model, self.boxes, self.rest_table)

    @cached_property
    def playback(self) -> Playback:
        return self.playback_of(self.animator.skeleton)

    def playback_of(self, skeleton: Filled) -> Playback:
        return Playback(skeleton, self.animator.curves.table, self._skins, self.boxes.shapes)

    def geometry(self, primitive: int, mirrored: bool) -> PrimitiveGeometry:
        if (primitive, mirrored) not in self._geometries:
            plain = primitive_geometry(self.model, primitive)
            self._geometries[primitive, mirrored] = reflected(plain) if mirrored else plain
        return self._geometries[primitive, mirrored]

    @cached_property
    def _skins(self) -> Filled:
        model = self.model
        with np.errstate(over="ignore", invalid="ignore"):
            watched, signs = self.rules.watched()
        return Skins(
            nodes=len(model.nodes),
            matrices=len(model.skins.joints) + len(model.nodes),
            joint_nodes=model.skins.joints,
            inverse_binds=model.skins.inverse_binds,
            watched_matrices=watched,
            rest_signs=signs,
            origin_nodes=np.zeros(0, np.int64) if len(model.draws) else np.flatnonzero(self.in_scene),
            largest_entry=MAX_MAGNITUDE,
            singular_ratio=SINGULAR_RATIO,
        )
