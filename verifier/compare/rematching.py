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

CANDIDATES = 12

Measure = Callable[[Sequence[Pair]], list[Motion]]


def _relinked(pair: Pair, matches: Matches) -> Pair:
    return replace(pair, links=Links(*pair.links.sides, matches))


def passing_matches(
    pairs: Sequence[Pair], guesses: Sequence[Matches], allowance: Allowance, measure: Measure
) -> list[Matches]:
    """Those of each pair's guesses that pass the tests which need no pose, and then the poses."""
    candidates = []
    for pair, matches in zip(pairs, guesses, strict=True):
        links = Links(*pair.links.sides, matches)
        candidates.append(_relinked(pair, matches.take(~links.rows_with(wrong_links(links, allowance)))))
    measured = [each for each in candidates if len(each.links)]
    motions = dict(zip(measured, measure(measured), strict=True)) if measured else {}
    return [
        each.links.matches.take(~each.links.rows_with(motions[each].wrong)) if each in motions else each.links.matches
        for each in candidates
    ]


def _untried(pair: Pair, doubted: Bools) -> Matches:
    known = pair.links.matches.take(doubted)
    others = pair.matcher.alternatives(known, CANDIDATES)
    artifact = pair.links.sides[1]

    def keys(rows: Matches) -> Ints:
        return (rows.source * len(artifact.triangles) + rows.artifact) * len(artifact.positions) + rows.corners[:, 0]

    tried = np.isin(keys(others), keys(known.take(~known.flipped)))
    return others.take(~tried)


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
    doubts = {}
    stored = {links: wrong_links(links, allowance) for links in {pair.links for pair in pairs}}
    for pair, motion in zip(pairs, motions, strict=True):
        if (doubted := pair.links.matches.flipped | pair.links.rows_with(motion.wrong | stored[pair.links])).any():
            doubts[pair] = doubted
    guesses = [_untried(pair, doubted) for pair, doubted in doubts.items()]
    passing = dict(zip(doubts, passing_matches(list(doubts), guesses, allowance, measure), strict=True))
    return [_mended(pair, doubts[pair], passing[pair]) if pair in doubts else pair for pair in pairs]
