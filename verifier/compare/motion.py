"""The distance between every linked pair of vertices, in every test pose.

A skinned position is linear in the palette. So the differences of all links are one sparse matrix times both sides'
palettes, and thousands of poses cost little more than that product.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ...formats.arrays import Array, Bools, Floats, Ints
from .allowance import MAGNITUDE_SLACK, Allowance
from .pairs import Links, Pair
from .sides import Side
from .trials import Batch, Instant

_BLOCK = 512  # Rows measured at once, so that their differences stay in the processor's cache.
_DENSE_COLUMNS = 160  # Up to here a dense product is the faster.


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


def _operator(side: Side, vertices: Ints, points: Floats) -> csr_array:
    """Times a palette laid out by `_columns`, this skins the (n, 4) points."""
    values = side.weights[vertices][:, :, None] * points[:, None, :]
    columns = side.slots[vertices][:, :, None] * 4 + np.arange(4)
    kept = values != 0
    starts = np.append(0, kept.sum(axis=(1, 2)).cumsum())
    return csr_array((values[kept], columns[kept], starts), shape=(len(vertices), 4 * len(side.inverse_binds)))


def _columns(palettes: Floats) -> Floats:
    """(4 × slots, 3 × poses) from (poses, slots, 3, 4)."""
    return palettes.transpose(1, 3, 2, 0).reshape(palettes.shape[1] * 4, -1)


def _padded(points: Floats, last: float) -> Floats:
    return np.column_stack([points, np.full(len(points), last)])


def _compact(block: csr_array) -> tuple[Ints | slice, csr_array]:
    """The columns that a block uses, and the block with those alone, unless they are many."""
    used = np.unique(block.indices)
    return (used, block[:, used]) if len(used) <= _DENSE_COLUMNS else (slice(None), block)


def _distinct_rows(tables: Sequence[Array]) -> tuple[Ints, Ints]:
    """For tables side by side: the first of each distinct row, in rising order, and each row's place among those."""
    columns = [column for table in tables for column in table.T]
    order = np.lexsort(columns[::-1])
    fresh = np.zeros(len(order), bool)
    fresh[:1] = True
    for column in columns:
        fresh[1:] |= column[order[1:]] != column[order[:-1]]
    places = np.empty_like(order)
    places[order] = fresh.cumsum() - 1
    return order[fresh], places


class _Differences:
    """Links that move alike, as the two sides of a seam do, share a row."""

    def __init__(self, links: Links, declared: Floats) -> None:
        ends = (links.source, links.artifact)
        # Sorted by their joints first, the rows of a block share most of their columns.
        traits: list[Array] = [np.sort(links.sides[0].slots[links.source])[:, ::-1], declared[links.source, None]]
        for side, vertices in zip(links.sides, ends, strict=True):
            traits += [side.positions[vertices], side.weights[vertices], side.slots[vertices]]
            morphed = np.take(side.deltas["positions"].any(axis=(0, 2)), vertices)
            traits.append(np.where(morphed, vertices, -1)[:, None])
        firsts, self.row_of_link = _distinct_rows(traits)
        self.declared = declared[links.source[firsts]]
        self._sides, self._ends = links.sides, [vertices[firsts] for vertices in ends]
        self._blocks = [self._block(slice(start, start + _BLOCK)) for start in range(0, len(firsts), _BLOCK)]
        self._morphs: dict[tuple[int, int, int], tuple[Ints, csr_array]] = {}

    def _block(self, rows: slice) -> tuple[Ints | slice, csr_array]:
        before, after = (
            _operator(side, vertices[rows], _padded(side.positions[vertices[rows]], 1))
            for side, vertices in zip(self._sides, self._ends, strict=True)
        )
        return _compact(csr_array(hstack([before, -after], format="csr")))

    def _morph(self, end: int, target: int, start: int) -> tuple[Ints, csr_array]:
        if (end, target, start) not in self._morphs:
            side, vertices = self._sides[end], self._ends[end][start : start + _BLOCK]
            deltas = side.deltas["positions"][target][vertices]
            rows = np.flatnonzero(deltas.any(axis=1))
            operator = _operator(side, vertices[rows], _padded(deltas[rows], 0) * (-1 if end else 1))
            self._morphs[end, target, start] = rows, operator
        return self._morphs[end, target, start]

    def squares(self, palettes: Sequence[Floats], weights: Sequence[Floats]) -> Iterator[tuple[slice, Floats]]:
        """Blocks of rows, with their (rows, poses) squared distances."""
        columns = [_columns(each) for each in palettes]
        both = np.vstack(columns)
        active = [(end, int(target)) for end in range(2) for target in np.flatnonzero(weights[end].any(axis=0))]
        for number, (used, block) in enumerate(self._blocks):
            start = number * _BLOCK
            factor = block if isinstance(used, slice) else block.toarray()  # Kept sparse, at a fifth of the memory.
            gaps = (factor @ both[used]).reshape(block.shape[0], 3, -1)
            for end, target in active:
                rows, operator = self._morph(end, target, start)
                if len(rows):
                    gaps[rows] += (operator @ columns[end]).reshape(len(rows), 3, -1) * weights[end][:, target]
            yield slice(start, start + _BLOCK), np.einsum("nkp,nkp->np", gaps, gaps)


class MotionMeter:
    def __init__(self, pairs: Sequence[Pair], allowance: Allowance, weight_offsets: Ints) -> None:
        self._pairs, self._allowance, self._weight_offsets = pairs, allowance, weight_offsets
        declared = {pair.links: pair.declared for pair in pairs}
        self._differences = {links: _Differences(links, metres) for links, metres in declared.items()}
        self.motions = [Motion(np.zeros(len(pair.links), bool)) for pair in pairs]

    def measure(self, batch: Batch) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            for pair, motion in zip(self._pairs, self.motions, strict=True):
                self._measure(batch, pair, motion)

    def _measure(self, batch: Batch, pair: Pair, motion: Motion) -> None:
        node, differences, (source, artifact) = pair.draw.node, self._differences[pair.links], pair.links.sides
        palettes = source.palettes(batch.source.worlds, node), artifact.palettes(batch.worlds, node)
        weights = (
            batch.source.morph_weights.get(node, batch.morph_weights[:, :0]),
            batch.morph_weights[:, self._weight_offsets[node] : self._weight_offsets[node + 1]],
        )
        magnitudes = source.magnitudes(palettes[0], batch.source.morph_weights.get(node))
        slack = self._allowance.slack + MAGNITUDE_SLACK * np.nan_to_num(magnitudes, nan=np.inf)
        wrong = np.zeros(len(differences.declared), bool)

        def worse(known: Worst, squares: Floats, peaks: Floats, declared: Floats) -> Worst:
            row = int(peaks.argmax())
            if not peaks[row] > known.distance**2:
                return known
            pose = int(squares[row].argmax())
            instant = Instant(batch.trial, int(batch.indices[pose]))
            return Worst(float(np.sqrt(peaks[row])), instant, float(declared[row] + slack[pose]))

        for rows, squares in differences.squares(palettes, weights):
            declared, peaks = differences.declared[rows], squares.max(axis=1)
            if not np.isfinite(peaks).all():  # An overflow is a fault, unless the source overflows too.
                squares = np.where(np.isfinite(squares), squares, np.where(slack < 1e100, 1e200, 0))
                peaks = squares.max(axis=1)
            plain = declared == self._allowance.tolerance
            motion.sound = worse(motion.sound, squares, peaks * plain, declared)
            motion.repaired = worse(motion.repaired, squares, peaks * (~plain & (declared < np.inf)), declared)
            if (peaks > (declared + slack.min()) ** 2).any():
                squares = squares * (squares > (declared[:, None] + slack) ** 2)
                peaks = squares.max(axis=1)
                wrong[rows] = peaks > 0
                motion.fault = worse(motion.fault, squares, peaks, declared)
        if wrong.any():
            motion.wrong |= wrong[differences.row_of_link]
