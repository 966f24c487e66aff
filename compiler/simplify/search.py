"""Finds the least distance at which a model has few enough triangles."""

import math
from collections.abc import Callable

from ...formats.model import Level
from . import Simplifier

_FIRST, _LEAST, FURTHEST = 0.005, 1e-6, 0.1  # Of the model's size.
_TRIES = 10
_LONGEST_STEP = 8
_CLOSE = 0.98  # Of the triangles that are allowed, or of the distance that is known to do.
_NEAR_FEWEST = 1.1  # Where the wish cannot be met, the last tenth is not worth the distance that it takes.


def level_within(simplifier: Simplifier, size: float, most: int, count_of: Callable[[Level], int]) -> Level:
    """It has more than `most` triangles only if no distance up to FURTHEST gets it there."""
    level = _search(simplifier, size, most, count_of)
    if (fewest := count_of(level)) > most:
        return _search(simplifier, size, int(fewest * _NEAR_FEWEST), count_of)
    return level


def _search(simplifier: Simplifier, size: float, most: int, count_of: Callable[[Level], int]) -> Level:
    share, too_small, enough, best = _FIRST, 0.0, math.inf, None
    for turn in range(1, _TRIES + 1):
        (level,) = simplifier.levels([share * size])
        ratio = count_of(level) / most
        if ratio <= 1:
            best, enough = level, share
        else:
            too_small = share
        if _CLOSE <= ratio <= 1 or too_small >= min(_CLOSE * enough, FURTHEST) or enough <= _LEAST:
            break
        # The count falls about as the distance to the power 0.8. Far from that, each step is bolder than the last.
        step = ratio / (1 + _CLOSE) * 2
        step *= math.sqrt(math.sqrt(step)) * (step if turn > 2 else 1)
        share = min(max(share * min(max(step, 1 / _LONGEST_STEP), _LONGEST_STEP), _LEAST), FURTHEST)
        if best is None and turn >= _TRIES // 2:
            share = FURTHEST
        elif not too_small < share < enough or (turn >= _TRIES // 2 and too_small):
            share = math.sqrt(too_small * enough)
    return best or level
