"""Triangles are ordered for the vertex cache, and are otherwise the source's."""

from collections import deque

import numpy as np
import pytest

from rigc.compiler.passes import vertex_order
from rigc.formats import background
from support import rigs, shapes
from support.compiling import corners, model_of, triangle_set


def misses_per_triangle(triangles):
    """In a first-in, first-out cache of 16 vertices: 3 at worst, and 0.5 at best on a large grid."""
    cache, misses = deque(maxlen=16), 0
    for vertex in triangles.ravel().tolist():
        if vertex not in cache:
            cache.append(vertex)
            misses += 1
    return misses / len(triangles)


@pytest.fixture
def shuffled():
    mesh = shapes.sheet(40, 40)
    np.random.default_rng(7).shuffle(mesh["indices"])
    return mesh


def test_a_shuffled_grid_comes_out_in_cache_order(shuffled):
    model = model_of(rigs.triangle(**shuffled))
    assert misses_per_triangle(shuffled["indices"]) > 2.9
    assert misses_per_triangle(model.geometry.triangles) < 0.75
    assert triangle_set(corners(model, "positions")) == triangle_set(shuffled["positions"][shuffled["indices"]])


@pytest.mark.parametrize("form", ["no normals", "no indices"])
def test_a_mesh_that_is_welded_is_ordered_afterwards(shuffled, form):
    if form == "no normals":
        del shuffled["NORMAL"]
    else:
        indices = shuffled.pop("indices").ravel()
        shuffled = {name: values[indices] for name, values in shuffled.items()}
    assert misses_per_triangle(model_of(rigs.triangle(**shuffled)).geometry.triangles) < 0.75


def test_vertices_are_in_the_order_of_first_use(shuffled):
    _, first_uses = np.unique(model_of(rigs.triangle(**shuffled)).geometry.triangles, return_index=True)
    assert (np.diff(first_uses) > 0).all()


def test_blended_triangles_keep_their_order_since_it_shows(shuffled):
    gltf = rigs.triangle(**shuffled, material=0)
    gltf.material(alphaMode="BLEND")
    assert np.allclose(corners(model_of(gltf), "positions"), shuffled["positions"][shuffled["indices"]])


def test_more_vertices_than_sixteen_bits_can_number():
    mesh = shapes.sheet(260, 260)
    triangles = corners(model_of(rigs.triangle(**mesh)), "positions")
    areas = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])[:, 2] / 2
    assert np.allclose(areas * 2 * 259**2, 1, atol=1e-3)
    assert len(np.unique(triangles.mean(axis=1), axis=0)) == 2 * 259**2


@pytest.mark.parametrize("scattered", [False, True], ids=["row by row", "shuffled"])
def test_a_mesh_of_many_blocks_keeps_its_triangles_and_gains_the_same_order(monkeypatch, scattered):
    monkeypatch.setattr(vertex_order, "_BLOCK", 3_000)
    source = np.asarray(shapes.sheet(80, 80)["indices"], np.uint32).reshape(-1, 3)
    if scattered:
        np.random.default_rng(7).shuffle(source)
    triangles, order = vertex_order.order_for_cache(source)
    assert sorted(order[triangles].tolist()) == sorted(source.tolist())
    assert misses_per_triangle(triangles) < 0.75 < misses_per_triangle(source)


def test_a_worker_with_one_core_starts_no_thread_and_gets_the_same_order(monkeypatch):
    monkeypatch.setattr(vertex_order, "_BLOCK", 3_000)
    source = np.asarray(shapes.sheet(80, 80)["indices"], np.uint32).reshape(-1, 3)
    monkeypatch.setattr(background, "_cores", 4)
    in_threads = vertex_order.order_for_cache(source)
    background.share_cores(1)
    monkeypatch.setattr("threading.Thread.start", lambda thread: pytest.fail("a thread was started"))
    assert all(map(np.array_equal, vertex_order.order_for_cache(source), in_threads))
