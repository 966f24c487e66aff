import numpy as np
import pytest
from numpy.testing import assert_allclose

from rigc.formats.errors import OptionError
from support import rigs
from support.playing import player_of


@pytest.mark.parametrize("own_scale", [1, -1])
@pytest.mark.parametrize("scale", [(2, 3, 4), (-2, 3, 4), (-2, -3, 4)])
def test_triangles_face_outwards_under_any_placement(scale, own_scale):
    gltf = rigs.crate()
    gltf.json["nodes"][0]["scale"] = [1, 1, own_scale]
    placement = np.diag([*scale, 1.0])
    placement[:3, 3] = [10, 0, 0]
    solid = player_of(gltf, collision=True).collision(placement)
    assert np.linalg.det(solid.vertices[solid.triangles]).sum() / 6 == pytest.approx(24)  # The signed volume.
    assert_allclose(solid.vertices.mean(axis=0), [10, scale[1] / 2, 0], atol=1e-6)


@pytest.mark.parametrize(
    ("placement", "message"),
    [
        (np.eye(3), "4×4"),
        ("matrix", "of numbers"),
        (np.diag([1, np.nan, 1, 1]), "finite"),
        (np.diag([1, 0, 1, 1]), "singular"),
        (np.eye(4) + np.eye(4, k=-3), "last column"),
    ],
)
def test_a_bad_placement_is_refused(placement, message):
    with pytest.raises(OptionError, match=message):
        player_of(rigs.crate(), collision=True).collision(placement)


def test_the_flag_is_named_when_there_are_no_triangles():
    with pytest.raises(OptionError, match="--collision"):
        player_of(rigs.crate()).collision()
