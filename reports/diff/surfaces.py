"""The drawn surfaces of two versions, and how far apart they are in a pose."""

import numpy as np

from ...formats.arrays import Floats
from ...formats.limits import INFLUENCES
from ...formats.model import Model
from ...native.diff.largest_gaps import TiedPoints
from ...native.posing.morphed_points import morphed_points, sparse_morphs
from ...native.spatial.nearest_places import Places
from ...runtime.skinning import DrawnVertices, matrix_table, palettes_of
from ...runtime.trial_poses import PoseBatch
from .paired_poses import PosePair


class Surface:
    """A *point* is a vertex under one draw."""

    def __init__(self, model: Model) -> None:
        self.model = model
        # Exporters reorder nodes freely, and names put the same parts side by side again.
        names = np.unique(np.array([name or "" for name in model.nodes.names], object), return_inverse=True)[1]
        draws = np.argsort(names[model.draws.nodes], kind="stable")
        self._drawn = drawn = DrawnVertices(model, draws)
        self.vertices = drawn.vertices
        self.triangles = drawn.triangles(np.zeros(len(model.draws), bool))
        self.first_weights = model.morph_weight_offsets[model.draws.nodes[draws]].repeat(np.diff(drawn.offsets))

        used = np.bincount(drawn.matrices.ravel(), minlength=len(model.skins.joints) + len(model.nodes)) > 0
        idle_lanes = (0, 0), (0, INFLUENCES - drawn.weights.shape[1])
        self.slots = np.pad((used.cumsum() - 1)[drawn.matrices], idle_lanes, "edge")  # In `palettes`.
        self.influences = np.pad(drawn.weights, idle_lanes)
        self.nodes = np.concatenate([model.skins.joints, np.arange(len(model.nodes))])[used]  # For each slot.
        unbound = np.broadcast_to(np.eye(3, 4), (len(model.nodes), 3, 4))
        self._binds = np.concatenate([model.skins.inverse_binds, unbound])[used]

    def palettes(self, batch: PoseBatch) -> Floats:
        """(poses, slots, 3, 4)"""
        return batch.palettes(self.nodes, self._binds)

    def points(self, worlds: Floats, morph_weights: Floats) -> Floats:
        """(points, poses, 3)"""
        posed = self._drawn.positions(matrix_table(palettes_of(self.model, worlds), worlds), morph_weights)
        return np.ascontiguousarray(posed.transpose(1, 0, 2))


class SurfaceRuler:
    def __init__(self, old: Surface, new: Surface, places: Places) -> None:
        """The points of both are numbered in one row, the old first. The first so many have `places` among them."""
        self._old, self._new = old, new
        a, b = old.model.geometry, new.model.geometry
        old_morphs, new_morphs = (
            sparse_morphs(each.morph_positions, each.primitives.vertex_offsets, each.primitives.target_counts)
            for each in (a, b)
        )
        points = morphed_points(
            np.concatenate([a.positions[old.vertices], b.positions[new.vertices]]),
            np.concatenate([old.vertices, new.vertices + len(a.positions)]),
            np.concatenate([old.first_weights, new.first_weights + len(old.model.nodes.morph_weights)]),
            old_morphs.followed_by(new_morphs),
        )
        slots = np.concatenate([old.slots, new.slots + len(old.nodes)])
        influences = np.concatenate([old.influences, new.influences])
        self._tied = TiedPoints(points, slots, influences, places, len(old.nodes) + len(new.nodes))

    def distances(self, pair: PosePair, known: float) -> Floats:
        """The largest in each pose, unless another pose or the `known` distance clearly outdoes it."""
        palettes = np.concatenate([self._old.palettes(pair.old), self._new.palettes(pair.new)], axis=1)
        morph_weights = np.concatenate([pair.old.morph_weights, pair.new.morph_weights], axis=1)
        return np.sqrt(self._tied.largest_squares(palettes, morph_weights, known))
