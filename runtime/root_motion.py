"""How far a clip that was compiled in place carries its model between two times."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from ..formats.arrays import Floats
from ..formats.root_motion import RootPath


class RootMotion(NamedTuple):
    """A step over the ground, in the frame that the model has before it: first move, then turn on the spot."""

    translation: Floats  # (3,) metres; y is 0.
    turn: float  # Radians about +Y, counting whole turns.

    @property
    def matrix(self) -> Floats:
        """4 × 4. A placement times this is the placement after the step."""
        cosine, sine, (x, y, z) = math.cos(self.turn), math.sin(self.turn), self.translation.tolist()
        return np.array([[cosine, 0, sine, x], [0, 1, 0, y], [-sine, 0, cosine, z], [0, 0, 0, 1]])


class _Step(NamedTuple):
    """The ground is the complex plane, with z real and x imaginary, so that a turn about +Y is a factor."""

    shift: complex = 0j
    turn: float = 0.0

    def then(self, later: "_Step") -> "_Step":
        return _Step(self.shift + cmath.rect(1, self.turn) * later.shift, self.turn + later.turn)

    def undone(self) -> "_Step":
        return _Step(-self.shift * cmath.rect(1, -self.turn), -self.turn)

    def repeated(self, count: float) -> "_Step":
        """The shifts are a geometric series. A negative count goes backwards."""
        half = math.remainder(self.turn, math.tau) / 2
        length = math.sin(count * half) / math.sin(half) if half else count
        return _Step(self.shift * cmath.rect(length, (count - 1) * half), count * self.turn)


def motion_between(path: RootPath | None, duration: float, start: float, end: float, loop: bool) -> RootMotion:
    step = _Step()
    if path is not None:
        laps = 0.0
        if loop and duration > 0:
            (first_lap, start), (last_lap, end) = _wrapped(start, duration), _wrapped(end, duration)
            laps = last_lap - first_lap
        step = _at(path, start).undone().then(_at(path, duration).repeated(laps)).then(_at(path, end))
    return RootMotion(np.array([step.shift.imag, 0, step.shift.real]) + 0.0, step.turn)


def _wrapped(seconds: float, duration: float) -> tuple[float, float]:
    """As the player has it: a time just below a lap's end may round up to it, and is then the next lap's start."""
    lap, rest = divmod(seconds, duration)
    return (lap + 1, 0.0) if rest == duration else (lap, rest)


def _at(path: RootPath, seconds: float) -> _Step:
    x, z, turn = (float(np.interp(seconds, path.times, column)) for column in path[1:])
    return _Step(complex(z, x), turn)
