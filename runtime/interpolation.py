"""The value of lanes between their keys, as glTF defines it, and a bound on how fast that value changes."""

import numpy as np

from ..formats.arrays import Floats, Ints
from ..formats.model import Interpolation, TrackPath
from .tracks import Lanes, Segments, unit

_LARGEST_COSINE = 1 - 1e-12  # Above this SLERP and NLERP agree to rounding, and the sines would vanish.
_SHORTEST_QUATERNION = 1e-12  # A cubic can pass through zero, where it has no direction.


def blend_rotations(first: Floats, second: Floats, fractions: Floats | float, *, slerp: bool) -> Floats:
    """Shortest-path NLERP of (4, ...) unit quaternions; with `slerp`, at a constant angular speed."""
    cosines = np.einsum("i...,i...->...", first, second)
    if slerp:
        angles = np.arccos(np.minimum(np.abs(cosines), _LARGEST_COSINE))
        covered = fractions * angles
        near, far = np.sin(angles - covered), np.sin(covered)
    else:
        near, far = 1 - fractions, fractions
    return unit(first * near + second * np.copysign(far, cosines))


def lengths(values: Floats) -> Floats:
    norms: Floats = np.sqrt(np.einsum("i...,i...->...", values, values))
    return norms


def interpolate(values: Floats, lanes: Lanes, segments: Segments, *, slerp: bool) -> Floats:
    """(components, times, lanes). Rotations have unit length."""
    is_rotation = lanes.path == TrackPath.ROTATION
    if lanes.interpolation == Interpolation.STEP:
        held = values.take(_rows(lanes, segments.keys), 1)
        return unit(held) if is_rotation else held
    s = segments.fractions.take(lanes.clocks, 1)
    if lanes.interpolation == Interpolation.LINEAR:
        first, second = _ends(values, lanes, segments)
        return blend_rotations(first, second, s, slerp=slerp) if is_rotation else first + (second - first) * s
    a, b, c, d = _cubic(values, lanes, segments)
    curve = a + s * (b + s * (c + s * d))
    return unit(np.where(lengths(curve) > _SHORTEST_QUATERNION, curve, a)) if is_rotation else curve


def drift(values: Floats, lanes: Lanes, segments: Segments, reach: Floats) -> Floats:
    """(times, lanes): the furthest that each lane gets from its present value within `reach` seconds either way.

    `reach` is (times, clocks), and must not cross a key. For a rotation the distance is that of a turned unit vector.
    """
    r = (reach * (segments.next_keys - segments.keys) / segments.spans).take(lanes.clocks, 1)
    is_rotation = lanes.path == TrackPath.ROTATION
    if lanes.interpolation == Interpolation.STEP:
        return np.zeros_like(r)
    if lanes.interpolation == Interpolation.LINEAR:
        first, second = _ends(values, lanes, segments)
        if not is_rotation:
            return lengths(second - first) * r
        chords = np.minimum(lengths(second - first), lengths(second + first))
        # NLERP is fastest half way, where its blend is shortest; SLERP's steady speed is below that.
        speeds: Floats = chords / np.sqrt(1 - chords * chords / 4)
        return np.minimum(2 * speeds * r, 2)
    a, b, c, d = _cubic(values, lanes, segments)
    s = segments.fractions.take(lanes.clocks, 1)
    # The Taylor series of a cubic ends here, so the bound is exact.
    moved = r * (lengths(b + s * (2 * c + 3 * s * d)) + r * (lengths(c + 3 * s * d) + r * lengths(d)))
    if not is_rotation:
        return moved
    present = lengths(a + s * (b + s * (c + s * d)))
    return np.where(present - moved > _SHORTEST_QUATERNION, 2 * moved / np.maximum(present, _SHORTEST_QUATERNION), 2)


def _rows(lanes: Lanes, steps: Ints) -> Ints:
    steps = steps.take(lanes.clocks, 1)
    return lanes.rows + (steps * lanes.strides if lanes.path == TrackPath.WEIGHTS else steps)


def _ends(values: Floats, lanes: Lanes, segments: Segments) -> tuple[Floats, Floats]:
    return values.take(_rows(lanes, segments.keys), 1), values.take(_rows(lanes, segments.next_keys), 1)


def _cubic(values: Floats, lanes: Lanes, segments: Segments) -> tuple[Floats, Floats, Floats, Floats]:
    """The Hermite segment as a + bs + cs² + ds³. A key's rows are its in-tangent, value and out-tangent."""
    here, there = _rows(lanes, 3 * segments.keys + 1), _rows(lanes, 3 * segments.next_keys + 1)
    spans = segments.spans.take(lanes.clocks, 1)
    start = values.take(here, 1)
    change = values.take(there, 1) - start
    leaving, arriving = values.take(here + lanes.strides, 1) * spans, values.take(there - lanes.strides, 1) * spans
    return start, leaving, 3 * change - 2 * leaving - arriving, leaving + arriving - 2 * change
