"""Writes the NORMALS codec."""

import numpy as np

from ...arrays import Array, Floats, Ints
from ...layout import Codec
from .exact import Encoded
from .numbers import Numbers, bit_lengths, fold
from .topology import Layout, Sharing, put_sharing

_ANTIPODE = 4_000.0  # The offset that stands for the direction opposite a pole, to within 0.0005 radians.


def encode_normals(
    layout: Layout, names: Ints, normals: Floats, cells: Ints, signs: Floats, error: float
) -> tuple[Encoded, Floats]:
    """Also returns the normals as they decode, for the stored vertices. `cells` and `signs` are those of POSN."""
    # An offset turns a normal by at most twice its length, and rounding is off by half a diagonal at most.
    step = float(np.float32(error * 0.7))
    numbers = Numbers()
    sharing = put_sharing(numbers, layout, names)
    wanted = normals[sharing.members].astype(np.float64)
    wanted /= np.sqrt(_dot(wanted, wanted))[:, None]
    poles, streams = _surface(layout, sharing, cells)
    trials = [_offsets(each, wanted, step, error) for each in poles]
    by_angle = int(_bits(trials[1]) < _bits(trials[0]))
    offsets = trials[by_angle]
    decoded = _unproject(poles[by_angle], offsets * step)

    count = len(wanted) - len(sharing.sources)
    reflections = decoded[sharing.sources] * signs[sharing.owners[count:]]
    mirrored_offsets = _offsets(reflections, wanted[count:], step, error)
    mirrored = _bits(mirrored_offsets) < _bits(offsets[count:])
    numbers.floats(0, np.array([step]))
    numbers.put(0, [by_angle, mirrored])
    if mirrored:
        decoded[count:] = _unproject(reflections, mirrored_offsets * step)
        numbers.signed(3, mirrored_offsets.T)
        streams, offsets = streams[:count], offsets[:count]
    numbers.each(streams, fold(offsets.T))
    return numbers.encoded(Codec.NORMALS), (decoded + 0.0).astype(np.float32)[sharing.of_vertex[layout.stored]]


def _bits(offsets: Floats) -> int:
    return int(bit_lengths(np.abs(offsets), 32).sum())


def _dot(p: Floats, q: Floats) -> Floats:
    return p[..., 0] * q[..., 0] + p[..., 1] * q[..., 1] + p[..., 2] * q[..., 2]


def _surface(layout: Layout, sharing: Sharing, cells: Ints) -> tuple[list[Floats], Ints]:
    """The groups' normals as the faces give them, weighted by area and by angle; and each group's stream."""
    corners = cells[layout.vertices[layout.corners.T]].astype(np.float64)  # (corner, triangle, axis)
    edges = np.roll(corners, -1, axis=0) - corners
    faces = edges[0][:, [1, 2, 0]] * edges[1][:, [2, 0, 1]] - edges[0][:, [2, 0, 1]] * edges[1][:, [1, 2, 0]]
    areas, squares = np.sqrt(_dot(faces, faces)), _dot(edges, edges)
    lengths = np.sqrt(squares)
    twice_cosines = squares + np.roll(squares, 1, axis=0) - np.roll(squares, -1, axis=0)
    twice_cosines /= np.maximum(lengths * np.roll(lengths, 1, axis=0), 1)
    chords = np.maximum(2 - twice_cosines, 0)
    angles = np.sqrt(chords) * (1 + chords * (0.03 + chords * 0.014))  # The arc over a chord, without trigonometry.
    groups, count = sharing.of_vertex[layout.corners.T].reshape(-1), len(sharing.members)
    poles: list[Floats] = []
    for weights in (np.ones_like(angles), angles / np.maximum(areas, 1)):
        sums: Array = np.stack(
            [np.bincount(groups, (weights * column).reshape(-1), count) for column in faces.T], axis=1
        )
        sums[_dot(sums, sums) == 0] = 0, 0, 1
        poles.append(sums / np.sqrt(_dot(sums, sums))[:, None])
    heights = np.zeros(count)
    np.maximum.at(heights, groups, np.tile(areas / np.maximum(lengths.max(axis=0), 1), 3))
    return poles, np.where(np.bincount(groups) > 2, 12, 4) + bit_lengths(heights, 7)


def _frames(poles: Floats) -> tuple[Floats, Floats]:
    x, y, z = poles.T
    side = 1 - 2.0 * (z < 0)
    bend = -1 / (side + z)
    twist = x * y * bend
    first, second = (1 + side * x * x * bend, side * twist, -side * x), (twist, side + y * y * bend, -y)
    return np.stack(first, axis=1), np.stack(second, axis=1)


def _offsets(poles: Floats, wanted: Floats, step: float, error: float) -> Floats:
    """(n, 2) whole steps; none where the pole itself is near enough."""
    first, second = _frames(poles)
    heights = 1 + _dot(poles, wanted)
    offsets = np.stack([_dot(first, wanted), _dot(second, wanted)], axis=1) / np.maximum(heights, 1e-9)[:, None]
    offsets[heights < 2 / _ANTIPODE**2] = _ANTIPODE, 0
    offsets[_dot(poles - wanted, poles - wanted) < (0.99 * error) ** 2] = 0
    steps: Floats = np.rint(offsets / step)
    return steps


def _unproject(poles: Floats, offsets: Floats) -> Floats:
    first, second = _frames(poles)
    u, v = offsets[:, :1], offsets[:, 1:]
    radii = u * u + v * v
    turned: Floats = (first * (2 * u) + second * (2 * v) + poles * (1 - radii)) / (1 + radii)
    return turned
