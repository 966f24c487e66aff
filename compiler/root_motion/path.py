"""Finds the root joint of a clip, and the path that it takes over the ground."""

import numpy as np

from ...formats.arrays import Floats, Ints
from ...formats.root_motion import RootPath
from ..angles import angle_of, cosine_and_sine
from ..curves import linear
from ..vectors import dot, normalized
from .take import Take, refined

_LEAST_TRAVEL = 1e-3  # Of the skeleton's extent.
_LEAST_TURN = 1e-3  # Radians.
_FOLLOWED = 1e-4  # Of the extent, and in radians. What the path misses stays in the joint, so nothing is lost.
_UPRIGHT = 0.5  # 1 + the cosine of 120°. A joint that has tipped further has no heading to speak of.


def find_path(take: Take, shifted: Ints, turned: Ints) -> RootPath | None:
    """The first of `shifted` that travels gives the place, and the first of `turned` that turns gives the heading."""
    times = np.union1d(take.key_times, (take.key_times[1:] + take.key_times[:-1]) / 2)
    ranges = np.ptp(take.worlds(times, shifted)[:, :, ::2, 3], axis=0).max(axis=1)
    travelling = shifted[ranges > _LEAST_TRAVEL * take.extent][:1]
    turns = [np.ptp(_headings(take, times, node)) for node in turned.tolist()]
    turning = turned[np.array(turns) > _LEAST_TURN][:1]
    if not (len(travelling) or len(turning)):
        return None
    pivot = travelling if len(travelling) else turning
    reach = _FOLLOWED * (take.extent or float(ranges.max(initial=0)) or 1.0)

    def curve(seconds: Floats) -> Floats:
        x, z = take.worlds(seconds, pivot)[:, 0, ::2, 3].T
        radians = _headings(take, seconds, int(turning[0])) if len(turning) else np.zeros(len(seconds))
        cosine, sine = cosine_and_sine(radians)
        # The path carries the joint's first place to its present one.
        return np.column_stack([x - (cosine * x[0] + sine * z[0]), z - (cosine * z[0] - sine * x[0]), radians])

    def excess(true: Floats, blended: Floats) -> Floats:
        shares: Floats = (np.abs(true - blended) / [reach, reach, 10 * _FOLLOWED]).max(axis=1)
        return shares

    times, keys = refined(take.key_times, curve, excess)
    return RootPath(*(column.astype(np.float32) + np.float32(0) for column in (times, *keys.T)))


def _headings(take: Take, seconds: Floats, node: int) -> Floats:
    """Radians about +Y by which the node has turned since the first of the times, counting whole turns."""
    axes = normalized(take.worlds(seconds, np.array([node]))[:, 0, :, :3].swapaxes(1, 2))
    x, z = axes[:, :, 0], axes[:, :, 2]
    cosines, sines = dot(x, x[:1]) + dot(z, z[:1]), dot(x, z[:1]) - dot(z, x[:1])
    upright = cosines * cosines + sines * sines > _UPRIGHT * _UPRIGHT
    upright[0] = True
    radians = angle_of(cosines[upright], sines[upright])
    whole_turns = np.rint(np.diff(radians, prepend=0) / (2 * np.pi)).cumsum()
    return linear(seconds, seconds[upright], radians - 2 * np.pi * whole_turns)
