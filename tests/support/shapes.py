"""Plain meshes and images as arrays. Meshes are dicts of `Gltf.primitive` keywords, wound to face outwards."""

import numpy as np


def grid_triangles(rows, columns):
    """Two triangles for each cell of a row-major grid; counter-clockwise if rows rise and columns go right."""
    corner = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    return (corner + np.array([0, 1, columns + 1, 0, columns + 1, columns])).reshape(-1, 3)


def sheet(rows=2, columns=2):
    """The unit square in the XY plane, facing +Z, with its image upright."""
    y, x = (axis.ravel() for axis in np.meshgrid(np.linspace(0, 1, rows), np.linspace(0, 1, columns), indexing="ij"))
    return {
        "positions": np.stack([x, y, 0 * x], axis=1),
        "indices": grid_triangles(rows, columns),
        "NORMAL": np.tile([0.0, 0.0, 1.0], (len(x), 1)),
        "TEXCOORD_0": np.stack([x, 1 - y], axis=1),
    }


def tube(length=2.0, radius=0.25, rings=9, sides=8):
    """An open tube up the Y axis from the origin. Each ring has `sides + 1` vertices, for the UV seam."""
    v, u = (axis.ravel() for axis in np.meshgrid(np.linspace(0, 1, rings), np.linspace(0, 1, sides + 1), indexing="ij"))
    normals = np.stack([np.sin(2 * np.pi * u), 0 * u, np.cos(2 * np.pi * u)], axis=1).round(7) + 0.0
    return {
        "positions": normals * radius + np.outer(v, [0, length, 0]),
        "indices": grid_triangles(rings, sides + 1),
        "NORMAL": normals,
        "TEXCOORD_0": np.stack([u, 1 - v], axis=1),
    }


def box(size=(1, 1, 1)):
    """A box about the origin: 24 vertices, with the whole image on each face."""
    face = sheet()
    x, y, z = np.eye(3)
    frames = np.array([(x, y, z), (-x, y, -z), (-z, y, x), (z, y, -x), (x, -z, y), (x, z, -y)])
    return {
        "positions": ((face["positions"] + (-0.5, -0.5, 0.5)) @ frames).reshape(-1, 3) * size + 0.0,
        "indices": np.concatenate([face["indices"] + 4 * side for side in range(6)]),
        "NORMAL": np.repeat(frames[:, 2], 4, axis=0) + 0.0,
        "TEXCOORD_0": np.tile(face["TEXCOORD_0"], (6, 1)),
    }


def checker(size=16, cells=4, colors=((235, 140, 50), (40, 90, 160))):
    """Pixels of a chequerboard whose top left cell is white, so that a flip shows."""
    row, column = np.indices((size, size)) * cells // size
    pixels = np.array(colors, np.uint8)[(row + column) % 2]
    pixels[(row == 0) & (column == 0)] = 255
    return pixels


def ripples(size=16):
    """Pixels of a tangent-space normal map that tilts along both axes."""
    v, u = (np.indices((size, size)) + 0.5) / size
    normals = np.stack([0.6 * np.sin(4 * np.pi * u), 0.4 * np.sin(2 * np.pi * v), np.ones_like(u)], axis=-1)
    return np.rint(127.5 + 127.5 * normals / np.linalg.norm(normals, axis=-1, keepdims=True)).astype(np.uint8)
