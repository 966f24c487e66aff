"""An artifact as a scene uses it. This is the mesh code: a scene imports it only once it has a model."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ...formats.arrays import Floats
from ...formats.limits import INSTANCE_BYTES, PALETTE_MATRIX_BYTES, VERTEX_BYTES, Profile
from ...formats.model import Artifact
from ..geometry import primitive_geometry
from ..names import Names
from ..player import ModelSkeletonPlayer
from ..transforms import rest_worlds
from .presentation_checks import DrawNeeds, draw_needs


class SceneAsset:
    """Every instance shares one. Its name in a presentation is its content id."""

    def __init__(self, artifact: Artifact) -> None:
        model, census = artifact.model, artifact.census
        primitives, drawn = model.geometry.primitives, model.draws.primitives
        self.artifact = artifact
        self.id = artifact.content_id
        self.node_names = Names("node", model.nodes.names)
        self.clip_names = Names("clip", [clip.name for clip in model.clips.records])
        own_vertices = (primitives.vertex_counts.astype(np.int64) * (primitives.target_counts > 0))[drawn]
        # For each draw: an instance record, and a vertex buffer of its own if it morphs.
        self.object_bytes: list[int] = (INSTANCE_BYTES + VERTEX_BYTES * own_vertices).tolist()
        self.instance_bytes = sum(self.object_bytes)
        # The census counts a scene of one instance, with the palette buffer that all of a scene's assets share.
        palette_buffer = model.profile.palette_matrices * PALETTE_MATRIX_BYTES * (census.palette_matrices > 0)
        self.shared_bytes = census.gpu_bytes - self.instance_bytes - palette_buffer
        self._players: dict[Profile, ModelSkeletonPlayer] = {}

    def player(self, profile: Profile) -> ModelSkeletonPlayer:
        """Poses are held to the scene's profile, whichever one the artifact was compiled with."""
        if profile not in self._players:
            self._players[profile] = ModelSkeletonPlayer(replace(self.artifact.model, profile=profile))
        return self._players[profile]

    @cached_property
    def needs(self) -> list[DrawNeeds]:
        model = self.artifact.model
        by_primitive = []
        for primitive, targets in enumerate(model.geometry.primitives.target_counts.tolist()):
            geometry = primitive_geometry(model, primitive)
            by_primitive.append(draw_needs(geometry.joints, geometry.weights, targets))
        return [
            by_primitive[primitive]._replace(joints=None) if skin < 0 else by_primitive[primitive]
            for primitive, skin in zip(model.draws.primitives.tolist(), model.draws.skins.tolist(), strict=True)
        ]

    @cached_property
    def rest_scales(self) -> Floats:
        """The length of each node's longest axis at rest."""
        scales: Floats = np.linalg.norm(rest_worlds(self.artifact.model.nodes)[..., :3], axis=1).max(axis=1)
        return scales
