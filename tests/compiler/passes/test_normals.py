"""Flat normals, and what expanding a mesh must keep."""

import numpy as np
import pytest

from support import rigs, shapes
from support.compiling import corners, model_of, triangle_set


def face_normals(triangles):
    crossed = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return crossed / np.linalg.norm(crossed, axis=1, keepdims=True)


def test_a_cube_of_eight_vertices_gets_the_normals_of_its_faces():
    box = shapes.box()
    positions, welded = np.unique(box["positions"], axis=0, return_inverse=True)
    model = model_of(rigs.triangle(positions=positions, indices=welded[box["indices"]]))
    expected = np.hstack([box["positions"], box["NORMAL"]])[box["indices"]]
    assert triangle_set(corners(model, "positions", "normals")) == triangle_set(expected)
    assert len(model.geometry.positions) == 24


@pytest.mark.parametrize("size", [1e-20, 1e-4, 1, 9e5])
def test_a_triangle_of_any_size(size):
    assert model_of(rigs.triangle(positions=np.eye(3) * size)).geometry.normals == pytest.approx(3**-0.5, abs=1e-6)


def test_a_triangle_without_area_still_gets_a_unit_normal():
    positions = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 0], [1, 1, 1], [2, 2, 2]]
    normals = model_of(rigs.triangle(positions=positions)).geometry.normals
    assert np.linalg.norm(normals, axis=1) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("normal_map", [False, True])
def test_expanded_vertices_keep_their_uvs_influences_and_morph_deltas(normal_map):
    model = model_of(rigs.limb(NORMAL=None, morph=True, normal_map=normal_map))
    geometry = model.geometry
    x, y, z = geometry.positions.T
    assert len(x) > 81
    assert geometry.uv0[:, 1] == pytest.approx(1 - y / 2)
    assert (geometry.weights * (geometry.joints == 1)).sum(axis=1) == pytest.approx(np.clip(y - 0.5, 0, 1))
    assert geometry.morph_positions == pytest.approx(np.stack([x, 0 * y, z], axis=1))
    expected = face_normals(corners(model, "positions"))[:, None].repeat(3, axis=1)
    assert corners(model, "normals") == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("differing", ["weights", "morph_positions"])
def test_vertices_that_differ_only_in_how_they_move_are_not_welded(differing):
    second = np.repeat([0.0, 1.0], 3)
    fields = {"positions": np.tile(np.eye(3), (2, 1)), "indices": None, "NORMAL": None, "TEXCOORD_0": None}
    fields |= rigs.chain_influences(0.25 + 0.25 * second * (differing == "weights"), 2)
    fields["targets"] = [{"POSITION": np.outer(second * (differing != "weights"), [1, 0, 0])}]
    first, other = triangle_set(corners(model_of(rigs.limb(**fields)), differing))
    assert first != other


def test_given_tangents_are_ignored_without_normals():
    """glTF says so, since they belong to normals that are not there."""
    gltf = rigs.limb(NORMAL=None, normal_map=True, TANGENT=np.tile([0, 1.0, 0, 1], (81, 1)))
    assert np.abs(model_of(gltf).geometry.tangents[:, 1]).max() < 1e-6


def test_flat_normals_follow_a_morph():
    """glTF has flat normals made for each morph target. This one stands the triangle on its side, facing -Y."""
    geometry = model_of(rigs.triangle(targets=[{"POSITION": [[0, 0, 0], [0, 0, 0], [0, -1, 1]]}])).geometry
    assert geometry.morph_normals is not None
    assert geometry.normals + geometry.morph_normals == pytest.approx(np.tile([0, -1, 0], (3, 1)), abs=1e-6)


def test_a_zero_normal_alone_is_made_flat():
    gltf = rigs.triangle(NORMAL=[[0, 0.6, 0.8], [0, 0, 0], [0, 0.6, 0.8]])
    assert model_of(gltf).geometry.normals.ravel() == pytest.approx([0, 0.6, 0.8, 0, 0, 1, 0, 0.6, 0.8])
