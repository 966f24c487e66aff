"""Moves the seams between palettes to where fewer joints repeat, by simulated annealing (Kirkpatrick, 1983).

A move takes one repeated joint out of a palette, and hands the needs that follow it to another. Sets of needs are
bits of an int. The generator is seeded and nothing else is inexact, so every machine finds the same palettes.
"""

import numpy as np

from ...formats.arrays import Bools, Ints
from .palettes import holds

_MOVES_PER_JOINT = 400
_MOST_WORK = 4_000_000  # Set operations, each of some 2,000 bits: about a second.
_HEATS = (0.3, 0.2, 0.12, 0.06, 0.02)  # At each stage, the chance that a move may cost one joint more.
_OVERFLOW_COST = 2  # In repeated joints, for each joint past a palette's limit.


def with_better_seams(palettes: Bools, needs: Ints, limit: int) -> Bools:
    """As many palettes or fewer, which hold the same needs with as many joints in all or fewer."""
    count = palettes.shape[1]
    marks = np.zeros((len(needs), count), np.bool_)
    np.put_along_axis(marks, needs, True, axis=1)
    homes = np.array([holds(palette, needs) for palette in palettes]).argmax(axis=0)
    followers = [_bits(column) for column in marks.T]
    near = [[followers[other] for other in np.unique(needs[column]).tolist()] for column in marks.T]
    parts = [_bits(homes == home) for home in range(len(palettes))]
    work = sum(map(len, near)) // count * (1 + len(needs) // 2_000) + 1
    parts = _annealed(parts, followers, near, limit, min(_MOVES_PER_JOINT * count, _MOST_WORK // work))
    return np.array([[bool(own & part) for own in followers] for part in parts if part])


def _annealed(parts: list[int], followers: list[int], near: list[list[int]], limit: int, moves: int) -> list[int]:
    """`followers` are each joint's needs, and `near` those of each of its neighbours, itself included."""
    from random import Random

    chance = Random(0).random
    sizes = [sum(1 for own in followers if own & part) for part in parts]
    best, fewest = parts.copy(), sum(sizes)
    for heat in _HEATS:
        for _ in range(moves // len(_HEATS)):
            joint = int(chance() * len(followers))
            holders = [at for at, part in enumerate(parts) if part & followers[joint]]
            if len(holders) < 2:
                continue
            giver = holders.pop(int(chance() * len(holders)))
            taker = holders[int(chance() * len(holders))]
            moved = parts[giver] & followers[joint]
            left, taken = parts[giver] ^ moved, parts[taker]
            touched = [own for own in near[joint] if own & moved]
            smaller = sizes[giver] - sum(1 for own in touched if not own & left)
            larger = sizes[taker] + sum(1 for own in touched if not own & taken)
            rise = (
                _cost(smaller, limit) + _cost(larger, limit) - _cost(sizes[giver], limit) - _cost(sizes[taker], limit)
            )
            if all(chance() < heat for _ in range(rise)):
                parts[giver], parts[taker], sizes[giver], sizes[taker] = left, taken | moved, smaller, larger
                if sum(sizes) < fewest and max(sizes) <= limit:
                    best, fewest = parts.copy(), sum(sizes)
    return best


def _cost(size: int, limit: int) -> int:
    return size + _OVERFLOW_COST * max(size - limit, 0)


def _bits(marks: Bools) -> int:
    return int.from_bytes(np.packbits(marks).tobytes(), "little")
