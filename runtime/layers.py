"""Blends and additive layers of local transforms, with a weight for each node."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..formats.arrays import Floats
from ..formats.errors import OptionError
from ..native.runtime.player import blend_rotations
from .pose import Pose
from .rig import Rig

_NO_TURN = np.array([0.0, 0.0, 0.0, 1.0])
_INVERTING = np.array([-1.0, -1.0, -1.0, 1.0])


class Local(NamedTuple):
    """One pose before its matrices, in the shapes of `Pose`."""

    translations: Floats
    rotations: Floats
    scales: Floats
    morph_weights: Floats


def branch_mask(rig: Rig, branches: Mapping[int | str, float]) -> Floats:
    if not isinstance(branches, Mapping):
        raise OptionError(f"a mask is made from a dict of nodes and their weights, not {branches!r:.60}")
    tree = rig.animator.tree
    factors = {rig.node_names.find(node): _checked(weight) for node, weight in branches.items()}
    mask, depths = np.zeros(len(rig.model.nodes)), tree.depths()
    for node in sorted(factors, key=depths.__getitem__):
        mask[tree.at_or_below(node)] = factors[node]
    return mask


def node_weights(rig: Rig, weight: float, mask: ArrayLike | None) -> Floats:
    count = len(rig.model.nodes)
    try:
        factors = np.ones(count) if mask is None else np.asarray(mask)
        valid = factors.dtype.kind in "fiub" and factors.shape == (count,) and ((factors >= 0) & (factors <= 1)).all()
    except ValueError:
        valid = False
    if not valid:
        raise OptionError(f"a mask must be a number from 0 to 1 for each of the {count} nodes: see `mask`")
    weights: Floats = factors.astype(np.float64) * _checked(weight)
    return weights


def blended(rig: Rig, first: Pose, second: Pose, weights: Floats) -> Local:
    by_node, by_target = weights[:, None], weights.repeat(rig.model.target_counts)
    return Local(
        _mixed(first.translations, second.translations, by_node),
        blend_rotations(first.rotations, second.rotations, weights, slerp=rig.animator.slerp),
        _mixed(first.scales, second.scales, by_node),
        _mixed(first.morph_weights, second.morph_weights, by_target),
    )


def added(rig: Rig, base: Pose, layer: Pose, reference: Pose, weights: Floats) -> Local:
    """Each node turns about its own axes. A scale of 0 in the reference gives no ratio, and changes nothing."""
    by_node, by_target = weights[:, None], weights.repeat(rig.model.target_counts)
    whole_turns = _product(reference.rotations * _INVERTING, layer.rotations)
    turns = blend_rotations(np.tile(_NO_TURN, (len(weights), 1)), whole_turns, weights, slerp=rig.animator.slerp)
    ones = np.ones_like(base.scales)
    ratios = np.divide(layer.scales, reference.scales, out=ones.copy(), where=reference.scales != 0)
    return Local(
        base.translations + (layer.translations - reference.translations) * by_node,
        _product(base.rotations, turns),
        base.scales * _mixed(ones, ratios, by_node),
        base.morph_weights + (layer.morph_weights - reference.morph_weights) * by_target,
    )


def _checked(weight: float) -> float:
    if not isinstance(weight, int | float | np.number) or not 0 <= weight <= 1:
        raise OptionError(f"a blend weight must be from 0 to 1, not {weight!r}")
    return float(weight)


def _mixed(first: Floats, second: Floats, weights: Floats) -> Floats:
    mixed: Floats = first * (1 - weights) + second * weights
    return mixed


def _product(outer: Floats, inner: Floats) -> Floats:
    """Of (n, 4) quaternions: first `inner`, then `outer`."""
    a, a_real, b, b_real = outer[:, :3], outer[:, 3:], inner[:, :3], inner[:, 3:]
    return np.hstack([a * b_real + b * a_real + np.cross(a, b), a_real * b_real - (a * b).sum(axis=1, keepdims=True)])
