"""Each skin rule, on a limb with one planted fault, and on the nearest input that keeps the rule."""

import numpy as np
import pytest

from support import rigs
from support.compiling import codes, compiled, finding_of, follow, model_of, refusal
from support.faults import Faults
from support.gltf_builder import Track
from support.references import khronos_errors

PRIMITIVE = "/meshes/0/primitives/0"
VERTICES = 81
BLENDED = 40  # A vertex that follows joints 0 and 1 equally.

faults = Faults(rigs.limb)


def inverse_binds(gltf):
    return gltf.data(gltf.json["skins"][0]["inverseBindMatrices"])


def set_inverse_binds(gltf, matrices, **options):
    gltf.json["skins"][0]["inverseBindMatrices"] = gltf.accessor(matrices, **options)


@faults.add("MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_INVALID_FORMAT", PRIMITIVE)
def float_joints(_):
    return rigs.limb(joint_type=np.float32)


@faults.add("MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_INVALID_FORMAT", PRIMITIVE)
def signed_joints(_):
    return rigs.limb(joint_type=np.int16)


@faults.add("MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_INVALID_FORMAT", PRIMITIVE)
def signed_weights(_):
    return rigs.limb(weight_type=np.int16)


@faults.add("MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_INVALID_FORMAT", PRIMITIVE)
def byte_weights_not_normalized(_):
    gltf = rigs.limb(weight_type=np.uint8)
    del gltf.json["accessors"][follow(gltf.json, f"{PRIMITIVE}/attributes/WEIGHTS_0")]["normalized"]
    return gltf


@faults.add("MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_INVALID_FORMAT", PRIMITIVE)
def three_weight_lanes(gltf):
    return rigs.limb(WEIGHTS_0=gltf.attribute("WEIGHTS_0")[:, :3])


@faults.add("MESH_PRIMITIVE_UNEQUAL_ACCESSOR_COUNT", PRIMITIVE)
def one_weight_row_short(gltf):
    return rigs.limb(WEIGHTS_0=gltf.attribute("WEIGHTS_0")[:-1])


@faults.add("MESH_PRIMITIVE_UNEQUAL_ACCESSOR_COUNT", PRIMITIVE)
def one_joint_row_over(_):
    return rigs.limb(JOINTS_0=np.tile([0, 1, 0, 0], (VERTICES + 1, 1)))


def add_influence_fault(name, code, weights, joints=(0, 1, 0, 0)):
    def alter(gltf):
        gltf.attribute("WEIGHTS_0")[BLENDED] = weights
        gltf.attribute("JOINTS_0")[BLENDED] = joints

    faults.add(code, PRIMITIVE)(alter, name)


add_influence_fault("nan_weight", "ACCESSOR_INVALID_FLOAT", (np.nan, 0.5, 0, 0))
add_influence_fault("infinite_weight", "ACCESSOR_INVALID_FLOAT", (np.inf, 0.5, 0, 0))
add_influence_fault("negative_weight", "ACCESSOR_WEIGHTS_NEGATIVE", (1.25, -0.25, 0, 0))
add_influence_fault("sum_too_high", "ACCESSOR_WEIGHTS_NON_NORMALIZED", (0.5, 0.5012, 0, 0))
add_influence_fault("sum_too_low", "ACCESSOR_WEIGHTS_NON_NORMALIZED", (0.5, 0.4988, 0, 0))
add_influence_fault("no_weight", "ACCESSOR_WEIGHTS_NON_NORMALIZED", (0, 0, 0, 0))
add_influence_fault("weighted_lane_outside", "ACCESSOR_JOINTS_INDEX_OOB", (0.5, 0.5, 0, 0), (0, 2, 0, 0))
add_influence_fault("empty_lane_outside", "ACCESSOR_JOINTS_INDEX_OOB", (0.5, 0.5, 0, 0), (0, 1, 0, 65535))
add_influence_fault("joint_twice", "ACCESSOR_JOINTS_INDEX_DUPLICATE", (0.25, 0.5, 0, 0.25), (0, 1, 1, 0))


@faults.add("ACCESSOR_WEIGHTS_NON_NORMALIZED", PRIMITIVE)
def byte_sum_off_by_three(_):
    gltf = rigs.limb(weight_type=np.uint8)
    gltf.attribute("WEIGHTS_0")[BLENDED] = (126, 126, 0, 0)
    return gltf


@faults.add("ACCESSOR_WEIGHTS_NON_NORMALIZED", PRIMITIVE)
def short_sum_off_by_a_byte(_):
    gltf = rigs.limb(weight_type=np.uint16)
    gltf.attribute("WEIGHTS_0")[BLENDED] = (32767, 32768 - 257, 0, 0)
    return gltf


@faults.add("EXTRA_INFLUENCE_SET", PRIMITIVE)
def second_influence_set(_):
    return rigs.limb(JOINTS_1=np.zeros((VERTICES, 4)), WEIGHTS_1=np.zeros((VERTICES, 4)))


@faults.add("DUPLICATE_ELEMENTS", "/skins/0")
def joint_listed_twice(gltf):
    gltf.json["skins"][0]["joints"].append(1)
    set_inverse_binds(gltf, inverse_binds(gltf)[[0, 1, 1]])


@faults.add("NODE_SKIN_NO_SCENE")
def joints_outside_the_scene(gltf):
    gltf.json["scenes"][0]["nodes"].remove(0)


@faults.add("SKIN_NO_COMMON_ROOT", "/skins/0")
def two_root_joints(gltf):
    del gltf.json["nodes"][0]["children"]
    gltf.json["scenes"][0]["nodes"].append(1)


faults.edit("SKIN_SKELETON_INVALID", "/skins/0/skeleton", 1, "/skins/0")
faults.edit("SKIN_SKELETON_INVALID", "/skins/0/skeleton", 2, "/skins/0")


@faults.add("SKIN_IBM_INVALID_FORMAT", "/skins/0")
def inverse_binds_as_vectors(gltf):
    set_inverse_binds(gltf, inverse_binds(gltf).reshape(-1, 4))


@faults.add("SKIN_IBM_INVALID_FORMAT", "/skins/0")
def inverse_binds_as_shorts(gltf):
    set_inverse_binds(gltf, inverse_binds(gltf).astype(np.int16))


@faults.add("INVALID_IBM_ACCESSOR_COUNT", "/skins/0")
def one_inverse_bind_short(gltf):
    set_inverse_binds(gltf, inverse_binds(gltf)[:1])


def add_inverse_bind_fault(name, code, where, value):
    def alter(gltf):
        inverse_binds(gltf)[1][where] = value

    faults.add(code, "/skins/0")(alter, name)


add_inverse_bind_fault("nan_inverse_bind", "ACCESSOR_INVALID_FLOAT", (0, 0), np.nan)
add_inverse_bind_fault("projective_inverse_bind", "ACCESSOR_INVALID_IBM", (3, 0), 2e-6)
add_inverse_bind_fault("scaled_last_row", "ACCESSOR_INVALID_IBM", (3, 3), 1.001)
add_inverse_bind_fault("flat_inverse_bind", "IBM_SINGULAR", (2, 2), 0)
add_inverse_bind_fault("nearly_flat_inverse_bind", "IBM_SINGULAR", (2, 2), 5e-13)
add_inverse_bind_fault("zero_inverse_bind", "IBM_SINGULAR", np.s_[:3], 0)
add_inverse_bind_fault("distant_inverse_bind", "NUMERIC_BUDGET", (0, 3), -1.1e6)


@faults.add("NUMERIC_BUDGET", PRIMITIVE)
def distant_vertex(gltf):
    return rigs.limb(positions=gltf.attribute("POSITION") - (1.1e6, 0, 0))


faults.edit("NUMERIC_BUDGET", "/nodes/1/translation", [0, 1.1e6, 0], "/nodes/1")
faults.edit("POSE_SINGULAR", "/nodes/1/scale", [1, 0, 1])
faults.edit("SKIN_MIXED_ORIENTATION", "/nodes/1/scale", [-1, 1, 1])

NOT_IN_GLTF = {"EXTRA_INFLUENCE_SET", "IBM_SINGULAR", "NUMERIC_BUDGET", "POSE_SINGULAR", "SKIN_MIXED_ORIENTATION"}


@pytest.mark.parametrize("fault", faults)
def test_fault_is_refused_under_its_code_alone(fault):
    gltf = fault.build()
    finding = refusal(gltf, fault.code)
    assert finding.pointer.startswith(fault.place)
    follow(gltf.json, finding.pointer)
    assert codes(compiled(gltf)) == {fault.code}


def test_codes_are_those_of_the_khronos_validator(tmp_path):
    planted = faults.save_all(tmp_path)
    planted = {path: fault for path, fault in planted.items() if fault[0] != "float_joints"}  # It crashes on those.
    reported = khronos_errors(planted)
    missed = {name for path, (name, code) in planted.items() if code not in {*reported[path], *NOT_IN_GLTF}}
    assert missed == set()


@pytest.mark.parametrize(
    ("weight_type", "weights"),
    [
        (np.float32, (0.5, 0.5009)),
        (np.float32, (0.5, 0.4991)),
        (np.uint8, (126, 127)),
        (np.uint8, (128, 129)),
        (np.uint16, (32767, 32768 - 60)),
    ],
)
def test_sums_within_the_slack_pass_and_are_normalised(weight_type, weights):
    gltf = rigs.limb(weight_type=weight_type)
    gltf.attribute("WEIGHTS_0")[BLENDED, :2] = weights
    geometry = model_of(gltf).geometry
    vertex = (geometry.positions == gltf.attribute("POSITION")[BLENDED]).all(axis=1).argmax()
    share = geometry.weights[vertex][geometry.joints[vertex] == 1].sum()
    assert share == pytest.approx(weights[1] / sum(weights), abs=1e-6)
    assert geometry.weights.sum(axis=1) == pytest.approx(1, abs=1e-6)


def test_a_joint_may_repeat_in_lanes_without_weight():
    gltf = rigs.limb()
    gltf.attribute("JOINTS_0")[BLENDED] = (0, 1, 1, 1)
    assert compiled(gltf).content_id == compiled(rigs.limb()).content_id


@pytest.mark.parametrize("ancestor", ["joint0", "armature"])
def test_skeleton_may_be_the_root_joint_or_above_it(ancestor):
    gltf = rigs.limb()
    gltf.json["scenes"][0]["nodes"].remove(0)
    gltf.node("armature", children=[0])
    gltf.json["skins"][0]["skeleton"] = gltf.find(ancestor)
    assert model_of(gltf).skins.records[0].skeleton == gltf.find(ancestor)


def test_the_common_ancestor_need_not_be_a_joint():
    gltf = rigs.limb()
    del gltf.json["nodes"][0]["children"]
    gltf.json["scenes"][0]["nodes"].remove(0)
    gltf.node("armature", children=[0, 1])
    assert compiled(gltf).findings == ()


def test_absent_inverse_binds_are_identity():
    gltf = rigs.limb()
    del gltf.json["skins"][0]["inverseBindMatrices"]
    assert model_of(gltf).skins.inverse_binds.tolist() == [np.eye(4)[:3].tolist()] * 2


def test_surplus_inverse_binds_are_neither_used_nor_checked():
    gltf = rigs.limb()
    set_inverse_binds(gltf, [*inverse_binds(gltf), np.full((4, 4), np.nan), np.zeros((4, 4))])
    assert compiled(gltf).content_id == compiled(rigs.limb()).content_id


@pytest.mark.parametrize(("where", "value"), [((3, 0), 9e-7), ((2, 2), 2e-12), ((0, 3), 9e5)])
def test_inverse_binds_just_inside_the_rules_pass(where, value):
    gltf = rigs.limb()
    inverse_binds(gltf)[1][where] = value
    assert codes(compiled(gltf)) == set()


@pytest.mark.parametrize("scale", [1e-5, 0.01, 100, 1e5])
def test_uniform_scale_is_not_singular(scale):
    gltf = rigs.limb()
    inverse_binds(gltf)[:, :3] *= scale
    assert compiled(gltf).findings == ()


def test_row_major_inverse_binds_get_a_hint():
    gltf = rigs.limb()
    set_inverse_binds(gltf, inverse_binds(gltf).transpose(0, 2, 1))
    finding = refusal(gltf, "ACCESSOR_INVALID_IBM")
    assert "transpos" in finding.hint
    assert "--fit" in finding.hint


def test_one_finding_counts_the_culprits_and_names_the_first():
    gltf = rigs.limb()
    gltf.attribute("WEIGHTS_0")[[37, 52, 60]] *= 0.5
    (finding,) = compiled(gltf).findings
    assert (finding.count, finding.name) == (3, "limb")
    assert "37" in finding.message
    assert "--fit" in finding.hint


def test_one_run_reports_every_fault():
    gltf = rigs.limb()
    gltf.attribute("WEIGHTS_0")[3] = (0.5, 0, 0, 0)
    gltf.attribute("WEIGHTS_0")[BLENDED] = (1.5, -0.5, 0, 0)
    gltf.attribute("JOINTS_0")[7, 3] = 9
    gltf.json["skins"][0]["skeleton"] = 1
    inverse_binds(gltf)[1, 2, 2] = 0
    assert codes(compiled(gltf)) == {
        "ACCESSOR_WEIGHTS_NON_NORMALIZED",
        "ACCESSOR_WEIGHTS_NEGATIVE",
        "ACCESSOR_JOINTS_INDEX_OOB",
        "SKIN_SKELETON_INVALID",
        "IBM_SINGULAR",
    }


def test_a_shared_mesh_is_checked_against_each_of_its_skins():
    gltf = rigs.limb()
    gltf.node("stump", mesh=0, skin=gltf.skin([0]))
    refusal(gltf, "ACCESSOR_JOINTS_INDEX_OOB")


def test_a_skin_that_nothing_draws_is_left_out_unchecked():
    gltf = rigs.limb()
    gltf.skin([1, 1, 2], np.zeros((1, 4, 4)), skeleton=1)
    model = model_of(gltf)
    assert [skin.name for skin in model.skins.records] == ["arm"]
    assert model.nodes.names == ["joint0", "joint1", "limb"]


def test_a_wholly_mirrored_skin_passes():
    gltf = rigs.limb()
    gltf.json["nodes"][0]["scale"] = [-1, 1, 1]
    assert compiled(gltf).findings == ()


@pytest.mark.parametrize("scale", [[1, 0, 1], [-1, 1, 1]])
def test_the_wide_profile_takes_any_orientation(scale):
    gltf = rigs.limb()
    gltf.json["nodes"][1]["scale"] = scale
    assert compiled(gltf, profile="wide").ok


@pytest.mark.parametrize(("scale", "code"), [(0, "POSE_SINGULAR"), (-1, "SKIN_MIXED_ORIENTATION")])
def test_a_scale_key_that_collapses_or_flips_a_weighted_joint_is_a_warning(scale, code):
    gltf = rigs.limb()
    gltf.clip("vanish", Track(1, "scale", [0, 0.75], [[1, 1, 1], [scale, 1, 1]]))
    result = compiled(gltf)
    assert result.ok
    message = finding_of(result, code, "warning").message
    assert all(word in message for word in ("joint1", "vanish", "0.75"))


def test_a_zero_scale_key_on_a_joint_without_weight_is_harmless():
    gltf = rigs.chain(3, weighted=2)
    gltf.clip("vanish", Track(gltf.find("chain0_joint2"), "scale", [0, 1], [[1, 1, 1], [0, 0, 0]]))
    assert compiled(gltf).findings == ()
