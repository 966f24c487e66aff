"""The NORMALS codec: each normal as a small turn away from that of the faces around it."""

import numpy as np

from ...arrays import Floats, Ints
from .grids import Grid
from .numbers import Numbers, magnitude, unfold
from .topology import Groups, Topology


def decode_normals(numbers: Numbers, topology: Topology, groups: Groups, positions: Grid) -> Floats:
    """(3, groups)."""
    step = float(numbers.floats(0, 1)[0])
    by_angle, mirrored = numbers.take(0, 2).tolist()
    count = groups.originals if mirrored else len(groups.owners)
    guesses, streams = _face_normals(topology, groups, positions.cells, by_angle)
    normals = _turned(guesses[:, :count], unfold(numbers.each(np.tile(streams[:count], (2, 1)))) * step)
    if not mirrored:
        return normals
    images = normals.take(groups.sources, 1) * positions.signs.take(groups.owners[count:], 1)
    offsets = numbers.signed(3, 2 * len(groups.sources)).reshape(2, -1) * step
    return np.concatenate([normals, _turned(images, offsets)], axis=1)


def _face_normals(topology: Topology, groups: Groups, cells: Floats, by_angle: int) -> tuple[Floats, Ints]:
    """The unit sum of the faces at each group's corners, and the stream of its residual."""
    corners = cells.take(topology.points.of_vertex.take(topology.corners.T), 1)  # (axis, corner, triangle)
    x, y, z = corners.take([1, 2, 0], 1) - corners
    faces = np.array([y[0] * z[1] - z[0] * y[1], z[0] * x[1] - x[0] * z[1], x[0] * y[1] - y[0] * x[1]])
    areas = np.sqrt(faces[0] * faces[0] + faces[1] * faces[1] + faces[2] * faces[2])
    squares = x * x + y * y + z * z
    lengths = np.sqrt(squares)
    weights = np.ones_like(lengths)
    if by_angle:
        before = [2, 0, 1]
        chords = 2 - (squares + squares[before] - squares[[1, 2, 0]]) / np.maximum(lengths * lengths[before], 1)
        chords = np.maximum(chords, 0)
        weights = np.sqrt(chords) * (1 + chords * (0.03 + chords * 0.014)) / np.maximum(areas, 1)
    count, members = len(groups.owners), groups.of_vertex.take(topology.corners.T).reshape(-1)
    sx, sy, sz = (np.bincount(members, (weights * row).reshape(-1), count) for row in faces)
    length = np.sqrt(sx * sx + sy * sy + sz * sz)
    units = np.where(length > 0, np.array([sx, sy, sz]) / length, np.array([[0.0], [0.0], [1.0]]))
    heights = np.zeros(count)
    np.maximum.at(heights, members, np.tile(areas / np.maximum(lengths.max(axis=0), 1), 3))
    return units, 4 + magnitude(heights, 7) + 8 * (np.bincount(members, minlength=count) > 2)


def _turned(poles: Floats, offsets: Floats) -> Floats:
    """The inverse stereographic projection about each pole, in the frame of Duff et al. (JCGT 6:1, 2017)."""
    (x, y, z), (u, v) = poles, offsets
    sign = np.where(z < 0, -1.0, 1.0)
    a = -1 / (sign + z)
    b = x * y * a
    across, along = np.array([1 + sign * x * x * a, sign * b, -sign * x]), np.array([b, sign + y * y * a, -y])
    square = u * u + v * v
    turned: Floats = (across * (2 * u) + along * (2 * v) + poles * (1 - square)) / (1 + square)
    return turned
