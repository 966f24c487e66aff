from dataclasses import replace

import msgspec
import numpy as np
import pytest

from rigc.formats import accuracy
from rigc.formats.records import Accuracy, Repair
from support import planted, rigs
from support.compiling import model_of
from support.verifying import dressed_limb, errors, verdict_of


def declaring(model, **fields):
    return replace(model, provenance=msgspec.structs.replace(model.provenance, **fields))


def nudged(model, name, offset, rows=slice(None)):
    values = getattr(model.geometry, name).copy()
    values[rows, 0] += offset
    return planted.changed(model, "geometry", **{name: values})


@pytest.mark.parametrize(("share", "passes"), [(0.95, True), (1.05, False)])
@pytest.mark.parametrize(
    ("name", "bound"), [("positions", 0.01), ("uv0", accuracy.UV_ERROR), ("colors", accuracy.COLOR_ERROR)]
)
def test_a_lossy_artifact_is_held_to_what_it_declares(name, bound, share, passes):
    gltf = dressed_limb()
    model = nudged(model_of(gltf), name, bound * share)
    assert verdict_of(gltf, declaring(model, accuracy=Accuracy(0.01, 0))).passed == passes
    assert not verdict_of(gltf, model).passed


@pytest.mark.parametrize(("share", "passes"), [(0.95, True), (1.1, False)])
@pytest.mark.parametrize(("name", "bound"), [("normals", accuracy.NORMAL_ERROR), ("tangents", accuracy.TANGENT_ERROR)])
def test_lossy_directions_are_held_to_their_bounds(name, bound, share, passes):
    gltf = rigs.triangle(NORMAL=[[0, 0, 1]] * 3, TANGENT=[[0, 1, 0, 1]] * 3)
    model = declaring(nudged(model_of(gltf), name, bound * share), accuracy=Accuracy(0.01, 0))
    assert verdict_of(gltf, model).passed == passes


def crowded_limb():
    """The top ring's nine vertices follow all six joints."""
    gltf = rigs.limb(6, JOINTS_1=np.zeros((81, 4)), WEIGHTS_1=np.zeros((81, 4)))
    for name, values in {
        "JOINTS_0": [5, 4, 3, 2],
        "WEIGHTS_0": [0.3, 0.2, 0.2, 0.1],
        "JOINTS_1": [1, 0, 0, 0],
        "WEIGHTS_1": [0.1, 0.1, 0, 0],
    }.items():
        gltf.attribute(name)[-9:] = values
    return gltf


def test_a_repair_covers_the_vertices_that_needed_it_and_no_other():
    gltf = crowded_limb()
    model = model_of(gltf, fit=True)
    verdict = verdict_of(gltf, model)
    assert verdict.findings == ()
    assert verdict.details["repaired_vertices"] == 9
    assert verdict.details["worst_vertex"]["distance"] < 1e-5 < verdict.details["worst_repaired_vertex"]["distance"]

    generous = declaring(model, repairs=(Repair("EXTRA_INFLUENCE_SET", 100),))
    top = model.geometry.positions[:, 1] == 6
    reweighted = np.where(top[:, None], np.float32(0.25), model.geometry.weights)
    assert verdict_of(gltf, planted.changed(generous, "geometry", weights=reweighted)).passed
    assert errors(verdict_of(gltf, nudged(generous, "positions", 0.001, ~top))) == {"VERIFY_POSITION"}


@pytest.mark.parametrize("options", [{}, {"tolerance": "1mm"}], ids=str)
@pytest.mark.parametrize("fault", ["crowded", "unweighted"])
def test_a_repair_of_weights_excuses_no_stored_position(fault, options):
    gltf = crowded_limb()
    if fault == "unweighted":
        gltf.attribute("WEIGHTS_0")[-9:] = gltf.attribute("WEIGHTS_1")[-9:] = 0
    model = model_of(gltf, fit=True, **options)
    assert verdict_of(gltf, model).passed
    (finding, *_) = verdict_of(gltf, nudged(model, "positions", 0.01, model.geometry.positions[:, 1] > 5.9)).findings
    assert finding.message.startswith("POSITION differs at 9 of 81 vertices")


def test_a_recorded_error_far_below_the_real_one_is_a_warning():
    gltf = rigs.triangle()
    model = nudged(model_of(gltf), "positions", 0.008)
    for measured, expected in ((0.007, []), (0.001, ["VERIFY_MEASURED_ERROR"])):
        findings = verdict_of(gltf, declaring(model, accuracy=Accuracy(0.01, measured))).findings
        assert [each.code for each in findings] == expected


def test_a_repair_that_moves_more_than_it_declares_is_reported():
    gltf = crowded_limb()
    model = model_of(gltf, fit=True)
    (repair,) = model.provenance.repairs
    for share, expected in ((0.5, ("VERIFY_POSITION", "error")), (0.8, ("VERIFY_REPAIR_DISTANCE", "warning"))):
        understated = declaring(model, repairs=(Repair(repair.code, repair.distance * share),))
        assert [(each.code, each.severity) for each in verdict_of(gltf, understated).findings] == [expected]


def test_vertices_without_a_position_are_counted_and_not_measured():
    gltf = rigs.limb()
    model = model_of(gltf)
    gltf.attribute("WEIGHTS_0")[-2:] = [[0, 0, 0, 0], [np.nan, 0, 0, 0]]
    verdict = verdict_of(gltf, model)
    assert [(each.code, each.severity, each.count) for each in verdict.findings] == [
        ("VERIFY_UNDEFINED_VERTICES", "warning", 2)
    ]
    assert verdict.details["worst_vertex"]["distance"] < 1e-6
