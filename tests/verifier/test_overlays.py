import numpy as np
import pytest

from rigc.formats.errors import OptionError
from rigc.runtime.player import ModelSkeletonPlayer
from rigc.runtime.scene.objects import pose_objects
from rigc.verifier.overlays import bone_lines, bounds_lines, with_heat
from rigc.verifier.selftest_panel import SLIDE, panel_artifact


@pytest.fixture(scope="module")
def player():
    return ModelSkeletonPlayer.create(panel_artifact(reflected=False))


def test_bones_join_posed_joints_only(player):
    _, bones, _, dots = bone_lines(player.model, player.sample(SLIDE, 1).node_worlds)
    assert bones.segments.tolist() == [[[0, 0, 0], [1, 1.25, 0.5]]]
    assert dots.segments[:, 0].tolist() == [[0, 0, 0], [1, 1.25, 0.5]]


def test_bounds_are_twelve_edges():
    edges = bounds_lines(np.array([[0, 0, 0], [1, 2, 3]])).segments
    assert sorted(np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1)) == [1] * 4 + [2] * 4 + [3] * 4
    assert len({edge.tobytes() for edge in edges}) == 12


def test_heat_finds_a_node_in_the_palette_or_says_that_it_is_no_joint(player):
    objects = pose_objects(player.model, player.sample(), "a")
    assert with_heat(player.model, objects, 2)[0].heat_joints == (1,)
    with pytest.raises(OptionError, match="node 0 'root' is not a joint"):
        with_heat(player.model, objects, 0)
