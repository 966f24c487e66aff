"""Says how coarsely the rest transforms and inverse binds may be rounded, and checks the result."""

import numpy as np

from ...formats.arrays import Bools, Floats
from ...formats.limits import MAX_MAGNITUDE
from ...formats.model import Model, Skins
from ...native.compiler.equal_rows import first_equal_rows
from ...native.compiler.linked_maxima import linked_maxima
from ...runtime.transforms import determinants, is_singular, multiply, rest_worlds
from .reach import Reach, column_lengths
from .target import SkeletonSteps

_DELICATE = 1 / 256
_FINEST_PART = 1 / 4096  # The coarsest step of a rest rotation, scale or inverse bind, relative to its size.


def is_delicate(low: Floats, high: Floats) -> Bools:
    """Whether scales, from `low` to `high` on (3, n) axes, come so near zero that rounding might flatten or mirror."""
    nearest = np.where(low * high > 0, np.minimum(np.abs(low), np.abs(high)), 0).min(axis=0)
    delicate: Bools = nearest <= _DELICATE * np.maximum(np.abs(low), np.abs(high)).max(axis=0)
    return delicate


def skeleton_steps(model: Model, reach: Reach, step: float) -> SkeletonSteps:
    """`step` is the metres by which one step of any value may move a vertex."""
    skins, scales = model.skins, model.nodes.scales.T.astype(np.float64)
    turns = np.minimum(step / reach.rotations.max(axis=1), _FINEST_PART)
    stretches = turns * np.abs(scales).min(axis=0) * ~is_delicate(scales, scales)
    # Skins that bind a node alike must round it alike, or the seams between their meshes would open.
    alike, joints = first_equal_rows([skins.joints, skins.inverse_binds + np.float32(0)]), np.arange(len(skins.joints))
    axes, origins = (-linked_maxima(-steps, joints, alike) for steps in _bind_steps(skins, reach, step))
    moves = step / reach.translations
    return SkeletonSteps(moves, turns, stretches, axes, origins, alike)


def keeps_the_rules(exact: Model, rounded: Model) -> bool:
    """Whether rounding has left every rest matrix on its side of the limits on magnitude, volume and orientation."""
    states = []
    for model in (exact, rounded):
        worlds, binds = rest_worlds(model.nodes), model.skins.inverse_binds
        matrices = np.concatenate([worlds, binds, multiply(worlds[model.skins.joints], binds)])
        states.append(np.where(is_singular(matrices), 0, np.sign(determinants(matrices))))
    geometry, nodes = rounded.geometry, rounded.nodes
    arrays = (matrices, nodes.translations, nodes.scales, geometry.positions, geometry.morph_positions)
    within = all(each is None or np.abs(each).max(initial=0) <= MAX_MAGNITUDE for each in arrays)
    return within and np.array_equal(states[0], states[1])


def _bind_steps(skins: Skins, reach: Reach, step: float) -> tuple[Floats, Floats]:
    sizes = column_lengths(skins.inverse_binds).min(axis=1)
    furthest = np.nan_to_num(np.abs(skins.influence_bounds).max(axis=(1, 2)), posinf=0).astype(np.float64)
    shifts = step / np.maximum(reach.gains, reach.translations)[skins.joints]
    return np.minimum(shifts / furthest, sizes * _FINEST_PART), shifts
