"""The repairs that --fit makes, in their order."""

from collections.abc import Sequence

import numpy as np

from ...formats.arrays import Bools
from ...formats.findings import Finding
from ...formats.limits import INFLUENCES
from ...formats.model import Model
from ..draft import Draft
from ..options import CompileOptions
from .bind_noise import snap_bind_rows
from .binds import merge_repeated_joints, reset_idle_binds, transpose_binds
from .limits import NOT_MET, meet_limits
from .log import RepairLog
from .roots import add_common_root, bring_into_scene, drop_skeletons
from .weights import mend_weights

_CHOICE = 8  # A vertex keeps four among this many of its strongest joints.


def repair(
    draft: Draft, faults: Sequence[Finding], options: CompileOptions, clips: Sequence[Model], findings: list[Finding]
) -> Draft:
    """Mend what can be mended, with a finding for each repair. The rules are checked again on the result."""
    if ((draft.influence_sets > 0) & ~_is_skinned(draft.model)).any():
        return draft  # A faulty skin was left out, so its weights mean nothing, and the source is refused anyway.
    log = RepairLog(faults)
    draft = bring_into_scene(draft, log)
    draft = add_common_root(draft, log)
    draft = drop_skeletons(draft, log)
    draft = snap_bind_rows(draft, log)
    draft = transpose_binds(draft, clips, log)
    draft = merge_repeated_joints(draft, log)
    fitted, fitted_log = _mend_influences(draft, clips, _CHOICE, log.branch())
    if fitted_log.has(NOT_MET) and log.faults("EXTRA_INFLUENCE_SET"):
        # The four that move a vertex best can lie far apart, and then more joints repeat at each seam.
        plain, plain_log = _mend_influences(draft, clips, INFLUENCES, log)
        if not plain_log.has(NOT_MET):
            fitted, fitted_log = plain, plain_log
    return fitted_log.close(fitted, options.max_repair_error, findings)


def _mend_influences(draft: Draft, clips: Sequence[Model], choice: int, log: RepairLog) -> tuple[Draft, RepairLog]:
    draft = mend_weights(draft, clips, choice, log)
    draft = reset_idle_binds(draft, log)
    return meet_limits(draft, log), log


def _is_skinned(model: Model) -> Bools:
    return np.bincount(model.draws.primitives[model.draws.skins >= 0], minlength=len(model.geometry.primitives)) > 0
