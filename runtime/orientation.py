"""The rules that a pose must pass before it is published. They concern only the matrices that move a vertex."""

from typing import NamedTuple

import numpy as np

from ..formats.arrays import Bools, Floats, Ints
from ..formats.limits import MAX_MAGNITUDE
from ..formats.model import Model
from .bounds import InfluenceBoxes
from .transforms import determinants, is_singular

_FLOAT32_MAGNITUDE = 1e30  # Under any profile: beyond this, a matrix entry times a position is no float32.


class Fault(NamedTuple):
    pose: int
    node: int
    code: str
    what: str  # Completes "joint 3 ...".


class OrientationRules:
    def __init__(self, model: Model, boxes: InfluenceBoxes, rest_table: Floats) -> None:
        skins = model.skins
        self._rows = np.flatnonzero(np.bincount(boxes.matrices))  # Weighted joints, then nodes with rigid draws.
        self._nodes = np.concatenate([skins.joints, np.arange(len(model.nodes))])[self._rows]
        joints = self._rows[self._rows < len(skins.joints)]
        self._ruled = 0 if model.profile.any_orientation else len(joints)
        self._skins = np.searchsorted(skins.offsets, joints, "right") - 1
        self._box_rows = np.searchsorted(self._rows, boxes.matrices)
        self._draw_starts = boxes.draw_starts
        self._rest_signs = np.sign(determinants(rest_table[0, self._rows[: self._ruled]]))

    def watched(self) -> tuple[Ints, Floats]:
        """The rows of the table that the rules concern, and the sign that each one's determinant must keep, or 0."""
        signs = np.zeros(len(self._rows))
        signs[: self._ruled] = np.where(self._rest_signs == 0, np.nan, self._rest_signs)  # NaN: always in doubt.
        return self._rows, signs

    def mirrored(self, table: Floats) -> Bools:
        """(poses, draws). A draw is mirrored if some matrix that moves it is, and none is the right way out."""
        matrices = table.take(self._rows, 1)
        signs = np.where(is_singular(matrices), 0, np.sign(determinants(matrices)))[:, self._box_rows]
        lowest, highest = (extreme.reduceat(signs, self._draw_starts, axis=1) for extreme in (np.minimum, np.maximum))
        mirrored: Bools = (lowest < 0) & (highest <= 0)
        return mirrored

    def first_fault(self, table: Floats) -> Fault | None:
        """The earliest fault among the poses of a `matrix_table`."""
        matrices = table.take(self._rows, 1)
        limits = np.where(np.arange(len(self._rows)) < self._ruled, MAX_MAGNITUDE, _FLOAT32_MAGNITUDE)
        magnitudes = np.abs(matrices).max(axis=(2, 3))
        oversized = ~(magnitudes <= limits)
        ruled = matrices[:, : self._ruled]
        singular, flipped = is_singular(ruled), determinants(ruled) * self._rest_signs < 0
        faulty: Ints = np.flatnonzero(oversized.any(axis=1) | (singular | flipped).any(axis=1))
        if not faulty.size:
            return None
        pose = int(faulty[0])
        if oversized[pose].any():
            row, code = oversized[pose].argmax(), "NUMERIC_BUDGET"
            what = f"has a matrix entry of {magnitudes[pose, row]:.3g}, above the limit of {limits[row]:.0e}"
        elif singular[pose].any():
            row, code, what = singular[pose].argmax(), "POSE_SINGULAR", "is scaled to no volume"
        else:
            row, code = flipped[pose].argmax(), "SKIN_MIXED_ORIENTATION"
            whole = flipped[pose, self._skins == self._skins[row]].all()
            what = "has changed orientation, with its whole skin" if whole else "is mirrored against its skin"
        return Fault(pose, int(self._nodes[row]), code, what)
