"""Models from smooth surfaces, painted into one texture.

A surface is a function from arrays (u, v) in 0..1 to points: u goes round it, and v from one end to the other.
A paint is a colour, or a function from points to colours. Lengths are in metres.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator, make_interp_spline

from tests.support.shapes import grid_triangles

GUTTER = 6  # Texels round each part, so that mips do not bleed.
TEXELS = 192  # Along the side of a part's cell.


class Part(NamedTuple):
    surface: object
    paint: object
    sides: int
    rings: int
    weigh: object = None  # A function from points to {joint name: weights}.


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def ramp(values, start, end):
    """A smooth step from 0 at `start` to 1 at `end`, which may be the lower of the two."""
    t = np.clip((values - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)


def layers(base, *coats, edge=0.003):
    """Colours from coats of (colour, depth); a coat covers the points where its depth is positive."""
    colors = _rgb(base)
    for color, depth in coats:
        colors = colors + (_rgb(color) - colors) * ramp(depth, -edge, edge)[..., None]
    return colors


def blob(center, radii, boxiness=0.0):
    """An ellipsoid with its poles along Z, which tends to a box as `boxiness` grows."""

    def surface(u, v):
        ring = np.sin(np.pi * v)
        points = np.stack([ring * np.sin(2 * np.pi * u), -ring * np.cos(2 * np.pi * u), -np.cos(np.pi * v)], axis=-1)
        return points / np.linalg.norm(points, 2 + boxiness, axis=-1, keepdims=True) * radii + center

    return surface


def sweep(*sections, across=(1, 0, 0), cap=0.15, dome=1.0):
    """A tube through sections of (x, y, z, width radius, depth radius), each end closed by a dome."""
    sections = np.array(sections, float)
    knots = np.linspace(0, 1, len(sections))
    path = make_interp_spline(knots, sections[:, :3], k=min(2, len(sections) - 1))
    radii = PchipInterpolator(knots, sections[:, 3:])

    def surface(u, v):
        t = np.clip((v - cap) / (1 - 2 * cap), 0, 1)
        tilt = (v - cap - t * (1 - 2 * cap))[..., None] / cap * np.pi / 2  # Zero between the domes.
        along = unit(path(t, 1))
        side = unit(across - along * (along @ across)[..., None])
        radius, angle = radii(t), 2 * np.pi * u[..., None]
        ring = radius[..., :1] * np.cos(angle) * side + radius[..., 1:] * np.sin(angle) * np.cross(along, side)
        return path(t) + ring * np.cos(tilt) + along * np.sin(tilt) * radius.min(axis=-1, keepdims=True) * dome

    return surface


def lathe(*profile):
    """The solid that a curve through (radius, y) points, from bottom to top, makes about the Y axis."""
    curve = PchipInterpolator(np.linspace(0, 1, len(profile)), profile)

    def surface(u, v):
        radius, y = np.moveaxis(curve(v), -1, 0)
        return np.stack([radius * np.sin(2 * np.pi * u), y, radius * np.cos(2 * np.pi * u)], axis=-1)

    return surface


def hoop(center, first_axis, second_axis, thickness):
    """A torus about the ellipse with these two half axes."""
    normal = unit(np.cross(first_axis, second_axis))

    def surface(u, v):
        around, over = 2 * np.pi * u[..., None], 2 * np.pi * v[..., None]
        spoke = np.cos(around) * first_axis + np.sin(around) * second_axis
        return center + spoke + thickness * (np.cos(over) * unit(spoke) + np.sin(over) * normal)

    return surface


def mirrored(surface):
    return lambda u, v: surface(1 - u, v) * (-1, 1, 1)


def assemble(parts, joints=()):
    """Return the parts as the keywords of one primitive, and the pixels of their texture."""
    cells = math.ceil(math.sqrt(len({part.paint for part in parts})))
    pixels = np.full((cells * TEXELS, cells * TEXELS, 3), 128, np.uint8)
    corners, meshes, first_vertex = {}, [], 0
    for part in parts:
        if part.paint not in corners:  # Parts with one paint share a cell, as left and right do.
            row, column = (TEXELS * place for place in divmod(len(corners), cells))
            pixels[row : row + TEXELS, column : column + TEXELS] = _paint(part)
            corners[part.paint] = (column, row, part.surface)
        *corner, painted = corners[part.paint]
        mesh = _tessellate(part)
        if part.surface is not painted:
            mesh["TEXCOORD_0"][:, 0] = 1 - mesh["TEXCOORD_0"][:, 0]
        mesh["TEXCOORD_0"] = (mesh["TEXCOORD_0"] * (TEXELS - 2 * GUTTER) + GUTTER + corner) / len(pixels)
        mesh["indices"] += first_vertex
        first_vertex += len(mesh["positions"])
        meshes.append(mesh | (_influences(part.weigh(mesh["positions"]), joints) if joints else {}))
    return {name: np.concatenate([mesh[name] for mesh in meshes]) for name in meshes[0]}, pixels


def _rgb(color):
    return np.array(list(bytes.fromhex(color[1:])), float) if isinstance(color, str) else color


def _paint(part):
    if isinstance(part.paint, str):
        return _rgb(part.paint)
    v, u = (np.indices((TEXELS, TEXELS)) + 0.5 - GUTTER) / (TEXELS - 2 * GUTTER)
    return np.rint(part.paint(part.surface(u % 1, v.clip(0, 1))))


def _tessellate(part):
    v, u = (np.indices((part.rings + 1, part.sides + 1)).reshape(2, -1).T / (part.rings, part.sides)).T
    positions = part.surface(u, v).round(5)
    step = 1e-3
    inner = v.clip(2 * step, 1 - 2 * step)  # A pole has no derivative in u.
    along_u = part.surface(u + step, inner) - part.surface(u - step, inner)
    along_v = part.surface(u, inner + step) - part.surface(u, inner - step)
    normals = unit(unit(np.cross(along_u, along_v)).round(5))
    triangles = grid_triangles(part.rings + 1, part.sides + 1)
    a, b, c = positions[triangles.T]
    used, triangles = np.unique(triangles[np.cross(b - a, c - a).any(axis=1)], return_inverse=True)
    uv = np.stack([u, v], axis=1)
    return {
        "positions": positions[used],
        "indices": triangles.reshape(-1, 3),
        "NORMAL": normals[used],
        "TEXCOORD_0": uv[used],
    }


def _influences(weights_by_joint, joints):
    """The four strongest joints of each vertex."""
    dense = np.zeros((len(next(iter(weights_by_joint.values()))), len(joints)))
    for name, weights in weights_by_joint.items():
        dense[:, joints.index(name)] = weights
    strongest = np.argsort(-dense, axis=1, kind="stable")[:, :4]
    weights = np.take_along_axis(dense, strongest, axis=1)
    weights = np.rint(255 * weights / weights.sum(axis=1, keepdims=True))
    weights[:, 0] += 255 - weights.sum(axis=1)
    return {"JOINTS_0": (strongest * (weights > 0)).astype(np.uint8), "WEIGHTS_0": weights.astype(np.uint8)}
