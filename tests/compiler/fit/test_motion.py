"""Weights that sum to 0.9 hold a vertex at 0.9 of its place, so normalising moves it by a tenth of that place."""

import numpy as np
import pytest

import rigc
from rigc.compiler.fit import poses
from rigc.compiler.fit.motion import round_up
from rigc.runtime import animator
from support import rigs
from support.compiling import compiled, finding_of, refusal
from support.fitting import fitted, soft_limb
from support.gltf_builder import Gltf, Track, turn

CODE = "ACCESSOR_WEIGHTS_NON_NORMALIZED"


def lever(origin=(0, 0, 0), **fields):
    """Vertex 2, at (2, 0, 0), is short of weight on the only joint, node 1. Node 2 draws it."""
    gltf = Gltf()
    gltf.node("unrelated")
    joint = gltf.node("pivot", translation=list(origin))
    weights = np.outer([1, 1, 0.9], [1, 0, 0, 0])
    lanes = {"JOINTS_0": np.zeros((3, 4)), "WEIGHTS_0": weights}
    triangle = gltf.primitive([[0, 0, 0], [0, 1, 0], [2, 0, 0]], [0, 1, 2], **lanes, **fields)
    gltf.node("lever", mesh=gltf.mesh(triangle), skin=gltf.skin([joint]))
    return gltf


def slide(gltf):
    gltf.clip("slide", Track(1, "translation", [0, 1, 2], [[0, 0, 0], [5, 0, 0], [1, 0, 0]]))
    return gltf


def assert_move(gltf, metres, words, **options):
    model, repair = fitted(gltf, CODE, **options)
    assert metres * (1 - 1e-6) <= repair.distance <= metres * 1.01
    assert model.provenance.repairs[0].distance == repair.distance
    assert f"of vertex 2 in {words}" in repair.message


def test_the_rest_pose_is_named_when_no_pose_is_worse():
    assert_move(lever(), 0.2, "the rest pose")


def test_metres_follow_the_unit_scale():
    assert_move(lever(), 0.002, "the rest pose", unit_scale=0.01)


def test_a_model_without_clips_is_measured_on_probes():
    tip = np.array([3, 0]) - np.sqrt(0.5)
    assert_move(lever((3, 0, 0)), np.hypot(*tip) / 10, "node 1 'pivot' turned 45° about Y")


def test_a_key():
    assert_move(slide(lever()), 0.7, "clip 0 'slide' at 1 s")


def test_between_two_distant_keys():
    gltf = lever((1, 0, 0))
    gltf.json["nodes"][1]["rotation"] = turn("z", 180)
    gltf.clip("sweep", Track(1, "rotation", [0, 1], [turn("z", -40), turn("z", 120)]))
    assert_move(gltf, 0.2, "clip 0 'sweep' at 0.25 s")


def test_between_two_near_keys_of_a_fast_turn():
    gltf = lever((1, 0, 0))
    gltf.json["nodes"][1]["rotation"] = turn("z", 180)
    gltf.data(gltf.json["skins"][0]["inverseBindMatrices"])[0] = np.eye(4)
    gltf.clip("flap", Track(1, "rotation", [0, 0.04], [turn("z", -60), turn("z", 60)]))
    assert_move(gltf, 0.3, "clip 0 'flap' at 0.02 s")


def test_smaller_tables_change_nothing(monkeypatch):
    gltf = soft_limb(12, 6, morph=True)
    gltf.attribute("WEIGHTS_0")[::3] *= 2
    whole = compiled(gltf, fit=True)
    monkeypatch.setattr(poses, "_TABLE_BYTES", 1)
    monkeypatch.setattr(animator, "_BATCH_SLOTS", 1)
    parted = compiled(gltf, fit=True)
    assert (parted.content_id, parted.findings) == (whole.content_id, whole.findings)


def test_morphs_count():
    gltf = lever(targets=[{"POSITION": np.outer([0, 0, 1], [shift, 0, 0])} for shift in (1.0, 4.0)])
    assert_move(gltf, 0.6, "morph target 1 at 1")
    gltf.clip("both", Track(2, "weights", [0, 1], [[0, 0], [1, 1]]))
    assert_move(gltf, 0.7, "clip 0 'both' at 1 s")


def test_every_skin_of_a_mesh_counts():
    gltf = lever()
    gltf.node(mesh=0, skin=gltf.skin([gltf.node("far", translation=[8, 0, 0])], np.eye(4)[None]))
    assert_move(gltf, 1.0, "the rest pose")


def test_borrowed_clips_count():
    repair = finding_of(rigc.compile_model(lever().glb(), {"fit": True}, clips=[slide_alone()]), CODE, "warning")
    assert repair.distance == pytest.approx(0.7)
    assert "borrowed clip 0 'slide' at 1 s" in repair.message


def slide_alone():
    gltf = Gltf()
    gltf.node("unrelated"), gltf.node("pivot")
    return slide(gltf).glb()


def test_poses_that_fill_several_tables(monkeypatch):
    monkeypatch.setattr(poses, "_TABLE_BYTES", 1)
    monkeypatch.setattr(animator, "_BATCH_SLOTS", 1)
    assert_move(slide(lever()), 0.7, "clip 0 'slide' at 1 s")


@pytest.mark.parametrize(
    ("metres", "stored"), [(0.2, 0.2), (0.2 + 1e-16, 0.2), (0.2001, 0.201), (999.5, 1000), (1e-5 - 1e-21, 1e-5)]
)
def test_distances_are_rounded_up_to_three_digits(metres, stored):
    assert round_up(metres) == stored


def test_a_repair_multiplied_by_instances_is_refused_before_it_is_measured():
    gltf = rigs.limb(2, rings=100, sides=99, morph=True, clip=False)
    gltf.attribute("WEIGHTS_0")[:] *= 2
    for _ in range(400):
        gltf.node(mesh=0, skin=0)
    assert "to measure a repair" in refusal(gltf, "RESOURCE_LIMIT", fit=True).message


def test_a_copy_of_a_vertex_is_measured_with_its_own_morph():
    gltf = Gltf()
    lanes = {"JOINTS_0": np.zeros((4, 4)), "WEIGHTS_0": np.outer([1, 0.9, 0.9, 1], [1, 0, 0, 0])}
    positions, deltas = [[0, 0, 0], [2, 0, 0], [2, 0, 0], [0, 1, 0]], [[0, 0, 0], [0, 0, 0], [4, 0, 0], [0, 0, 0]]
    triangles = gltf.primitive(positions, [0, 1, 3, 0, 2, 3], targets=[{"POSITION": deltas}], **lanes)
    gltf.node("lever", mesh=gltf.mesh(triangles), skin=gltf.skin([gltf.node("pivot")]))
    assert_move(gltf, 0.6, "morph target 0 at 1")
