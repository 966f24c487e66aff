import numpy as np
import pytest
from numpy.testing import assert_allclose

from support import rigs
from support.playing import player_of


def mirrored_limb():
    gltf = rigs.limb(normal_map=True, morph=True)
    gltf.json["nodes"][0]["scale"] = [1, 1, -1]
    return gltf


def mirrored_crate():
    gltf = rigs.crate(normal_map=True)
    gltf.json["nodes"][0]["scale"] = [1, -1, 1]
    return gltf


@pytest.mark.parametrize("build", [mirrored_limb, mirrored_crate])
def test_the_reflected_variant_draws_the_same_surface_with_upright_matrices(build):
    pose = player_of(build()).sample(0, 0.4)
    (drawn,) = pose.objects
    geometry, expected = drawn.geometry, pose.vertices()
    assert drawn.mirrored
    assert (np.linalg.det(drawn.matrices) > 0).all()
    matrices = drawn.matrices
    if drawn.skin is not None:
        matrices = (matrices[geometry.joints] * geometry.weights[..., None, None]).sum(axis=1)
    linear = matrices[:, :3, :3]
    points = geometry.positions + np.tensordot(drawn.morph_weights, geometry.morph_positions, 1)
    assert_allclose((linear @ points[..., None])[..., 0] + matrices[:, :3, 3], expected.positions, atol=1e-6)
    normals = (geometry.normals[:, None] @ np.linalg.inv(linear))[:, 0]
    assert_allclose(normals / np.linalg.norm(normals, axis=1, keepdims=True), expected.normals, atol=1e-6)
    assert geometry.tangents[:, 3].tolist() == expected.tangents[:, 3].tolist()
    assert geometry.triangles.tolist() == pose.triangles().tolist()
    a, b, c = expected.positions[geometry.triangles].transpose(1, 0, 2)
    assert ((np.cross(b - a, c - a) * expected.normals[geometry.triangles[:, 0]]).sum(axis=1) > 0).all()


def test_instances_share_geometry_and_not_palettes():
    player = player_of(mirrored_limb())
    first, second = (player.sample(0, seconds).objects[0] for seconds in (0, 1))
    assert first.geometry is second.geometry
    assert not np.shares_memory(first.palette, second.palette)
    with pytest.raises(ValueError, match="read-only"):
        first.geometry.positions[0] = 0
