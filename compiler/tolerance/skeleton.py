"""Rounds the nodes' rest transforms and the inverse binds."""

from dataclasses import replace

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.limits import MAX_MAGNITUDE
from ...formats.model import Model, Skins
from ...formats.writer.codecs.exact import Encoded
from ...formats.writer.codecs.numbers import step_codes
from ...formats.writer.codecs.transforms import encode_binds, encode_transforms
from ...native.compiler.equal_rows import first_equal_rows
from ...runtime.transforms import determinants, is_singular, multiply, rest_worlds
from .points import shared_maximum
from .reach import Reach, column_lengths, settled

_DELICATE = 1 / 256
_FINEST_PART = 1 / 4096  # The coarsest step of a rest rotation, scale or inverse bind, relative to its size.


def is_delicate(low: Floats, high: Floats) -> Bools:
    """Whether scales, from `low` to `high` on (3, n) axes, come so near zero that rounding might flatten or mirror."""
    nearest = np.where(low * high > 0, np.minimum(np.abs(low), np.abs(high)), 0).min(axis=0)
    delicate: Bools = nearest <= _DELICATE * np.maximum(np.abs(low), np.abs(high)).max(axis=0)
    return delicate


def round_skeleton(model: Model, reach: Reach, step: float) -> tuple[Model, dict[str, Encoded]]:
    """`step` is the metres by which one step of any value may move a vertex."""
    nodes, encoded = model.nodes, {}
    if not len(nodes):
        return model, {}
    turns, scales = np.minimum(step / reach.rotations.max(axis=0), _FINEST_PART), nodes.scales.T.astype(np.float64)
    stretches = turns * np.abs(scales).min(axis=0) * ~is_delicate(scales, scales)
    codes = [_octaves(steps) for steps in (step / reach.translations, turns / 4, stretches)]
    encoded["NTRS"], parts = encode_transforms([nodes.translations, nodes.rotations, nodes.scales], codes)
    nodes = replace(nodes, translations=parts[0], rotations=parts[1], scales=parts[2])
    skins = model.skins
    if len(skins):
        local = [part[skins.joints] for part in parts]
        # Skins that bind a node alike must round it alike, or the seams between their meshes would open.
        alike, places = first_equal_rows([skins.joints, skins.inverse_binds + np.float32(0)]), np.arange(len(local[0]))
        codes = [_octaves(-shared_maximum(-steps, places, alike)) for steps in _bind_steps(skins, reach, step)]
        if found := encode_binds(skins.inverse_binds, _earlier_parents(model, alike), local, np.array(codes)):
            encoded["IBMS"], skins = found[0], replace(skins, inverse_binds=found[1])
    return replace(model, nodes=nodes, skins=skins), encoded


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


def _octaves(steps: Floats) -> Ints:
    """Powers of two alone: they cost less to list, and keep whole numbers whole."""
    return step_codes(settled(steps)) & ~3


def _bind_steps(skins: Skins, reach: Reach, step: float) -> tuple[Floats, Floats]:
    sizes = column_lengths(skins.inverse_binds).min(axis=1)
    furthest = np.nan_to_num(np.abs(skins.influence_bounds).max(axis=(1, 2)), posinf=0).astype(np.float64)
    shifts = step / np.maximum(reach.gains, reach.translations)[skins.joints]
    return np.minimum(shifts / furthest, sizes * _FINEST_PART), shifts


def _earlier_parents(model: Model, alike: Ints) -> Ints:
    """For each joint, an earlier one from which to predict it, or -1: the parent of the first joint that is alike."""
    joints, count = model.skins.joints, len(model.nodes)
    skins = np.arange(len(model.skins)).repeat(np.diff(model.skins.offsets)) * (count + 1)
    order = np.argsort(skins + joints)
    wanted = skins + model.nodes.parents[joints]
    found = order[np.minimum((skins + joints)[order].searchsorted(wanted), len(joints) - 1)]
    return np.where(((skins + joints)[found] == wanted) & (found < np.arange(len(joints))), found, -1)[alike]
