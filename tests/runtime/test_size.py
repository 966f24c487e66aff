import numpy as np
import pytest

from rigc.runtime.size import working_size
from support import rigs
from support.compiling import model_of
from support.gltf_builder import Gltf, Track


def growing(rest_scale):
    """A triangle with sides of 1 m along X and Y, which a clip brings to twice that."""
    gltf = rigs.triangle()
    gltf.json["nodes"][0]["scale"] = [rest_scale] * 3
    gltf.clip("grow", Track(0, "scale", [0, 1], [[rest_scale] * 3, [2, 2, 2]]))
    return gltf


@pytest.mark.parametrize(("rest_scale", "side"), [(0, 2), (1e-5, 2), (0.1, 0.1), (1, 1)])
def test_only_a_model_that_has_vanished_at_rest_takes_its_size_from_the_clips(rest_scale, side):
    assert working_size(model_of(growing(rest_scale), profile="wide")) == pytest.approx(side * np.sqrt(2), rel=1e-3)


def test_nodes_that_start_in_one_spot_span_what_their_clips_do():
    gltf = Gltf()
    gltf.node("child", gltf.node("root"))
    gltf.clip("part", Track(1, "translation", [0, 1], [[0, 0, 0], [3, 4, 0]]))
    assert working_size(model_of(gltf)) == pytest.approx(5, rel=1e-3)


def test_a_tolerance_in_per_cent_is_a_share_of_it():
    accuracy = model_of(growing(0), profile="wide", tolerance="1%").provenance.accuracy
    assert accuracy.tolerance == pytest.approx(0.02 * np.sqrt(2), rel=1e-3)
