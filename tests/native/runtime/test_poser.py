import numpy as np
import pytest
from numpy.testing import assert_allclose

from support import rigs
from support.gltf_builder import Gltf, Track, turn
from support.playing import player_of


def test_a_chain_of_ten_thousand_nodes_plays():
    gltf = Gltf()
    chain = rigs.add_joint_chain(gltf, 10_000, 1 / 1024)
    gltf.node("tip", chain[-1], mesh=gltf.mesh(gltf.primitive(np.eye(3))))
    gltf.clip("fall", Track(0, "rotation", [0, 1], [turn("z", 0), turn("z", -90)]))
    player, length = player_of(gltf), 9_999 / 1024
    assert_allclose(player.sample(0, 1).node_world("tip")[:3, 3], [length, 0, 0], atol=1e-5)
    angles = np.linspace(0, np.pi / 2, 10)
    assert_allclose(
        player.sample_many(0, angles / angles[-1]).node_world("tip")[:, 0, 3], length * np.sin(angles), atol=1e-5
    )


@pytest.mark.parametrize("poses", [1, 7])
def test_a_parent_may_come_after_its_child(poses):
    gltf = Gltf()
    for node in range(9):
        children = [node - 1] if node else None
        gltf.node(in_scene=node == 8, children=children, translation=[1, 0, 0], rotation=turn("z", 90))
    origins = player_of(gltf).sample_many(None, np.zeros(poses)).node_worlds[-1, ::-1, :2, 3]
    assert_allclose(origins, [[1, 0], [1, 1], [0, 1], [0, 0]] * 2 + [[1, 0]], atol=1e-6)
