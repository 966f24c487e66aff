"""The distance between every linked pair of vertices, in every test pose."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...native.verifier.link_gaps import Gap, LinkEnds, linked, widest_gaps
from .allowance import MAGNITUDE_SLACK, Allowance
from .pairs import Links, Pair
from .sides import Side
from .trials import Batch, Instant


class Worst(NamedTuple):
    distance: float = 0.0  # Metres.
    instant: Instant | None = None
    allowed: float = 0.0


@dataclass
class Motion:
    """What the poses so far have shown about one pair."""

    wrong: Bools  # For each link: whether it was ever beyond its allowance.
    fault: Worst = field(default_factory=Worst)  # The worst of those.
    sound: Worst = field(default_factory=Worst)  # The worst without a repair's allowance, right or wrong.
    repaired: Worst = field(default_factory=Worst)


def _alike(side: Side, vertices: Ints, others: Ints) -> Bools:
    """Whether each vertex is sure to move as the other does."""
    alike = np.ones(len(vertices), bool)
    for table in (side.positions, side.slots, side.weights):
        alike &= (table[vertices] == table[others]).all(axis=1)
    alike &= ~side.morphed[vertices] & ~side.morphed[others]
    alike[vertices == others] = True
    return alike


def _leaders(links: Links, declared: Floats) -> Ints:
    """For each link, one that moves as it does, as the two sides of a seam do. Most lead themselves."""
    source, artifact = links.sides
    order = np.lexsort(source.positions[links.source].T)
    in_order = source.positions[links.source[order]]
    places = np.flatnonzero((in_order[1:] == in_order[:-1]).all(axis=1)) + 1  # Those that lie on the link before.
    later, earlier = order[places], order[places - 1]
    alike = declared[links.source[later]] == declared[links.source[earlier]]
    alike &= _alike(source, links.source[later], links.source[earlier])
    alike &= _alike(artifact, links.artifact[later], links.artifact[earlier])
    starts = np.arange(len(order))
    starts[places[alike]] = 0
    leaders = np.empty_like(order)
    leaders[order] = order[np.maximum.accumulate(starts)]
    return leaders


def _ends(side: Side, vertices: Ints) -> LinkEnds:
    deltas = side.deltas["positions"]
    moving = deltas if side.morphed.any() else None
    entries = len(side.inverse_binds)
    return LinkEnds(vertices, side.positions, side.slots, side.weights, entries, len(deltas), moving, side.movers)


class _Rows:
    """The links that are measured: one for all that move alike."""

    def __init__(self, links: Links, declared: Floats, tolerance: float) -> None:
        leaders = _leaders(links, declared)
        measured = np.flatnonzero(leaders == np.arange(len(links)))
        # Neighbours in the artifact's order are near each other, so they share joints and stand still together.
        measured = measured[np.argsort(links.artifact[measured], kind="stable")]
        rows = np.empty_like(leaders)
        rows[measured] = np.arange(len(measured))
        self.row_of_link = rows[leaders]
        self.declared = declared[links.source[measured]]
        source, artifact = links.sides
        ends = _ends(source, links.source[measured]), _ends(artifact, links.artifact[measured])
        self.linked = linked(*ends, self.declared, tolerance)


class MotionMeter:
    def __init__(self, pairs: Sequence[Pair], allowance: Allowance, weight_offsets: Ints) -> None:
        self._pairs, self._allowance, self._weight_offsets = pairs, allowance, weight_offsets
        declared = {pair.links: pair.declared for pair in pairs}
        self._rows = {links: _Rows(links, metres, allowance.tolerance) for links, metres in declared.items()}
        self.motions = [Motion(np.zeros(len(pair.links), bool)) for pair in pairs]

    def measure(self, batch: Batch) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            for pair, motion in zip(self._pairs, self.motions, strict=True):
                self._measure(batch, pair, motion)

    def _measure(self, batch: Batch, pair: Pair, motion: Motion) -> None:
        node, rows, (source, artifact) = pair.draw.node, self._rows[pair.links], pair.links.sides
        palettes = source.palettes(batch.source.worlds, node), artifact.palettes(batch.worlds, node)
        weights = (
            batch.source.morph_weights.get(node, batch.morph_weights[:, :0]),
            batch.morph_weights[:, self._weight_offsets[node] : self._weight_offsets[node + 1]],
        )
        magnitudes = source.magnitudes(palettes[0], batch.source.morph_weights.get(node))
        slack = self._allowance.slack + MAGNITUDE_SLACK * np.nan_to_num(magnitudes, nan=np.inf)

        def worse(known: Worst, gap: Gap) -> Worst:
            if gap.distance <= known.distance:
                return known
            instant = Instant(batch.trial, int(batch.indices[gap.pose]))
            return Worst(gap.distance, instant, float(rows.declared[gap.link] + slack[gap.pose]))

        wrong = np.zeros(len(rows.declared), bool)
        sound, repaired, fault = widest_gaps(wrong, rows.linked, palettes, weights, slack)
        motion.sound = worse(motion.sound, sound)
        motion.repaired = worse(motion.repaired, repaired)
        motion.fault = worse(motion.fault, fault)
        if fault.distance:
            motion.wrong |= wrong[rows.row_of_link]
