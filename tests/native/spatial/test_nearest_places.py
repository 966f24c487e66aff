import numpy as np

from rigc.native.spatial.nearest_places import nearest_places
from support import shapes


def gaps_of(points, vertices, triangles):
    """(points, 2 places, poses)"""
    corners, shares = nearest_places(points, vertices, triangles)
    assert (shares >= 0).all()
    assert np.allclose(shares.sum(axis=2), 1)
    return np.linalg.norm(np.einsum("nkc,nkcpx->nkpx", shares, vertices[corners]) - points[:, None], axis=3)


def test_no_point_of_any_triangle_is_nearer():
    random = np.random.default_rng(1)
    corners = random.normal(size=(150, 1, 3)) + random.normal(size=(150, 3, 3)) * random.random((150, 1, 1)) ** 4
    corners[:30, 2] = corners[:30, 1]  # Lines,
    corners[:10, 0] = corners[:10, 1]  # and points.
    points = random.normal(size=(200, 1, 3))
    found = gaps_of(points, corners.reshape(-1, 1, 3), np.arange(450).reshape(-1, 3))[:, 0, 0]
    grid = np.array([(a, b, 20 - a - b) for a in range(21) for b in range(21 - a)]) / 20
    assert (found <= np.linalg.norm((grid @ corners).reshape(-1, 3) - points, axis=2).min(axis=1) + 1e-12).all()


def test_layers_that_touch_only_at_rest_are_told_apart():
    sheet, random = shapes.sheet(9, 9), np.random.default_rng(2)
    flat, faces = sheet["positions"].astype(float), sheet["indices"].reshape(-1, 3)
    lifts = np.arange(30)[:, None, None, None] * np.array([[0, 0, 0], [0, 0, 1.0]])
    vertices = (flat[:, None] + lifts).reshape(-1, 2, 3)
    triangles = np.concatenate([faces + layer * len(flat) for layer in range(30)])
    points = np.einsum("nc,ncpx->npx", random.dirichlet(np.ones(3), len(triangles)), vertices[triangles])
    assert gaps_of(points, vertices, triangles)[:, 1].max() < 1e-9


def test_a_point_on_one_of_many_slivers_is_found():
    """Their boxes all overlap, so the search goes on long after it has stopped being exact."""
    starts = np.linspace([0, 0, 0], [0.1, -0.1, 0], 3_000)
    corners = starts[:, None] + np.array([[0, 0, 0], [1, 1, 1], [1, 1, 1.001]])
    points = corners[np.random.default_rng(3).permutation(3_000)[:100]].mean(axis=1)[:, None]
    assert gaps_of(points, corners.reshape(-1, 1, 3), np.arange(9_000).reshape(-1, 3)).max() < 1e-9


def test_coordinates_that_overflow_still_get_a_place():
    vertices = np.random.default_rng(4).normal(size=(3_000, 2, 3)) * 1e300
    corners, shares = nearest_places(-vertices[:50], vertices, np.arange(3_000).reshape(-1, 3))
    assert corners.max() < 3_000
    assert np.allclose(shares.sum(axis=2), 1)
