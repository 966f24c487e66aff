"""Groups a model's drawn points into the tiles that the kernels measure."""

import numpy as np

from ...formats.arrays import Bools, Ints, any_in_row, offsets_of, run_indices
from ...formats.limits import INFLUENCES
from ...formats.model import Geometry, Model
from ...native.kernels import Filled
from ...native.tolerance.tiles import Tiles, cut_patches, shape_for
from ...runtime.skinning import first_matrices
from .points import NO_JOINT, Points, targets_of


class Tiling:
    """A patch is a few points of a primitive that lie close and follow the same joints. A tile is one draw of it."""

    def __init__(self, model: Model, points: Points) -> None:
        primitives, draws = model.geometry.primitives, model.draws
        morphed = _is_morphed(model.geometry)
        self._vertices, point_offsets = _patches(model.geometry, points, morphed)
        examples = self._vertices[point_offsets[:-1]]
        patch_owners, point_owners = points.owners[examples], points.owners[self._vertices]

        patch_offsets = offsets_of(np.bincount(patch_owners, minlength=len(primitives)))
        counts = np.diff(patch_offsets)[draws.primitives]
        patches, drawn = run_indices(patch_offsets[draws.primitives], counts), np.arange(len(draws)).repeat(counts)
        self.sets: Ints = points.chosen[examples[patches]]  # Of each tile.
        joints, holders = points.sets[self.sets], draws.nodes[drawn]
        weighted = (joints < NO_JOINT) & (draws.skins[drawn, None] >= 0)
        places = np.where(weighted, joints, joints[:, :1] * weighted[:, :1])  # An idle lane repeats the first.
        self.tiles = Tiles(
            nodes=len(model.nodes),
            weights=len(model.nodes.morph_weights),
            matrices=len(model.skins.joints) + len(model.nodes),
            joint_nodes=model.skins.joints,
            point_offsets=point_offsets,
            tile_patches=patches,
            tile_matrices=first_matrices(model)[drawn, None] + places,
            tile_lanes=weighted.sum(axis=1, dtype=np.uint8),
            tile_holders=holders,
            first_weights=model.morph_weight_offsets[holders],
            target_counts=(primitives.target_counts[patch_owners] * morphed[examples])[patches],
            delta_strides=primitives.vertex_counts[patch_owners],
            first_deltas=self._vertices + (primitives.morph_offsets - primitives.vertex_offsets)[point_owners],
        )

    def shape_of(self, model: Model) -> Filled:
        """The points of the model, or of a rounded version with the same vertices and lanes."""
        geometry, vertices = model.geometry, self._vertices
        weights = np.zeros((len(vertices), INFLUENCES), np.float32)
        if geometry.weights is not None:
            weights = geometry.weights.take(vertices, axis=0)
        deltas = np.zeros((0, 3), np.float32) if geometry.morph_positions is None else geometry.morph_positions
        positions = geometry.positions.take(vertices, axis=0)
        return shape_for(self.tiles, model.skins.inverse_binds, positions, weights, deltas)


def _patches(geometry: Geometry, points: Points, morphed: Bools) -> tuple[Ints, Ints]:
    """One vertex of each point, patch after patch, and where each patch starts."""
    firsts = points.firsts
    kinds = (points.owners[firsts] * len(points.sets) + points.chosen[firsts]) * 2 + morphed[firsts]
    order = kinds.argsort(kind="stable")
    run_starts = np.diff(kinds[order], prepend=-1).nonzero()[0]
    return cut_patches(firsts[order], np.append(run_starts, len(order)), geometry.positions)


def _is_morphed(geometry: Geometry) -> Bools:
    primitives, moves = geometry.primitives, np.zeros(len(geometry.positions), np.bool_)
    if geometry.morph_positions is not None:
        for primitive in np.flatnonzero(primitives.target_counts).tolist():
            deltas = targets_of(geometry, geometry.morph_positions, primitive)
            moves[primitives.vertices(primitive)] = any_in_row(np.logical_or.reduce(deltas, axis=0))
    return moves
