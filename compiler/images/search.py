"""Finds an encoder's lowest setting that passes, in few tries."""

import math
from collections.abc import Callable
from typing import NamedTuple

from .judge import Verdict

BEST = 100

_AIM = 0.992  # A strain.
_CLOSE = 0.98  # A strain from which a lower setting would gain under 2% of the bytes.
_SLOPE = 0.115  # The usual rise in strain for a unit of `_coarseness`.


class Attempt(NamedTuple):
    data: bytes
    codec: str
    verdict: Verdict


def smallest(*attempts: Attempt | None) -> Attempt | None:
    """Of those that pass. The earlier wins a tie."""
    return min(
        (each for each in attempts if each and each.verdict.passes), key=lambda each: len(each.data), default=None
    )


def lowest_passing(
    attempt: Callable[[int], Attempt], known: dict[int, Attempt], *, tries: int, ceiling: float = math.inf
) -> Attempt | None:
    """Settings go from 0 to BEST, and one at least is `known`. Gives up where a failure takes `ceiling` bytes."""
    tried = dict(known)
    for left in reversed(range(tries)):
        above = min((setting for setting, each in tried.items() if each.verdict.passes), default=BEST + 1)
        below = max((setting for setting in tried if setting < above), default=-1)
        if above in tried and tried[above].verdict.strain >= _CLOSE:
            break
        if below in tried and len(tried[below].data) >= ceiling:
            break
        if above - below > 1:
            is_last_chance = not left and above > BEST
            setting = BEST if is_last_chance else min(max(_guess(tried, below, above), below + 1), above - 1)
        else:  # Strain that jumps between neighbours is erratic, and may dip again further down.
            setting = max(set(range(below)).difference(tried), default=-1)
            if setting < 0 or above > BEST:
                break
        tried[setting] = attempt(setting)
    return smallest(*tried.values())


def _coarseness(setting: int) -> float:
    """Strain is nearly linear in this."""
    return math.sqrt(BEST + 1 - setting)


def _guess(tried: dict[int, Attempt], below: int, above: int) -> int:
    """By the secant through the bracket's ends, or else through the two tries nearest to its one end."""
    end = below if below in tried else above
    nearest = [below, above] if below in tried and above in tried else sorted(tried, key=lambda at: abs(at - end))[:2]
    (x, strain), *others = [(_coarseness(setting), tried[setting].verdict.strain) for setting in nearest]
    slope = max((others[0][1] - strain) / (others[0][0] - x), _SLOPE / 4) if others else _SLOPE * strain
    wanted = max(x + (_AIM - strain) / max(slope, _SLOPE / 4), 0)
    return round(BEST + 1 - wanted * wanted)
