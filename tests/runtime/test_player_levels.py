import numpy as np
import pytest

import rigc
from support.levels import arm, player_of


@pytest.fixture(scope="module")
def player():
    return player_of(arm(), lods=("2cm", "10cm"))


def test_a_level_has_its_own_triangles_over_the_same_vertices(player):
    poses = [player.at_level(level).sample(0, 0.5) for level in range(3)]
    for pose, stored in zip(poses, (player.model.geometry, *player.model.geometry.levels), strict=True):
        assert np.array_equal(pose.positions(), poses[0].positions())
        assert np.array_equal(pose.triangles(), stored.triangles)
        assert np.array_equal(pose.objects[0].geometry.triangles, stored.triangles)
    with pytest.raises(rigc.SelectionError, match="0 to 2"):
        player.at_level(3)


def test_the_coarsest_level_within_a_distance_is_chosen(player):
    assert [player.level_within(metres) for metres in (0, 0.001, 0.02, 0.1, np.inf)] == [0, 0, 1, 2, 2]
    assert player_of(arm()).level_errors == [0]
    with pytest.raises(rigc.OptionError, match="0 m or more"):
        player.level_within(np.nan)
