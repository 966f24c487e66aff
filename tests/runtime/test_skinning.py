import numpy as np
import pytest
from numpy.testing import assert_allclose

from support import rigs
from support.gltf_builder import Gltf, Track, turn
from support.playing import player_of

CORNERS = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]


def slope(scales, rotation=None, **fields):
    """A triangle in the plane x + y + z = 1, shared equally by two joints that a clip gives these scales."""
    gltf = Gltf()
    root = gltf.node("root")
    joints = [gltf.node("a", root), gltf.node("b", root)]
    frame = {"NORMAL": np.full((3, 3), 3**-0.5), "TANGENT": [[0.5**0.5, -(0.5**0.5), 0, 1]] * 3}
    influences = {"JOINTS_0": [[0, 1, 0, 0]] * 3, "WEIGHTS_0": [[0.5, 0.5, 0, 0]] * 3}
    mesh = gltf.mesh(gltf.primitive(CORNERS, **frame, **influences, **fields), weights=[1] if fields else None)
    gltf.node(mesh=mesh, skin=gltf.skin(joints))
    tracks = [Track(joint, "scale", [0], [scale]) for joint, scale in zip(joints, scales, strict=True)]
    gltf.clip("pose", *tracks, Track(joints[1], "rotation", [0], [rotation or turn("x", 0)]))
    return player_of(gltf, profile="wide").sample(0)


def face_normals(pose):
    a, b, c = pose.positions()[pose.triangles()].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


@pytest.mark.parametrize("size", [1e-5, 1, 1e4])
@pytest.mark.parametrize("hand", [1, -1])
def test_normals_and_tangents_stay_true_to_the_surface(hand, size):
    pose = slope(np.array([[3 * hand, 1, 1], [hand, 0.2, 2]]) * size, turn([1, 2, 3], 50))
    positions, normals, tangents = pose.vertices()
    assert_allclose(positions, pose.positions())
    assert_allclose(normals, face_normals(pose).repeat(3, 0), atol=1e-6)
    stored = pose.rig.model.geometry.positions
    edge = positions[stored[:, 0].argmax()] - positions[stored[:, 1].argmax()]
    assert_allclose(tangents, [[*edge / np.linalg.norm(edge), hand]] * 3, atol=1e-6)


def test_a_flattened_surface_faces_along_the_lost_axis():
    assert_allclose(slope([[1, 1, 0]] * 2).normals(), [[0, 0, 1]] * 3, atol=1e-7)


@pytest.mark.parametrize("scales", [[[0, 0, 0]] * 2, [[0, 0, 1]] * 2, [[1, 1, 1], [-1, -1, -1]]])
def test_a_collapsed_surface_keeps_a_finite_frame(scales):
    _, normals, tangents = slope(scales).vertices()
    frames = np.stack([normals, tangents[:, :3]], axis=1)
    assert_allclose(frames @ frames.transpose(0, 2, 1), [np.eye(2)] * 3, atol=1e-6)


def test_morphs_come_before_the_skin():
    root_third = 3**-0.5
    target = {
        "POSITION": [[1, 0, 0]] * 3,
        "NORMAL": [[0, -root_third, -root_third]] * 3,
        "TANGENT": [[0, 0.5**0.5, 1]] * 3,
    }
    positions, normals, tangents = slope([[2, 2, 2]] * 2, targets=[target]).vertices()
    assert sorted(positions.tolist()) == [[2, 0, 2], [2, 2, 0], [4, 0, 0]]
    assert_allclose(normals, [[1, 0, 0]] * 3, atol=1e-6)
    assert_allclose(tangents, [[0, 0, 1, 1]] * 3, atol=1e-6)


def test_draws_without_tangents_have_none():
    gltf = rigs.crate(normal_map=True)
    gltf.node("plain", mesh=gltf.mesh(gltf.primitive(CORNERS)))
    pose = player_of(gltf).sample(None)
    assert pose.tangents(1) is None
    assert np.abs(pose.tangents()[:, 3]).tolist() == [1] * len(pose.positions(0)) + [0] * 3
