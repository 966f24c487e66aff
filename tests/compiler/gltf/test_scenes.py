"""Which nodes are in the scene, which are drawn, and how often."""

import numpy as np
import pytest

import rigc
from support import rigs
from support.compiling import codes, compiled, finding_of, model_of, refusal
from support.gltf_builder import Track, turn
from support.mending import mended, verified
from support.references import cloud_distance, three_poses_many
from support.verifying import errors, verdict_of

HIDDEN = {"KHR_node_visibility": {"visible": False}}


def positions(model, clip=None, seconds=0.0):
    return rigc.ModelSkeletonPlayer(model).sample(clip, seconds).positions()


def test_a_scene_that_lists_every_node_draws_each_once():
    gltf = rigs.crate()
    gltf.json["scenes"][0]["nodes"] = [1, 0]
    model = mended(gltf, "SCENE_NON_ROOT_NODE")
    assert np.array_equal(positions(model, 0, 0.7), positions(model_of(rigs.crate()), 0, 0.7))


def under_unlisted(**transform):
    gltf = rigs.limb()
    gltf.node("holder", in_scene=False, children=gltf.json["scenes"][0]["nodes"], **transform)
    return gltf


@pytest.mark.parametrize("transform", [{}, {"matrix": np.eye(4).ravel().tolist()}], ids=["plain", "matrix"])
def test_a_parent_outside_the_scene_that_moves_nothing_needs_no_flag(transform):
    gltf = under_unlisted(**transform)
    assert codes(compiled(gltf), "warning") == {"SCENE_NON_ROOT_NODE"}
    assert np.array_equal(positions(verified(gltf), 0, 0.7), positions(model_of(rigs.limb()), 0, 0.7))


@pytest.mark.parametrize("options", [{}, {"unit_scale": 2}], ids=str)
def test_a_parent_outside_the_scene_moves_nothing_as_in_three_js(tmp_path, options):
    gltf = under_unlisted(translation=[5, 0, 0])
    (three,) = three_poses_many([(gltf.save(tmp_path / "limb.glb"), [(0, 0.7)])])
    posed = positions(mended(gltf, "SCENE_NON_ROOT_NODE", **options), 0, 0.7)
    assert cloud_distance(posed, three.positions[0] * options.get("unit_scale", 1)) < 1e-5


def test_an_animated_parent_outside_the_scene_needs_the_flag():
    gltf = under_unlisted()
    gltf.clip("slide", Track(3, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]]))
    mended(gltf, "SCENE_NON_ROOT_NODE")


def test_a_child_that_is_listed_twice_counts_once():
    gltf = rigs.crate()
    gltf.json["nodes"][0]["children"] *= 2
    result = compiled(gltf)
    assert codes(result, "warning") == {"DUPLICATE_ELEMENTS"}
    assert result.content_id == compiled(rigs.crate()).content_id


@pytest.mark.parametrize("required", [False, True])
def test_a_hidden_subtree_keeps_its_nodes_and_loses_its_meshes(required):
    gltf = rigs.crate()
    gltf.use("KHR_node_visibility", required)
    holder = gltf.node("holder", 0, extensions=HIDDEN)
    prop = gltf.node("prop", holder, mesh=0, extensions={"KHR_node_visibility": {"visible": True}})
    gltf.node("shown", mesh=0, extensions={"KHR_node_visibility": {}})
    gltf.clip("move", Track(prop, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]]))
    result = compiled(gltf)
    assert codes(result, "warning") == {"NODE_HIDDEN"}
    assert finding_of(result, "NODE_HIDDEN", "warning").name == "prop"
    model = verified(gltf)
    assert (model.nodes.names, model.draws.nodes.tolist()) == (["base", "crate", "holder", "prop", "shown"], [1, 4])


def test_a_hidden_joint_still_moves_its_vertices():
    gltf = rigs.limb()
    gltf.json["nodes"][1]["extensions"] = HIDDEN
    assert compiled(gltf).content_id == compiled(rigs.limb()).content_id


def test_verify_sees_a_hidden_node_drawn():
    gltf = rigs.crate()
    gltf.json["nodes"][0]["extensions"] = HIDDEN
    assert "VERIFY_STRUCTURE" in errors(verdict_of(gltf, model_of(rigs.crate())))


def instanced(gltf, node, **attributes):
    gltf.use("EXT_mesh_gpu_instancing", required=True)
    accessors = {name: gltf.accessor(values) for name, values in attributes.items()}
    gltf.json["nodes"][node]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": accessors}}
    return gltf


def test_gpu_instances_become_child_nodes_that_morph_with_their_holder():
    shifts, turns, scales = [[2, 0, 0], [0, 0, 3]], [turn("y", 30), turn("x", 0)], [[1, 1, 1], [2, 2, 2]]
    gltf = instanced(rigs.crate(), 1, TRANSLATION=shifts, ROTATION=turns, SCALE=scales)
    model = mended(gltf, "EXTENSION_UNSUPPORTED")
    by_hand = rigs.crate(clip=False)
    del by_hand.json["nodes"][1]["mesh"]
    by_hand.json["nodes"][0]["rotation"] = turn("y", 90)
    for shift, rotation, scale in zip(shifts, turns, scales, strict=True):
        by_hand.node(None, 1, mesh=0, translation=shift, rotation=rotation, scale=scale, weights=[1, 0])
    np.testing.assert_allclose(positions(model, 0, 1), positions(model_of(by_hand)), atol=1e-6)


@pytest.mark.parametrize(
    "make",
    [
        lambda: instanced(rigs.limb(), 2, TRANSLATION=[[1, 0, 0]]),
        lambda: instanced(rigs.crate(), 1, TRANSLATION=[[1, 0, 0]], SCALE=[[1, 1, 1]] * 2),
        lambda: instanced(rigs.crate(), 1, ROTATION=[[1, 0, 0]]),
        lambda: instanced(rigs.crate(), 1, SCALE=[[np.nan, 1, 1]]),
        lambda: instanced(rigs.crate(), 1),
    ],
)
def test_gpu_instances_without_a_clear_meaning_are_refused(make):
    refusal(make(), "EXTENSION_UNSUPPORTED", fit=True)
