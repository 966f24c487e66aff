import numpy as np
import pytest

from support import rigs
from support.fitting import fitted, strip
from support.gltf_builder import Gltf


def followed_nodes(model, draw):
    """The node of each vertex's strongest joint."""
    span = model.geometry.primitives.vertices(model.draws.primitives[draw])
    places = np.take_along_axis(model.geometry.joints[span], model.geometry.weights[span].argmax(1)[:, None], 1)
    return set(model.skins.joints[model.skins.span(model.draws.skins[draw])][places.ravel()].tolist())


@pytest.mark.parametrize(
    ("weight", "code"),
    [
        (0, "ACCESSOR_WEIGHTS_NON_NORMALIZED"),
        (np.nan, "ACCESSOR_INVALID_FLOAT"),
        (np.inf, "ACCESSOR_INVALID_FLOAT"),
        (-1, "ACCESSOR_WEIGHTS_NEGATIVE"),
    ],
)
def test_a_bare_mesh_follows_the_nearest_vertex_of_its_own_skin(weight, code):
    gltf = Gltf()
    joints = rigs.add_joint_chain(gltf, 9, 1 / 32)
    own, other = gltf.skin(joints), gltf.skin(joints[::-1])
    gltf.node(mesh=gltf.mesh(strip(gltf, [6, 7], 9, WEIGHTS_0=np.full((4, 4), weight))), skin=own)
    gltf.node(mesh=gltf.mesh(strip(gltf, [6, 7], 9)), skin=other)
    gltf.node(mesh=gltf.mesh(strip(gltf, [0, 1], 9), strip(gltf, [2, 3], 9)), skin=own)
    model, repair = fitted(gltf, code)
    assert followed_nodes(model, 0) == {3}
    assert repair.count == 4
    assert "nearest weighted vertex" in repair.message


def test_a_skin_without_any_weight_follows_its_root_joint():
    gltf = Gltf()
    joints = rigs.add_joint_chain(gltf, 3, 1 / 32)
    gltf.node(mesh=gltf.mesh(strip(gltf, [0, 2], 3, WEIGHTS_0=np.zeros((4, 4)))), skin=gltf.skin(joints[::-1]))
    model, repair = fitted(gltf, "ACCESSOR_WEIGHTS_NON_NORMALIZED")
    assert followed_nodes(model, 0) == {0}
    assert 'the root, joint 0 "joint0"' in repair.message


def test_a_shared_mesh_takes_no_joint_that_one_of_its_skins_lacks():
    gltf = Gltf()
    joints = rigs.add_joint_chain(gltf, 9, 1 / 32)
    long, short = gltf.skin(joints), gltf.skin(joints[:2])
    shared = gltf.mesh(strip(gltf, [7, 8], 2, WEIGHTS_0=np.zeros((4, 4))), strip(gltf, [0, 1], 2))
    gltf.node(mesh=shared, skin=long), gltf.node(mesh=shared, skin=short)
    gltf.node(mesh=gltf.mesh(strip(gltf, [7, 8], 9)), skin=long)
    model, _ = fitted(gltf, "ACCESSOR_WEIGHTS_NON_NORMALIZED")
    assert followed_nodes(model, 0) == followed_nodes(model, 2) == {1}
