"""Seeded meshes that are hard to encode: mirror images, seams, fans, and triangles that repeat or collapse."""

import numpy as np

from rigc.formats.writer.codecs.topology import HalfMesh, encode_mesh

POINTS = 60  # In each half of a primitive. The first few lie on the mirror plane.
SPLITS = 3  # Vertices of a point, of which not all are used.


def tangle(seed, primitives=3):
    """The last primitive has no images. Vertex `v` belongs to point `v // SPLITS`."""
    random, parts, mirrored, images = np.random.default_rng(seed), [], [], []
    twins = np.where(np.arange(POINTS) < 6, np.arange(POINTS), np.arange(POINTS) + POINTS)
    twins[[6, 7]] = 7, 6
    for primitive in range(primitives):
        strip = np.array([[k, k + 1, k + 2] if k % 2 else [k + 1, k, k + 2] for k in range(POINTS - 12)])
        fan = np.array([[9, k, k + 1] for k in range(20, 30)])
        wild = random.integers(0, POINTS, (20, 3))
        points = np.vstack([strip, fan, wild, wild[:2], [[3, 3, 40], [5, 5, 5]]])
        chosen = np.flatnonzero((random.random(len(points)) < 0.7) & (primitive < primitives - 1))
        mirrored += (chosen + len(points) * primitive).tolist()
        for found, corners in ((parts, points), (images, twins[points[chosen]])):
            splits = random.integers(0, SPLITS, corners.shape) * (random.random(corners.shape) < 0.3)
            found.append((corners + 2 * POINTS * primitive) * SPLITS + splits)
    points = np.arange(primitives * 2 * POINTS * SPLITS) // SPLITS
    return HalfMesh(np.vstack(parts), np.array(mirrored, int), np.vstack(images), points, points // (2 * POINTS))


def encoded_tangle(seed):
    """The mesh, its payload, its layout, and each primitive's triangle count."""
    mesh = tangle(seed)
    counts = np.bincount(mesh.owners[np.append(mesh.triangles[:, 0], mesh.images[:, 0])])
    return mesh, *encode_mesh(mesh, len(counts)), counts


def smooth_cells(mesh, random, columns, noise=3):
    """For each point; those of a twin are its source's, with the first column negated, but for a few."""
    along = np.arange(POINTS)[:, None] // 2 * random.integers(20, 90, columns)
    half = along + np.arange(POINTS)[:, None] % 2 * 200 + random.integers(0, noise, (POINTS, columns))
    other = half * np.where(np.arange(columns), 1, -1) + (random.random((POINTS, columns)) < 0.05)
    return np.vstack([half, other])[mesh.points % (2 * POINTS)]
