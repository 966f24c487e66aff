from dataclasses import replace

import numpy as np
import pytest

from support import planted, rigs
from support.compiling import model_of
from support.gltf_builder import Track
from support.verifying import errors, verdict_of


def sliding(shift):
    """A limb whose second clip lifts it to 1 m + `shift` at 0.5 s."""
    gltf = rigs.limb()
    gltf.clip("hop", Track(0, "translation", [0, 0.5, 1], [[0, 0, 0], [0, 1 + shift, 0], [0, 0, 0]]))
    return gltf


def test_the_worst_distance_comes_with_its_clip_and_time():
    verdict = verdict_of(sliding(0), model_of(sliding(0.25)))
    expected = {"distance": pytest.approx(0.25), "pose": "clip 1 'hop' at 0.5 s", "clip": 1, "seconds": 0.5}
    assert verdict.details["worst_vertex"] == expected
    finding = next(each for each in verdict.findings if each.code == "VERIFY_POSITION")
    assert (finding.count, finding.name, finding.distance) == (81, "limb", pytest.approx(0.25))


@pytest.mark.parametrize(("shift", "passes"), [(1e-6, True), (1e-4, False)])
def test_an_exact_artifact_has_room_for_rounding_alone(shift, passes):
    assert verdict_of(sliding(0), model_of(sliding(shift))).passed == passes


def test_a_model_far_from_the_origin_has_room_for_its_rounding():
    gltf = rigs.limb(3)
    gltf.json["nodes"][0]["translation"] = [5e4, 0.1, -3e4]
    assert verdict_of(gltf).findings == ()


def test_a_wrong_weight_is_found_by_the_probes_of_a_model_without_clips():
    gltf = rigs.limb(clip=False)
    model = model_of(gltf)
    weights = model.geometry.weights.copy()
    row = np.flatnonzero(weights[:, 0] == 0.5)[0]
    weights[row, :2] = 0.52, 0.48
    verdict = verdict_of(gltf, planted.changed(model, "geometry", weights=weights))
    assert errors(verdict) == {"VERIFY_POSITION"}
    assert "the probe that turns joint" in verdict.details["worst_vertex"]["pose"]


def test_each_instance_answers_for_its_own_morph_weights():
    gltf = rigs.crate(clip=False)
    gltf.node("leaning", mesh=0, weights=[0, 1], translation=[3, 0, 0])
    model = model_of(gltf)
    assert verdict_of(gltf, model).findings == ()
    upright = replace(model.nodes, morph_weights=0 * model.nodes.morph_weights)
    assert verdict_of(gltf, replace(model, nodes=upright)).details["worst_vertex"]["distance"] == pytest.approx(0.5)
