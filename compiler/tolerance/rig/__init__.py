"""The .rig format as a target of rounding. No other part of this package knows the writer."""

from dataclasses import replace

import numpy as np

from ....formats.arrays import Floats, Ints
from ....formats.model import Geometry, Model
from ....formats.writer.codecs.exact import Encoded as Encoded
from ....formats.writer.codecs.numbers import LARGEST, step_codes, steps_of
from ....formats.writer.codecs.tables import encode_boxes
from ....formats.writer.codecs.transforms import encode_binds, encode_transforms
from ...passes.vertex_order import is_blended
from ..points import Points
from ..target import RoundedVertices, SkeletonSteps, Traits
from .keys import STEPS_IN_A_RADIAN, store_curves
from .packing import pack_geometry
from .symmetry import Symmetry

_LARGEST_CELL = LARGEST / 8  # Leaves room for a wrong prediction.
_DROPPED_BITS = np.uint32(0x3FFFF)  # Of a divisor's float32. Short ones cost less to list.
_MOST_SHARES = 2**24  # A float32 weight holds no more.


class RigTarget:
    traits = Traits(most_kept=0.5)

    def __init__(self, exact: Model, points: Points) -> None:
        self._exact, self._points = exact, points
        materials = exact.geometry.primitives.materials.tolist()
        blended = np.array([is_blended(exact.surfaces.materials, material) for material in materials], np.bool_)
        self._symmetry = Symmetry(exact.geometry, points, blended) if materials else None
        self.twins: Ints = self._symmetry.twins if self._symmetry else np.zeros(0, np.int64)

    def grid_divisors(self, wanted: Floats, largest: Floats) -> Floats:
        fitting = np.minimum(wanted, _LARGEST_CELL / np.maximum(largest, 1e-20))
        bits = np.clip(fitting, 1e-30, 1e30).astype(np.float32).view(np.uint32)
        divisors: Floats = ((bits + _DROPPED_BITS) & ~_DROPPED_BITS).view(np.float32)
        return divisors

    def weight_totals(self, wanted: Floats) -> Ints:
        next_steps = steps_of(step_codes(wanted) + 1)  # Few distinct totals cost less to list.
        totals: Ints = np.minimum(next_steps, _MOST_SHARES).astype(np.int64)
        return totals

    def store_skeleton(self, steps: SkeletonSteps) -> tuple[Model, dict[str, Encoded]]:
        nodes, skins, encoded = self._exact.nodes, self._exact.skins, {}
        codes = _octaves(np.array([steps.translations, steps.rotations / STEPS_IN_A_RADIAN, steps.scales]))
        exact = np.concatenate([nodes.translations, nodes.rotations, nodes.scales], axis=1)
        encoded["NTRS"], rows = encode_transforms(exact, codes.T)
        nodes = replace(
            nodes, translations=rows[:, :3].copy(), rotations=rows[:, 3:7].copy(), scales=rows[:, 7:].copy()
        )
        if len(skins):
            codes = _octaves(np.array([steps.bind_axes, steps.bind_origins]))
            parents = _earlier_parents(self._exact)[steps.alike]
            if found := encode_binds(skins.inverse_binds, parents, rows[skins.joints], codes.T):
                encoded["IBMS"], skins = found[0], replace(skins, inverse_binds=found[1])
            encoded["IBOX"] = encode_boxes([skin.joint_count for skin in skins.records])
        return replace(self._exact, nodes=nodes, skins=skins), encoded

    store_curves = staticmethod(store_curves)

    def store_geometry(self, vertices: RoundedVertices) -> tuple[Geometry, dict[str, Encoded]]:
        assert self._symmetry is not None
        return pack_geometry(self._exact, self._points, self._symmetry, vertices)


def _octaves(steps: Floats) -> Ints:
    """Codes of powers of two alone: they cost less to list, and keep whole numbers whole."""
    return step_codes(steps) & ~3


def _earlier_parents(model: Model) -> Ints:
    """For each joint, its parent if that is an earlier joint of its skin; else -1."""
    joints, count = model.skins.joints, len(model.nodes)
    skins = np.arange(len(model.skins)).repeat(np.diff(model.skins.offsets)) * (count + 1)
    names, wanted = skins + joints, skins + model.nodes.parents[joints]
    order = np.argsort(names)
    found = order[np.minimum(names[order].searchsorted(wanted), len(joints) - 1)]
    return np.where((names[found] == wanted) & (found < np.arange(len(joints))), found, -1)
