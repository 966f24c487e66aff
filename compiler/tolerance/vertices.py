"""Rounds what moves a vertex: positions, morph deltas and weights. Equal values round alike, so seams stay closed."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...formats.arrays import Floats, Ints
from ...formats.model import Model
from ...native.compiler.equal_rows import first_equal_rows
from ...native.compiler.linked_maxima import linked_maxima
from ...native.compiler.shares import round_shares
from .points import NO_JOINT, Points
from .target import RoundedVertices, Target

HALF_DIAGONAL = 0.866  # The furthest that rounding to a grid moves a point, in steps.
_MORPH_STEP = 0.5  # Of the positions' step, with one target at work.
_LANE_ERRORS = np.array([0, 0, 0.5, 0.6, 0.7])  # The weight that rounding moves among 0 to 4 joints, in steps.
_FEWEST_SHARES, _MOST_SHARES = 16, 2**24


class WeightSteps(NamedTuple):
    """For each set of joints."""

    fair: Floats
    coarsest: Floats  # To reach the target's `cheap_total`.


def round_vertices(
    model: Model, points: Points, target: Target[Any], steps: Floats, morph_load: float, weight_steps: WeightSteps
) -> RoundedVertices:
    """`steps` is for each mesh. `morph_load` counts the targets at work."""
    geometry, primitives = model.geometry, model.geometry.primitives
    meshes = primitives.meshes[points.owners]
    links = np.array([meshes, meshes[points.places]])
    if target.traits.grid_for_each_skin:
        links = np.hstack([links, _meshes_of_one_skin(model)])
    mesh_divisors = linked_maxima(1 / steps, *links)
    largest = np.zeros(len(steps))
    np.maximum.at(largest, primitives.meshes, _largest(geometry.positions, primitives.vertex_offsets))
    divisors = target.grid_divisors(mesh_divisors, largest)[primitives.meshes]
    cells, positions = on_grid(geometry.positions, divisors[points.owners])
    geometry = replace(geometry, positions=positions)
    morph_cells, morph_divisors, shares, totals = None, divisors, None, None
    if geometry.morph_positions is not None:
        owners = np.arange(len(primitives)).repeat(np.diff(primitives.morph_offsets))
        wanted = divisors.astype(np.float64) * (morph_load / _MORPH_STEP)
        morph_divisors = target.grid_divisors(wanted, _largest(geometry.morph_positions, primitives.morph_offsets))
        morph_cells, deltas = on_grid(geometry.morph_positions, morph_divisors[owners])
        geometry = replace(geometry, morph_positions=deltas)
    if geometry.weights is not None:
        totals = _weight_totals(points, target, weight_steps)
        # Ties go by node, since the skins on the two sides of a seam may list their joints in different orders.
        ties = _lane_nodes(model, points)
        shares, weights = round_shares(geometry.weights, totals[points.chosen], ties)
        if target.traits.stored_total:
            _, weights = round_shares(weights, np.maximum(totals, target.traits.stored_total)[points.chosen], ties)
        geometry = replace(geometry, weights=weights)
    return RoundedVertices(geometry, cells, divisors, morph_cells, morph_divisors, shares, totals)


def _meshes_of_one_skin(model: Model) -> Ints:
    """(2, n): each skinned draw's mesh, and one mesh that stands for its skin."""
    skinned = model.draws.skins >= 0
    skins, meshes = model.draws.skins[skinned], model.geometry.primitives.meshes[model.draws.primitives[skinned]]
    leaders = np.zeros(len(model.skins), meshes.dtype)
    np.maximum.at(leaders, skins, meshes)
    return np.array([meshes, leaders[skins]])


def _largest(rows: Floats, offsets: Ints) -> Floats:
    """The largest magnitude in each run of rows; 0 in an empty one."""
    largest, filled = np.zeros(len(offsets) - 1), offsets[1:] > offsets[:-1]
    largest[filled] = np.maximum.reduceat(np.abs(rows).reshape(-1), rows.shape[1] * offsets[:-1][filled])
    return largest


def on_grid(values: Floats, divisors: Floats) -> tuple[Ints, Floats]:
    """The nearest whole numbers of steps, and the float32 values that they decode to."""
    scale = divisors.astype(np.float64)[:, None]
    cells = np.rint(values * scale).astype(np.int64)
    return cells, (cells / scale).astype(np.float32)


def _lane_nodes(model: Model, points: Points) -> Ints:
    """(vertices, 4): the node of each weighted lane, in a skin that draws the vertex."""
    skins = np.full(len(model.geometry.primitives), -1)
    np.maximum.at(skins, model.draws.primitives, model.draws.skins)
    joints = model.skins.offsets[skins[points.owners], None] + points.sets.take(points.chosen, 0)
    return np.append(model.skins.joints, np.int32(0)).take(joints, mode="clip")


def _weight_totals(points: Points, target: Target[Any], steps: WeightSteps) -> Ints:
    """For each set of joints. Sets that meet in one place, or mirror each other, get the same."""
    twins = target.twins
    sizes, chosen, paired = (points.sets < NO_JOINT).sum(axis=1), points.chosen, np.flatnonzero(twins >= 0)
    wanted = np.clip(_LANE_ERRORS[sizes] / steps.fair, _FEWEST_SHARES, _MOST_SHARES)
    if cheap := target.traits.cheap_total:
        wanted = np.where(_LANE_ERRORS[sizes] / steps.coarsest <= cheap, np.minimum(wanted, cheap), wanted)
    # Skins number their joints differently, so two sets that meet in one place may be the same.
    neighbours = first_equal_rows([points.places, sizes[chosen]])
    paired = paired[sizes[chosen[paired]] == sizes[chosen[twins[paired]]]]
    wanted = linked_maxima(wanted, np.append(chosen, chosen[paired]), chosen[np.append(neighbours, twins[paired])])
    return np.where(sizes > 1, target.weight_totals(wanted), 1)
