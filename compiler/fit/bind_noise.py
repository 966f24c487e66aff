"""Takes out of inverse binds the noise that inverting them in float32 leaves in their last row."""

import numpy as np

from ...formats.arrays import Floats
from ...formats.limits import AFFINE_NOISE
from ...formats.replacing import replace
from ..draft import Draft
from .drafts import full_binds
from .log import RepairLog

_LAST_ROW = (0, 0, 0, 1)


def snap_bind_rows(draft: Draft, log: RepairLog) -> Draft:
    """Skinning never reads that row, so nothing moves. In a transposed skin, what will become that row is snapped."""
    if not (faults := {fault.pointer: fault for fault in log.faults("ACCESSOR_INVALID_IBM")}):
        return draft
    skins, binds = draft.model.skins, full_binds(draft).copy()
    for number, skin in enumerate(skins.records):
        if fault := faults.get(f"/skins/{skin.source_index}/inverseBindMatrices"):
            own = binds[skins.span(number)]
            finite = np.isfinite(own).all(axis=(1, 2))
            row_error, column_error = _error(own[finite, 3]), _error(own[finite, :, 3])
            if column_error <= AFFINE_NOISE and row_error > max(column_error, AFFINE_NOISE / 10):
                own[finite, :, 3] = _LAST_ROW
            elif row_error <= AFFINE_NOISE:
                own[finite, 3] = _LAST_ROW
                log.mended(fault, f"the row is off by {row_error:.2g} and is made exact, and nothing moves")
    draft = draft.with_model(skins=replace(skins, inverse_binds=binds[:, :3].copy()))
    return replace(draft, bind_rows=binds[:, 3].copy())


def _error(rows: Floats) -> float:
    return float(np.abs(rows.astype(np.float64) - _LAST_ROW).max(initial=0))
