import numpy as np
import pytest

from rigc.native.fit.merged_lanes import merge_lanes
from support import rigs
from support.compiling import codes, compiled, finding_of, model_of, refusal
from support.fitting import fitted, fitted_in_place, soft_limb

VERTEX = 41


def planted(joints, weights):
    gltf = rigs.limb(3)
    gltf.attribute("JOINTS_0")[VERTEX], gltf.attribute("WEIGHTS_0")[VERTEX] = joints, weights
    return gltf


def influences_at(model, position):
    (row,) = np.flatnonzero((model.geometry.positions == position).all(axis=1))
    lanes = zip(model.geometry.joints[row].tolist(), model.geometry.weights[row].tolist(), strict=True)
    return {joint: weight for joint, weight in lanes if weight}


@pytest.mark.parametrize(
    ("joints", "weights", "code", "expected"),
    [
        ((0, 1, 0, 0), (0.2, 0.6, 0, 0), "ACCESSOR_WEIGHTS_NON_NORMALIZED", {0: 0.25, 1: 0.75}),
        ((0, 1, 0, 0), (3e38, 3e38, 0, 0), "ACCESSOR_WEIGHTS_NON_NORMALIZED", {0: 0.5, 1: 0.5}),
        ((0, 1, 2, 0), (0.3, 0.9, -0.2, 0), "ACCESSOR_WEIGHTS_NEGATIVE", {0: 0.25, 1: 0.75}),
        ((1, 2, 1, 1), (0.25, 0.25, 0.25, 0.25), "ACCESSOR_JOINTS_INDEX_DUPLICATE", {1: 0.75, 2: 0.25}),
        ((1, 9, 2, 0), (0.5, 0, 0.5, 0), "ACCESSOR_JOINTS_INDEX_OOB", {1: 0.5, 2: 0.5}),
        ((1, 9, 1, 2), (1, 0, 1, -1), "ACCESSOR_WEIGHTS_NEGATIVE", {1: 1}),
    ],
)
def test_lanes_after_each_repair(joints, weights, code, expected):
    gltf = planted(joints, weights)
    model, repair = fitted(gltf, code)
    assert influences_at(model, gltf.attribute("POSITION")[VERTEX]) == pytest.approx(expected)
    assert repair.count == 1
    assert f'vertex {VERTEX} of mesh 0 "limb"' in repair.message


def test_sound_vertices_keep_their_lanes():
    before, after = model_of(rigs.limb(3)), model_of(planted((0, 1, 0, 0), (0.2, 0.6, 0, 0)), fit=True)
    assert np.array_equal(before.geometry.positions, after.geometry.positions)
    assert (before.geometry.weights != after.geometry.weights).any(axis=1).sum() == 1


def test_integer_weights_are_normalised_as_floats():
    gltf = rigs.limb(3, weight_type=np.uint8)
    gltf.attribute("JOINTS_0")[VERTEX], gltf.attribute("WEIGHTS_0")[VERTEX] = (2, 0, 1, 0), (200, 200, 200, 0)
    model, _ = fitted(gltf, "ACCESSOR_WEIGHTS_NON_NORMALIZED")
    assert influences_at(model, gltf.attribute("POSITION")[VERTEX]) == pytest.approx(dict.fromkeys(range(3), 1 / 3))


@pytest.mark.parametrize("weight", [0.5, -0.5])
def test_weight_on_a_joint_past_the_end_is_the_only_error_left(weight):
    gltf = planted((1, 9, 0, 0), (1 - weight, weight, 0, 0))
    gltf.attribute("JOINTS_0")[3, 3] = 9
    gltf.attribute("WEIGHTS_0")[4] *= 2
    result = compiled(gltf, fit=True)
    assert codes(result) == {"ACCESSOR_JOINTS_INDEX_OOB"}
    assert finding_of(result, "ACCESSOR_JOINTS_INDEX_OOB").count == 1
    assert "--fit" not in refusal(gltf).hint


def test_a_second_set_that_fits_in_one_moves_nothing():
    gltf = soft_limb(4, 4)
    attributes = gltf.json["meshes"][0]["primitives"][0]["attributes"]
    attributes["JOINTS_1"] = gltf.accessor(gltf.attribute("JOINTS_0")[:, ::-1].copy())
    attributes["WEIGHTS_1"] = gltf.accessor(gltf.attribute("WEIGHTS_0")[:, ::-1] / 2)
    gltf.attribute("WEIGHTS_0")[:] /= 2
    _, repair = fitted_in_place(gltf, "EXTRA_INFLUENCE_SET")
    assert "nothing moves" in repair.message


def test_lanes_are_merged_and_sorted_with_ties_to_the_lower_joint():
    joints, weights = merge_lanes(np.array([[7, 3, 9, 7, 5, 2]]), np.array([[0.125, 0.25, 0.5, 0.125, 0, 0]]))
    assert joints.tolist() == [[9, 3, 7, 0, 0, 0]]
    assert weights.tolist() == [[0.5, 0.25, 0.25, 0, 0, 0]]
