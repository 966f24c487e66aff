"""Chooses palettes of joints, so that the joints of every triangle are together in one of them.

Triangles come as *needs*: (n, 12) joints, padded by repeating one. Two joints are neighbours if a need has both.
A palette grows by *closing* joints: taking in all their neighbours, so that no later palette needs them. Closing the
cheapest first follows a limb to its end, and the cut is made where the fewest joints are left open, since those are
repeated.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ...formats.arrays import Array, Bools, Ints
from ...native.fit.full_palette import full_palette
from ...native.fit.palette_growth import palette_growth

_SEEDS = 4
_PIECES = 4  # To a palette, on average, before the search for narrow cuts gives up.

# From the sizes of palettes, their closed joints, the joints that are still needed and the limit, to keys for sorting
# them, the weightiest first. Lower is better.
_Rank = Callable[[Ints, Ints, int, int], tuple[Array, ...]]


def palette_choices(needs: Ints, joint_count: int, limit: int, most: int) -> Iterator[Bools]:
    """Ways to cover the needs with at most `most` palettes, each as (palettes, joints)."""
    fewest = -(-np.count_nonzero(np.bincount(needs.ravel())) // limit)
    for grow in (partial(_narrow_palette, _by_palettes), full_palette, partial(_narrow_palette, _by_waist)):
        pieces = _cover(needs, joint_count, limit, most, grow)
        palettes = pack_whole(pieces, limit) if pieces is not None and len(pieces) > fewest else pieces
        if palettes is not None and len(palettes) <= most:
            yield palettes
            if len(palettes) == fewest <= 2:  # With one cut, there is little left to choose.
                return


def holds(palette: Bools, needs: Ints) -> Bools:
    return np.asarray(palette.take(needs.T).all(axis=0))


def pack_whole(uses: Bools, limit: int) -> Bools | None:
    """Palettes that each hold whole rows of (rows, joints), or None if a row is too large."""
    sizes = uses.sum(axis=1)
    if sizes.max() > limit:
        return None
    palettes = np.zeros((0, uses.shape[1]), np.bool_)
    for row in uses[np.argsort(-sizes, kind="stable")]:
        added = np.where((palettes | row).sum(axis=1) <= limit, (row & ~palettes).sum(axis=1), limit + 1)
        if added.min(initial=limit + 1) > limit:
            palettes = np.vstack([palettes, row])
        else:
            palettes[added.argmin()] |= row
    return palettes


def _cover(needs: Ints, count: int, limit: int, most: int, grow: Callable[[Ints, int, int], Bools]) -> Bools | None:
    """Pieces that hold all the needs, or None once they have more joints than `most` palettes could take."""
    palettes: list[Bools] = []
    while len(needs):
        if len(palettes) == _PIECES * most or np.count_nonzero(palettes) > (most - 1) * limit:
            return None
        palette = np.bincount(needs.ravel(), minlength=count) > 0
        if np.count_nonzero(palette) > limit:
            palette = grow(needs, count, limit)
        palettes.append(palette)
        needs = needs[~holds(palette, needs)]
    return np.array(palettes)


def _by_palettes(size: Ints, closed: Ints, needed: int, limit: int) -> tuple[Array, ...]:
    """Few joints left open, without making more palettes necessary."""
    left, repeated = needed - closed, size - closed
    return 1 + np.maximum(0, -(-(left - limit) // np.maximum(limit - repeated, 1))), repeated, left


def _by_waist(size: Ints, closed: Ints, needed: int, limit: int) -> tuple[Array, ...]:
    """Few joints left open for each one closed: a whole limb, which can then share a palette with others."""
    return (size - closed) / closed, -closed


def _narrow_palette(rank: _Rank, needs: Ints, count: int, limit: int) -> Bools:
    """The palette of the best rank among those that grow from a few ends of the mesh."""
    grown, closed = palette_growth(needs, count, limit, _SEEDS)
    seeds, sizes = np.nonzero(closed)
    if not len(seeds):
        return full_palette(needs, count, limit)
    needed = int(np.count_nonzero(np.bincount(needs.ravel())))
    best = np.arange(len(seeds))
    for key in rank(sizes, closed[seeds, sizes].astype(np.intp), needed, limit):
        best = best[key[best] == key[best].min()]
    palettes = [np.bincount(grown[seeds[at], : sizes[at]], minlength=count) > 0 for at in best.tolist()]
    return min(palettes, key=lambda palette: palette[::-1].tobytes())  # Of equals, the one without the highest joint.
