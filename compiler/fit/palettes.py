"""Chooses palettes of joints, so that the joints of every triangle are together in one of them.

Triangles come as *needs*: (n, width) joints, padded by repeating one. Two joints are neighbours if a need has both.
A palette grows by *closing* joints: taking in all their neighbours, so that no later palette needs them. Closing the
cheapest first follows a limb to its end, and the cut is made where the fewest joints are left open, since those are
repeated. (This is the frontier rule of Sloan's ordering for sparse matrices, 1986.) Joint sets are bits of an int.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ...formats.arrays import Bools, Ints

_SEEDS = 4
_PIECES = 4  # To a palette, on average, before the search for narrow cuts gives up.

# From a palette's size, its closed joints, the joints that are still needed and the limit. Lower is better.
_Rank = Callable[[int, int, int, int], tuple[float, ...]]


def palette_choices(needs: Ints, joint_count: int, limit: int, most: int) -> Iterator[Bools]:
    """Ways to cover the needs with at most `most` palettes, each as (palettes, joints)."""
    fewest = -(-np.count_nonzero(np.bincount(needs.ravel())) // limit)
    for grow in (partial(_narrow_palette, _by_palettes), _full_palette, partial(_narrow_palette, _by_waist)):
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


def _by_palettes(size: int, closed: int, needed: int, limit: int) -> tuple[float, ...]:
    """Few joints left open, without making more palettes necessary."""
    left, repeated = needed - closed, size - closed
    return 1 + max(0, -(-(left - limit) // max(limit - repeated, 1))), repeated, left


def _by_waist(size: int, closed: int, needed: int, limit: int) -> tuple[float, ...]:
    """Few joints left open for each one closed: a whole limb, which can then share a palette with others."""
    return (size - closed) / closed, -closed


def _narrow_palette(rank: _Rank, needs: Ints, count: int, limit: int) -> Bools:
    """The palette of the best rank among those that grow from a few ends of the mesh."""
    neighbours = _neighbours(needs, count)
    by_degree = sorted((mask.bit_count(), joint) for joint, mask in enumerate(neighbours) if mask)
    order = [joint for _, joint in by_degree]
    ranked, seen, seeds = [], 0, 0
    for seed in order:
        # A seed that an earlier growth reached would mostly repeat it.
        if seen >> seed & 1:
            continue
        for palette, size, closed in _growth(neighbours, order, seed, limit):
            ranked.append((rank(size, closed, len(order), limit), palette))
            seen |= palette
        if (seeds := seeds + 1) == _SEEDS:
            break
    if not ranked:
        return _full_palette(needs, count, limit)
    bits = np.frombuffer(min(ranked)[1].to_bytes(count // 8 + 1, "little"), np.uint8)
    return np.unpackbits(bits, count=count, bitorder="little").astype(np.bool_)


def _growth(neighbours: list[int], order: list[int], seed: int, limit: int) -> Iterator[tuple[int, int, int]]:
    """Yield the palette, its size and how many of its joints are closed, as it grows from a seed."""
    palette, closed, frontier = 0, 0, [seed]
    while True:
        outside = ~palette
        costs = [(neighbours[joint] & outside).bit_count() for joint in frontier]
        closed += costs.count(0)
        if palette:
            yield palette, palette.bit_count(), closed
        frontier, costs = [joint for joint, cost in zip(frontier, costs, strict=True) if cost], [c for c in costs if c]
        if frontier:
            joint = frontier[costs.index(min(costs))]
        else:  # A separate piece of the mesh is complete.
            joint = next(joint for joint in order if outside >> joint & 1)
        added = neighbours[joint] & outside
        if (palette | added).bit_count() > limit:
            return
        if not palette:
            frontier = []
        palette |= added
        while added:
            frontier.append((added & -added).bit_length() - 1)
            added &= added - 1


def _neighbours(needs: Ints, count: int) -> list[int]:
    together = np.zeros(count * count, np.bool_)
    for column in needs.T:
        together[needs + (column * count)[:, None]] = True
    rows = np.packbits(together.reshape(count, count), axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in rows]


def _full_palette(needs: Ints, count: int, limit: int) -> Bools:
    """Fill a palette with whichever need adds the fewest joints. This works however tangled the weights are."""
    ordered = np.sort(needs, axis=1)
    distinct = np.diff(ordered, axis=1, prepend=-1) != 0
    joints, owners = ordered[distinct], np.nonzero(distinct)[0]
    by_joint = joints.argsort(kind="stable")
    starts, owners = joints[by_joint].searchsorted(np.arange(count + 1)), owners[by_joint]
    sizes = distinct.sum(axis=1)
    missing, palette, room = sizes.copy(), np.zeros(count, np.bool_), limit
    while True:
        # Needs that touch the palette come first, so that it stays in one piece.
        costs = np.where((missing > 0) & (missing <= room), missing + limit * (missing == sizes), 3 * limit)
        need = costs.argmin()
        if costs[need] == 3 * limit:
            return palette
        for joint in set(needs[need][~palette[needs[need]]].tolist()):
            palette[joint], room = True, room - 1
            missing[owners[starts[joint] : starts[joint + 1]]] -= 1
