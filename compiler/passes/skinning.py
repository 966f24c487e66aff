"""Holds skins and weights to the rules and limits of the profile, with the repairs of --fit if it is given."""

from ...formats.limits import PROFILES
from ...formats.replacing import replace
from ...native.compiler.influences import normalized_influences
from ..context import Context
from ..draft import Draft
from ..rules.poses import weighted_joints
from ..rules.skins import check_skins
from ..rules.weights import check_weights

_ROUNDING = 2e-7  # A sum this near 1 is as close as float32 comes.


def check_and_fit_skins(draft: Draft, context: Context) -> Draft:
    options = context.options
    if len(draft.model.skins):  # Skin options never change a rigid model.
        draft = draft.with_model(profile=PROFILES[options.profile])
    faults = [*check_skins(draft), *check_weights(draft)]
    if faults and options.fit:
        from ..fit import repair

        if options.prune_nodes:  # What a repair takes from a joint can be measured only while its node is there.
            draft = replace(draft, once_weighted=draft.model.skins.joints[weighted_joints(draft.model)])
        draft = repair(draft, faults, options, context.clips, context.findings)
        faults = [*check_skins(draft), *check_weights(draft)]  # What no repair mends is still an error.
    context.findings += faults
    return draft


def normalize_influences(draft: Draft, context: Context) -> Draft:
    """Make valid influences canonical: weights sum to 1, and a lane without weight names joint 0."""
    geometry = draft.model.geometry
    joints, weights = geometry.joints, geometry.weights
    if joints is None or weights is None:
        return draft
    joints, weights = normalized_influences(joints=joints, weights=weights, rounding=_ROUNDING)
    return draft.with_model(geometry=replace(geometry, joints=joints, weights=weights))
