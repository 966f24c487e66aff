import numpy as np
import pytest

from support import rigs
from support.compiling import corners, model_of, triangle_set
from support.fitting import fitted, fitted_in_place, long_rig, strip
from support.gltf_builder import Gltf

CODE = "SKIN_JOINT_LIMIT"


def sizes(model):
    return sorted(skin.joint_count for skin in model.skins.records)


def add_twin(gltf, count=80):
    """Another skin like the first, on a chain of its own."""
    joints = rigs.add_joint_chain(gltf, count, 1 / 30, prefix="twin")
    return gltf.skin(joints, gltf.json["skins"][0]["inverseBindMatrices"])


def test_a_ribbon_is_cut_once_and_no_node_is_added():
    model, repair = fitted_in_place(long_rig(), CODE)
    assert (model.format.name, len(model.skins), len(model.skins.joints)) == ("glb-skinned.1", 2, 81)
    assert len(model.geometry.positions) == 162
    assert len(model.nodes) == 81
    assert "repeats 1 joint and 2 vertices" in repair.message


def test_morphs_materials_and_attributes_go_with_their_triangles():
    random = np.random.default_rng(0)
    targets = [{name: random.random((160, 3)) / 9 for name in ("POSITION", "NORMAL")} for _ in range(2)]
    gltf = long_rig(targets=targets, COLOR_0=random.random((160, 4)), material=0, extras={"tag": 1})
    gltf.material("red", color=[1, 0, 0, 1])
    model, whole = fitted_in_place(gltf, CODE)[0], model_of(gltf, profile="wide")
    arrays = ("positions", "normals", "uv0", "colors")
    parts = np.concatenate([corners(model, *arrays, primitive=at) for at in range(2)])
    assert triangle_set(parts) == triangle_set(corners(whole, *arrays))
    assert np.array_equal(*(np.unique(each.geometry.morph_normals, axis=0) for each in (model, whole)))
    table = model.geometry.primitives
    assert (table.materials.tolist(), table.source_indices.tolist()) == ([0, 0], [0, 0])
    assert table.extras == {0: {"tag": 1}, 1: {"tag": 1}}


def test_blended_triangles_keep_their_order_within_each_part():
    gltf = long_rig(material=0)
    gltf.material("glass", alphaMode="BLEND")
    model, repair = fitted(gltf, CODE)
    assert "blended" in repair.message
    for primitive in range(2):
        assert (np.diff(corners(model, "positions", primitive=primitive)[:, :, 1].min(axis=1)) >= 0).all()


def test_a_mesh_under_two_skins_stays_one_mesh():
    gltf = long_rig()
    gltf.node("twin", mesh=0, skin=add_twin(gltf))
    model, _ = fitted_in_place(gltf, CODE)
    assert (len(model.meshes), len(model.geometry.primitives), len(model.skins)) == (1, 2, 4)


def test_a_mesh_that_is_also_drawn_rigid():
    gltf = long_rig()
    gltf.node("statue", mesh=0, translation=[5, 0, 0])
    model, _ = fitted_in_place(gltf, CODE)
    assert model.draws.skins.tolist() == [0, 1, -1, -1]


def test_several_meshes_share_the_palettes_of_their_skin():
    gltf = long_rig()
    for start in (0, 70):
        gltf.node(mesh=gltf.mesh(strip(gltf, np.arange(start, start + 4), 80)), skin=0)
    rigid = strip(gltf, [0, 1], 80, JOINTS_0=None, WEIGHTS_0=None)
    gltf.node(mesh=gltf.mesh(rigid), translation=[3, 0, 0])
    model, _ = fitted_in_place(gltf, CODE)
    assert (len(model.skins), len(model.draws)) == (2, 5)


@pytest.mark.parametrize("twin_joints", [20, 80])
def test_a_mesh_shared_by_skins_that_draw_different_things(twin_joints):
    gltf = long_rig()
    hat = gltf.mesh(strip(gltf, np.arange(10, 20), 80, targets=[{"POSITION": np.full((20, 3), 0.1)}]))
    twin = add_twin(gltf, twin_joints)
    gltf.node(mesh=hat, skin=0), gltf.node(mesh=hat, skin=twin), gltf.node(mesh=hat, translation=[0, 0, 2])
    gltf.node(mesh=gltf.mesh(strip(gltf, np.arange(5, twin_joints), twin_joints)), skin=twin)
    model, _ = fitted_in_place(gltf, CODE)
    assert max(sizes(model)) <= 64


def test_triangles_with_twelve_joints_each():
    gltf, random = Gltf(), np.random.default_rng(0)
    joints = rigs.add_joint_chain(gltf, 70, 1 / 32)
    lanes = {"JOINTS_0": random.random((60, 70)).argsort(axis=1)[:, :4], "WEIGHTS_0": np.full((60, 4), 0.25)}
    gltf.node(mesh=gltf.mesh(gltf.primitive(random.random((60, 3)), np.arange(60), **lanes)), skin=gltf.skin(joints))
    fitted_in_place(gltf, CODE)


def test_the_wide_profile_splits_at_its_own_limit():
    model = model_of(rigs.chain(1030, clip=False), fit=True, profile="wide")
    assert (model.format.name, len(model.skins)) == ("glb-wide.1", 2)
    assert max(sizes(model)) <= 1024
