"""Holds the tangents that the compiler made to the source's UVs, in direction and hand."""

from typing import NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats, Ints, offsets_of, run_indices
from ..reference.primitives import Primitive
from ..reference.vectors import lengths
from .pairs import Pair

MOST_STRAY = 0.1  # The share of the area on which smoothing may turn a tangent away from its own triangle's.
_LEAST_COSINE = 0.2588  # Of 75°. Smoothing turns tangents far on coarse meshes, and one that follows V is at 90°.


class _Slopes(NamedTuple):
    """How the UVs lie on each triangle of a primitive."""

    along: Floats  # (t, 3): the way that U grows.
    spans: Floats  # (t,): twice the signed area in UV space.
    areas: Floats  # (t,): zero where the UVs are degenerate or the normals face away, so that no tangent is wrong.

    def strays(self, triangles: Ints, normals: Floats, tangents: Floats) -> Bools:
        """Whether each tangent, at a corner of its triangle, points elsewhere or has the wrong hand."""
        along = self.along[triangles]
        with np.errstate(invalid="ignore", divide="ignore"):
            along = along - normals * np.einsum("ck,ck->c", along, normals)[:, None] / lengths(normals)[:, None] ** 2
            askew = np.einsum("ck,ck->c", tangents[:, :3], along) < _LEAST_COSINE * lengths(along)
            # glTF's V runs down the image and a normal map's green runs up it, hence the hand opposite to the span.
            strays: Bools = askew | (tangents[:, 3] * self.spans[triangles] > 0)
        return strays


def _slopes(primitive: Primitive, uv_set: int) -> _Slopes:
    corners = primitive.triangles
    edges, steps = (
        values[corners[:, 1:]] - values[corners[:, :1]] for values in (primitive.positions, primitive.uv_sets[uv_set])
    )
    with np.errstate(invalid="ignore"):
        spans = steps[:, 0, 0] * steps[:, 1, 1] - steps[:, 0, 1] * steps[:, 1, 0]
        along = (edges[:, 0] * steps[:, 1, 1:] - edges[:, 1] * steps[:, 0, 1:]) * np.sign(spans)[:, None]
        faces = np.cross(edges[:, 0], edges[:, 1])
        facing = np.einsum("tck,tk->tc", primitive.normals[corners], faces).min(axis=1) > 0
        clear = facing & (np.abs(spans) > 1e-3 * lengths(steps).max(axis=1) ** 2)
    return _Slopes(along, spans, np.where(clear, lengths(faces), 0))


def stray_share(pair: Pair, full: Primitive, uv_set: int) -> float:
    """The share of the draw's area on which the tangents disagree with the UVs. `full` is not simplified."""
    shown, matches = pair.draw.primitive, pair.links.matches
    slopes, vertices = _slopes(shown, uv_set), shown.triangles[matches.source].ravel()
    tangents = pair.links.sides[1].arrays["tangents"][matches.corners.ravel()]
    strays = slopes.strays(matches.source.repeat(3), shown.normals[vertices], tangents)
    if full is not shown:
        # They were made for the full mesh, and a large triangle may span a bend.
        strays[strays] = ~_suit_full_mesh(full, uv_set, _looks(shown, uv_set)[vertices[strays]], tangents[strays])
    areas = slopes.areas[matches.source]
    return float(areas @ strays.reshape(-1, 3).mean(axis=1) / (areas.sum() or 1))


def _looks(primitive: Primitive, uv_set: int) -> Floats:
    """(v, 8): corners that agree in all this may share a tangent."""
    looks: Floats = np.nan_to_num(np.column_stack([primitive.positions, primitive.normals, primitive.uv_sets[uv_set]]))
    return looks


def _suit_full_mesh(full: Primitive, uv_set: int, looks: Floats, tangents: Floats) -> Bools:
    """Whether each tangent is right for some triangle that has a corner with its looks, or none of those can tell."""
    slopes = _slopes(full, uv_set)
    groups = np.unique(np.concatenate([looks, _looks(full, uv_set)]), axis=0, return_inverse=True)[1].ravel()
    asked, offered = groups[: len(looks)], groups[len(looks) :][full.triangles.ravel()]
    corners = np.flatnonzero(slopes.areas.repeat(3))
    corners = corners[np.argsort(offered[corners])]
    sizes = np.bincount(offered[corners], minlength=len(groups))

    tried = corners[run_indices(offsets_of(sizes)[asked], sizes[asked])]
    owners = np.arange(len(asked)).repeat(sizes[asked])
    strays = slopes.strays(tried // 3, full.normals[full.triangles.ravel()[tried]], tangents[owners])
    suit: Bools = (np.bincount(owners[~strays], minlength=len(asked)) > 0) | (sizes[asked] == 0)
    return suit
