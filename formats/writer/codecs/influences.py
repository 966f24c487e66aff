"""Writes the INFLUENCES codec."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...layout import Codec
from .exact import Encoded
from .numbers import Numbers, bit_lengths, fold
from .topology import Sharing, first_use

NO_JOINT = 1 << 16


class Influences(NamedTuple):
    sets: Ints  # (s, 4) joints in rising order, then NO_JOINT.
    totals: Ints  # (s,): what the shares of a set's vertices add up to.
    chosen: Ints  # Each vertex's set.
    shares: Ints  # (v, 4)

    def lanes(self, vertices: Ints) -> tuple[Ints, Floats]:
        """Joints and weights as they decode: lanes without a share go last, under NO_JOINT."""
        chosen, shares = self.chosen[vertices], self.shares[vertices]
        return _in_order(self.sets[chosen], (shares / self.totals[chosen, None]).astype(np.float32))


def encode_influences(points: Sharing, influences: Influences) -> Encoded:
    numbers = Numbers()
    joints, weights = influences.lanes(points.members)
    plain = len(joints) - len(points.sources)
    partners = _partners(joints[points.sources], weights[points.sources], joints[plain:], weights[plain:])
    guessed = _in_order(partners[np.minimum(joints[points.sources], len(partners) - 1)], weights[points.sources])
    differs = ((guessed[0] != joints[plain:]) | (guessed[1] != weights[plain:])).any(axis=1)
    coded = points.members[np.append(np.ones(plain, np.bool_), differs)]

    chosen, firsts = first_use(influences.chosen[coded])
    sets, totals = (table[influences.chosen[coded[firsts]]] for table in influences[:2])
    sizes = (sets < NO_JOINT).sum(axis=1)
    numbers.put(0, [len(sets), len(partners)])
    numbers.put(1, sizes)
    numbers.put(2, totals)
    numbers.running(3, sets[:, 0] % NO_JOINT)
    numbers.put(4, np.diff(sets)[sets[:, 1:] < NO_JOINT] - 1)
    numbers.signed(5, partners - np.arange(len(partners)))
    numbers.put(6, differs)
    told = np.where(np.diff(chosen, prepend=-1) == 0, 0, np.maximum.accumulate(chosen) - chosen + 2)
    told[firsts] = 1
    numbers.put(7, told)

    order = np.argsort(chosen, kind="stable")
    chosen, shares = chosen[order], influences.shares[coded[order]]
    changes = np.where(np.diff(chosen, prepend=-1)[:, None] == 0, np.diff(shares, axis=0, prepend=0), shares)
    lanes, rows = np.nonzero(np.arange(1, 4)[:, None] < sizes[chosen])
    numbers.each(8 + bit_lengths(totals[chosen[rows]] / 4, 9), fold(changes[rows, lanes]))
    return numbers.encoded(Codec.INFLUENCES)


def _in_order(joints: Ints, weights: Floats) -> tuple[Ints, Floats]:
    joints = np.where(weights > 0, joints, NO_JOINT)
    order = np.argsort(joints, axis=1, kind="stable")
    return np.take_along_axis(joints, order, axis=1), np.take_along_axis(weights, order, axis=1)


def _partners(joints: Ints, weights: Floats, image_joints: Ints, image_weights: Floats) -> Ints:
    """For each joint, the one that most often has its weight in a mirror image."""
    partners = np.arange(int(joints[weights > 0].max(initial=0)) + 1)
    rows, ours, theirs = np.nonzero((weights[:, :, None] == image_weights[:, None]) & (weights[:, :, None] > 0))
    pairs, votes = np.unique(joints[rows, ours] * NO_JOINT + image_joints[rows, theirs], return_counts=True)
    sources, images = np.divmod(pairs[np.argsort(-votes, kind="stable")], NO_JOINT)
    voted, best = np.unique(sources, return_index=True)
    partners[voted] = images[best]
    return partners
