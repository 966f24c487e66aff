import numpy as np
import pytest
from numpy.testing import assert_allclose

from rigc.runtime.errors import SelectionError
from support import rigs
from support.playing import player_of


def test_objects_describe_each_draw():
    gltf = rigs.limb(morph=True, textured=True)
    gltf.node("sword", 1, mesh=gltf.mesh(gltf.primitive(np.eye(3))), translation=[0, 1, 0])
    pose = player_of(gltf).sample("bend", 1)
    limb, sword = pose.objects
    assert (limb.draw, limb.node, limb.primitive, limb.skin, limb.material, limb.mirrored) == (0, 2, 0, 0, 0, False)
    assert (sword.node, sword.skin, sword.material, sword.palette) == (3, None, None, None)
    assert (limb.morph_weights.tolist(), sword.morph_weights.tolist()) == ([1], [])
    assert_allclose(limb.world, np.eye(4))
    assert_allclose(limb.palette, pose.palette(0))
    assert_allclose(sword.world[:3, 3], [-1, 1, 0], atol=1e-7)
    assert_allclose(sword.bounds, [[-2, 1, 0], [-1, 2, 1]], atol=1e-5)
    assert_allclose(np.concatenate([pose.positions(0), pose.positions(1)]), pose.positions())
    assert pose.triangles()[-1].min() == len(pose.positions(0))


def test_an_attachment_follows_its_node():
    player = player_of(rigs.limb(3))
    half = np.sqrt(0.5)
    assert_allclose(player.sample(0, 1).node_world("joint2")[:3, 3], [-half, 1 + half, 0], atol=1e-7)
    path = player.sample_many(0, [0, 1]).node_world(2)[:, :3, 3]
    assert_allclose(path, [[0, 2, 0], [-half, 1 + half, 0]], atol=1e-7)


@pytest.mark.parametrize(("method", "key"), [("node_world", 3), ("palette", 1), ("positions", -1), ("vertices", 1)])
def test_an_index_outside_the_model_is_refused(method, key):
    with pytest.raises(SelectionError, match="there is no"):
        getattr(player_of(rigs.limb()).sample(None), method)(key)
