"""Each vertex's joints and weights, however many sets there are.

Faults with only one sensible reading are read that way: negative weights count as zero, a joint named twice counts
twice, and the sum is made 1. An artifact gets no allowance for those. Two faults remain, and are marked.
"""

from dataclasses import dataclass
from itertools import count, takewhile

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.limits import INFLUENCES
from .errors import SourceError


@dataclass(frozen=True, eq=False)
class Influences:
    joints: Ints  # (v, lanes): places in the skin; 0 in a lane without weight.
    weights: Floats  # (v, lanes): summing to 1, or all zero where `undefined`.
    undefined: Bools  # No usable weight, so glTF gives the vertex no position.
    crowded: Bools  # More than four distinct joints, so no artifact can move it exactly.


def read_influences(attributes: dict[str, Floats]) -> Influences | None:
    sets = list(takewhile(lambda number: {f"JOINTS_{number}", f"WEIGHTS_{number}"} <= attributes.keys(), count()))
    if not sets:
        return None
    joints = np.hstack([attributes[f"JOINTS_{number}"] for number in sets])
    weights = np.hstack([attributes[f"WEIGHTS_{number}"] for number in sets])
    if joints.shape != weights.shape or not (np.abs(joints) < 2**53).all():
        raise SourceError("the joints do not fit their weights")
    weights = np.where(np.isfinite(weights).all(axis=1, keepdims=True) & (weights > 0), weights, 0)
    totals = weights.sum(axis=1, keepdims=True)
    used = np.sort(np.where(weights > 0, joints, -1), axis=1)
    distinct = (np.diff(used, axis=1, prepend=-1) != 0).sum(axis=1)
    return Influences(
        np.where(weights > 0, joints, 0).astype(np.int64),
        weights / np.where(totals > 0, totals, 1),
        undefined=totals[:, 0] == 0,
        crowded=distinct > INFLUENCES,
    )
