"""The skin rules that concern each vertex's joints and weights."""

from typing import NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.findings import Finding, error
from ...formats.limits import INFLUENCES
from ...native.compiler.influences import mark_influences
from ..draft import Draft

_SUM_NOISE = 1e-6  # So that a sum exactly at the limit, such as 253/255, passes.
_NO_SKIN = 1 << 16  # Above every joint index.


class WeightFaults(NamedTuple):
    """For each rule, which vertices break it. Each is (v,)."""

    non_finite: Bools
    negative: Bools
    unnormalized: Bools  # All-zero vertices too; not the non-finite ones.
    outside: Bools  # Any lane names a joint past the end of a skin that draws the vertex.
    duplicate: Bools


def joint_limits(draft: Draft) -> Ints:
    """For each primitive, the size of the smallest skin that draws it."""
    model = draft.model
    limits = [_NO_SKIN] * len(model.geometry.primitives)
    for primitive, skin in zip(model.draws.primitives.tolist(), model.draws.skins.tolist(), strict=True):
        if skin >= 0:
            limits[primitive] = min(limits[primitive], model.skins.records[skin].joint_count)
    return np.array(limits, np.int64)


def weight_sums(weights: Floats) -> Floats:
    sums: Floats = weights[:, 0] + weights[:, 1]
    for lane in range(2, weights.shape[1]):
        sums += weights[:, lane]
    return sums


def find_weight_faults(draft: Draft, joints: Ints, weights: Floats) -> WeightFaults:
    return _by_rule(_marks(draft, joints, weights)[0])


def _marks(draft: Draft, joints: Ints, weights: Floats) -> tuple[Ints, int]:
    """For each vertex a bit for each of the WeightFaults, and the union of them all."""
    skinned = zip(draft.influence_sets.tolist(), draft.weight_slacks.tolist(), strict=True)
    marked: tuple[Ints, int] = mark_influences(
        joints=joints,
        weights=weights,
        vertex_offsets=draft.model.geometry.primitives.vertex_offsets,
        limits=joint_limits(draft),
        slacks=np.array([slack + _SUM_NOISE if sets else np.inf for sets, slack in skinned], np.float32),
    )
    return marked


def _by_rule(marks: Ints) -> WeightFaults:
    return WeightFaults(*(marks & 1 << bit != 0 for bit in range(len(WeightFaults._fields))))


def check_weights(draft: Draft) -> list[Finding]:
    joints, weights = draft.model.geometry.joints, draft.model.geometry.weights
    if joints is None or weights is None:
        return []
    marks, all_marks = _marks(draft, joints, weights)
    if not all_marks and weights.shape[1] == INFLUENCES:
        return []
    faults, findings = _by_rule(marks), []
    normalise = "Run Weights > Normalize All, and export again."
    for code, key, bad, fault, hint in (
        (
            "ACCESSOR_INVALID_FLOAT",
            "WEIGHTS_0",
            faults.non_finite,
            "NaN or infinite weights",
            "Give each vertex a weight.",
        ),
        ("ACCESSOR_WEIGHTS_NEGATIVE", "WEIGHTS_0", faults.negative, "a negative weight", normalise),
        (
            "ACCESSOR_WEIGHTS_NON_NORMALIZED",
            "WEIGHTS_0",
            faults.unnormalized,
            "weights that do not sum to 1",
            normalise,
        ),
        (
            "ACCESSOR_JOINTS_INDEX_OOB",
            "JOINTS_0",
            faults.outside,
            "a joint past the end of the skin",
            "Bind the mesh again.",
        ),
        (
            "ACCESSOR_JOINTS_INDEX_DUPLICATE",
            "JOINTS_0",
            faults.duplicate,
            "one joint twice",
            "Merge the vertex groups.",
        ),
    ):
        for found in draft.culprits(bad):
            lanes = slice(INFLUENCES * draft.influence_sets[found.primitive])
            own = weights[found.vertex, lanes]
            detail = f", with weights [{', '.join(f'{weight:.4g}' for weight in own)}]"
            if bad is faults.unnormalized:
                detail = f", whose weights sum to {own.sum():.4g}"
            elif key == "JOINTS_0":
                detail += f" on joints {joints[found.vertex, lanes].tolist()} of {joint_limits(draft)[found.primitive]}"
            pointer, message = f"{found.pointer}/attributes/{key}", found.sentence(fault, detail)
            findings.append(error(code, pointer, message, hint, count=found.amount, name=found.mesh_name))
    if weights.shape[1] > INFLUENCES:
        crowded = np.count_nonzero(weights > 0, axis=1) > INFLUENCES
        for found in draft.culprits((draft.influence_sets > 1).repeat(draft.model.geometry.primitives.vertex_counts)):
            span = draft.model.geometry.primitives.vertices(found.primitive)
            here = np.zeros(len(crowded), np.bool_)
            here[span] = crowded[span]
            message = f"{found.first.partition(' of ')[2]} has JOINTS_1, though no vertex follows more than four joints"
            if worst := next(draft.culprits(here), None):
                message = worst.sentence("more than four joints, in JOINTS_1 or later")
            pointer, hint = (
                f"{found.pointer}/attributes/JOINTS_1",
                "Run Weights > Limit Total with 4, and export again.",
            )
            count = worst.amount if worst else 1
            findings.append(error("EXTRA_INFLUENCE_SET", pointer, message, hint, count=count, name=found.mesh_name))
    return findings
