"""Fewer triangles within a distance that holds in motion. See docs/simplify.md."""

from collections.abc import Sequence

import numpy as np

from ...formats.arrays import Bools
from ...formats.model import Level, Model
from ...native.compiler.equal_rows import first_equal_rows
from ...native.kernels import Filled
from ...native.simplify.simplify import PosedMesh, in_blocks, simplify
from .bodies import Body, bodies_of
from .looks import frames_of, looks_of
from .poses import LEADING_BLOCKS, PoseTable
from .seams import locked_points

_MARGIN = 0.02  # Of a distance, left for what lies between the measured points and instants.


class Simplifier:
    """For a model with triangles. `size` is its working size, above 0, and `donors` are the files of --clips."""

    def __init__(self, model: Model, size: float, donors: Sequence[Model]) -> None:
        self._model, self._size, self._bodies = model, size, list(bodies_of(model))
        self.poses = PoseTable(model, donors, self._bodies)
        locks = locked_points(self._bodies, self.poses, size)
        self._meshes = list(map(self._posed_mesh, self._bodies, locks))

    def levels(self, distances: Sequence[float]) -> list[Level]:
        """One for each of the rising distances, in metres. The triangles that stay keep their order."""
        geometry, table = self._model.geometry, self._model.geometry.primitives
        limits = [distance * (1 - _MARGIN) for distance in distances]
        rows, errors = np.empty((len(limits), *geometry.triangles.shape), np.int32), np.zeros(len(limits))
        for body, mesh in zip(self._bodies, self._meshes, strict=True):
            kept, measured = simplify(mesh, limits, LEADING_BLOCKS)
            own = (body.vertices - table.vertex_offsets[body.owners]).astype(np.int32)
            rows[:, body.triangles], errors = np.append(own, np.int32(-1))[kept], np.maximum(errors, measured)

        levels, firsts = [], table.triangle_offsets[:-1]
        for corners, error in zip(rows, errors.tolist(), strict=True):
            # A primitive whose triangles have no area at all keeps one of them.
            emptied = firsts[~np.logical_or.reduceat(corners[:, 0] >= 0, firsts)]
            corners[emptied] = geometry.triangles[emptied]
            stays = corners[:, 0] >= 0
            counts = np.add.reduceat(stays, firsts, dtype=np.int32)
            levels.append(Level(float(np.float32(error)), counts, corners[stays].astype(np.uint32)))
        return levels

    def _posed_mesh(self, body: Body, locked: Bools) -> Filled:
        poses = self.poses.of(body)
        looks = looks_of(self._model, body, poses.scale, self._size)
        return PosedMesh(
            positions=body.positions - poses.centre,
            slots=body.slots,
            weights=body.weights,
            locked=locked,
            delta_starts=body.deltas.starts,
            delta_targets=body.deltas.targets,
            delta_moves=body.deltas.moves,
            point_of=body.point_of,
            primitive_of=body.owners,
            kin_of=first_equal_rows([body.point_of.astype(np.int32), body.owners.astype(np.int32), looks]),
            looks=looks,
            frames=frames_of(self._model, body),
            corners=body.corners,
            palettes=in_blocks(poses.palettes.reshape(len(poses.palettes), -1, 12)),
            morph_weights=in_blocks(poses.morph_weights),
        )
