import numpy as np
import pytest

from support import rigs
from support.compiling import codes, compiled, finding_of, model_of
from support.fitting import fitted, fitted_in_place, long_rig, soft_limb, strip
from support.gltf_builder import Gltf


def outfit(count, parts):
    """One chain, and for each part a mesh and a skin of its own: (the skin's joints, the places that have weight)."""
    gltf = Gltf()
    rigs.add_joint_chain(gltf, count, 1 / 32)
    for joints, places in parts:
        gltf.node(mesh=gltf.mesh(strip(gltf, np.array(places), len(joints))), skin=gltf.skin(joints))
    return gltf


def test_unweighted_joints_leave_the_skin_and_keep_their_nodes_and_tracks():
    gltf = rigs.chain(70, weighted=60)
    model, repair = fitted_in_place(gltf, "SKIN_JOINT_LIMIT")
    assert model.skins.joints.tolist() == list(range(1, 61))
    assert len(model.nodes) == len(gltf.json["nodes"])
    assert model.clips.records[0].track_count == 70
    assert "10 joints without weight" in repair.message


def test_a_skin_inside_the_limits_is_left_alone():
    model, _ = fitted_in_place(outfit(70, [(range(70), [3, 4]), (range(10), [3, 4])]), "SKIN_JOINT_LIMIT")
    assert [skin.joint_count for skin in model.skins.records] == [2, 10]


def test_pruning_keeps_a_mesh_shared_where_it_can():
    gltf = outfit(70, [(range(70), [0, 1]), (range(10), [3, 4])])
    gltf.node(mesh=0, skin=1)
    assert len(fitted_in_place(gltf, "SKIN_JOINT_LIMIT")[0].meshes) == 2


def test_too_many_joints_in_all():
    model, repair = fitted_in_place(rigs.chain(60, skins=5, weighted=40, clip=False), "MODEL_JOINT_LIMIT")
    assert (len(model.skins), len(model.skins.joints)) == (5, 200)
    assert "100 joints without weight" in repair.message


def test_equal_skins_are_merged_whatever_the_order_of_their_joints():
    parts = [(np.roll(range(6), part), [part % 5, part % 5 + 1]) for part in range(17)]
    model, repair = fitted_in_place(outfit(6, parts), "MODEL_SKIN_LIMIT")
    assert (len(model.skins), len(model.draws)) == (1, 17)
    assert "16 skins are merged" in repair.message


def test_equal_skins_are_merged_before_they_are_split():
    model, _ = fitted_in_place(outfit(100, [(range(100), range(100))] * 4), "MODEL_JOINT_LIMIT")
    assert (len(model.skins), len(model.skins.joints)) == (2, 101)


def test_overlapping_parts_of_one_armature_are_merged():
    parts = [(range(start, start + 20), range(20)) for start in range(0, 80, 4)]
    model, _ = fitted_in_place(outfit(96, parts), "MODEL_SKIN_LIMIT")
    assert len(model.skins) == 2


def test_skins_with_other_inverse_binds_are_not_merged():
    gltf = outfit(2, [(range(2), [0, 1])] * 17)
    for number, skin in enumerate(gltf.json["skins"]):
        gltf.data(skin["inverseBindMatrices"])[1, 0, 3] = number
    result = compiled(gltf, fit=True)
    assert codes(result) == {"MODEL_SKIN_LIMIT"}
    assert result.rescued_by == ("--profile wide",)


def test_other_skins_give_way_when_a_split_needs_the_room():
    gltf = outfit(100, [(range(100), range(100)), *[(range(2), [0, 1])] * 15])
    model, _ = fitted_in_place(gltf, "SKIN_JOINT_LIMIT")
    assert len(model.skins) == 3
    assert "14 skins are merged" in finding_of(compiled(gltf, fit=True), "MODEL_JOINT_LIMIT", "warning").message


@pytest.mark.parametrize("count", [256, 300])
def test_what_cannot_fit_keeps_its_own_numbers_and_compiles_wide(count):
    gltf = long_rig(count)
    result = compiled(gltf, fit=True)
    assert f"has {count} joints" in finding_of(result, "SKIN_JOINT_LIMIT").message
    assert f"{count} distinct" in finding_of(result, "LIMITS_NOT_MET", "info").message
    assert compiled(gltf).rescued_by == result.rescued_by == ("--profile wide",)
    assert model_of(gltf, profile="wide").format.name == "glb-wide.1"


def test_both_flags_are_named_when_neither_is_enough():
    gltf = long_rig(300)
    gltf.attribute("WEIGHTS_0")[0] *= 2
    result = compiled(gltf)
    assert result.rescued_by == ("--fit --profile wide",)
    assert compiled(gltf, fit=True, profile="wide").ok


def test_the_largest_four_are_kept_where_only_they_meet_the_limits():
    gltf = soft_limb(240, 8, rings=241, sides=3, clip=False)
    model, repair = fitted(gltf, "EXTRA_INFLUENCE_SET")
    assert "to meet the joint limits, the largest four" in repair.message
    assert len(model.skins.joints) <= 256


def test_the_warning_says_what_importers_will_see():
    message = finding_of(compiled(rigs.chain(65, weighted=52), fit=True), "SKIN_JOINT_LIMIT", "warning").message
    assert "will see 52 joints in 1 skin, and may make plain nodes (Blender's empties) of the other 13" in message
    assert message.endswith("--profile wide keeps the skins as they are")
