"""Writes the INFLUENCES codec."""

from typing import NamedTuple

import numpy as np

from ....native.compiler.shares import sort_influences
from ....native.writer.partners import find_partners
from ....native.writer.splits import first_use
from ...arrays import Floats, Ints
from ...layout import Codec
from .exact import Encoded
from .numbers import Numbers, bit_lengths, differences
from .topology import Layout

NO_JOINT = 1 << 16
_COUNTS, _SET_SIZES, _TOTALS, _FIRST_JOINTS, _JOINT_GAPS, _PARTNERS, _COPIES, _CHOICES, _SHARES_BY_TOTAL = range(9)
_SAME_SET, _NEW_SET, _EARLIER_SETS = range(3)
_MOST_TOTAL_BITS = 9


class Influences(NamedTuple):
    sets: Ints  # (s, 4) joints in rising order, then NO_JOINT.
    totals: Ints  # (s,): what the shares of a set's vertices add up to.
    chosen: Ints  # Each vertex's set.
    shares: Ints  # (v, 4)


def encode_influences(layout: Layout, influences: Influences) -> tuple[Encoded, Ints, Floats]:
    """Also returns the joints and weights as they decode, for the stored vertices."""
    points = layout.points
    chosen, shares = influences.chosen[points.members], influences.shares.take(points.members, 0)
    set_joints = (influences.sets % NO_JOINT).astype(np.uint16)
    fractions = (shares / influences.totals[chosen, None]).astype(np.float32)
    joints, weights = sort_influences(set_joints.take(chosen, 0), fractions)
    partners, differs = find_partners(joints, weights, points.sources)
    coded = np.flatnonzero(np.append(np.ones(points.originals, np.bool_), differs))
    numbered, firsts = first_use(chosen[coded])
    used = chosen[coded[firsts]]
    sets, totals = influences.sets[used], influences.totals[used]
    sizes = (sets < NO_JOINT).sum(axis=1)

    numbers = Numbers()
    numbers.put(_COUNTS, [len(sets), len(partners)])
    numbers.put(_SET_SIZES, sizes)
    numbers.put(_TOTALS, totals)
    numbers.running(_FIRST_JOINTS, sets[:, 0] % NO_JOINT)
    numbers.put(_JOINT_GAPS, np.diff(sets)[sets[:, 1:] < NO_JOINT] - 1)
    numbers.signed(_PARTNERS, partners - np.arange(len(partners)))
    numbers.put(_COPIES, differs)
    choices = np.where(
        differences(numbered) == 0, _SAME_SET, _EARLIER_SETS + np.maximum.accumulate(numbered) - numbered
    )
    choices[firsts] = _NEW_SET
    numbers.put(_CHOICES, choices)
    _put_shares(numbers, numbered, shares.take(coded, 0), sizes, totals)
    stored = points.of_vertex[layout.stored]
    return numbers.encoded(Codec.INFLUENCES), joints.take(stored, 0), weights.take(stored, 0)


def _put_shares(numbers: Numbers, chosen: Ints, shares: Ints, sizes: Ints, totals: Ints) -> None:
    """Each share but a point's last, as the change from the point before it with the same set."""
    order = np.argsort(chosen, kind="stable")
    chosen, lanes = chosen[order], shares.take(order, 0).T[:-1]  # (lane, point)
    continues = differences(chosen) == 0
    changes = np.where(continues, differences(lanes), lanes)
    told = np.arange(1, len(lanes) + 1)[:, None] < sizes[chosen]
    streams = (_SHARES_BY_TOTAL + bit_lengths(totals / 4, _MOST_TOTAL_BITS))[chosen]
    numbers.signed(np.broadcast_to(streams, told.shape)[told], changes[told])
