"""Resource limits refuse what is absurd, and admit what is merely large."""

import numpy as np
import pytest

import rigc
from support import rigs
from support.bombs import BOMBS, validate_under_cap, write_bomb
from support.compiling import compiled
from support.gltf_builder import Track


@pytest.mark.parametrize("bomb", BOMBS, ids=lambda bomb: bomb.__name__)
def test_a_bomb_is_refused_by_name_under_a_memory_cap(bomb, tmp_path):
    pytest.importorskip("resource")
    assert validate_under_cap(write_bomb(bomb, tmp_path)) == (1, {BOMBS[bomb][1]})


def test_a_chain_of_ten_thousand_nodes_compiles_plays_and_exports():
    gltf = rigs.triangle()
    gltf.json["scenes"][0]["nodes"].clear()
    chain = rigs.add_joint_chain(gltf, 10_000, 2**-10)
    gltf.json["nodes"][chain[-1]]["children"] = [0]
    gltf.clip("slide", Track(chain[0], "translation", [0, 1], [[0, 0, 0], [2, 0, 0]]))
    artifact = compiled(gltf).artifact
    expected = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]]) + np.array([1, 9_999 * 2**-10, 0])
    for data in (artifact, rigc.compile_model(rigc.export_glb(artifact)).artifact):
        assert rigc.ModelSkeletonPlayer.create(data).sample(0, 0.5, False).positions() == pytest.approx(expected)
