import pytest

from support import rigs
from support.fitting import fitted_in_place


def detach(gltf, node, *, in_scene):
    """Make a joint of a limb a root, where it stood."""
    gltf.json["nodes"][node - 1].pop("children")
    gltf.json["nodes"][node]["translation"] = [0, node, 0]
    gltf.json["scenes"][0]["nodes"] += [node] * in_scene
    return gltf


def test_a_skeleton_that_is_no_ancestor_is_dropped_and_a_right_one_stays():
    gltf = rigs.chain(3, skins=2)
    gltf.json["skins"][0]["skeleton"], gltf.json["skins"][1]["skeleton"] = 3, 0
    model, repair = fitted_in_place(gltf, "SKIN_SKELETON_INVALID")
    assert [skin.skeleton for skin in model.skins.records] == [None, 0]
    assert repair.count == 2
    assert "chain0_joint2" in repair.message


@pytest.mark.parametrize("unit_scale", [1, 0.5])
def test_a_root_is_added_above_the_joints_only(unit_scale):
    model, _ = fitted_in_place(detach(rigs.limb(3), 2, in_scene=True), "SKIN_NO_COMMON_ROOT", unit_scale=unit_scale)
    root = model.nodes.names.index("rigc root")
    assert root >= model.provenance.source_nodes == 4
    assert (model.nodes.parents == root).nonzero()[0].tolist() == [0, 2]


@pytest.mark.parametrize("unit_scale", [1, 0.5])
def test_an_armature_outside_the_scene_is_brought_in(unit_scale):
    gltf = rigs.limb(3)
    gltf.json["scenes"][0]["nodes"].remove(0)
    model, repair = fitted_in_place(gltf, "NODE_SKIN_NO_SCENE", unit_scale=unit_scale)
    assert repair.count == 3
    assert len(model.nodes) == 4 + (unit_scale != 1)


@pytest.mark.parametrize("unit_scale", [1, 0.5])
def test_a_stray_joint_outside_the_scene_takes_both_repairs(unit_scale):
    model, _ = fitted_in_place(detach(rigs.limb(3), 2, in_scene=False), "NODE_SKIN_NO_SCENE", unit_scale=unit_scale)
    assert [each.code for each in model.provenance.repairs] == ["NODE_SKIN_NO_SCENE", "SKIN_NO_COMMON_ROOT"]
