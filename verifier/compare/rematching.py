"""A second opinion on failed matches.

Under a tolerance, a triangle can look more like its neighbour than like its true partner. So before a match counts
as a fault, other likely partners are put through the same tests, and one that passes them all takes its place.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...formats.arrays import Bools, Ints
from .allowance import Allowance
from .attributes import wrong_links
from .matching import Matches, join
from .motion import Motion
from .pairs import Links, Pair

_CANDIDATES = 12

Measure = Callable[[Sequence[Pair]], list[Motion]]


def _relinked(pair: Pair, matches: Matches) -> Pair:
    return replace(pair, links=Links(*pair.links.sides, matches))


def _candidates(pair: Pair, doubted: Bools, allowance: Allowance) -> Pair:
    """The alternatives that pass the tests which need no pose."""
    known = pair.links.matches.take(doubted)
    others = pair.matcher.alternatives(known, _CANDIDATES)
    artifact = pair.links.sides[1]

    def keys(rows: Matches) -> Ints:
        return (rows.source * len(artifact.triangles) + rows.artifact) * len(artifact.positions) + rows.corners[:, 0]

    tried = np.isin(keys(others), keys(known.take(~known.flipped)))
    links = Links(*pair.links.sides, others.take(~tried))
    return _relinked(pair, links.matches.take(~links.rows_with(wrong_links(links, allowance))))


def _mended(pair: Pair, doubted: Bools, passing: Matches) -> Pair:
    """Drop each doubted match whose two triangles both have a partner that passes."""
    matches = pair.links.matches
    kept = matches.take(~doubted)
    for column in ("source", "artifact"):
        needed = passing.take(~np.isin(getattr(passing, column), getattr(kept, column)))
        kept = join(kept, needed.take(np.unique(getattr(needed, column), return_index=True)[1]))
    covered = np.isin(matches.source, kept.source) | ~pair.matcher.has_area[matches.source]
    covered &= np.isin(matches.artifact, kept.artifact)
    return _relinked(pair, join(kept, matches.take(~covered))) if (doubted & covered).any() else pair


def rematch(pairs: list[Pair], motions: list[Motion], allowance: Allowance, measure: Measure) -> list[Pair]:
    """The pairs, each the same object unless better matches were found for it."""
    doubts, candidates = {}, {}
    stored = {links: wrong_links(links, allowance) for links in {pair.links for pair in pairs}}
    for number, (pair, motion) in enumerate(zip(pairs, motions, strict=True)):
        doubts[number] = pair.links.matches.flipped | pair.links.rows_with(motion.wrong | stored[pair.links])
        if doubts[number].any():
            candidates[number] = _candidates(pair, doubts[number], allowance)
    measured = {number: candidate for number, candidate in candidates.items() if len(candidate.links)}
    wrong = dict(zip(measured, measure(list(measured.values())), strict=True)) if measured else {}
    pairs = list(pairs)
    for number, candidate in candidates.items():
        passing = candidate.links.matches
        if number in wrong:
            passing = passing.take(~candidate.links.rows_with(wrong[number].wrong))
        pairs[number] = _mended(pairs[number], doubts[number], passing)
    return pairs
