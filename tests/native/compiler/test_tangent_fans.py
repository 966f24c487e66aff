"""Tangents are stored, so a version in whole arrays fixes every bit. test_tangents.py holds them to mikktspace."""

import numpy as np
import pytest

from rigc.compiler.vectors import dot, normalized, perpendicular
from rigc.native.compiler.equal_rows import first_equal_rows
from rigc.native.compiler.tangent_fans import corner_tangents
from support import shapes

_TINY = float(np.finfo(np.float32).tiny)  # What the reference implementation takes for zero.
_SPREAD_STEPS = 8  # How far handedness spreads through triangles whose UVs have no area.
_SERIES_TERMS = 8


def plain_tangents(triangles, positions, normals, uvs):
    """Return (corners, 4) float32 tangents, with w as glTF defines it."""
    vertices = first_equal_rows([positions + 0, normals + 0, uvs + 0])[triangles]
    points, coordinates = positions[triangles].astype(np.float64), uvs[triangles].astype(np.float64)
    corner_normals = normals[triangles].astype(np.float64)
    edges, steps = points[:, 1:] - points[:, :1], coordinates[:, 1:] - coordinates[:, :1]
    areas = steps[:, 0, 0] * steps[:, 1, 1] - steps[:, 0, 1] * steps[:, 1, 0]
    along_u = steps[:, 1, 1, None] * edges[:, 0] - steps[:, 0, 1, None] * edges[:, 1]
    along_v = steps[:, 0, 0, None] * edges[:, 1] - steps[:, 1, 0, None] * edges[:, 0]
    collapsed = (points == points[:, [1, 2, 0]]).all(axis=2).any(axis=1)
    usable = ~collapsed & (np.abs(areas) > _TINY) & along_u.any(axis=1) & along_v.any(axis=1)

    def in_plane(vectors):
        return normalized(vectors - corner_normals * dot(corner_normals, vectors)[..., None])

    across = _opposite_edges(vertices, collapsed)
    positive = _spread_handedness(areas > 0, usable, across)
    fans = _fans(across, positive)
    cosines = dot(in_plane(points[:, [1, 2, 0]] - points), in_plane(points[:, [2, 0, 1]] - points))
    shares = in_plane((along_u * np.sign(areas)[:, None])[:, None]) * (_arccos(cosines) * usable[:, None])[..., None]
    sums = np.stack([np.bincount(fans, shares[..., axis].ravel(), len(fans)) for axis in range(3)], axis=1)
    tangents = np.empty((len(fans), 4))
    tangents[:, :3] = normalized(sums)[fans]
    tangents[:, 3] = np.where(positive, -1, 1).repeat(3)  # glTF's V runs down the image, which flips the sign.

    # A corner without a tangent of its own borrows one from its vertex, or failing that takes any.
    if (lacking := ~tangents[:, :3].any(axis=1)).any():
        lenders = np.full(len(positions), len(fans))
        np.minimum.at(lenders, vertices.ravel()[~lacking], np.flatnonzero(~lacking))
        lender = lenders[vertices.ravel()[lacking]]
        fallback = np.ones((len(lender), 4))
        fallback[:, :3] = perpendicular(corner_normals.reshape(-1, 3)[lacking])
        tangents[lacking] = np.where(
            (lender < len(fans))[:, None], tangents.take(lender, axis=0, mode="clip"), fallback
        )
    return tangents.astype(np.float32) + 0


def _opposite_edges(vertices, collapsed):
    """For the edge that leaves each corner, the corner whose edge runs back along it, or -1.

    Where more than two triangles share an edge, the nth in one direction is paired with the nth in the other.
    """
    live = np.flatnonzero(~collapsed.repeat(3))
    starts, ends = vertices.ravel()[live].astype(np.int64), vertices[:, [1, 2, 0]].ravel()[live].astype(np.int64)
    forward, backward = starts << 32 | ends, ends << 32 | starts
    order = forward.argsort(kind="stable")
    ordered = forward[order]
    ranks = np.empty(len(live), np.int64)
    ranks[order] = np.arange(len(live)) - ordered.searchsorted(ordered)
    places = ordered.searchsorted(backward) + ranks
    found = (places < len(live)) & (ordered.take(places, mode="clip") == backward) if len(live) else places > 0
    across = np.full(vertices.size, -1)
    across[live[found]] = live[order[places[found]]]
    return across


def _spread_handedness(positive, usable, across):
    """A triangle whose UVs have no area joins a neighbour's side."""
    positive, settled, neighbours = positive.copy(), np.append(usable, False), (across // 3).reshape(-1, 3)
    for _ in range(_SPREAD_STEPS):
        waiting = np.flatnonzero(~settled[:-1])
        offers = settled[neighbours[waiting]]
        taking = offers.any(axis=1)
        if not taking.any():
            break
        positive[waiting[taking]] = positive[neighbours[waiting[taking], offers[taking].argmax(axis=1)]]
        settled[waiting[taking]] = True
    return positive


def _fans(across, positive):
    """Label each corner with the lowest corner of its fan. Each step doubles the distance looked around the vertex."""
    corners = np.arange(len(across))
    joined = np.flatnonzero((across >= 0) & (positive[across // 3] == positive[corners // 3]))
    onward, back = corners.copy(), corners.copy()
    onward[joined] = across[joined] - across[joined] % 3 + (across[joined] + 1) % 3
    back[onward[joined]] = joined
    labels = corners
    while not np.array_equal(lower := np.minimum(labels, np.minimum(labels[onward], labels[back])), labels):
        labels, onward, back = lower, onward[onward], back[back]
    return labels


def _arccos(cosines):
    """From square roots and a series, since numpy's own differs between CPUs in its last bits."""
    cosines = np.clip(cosines, -1, 1)
    half_sine, half_cosine = np.sqrt((1 - cosines) / 2), np.sqrt((1 + cosines) / 2)
    tangent = half_sine / (1 + half_cosine)  # Of a quarter of the angle.
    for _ in range(2):
        tangent = tangent / (1 + np.sqrt(1 + tangent * tangent))
    series = np.zeros_like(tangent)
    for term in reversed(range(_SERIES_TERMS)):
        series = 1 / (2 * term + 1) - tangent * tangent * series
    return 16 * tangent * series


@pytest.mark.parametrize("seed", range(40))
def test_a_tangle_of_few_values_has_the_same_bits(seed):
    """It has shared and crowded edges, collapsed triangles, UVs without area, and vertices that are equal."""
    random = np.random.default_rng(seed)
    count = random.integers(3, 14)
    positions, uvs = (random.choice(np.float32([-0.0, 0, 1, 2.5]), (count, width)) for width in (3, 2))
    normals = normalized(random.choice(np.float32([0, -1, 1]), (count, 3)))
    mesh = random.integers(0, count, (random.integers(1, 90), 3), np.uint32), positions, normals, uvs
    assert corner_tangents(*mesh).tobytes() == plain_tangents(*mesh).tobytes()


@pytest.mark.parametrize("flat_share", [0, 0.7, 0.99])
def test_an_uneven_sheet_has_the_same_bits(flat_share):
    random, sheet = np.random.default_rng(0), shapes.sheet(30, 30)
    positions = (sheet["positions"] + random.normal(0, 0.01, (900, 3))).astype(np.float32)
    normals = normalized(random.normal((0, 0, 1), 0.2, (900, 3))).astype(np.float32)
    uvs = (random.random((900, 2)) * (random.random((900, 1)) > flat_share)).astype(np.float32)
    mesh = np.reshape(sheet["indices"], (-1, 3)), positions, normals, uvs
    assert corner_tangents(*mesh).tobytes() == plain_tangents(*mesh).tobytes()
