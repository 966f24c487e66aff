"""Plain measures of a simplified surface, and models to simplify."""

from collections import Counter

import numpy as np

import rigc

from . import rigs, shapes
from .compiling import artifact_of
from .gltf_builder import Gltf

# The corners, the quarters of each edge, and three places inside.
LATTICE = np.array([(a, b, 4 - a - b) for a in range(5) for b in range(5 - a)]) / 4


def distances_to(points, triangles):
    """From each of the (n, 3) points to the nearest of the (t, 3, 3) triangles, by trying them all."""
    offsets, edges = points[:, None, None] - triangles, np.roll(triangles, -1, axis=1) - triangles
    along = ((offsets * edges).sum(axis=3) / np.maximum((edges**2).sum(axis=2), 1e-300)).clip(0, 1)
    to_edges = np.linalg.norm(offsets - along[..., None] * edges, axis=3).min(axis=2)
    normals = np.cross(edges[:, 0], edges[:, 1])
    inside = ((offsets * np.cross(normals[:, None], edges)).sum(axis=3) > 0).all(axis=2)
    heights = np.abs((offsets[:, :, 0] * normals).sum(axis=2)) / np.maximum(np.linalg.norm(normals, axis=1), 1e-300)
    return np.where(inside, heights, to_edges).min(axis=1)


def gap_between(one, other):
    """The furthest that either of two (t, 3, 3) surfaces gets from the other."""
    spots = (np.unique((LATTICE @ each).reshape(-1, 3).round(9), axis=0) for each in (one, other))
    return max(distances_to(each, surface).max() for each, surface in zip(spots, (other, one), strict=True))


def player_of(source, **options):
    return rigc.ModelSkeletonPlayer(artifact_of(source, **options).model)


def surface_of(player, clip=None, seconds=0.0):
    pose = player.sample(clip, seconds)
    return pose.positions()[pose.triangles()]


def open_edges(surface):
    """The edges of a (t, 3, 3) surface that no other triangle runs back along."""
    corners = [tuple(map(tuple, each)) for each in (surface.round(5) + 0.0).tolist()]
    edges = Counter((each[k], each[k - 2]) for each in corners for k in range(3))
    return [edge for edge, count in edges.items() if count > edges[edge[::-1]]]


def ball(rings=9, sides=12):
    """A closed unit sphere with a UV seam, as keywords of `Gltf.primitive`."""
    mesh = shapes.tube(np.pi, 1, rings, sides)
    angles = mesh["positions"][:, 1:2]
    normals = (mesh["NORMAL"] * np.sin(angles) - np.cos(angles) * (0, 1, 0)).round(7) + 0.0
    corners = normals[mesh["indices"]]
    proper = (corners != np.roll(corners, 1, axis=1)).any(axis=2).all(axis=1)
    return mesh | {"positions": normals, "NORMAL": normals, "indices": mesh["indices"][proper]}


def prop(*meshes, textured=False):
    """A node for each mesh."""
    gltf = Gltf()
    material = {"material": rigs.add_material(gltf)} if textured else {}
    for mesh in meshes:
        gltf.node(mesh=gltf.mesh(gltf.primitive(**mesh, **material)))
    return gltf


def arm(**options):
    """A tube of 256 triangles that is straight at rest, and whose clip bends it by 90° in the middle."""
    return rigs.limb(2, rings=17, sides=8, **options)
