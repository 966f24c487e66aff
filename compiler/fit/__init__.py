"""The repairs that --fit makes, in their order."""

from collections.abc import Sequence

import numpy as np

from ...formats.arrays import Bools
from ...formats.findings import Finding
from ...formats.model import Model
from ..draft import Draft
from ..options import CompileOptions
from .binds import merge_repeated_joints, reset_idle_binds, transpose_binds
from .limits import meet_limits
from .log import RepairLog
from .roots import add_common_root, bring_into_scene, drop_skeletons
from .weights import mend_weights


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
    draft = transpose_binds(draft, clips, log)
    draft = merge_repeated_joints(draft, log)
    draft = mend_weights(draft, clips, log)
    draft = reset_idle_binds(draft, log)
    draft = meet_limits(draft, log)
    return log.close(draft, options.max_repair_error, findings)


def _is_skinned(model: Model) -> Bools:
    return np.bincount(model.draws.primitives[model.draws.skins >= 0], minlength=len(model.geometry.primitives)) > 0
