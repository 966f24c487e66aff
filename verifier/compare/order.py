"""Blended triangles are seen in the order in which they are drawn, so the artifact must keep the source's."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ...formats.arrays import Ints
from ...formats.findings import Finding, error
from ...formats.model import Model
from ..reference.source import Source
from .allowance import Allowance
from .hints import REPORT
from .matching import Matches
from .pairs import Pair
from .rematching import CANDIDATES, Measure, passing_matches

_CODE = "VERIFY_ORDER"


def check_order(
    source: Source, model: Model, pairs: Sequence[Pair], allowance: Allowance, measure: Measure
) -> Iterator[Finding]:
    """For pairs whose matches have passed. Each part of a split primitive keeps the order of its own triangles."""
    materials = {index for index, each in enumerate(source.surfaces.materials) if each.get("alphaMode") == "BLEND"}
    blended = [pair for pair in pairs if pair.draw.primitive.material in materials]
    for before, pair in pairwise(blended):
        if before.draw.node == pair.draw.node and before.rows.min() > pair.rows.min():
            message = f"this blended primitive is drawn before primitive {before.draw.place}, and not after it"
            yield error(_CODE, pair.draw.pointer, message, REPORT, name=source.mesh_name(pair.draw))

    def part_sizes(pair: Pair) -> Ints:
        return model.geometry.primitives.triangle_counts[model.draws.primitives[pair.rows]]

    distinct = {pair.links: pair for pair in blended}.values()
    doubted = [pair for pair in distinct if _out_of_turn(pair.links.matches, part_sizes(pair))]
    # Triangles that look alike may have been matched across each other, which is no fault of the artifact.
    guesses = [_in_order_or_alike(pair) for pair in doubted]
    for pair, passing in zip(doubted, passing_matches(doubted, guesses, allowance, measure), strict=True):
        if _out_of_turn(passing, part_sizes(pair)):
            count, total = _out_of_turn(pair.links.matches, part_sizes(pair)), part_sizes(pair).sum()
            message = f"{count:,} of {total:,} blended triangles are not drawn in the source's order"
            yield error(_CODE, pair.draw.pointer, message, REPORT, count=count, name=source.mesh_name(pair.draw))


def _in_order_or_alike(pair: Pair) -> Matches:
    source, artifact = pair.links.sides
    if len(pair.rows) == 1 and len(source.triangles) == len(artifact.triangles):
        return pair.matcher.laid_on(np.arange(len(source.triangles)), np.arange(len(source.triangles)))
    return pair.matcher.alternatives(pair.links.matches, CANDIDATES)


def _out_of_turn(matches: Matches, part_sizes: Ints) -> int:
    """How many of the artifact's triangles have no partner at or after the earliest that those before can have."""
    order = np.lexsort((matches.source, matches.artifact))
    firsts = matches.artifact[order].searchsorted(np.arange(part_sizes.sum() + 1)).tolist()
    partners, starts = matches.source[order].tolist(), set(part_sizes.cumsum().tolist())
    count = reached = 0
    for triangle, (first, stop) in enumerate(pairwise(firsts)):
        reached = 0 if triangle in starts else reached
        following = next((partner for partner in partners[first:stop] if partner >= reached), None)
        count += following is None
        reached = following or reached
    return count
