"""--glb: what the file holds, and how outside readers pose it."""

import subprocess
import sys

import numpy as np
import pytest

import rigc
from rigc.verifier.glb import verify_glb
from rigc.verifier.reference.edits import apply_edits
from support import awkward_rigs, rigs, shapes
from support.compiling import codes, compiled, corners, document_of, model_of, triangle_set
from support.gltf_builder import Gltf, Track, turn
from support.lossy import dancer
from support.plain_evaluator import posed_vertices
from support.playing import player_of
from support.random_rigs import random_rig
from support.references import cloud_distance, khronos_errors, three_poses_many
from support.verifying import errors, source_of

KINDS = ("plain", "meshopt")
MESHOPT, QUANTIZATION = "EXT_meshopt_compression", "KHR_mesh_quantization"
BYTE, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, FLOAT = 5120, 5121, 5122, 5123, 5126
OPTIONS = {"fit": True, "tolerance": "2mm"}


def props():
    """One rigid mesh at three nodes: one mirrored, one with a socket below it, and one far from the origin."""
    gltf = Gltf()
    mesh = gltf.mesh(gltf.primitive(**shapes.tube(), material=rigs.add_material(gltf, normal_map=True)), name="pole")
    sword = gltf.node("sword", mesh=mesh, extras={"damage": 3})
    gltf.node("tip", sword, translation=[0, 2, 0])
    gltf.node("mirrored", mesh=mesh, scale=[-1, 1, 1], translation=[2, 0, 0])
    distant = shapes.box()
    gltf.node(
        "distant", mesh=gltf.mesh(gltf.primitive(**distant | {"positions": distant["positions"] + [0, 0, 400.3]}))
    )
    gltf.clip("swing", Track(sword, "rotation", [0, 1], [turn("x", 0), turn("x", 100)]))
    return gltf


def tiled():
    uvs = np.random.default_rng(0).uniform(-3, 5, (24, 2))
    return rigs.crate(morph=False, TEXCOORD_0=uvs, COLOR_0=np.random.default_rng(1).uniform(0, 1.2, (24, 4)))


BUILT = {
    "random": lambda: random_rig(5),
    "dancer": dancer,
    "props": props,
    "tiled": tiled,
    "crate": rigs.crate,
    "two skins": lambda: rigs.chain(6, skins=2),
    "cubic": lambda: rigs.limb(normal_map=True, morph=True, interpolation="CUBICSPLINE"),
    "split": awkward_rigs.split_with_morphs,
    "shared mesh": awkward_rigs.one_mesh_skinned_and_rigid,
    "surfaces": awkward_rigs.odd_surfaces,
    "factors": awkward_rigs.factors_out_of_range,
    "short clips": awkward_rigs.short_clips,
    "skeleton": awkward_rigs.skeleton_only,
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """{(name, kind): (path, CompileResult)}"""
    folder, results = tmp_path_factory.mktemp("glb"), {}
    for name, build in BUILT.items():
        for kind in KINDS:
            result, path = compiled(build(), glb=kind, **OPTIONS), folder / f"{name} {kind}.glb"
            path.write_bytes(result.glb)
            results[name, kind] = path, result
    return results


def types_of(document, mesh=0):
    primitive = document["meshes"][mesh]["primitives"][0]
    accessors = primitive["attributes"] | {"indices": primitive["indices"]}
    return {name: document["accessors"][index]["componentType"] for name, index in accessors.items()}


def rotation_type(document):
    return document["accessors"][document["animations"][0]["samplers"][0]["output"]]["componentType"]


def test_the_validator_finds_no_error(tools, built):
    assert {
        path.name: found for path, found in khronos_errors([each for each, _ in built.values()]).items() if found
    } == {}


def test_three_js_poses_each_within_the_tolerance_of_its_source(tools, built):
    samples = [(None, 0), *((0, seconds) for seconds in (0.13, 0.41, 0.77, 0.93))]
    cases = [(name, kind) for name, kind in built if name != "skeleton"]
    for (name, kind), posed in zip(cases, three_poses_many([(built[each][0], samples) for each in cases]), strict=True):
        source = BUILT[name]()
        for sample, positions in zip(samples, posed.positions, strict=True):
            assert cloud_distance(positions, posed_vertices(source, *sample)) <= 0.002, (name, kind, sample)


@pytest.mark.parametrize("name", BUILT)
def test_each_passes_verification(built, name):
    source = source_of(BUILT[name]())
    for path, result in (built[name, kind] for kind in KINDS):
        assert "TOLERANCE_KEPT_EXACT" not in codes(result, "info")
        assert not errors(verify_glb(source, rigc.read_artifact(result.artifact).model, path))


def test_the_artifact_is_the_same_with_and_without_it(built):
    without = compiled(dancer(), **OPTIONS)
    assert without.glb is None
    assert {built["dancer", kind][1].artifact for kind in KINDS} == {without.artifact}


def test_plain_uses_only_the_small_types_of_core_gltf():
    document = document_of(compiled(rigs.limb(textured=True), glb="plain", tolerance="5mm").glb)
    assert "extensionsUsed" not in document
    assert rotation_type(document) == SHORT
    assert types_of(document) == {
        "POSITION": FLOAT,
        "NORMAL": FLOAT,
        "TEXCOORD_0": UNSIGNED_SHORT,
        **dict.fromkeys(("JOINTS_0", "WEIGHTS_0", "indices"), UNSIGNED_BYTE),
    }


def test_meshopt_is_quantised_and_filtered():
    document = document_of(compiled(rigs.limb(normal_map=True), glb="meshopt", tolerance="5mm").glb)
    assert document["extensionsRequired"] == [MESHOPT, QUANTIZATION]
    assert types_of(document).items() >= {"POSITION": SHORT, "NORMAL": BYTE, "TANGENT": BYTE}.items()
    filters = {view.get("extensions", {}).get(MESHOPT, {}).get("filter") for view in document["bufferViews"]}
    assert filters >= {"OCTAHEDRAL", "QUATERNION"}


@pytest.mark.parametrize("kind", KINDS)
def test_floats_stay_where_16_bits_cannot_keep_the_promise(kind):
    gltf = rigs.limb(rings=12)
    result = compiled(gltf, glb=kind, tolerance="0.005mm")
    document = document_of(result.glb)
    assert (types_of(document)["POSITION"], rotation_type(document)) == (FLOAT, FLOAT)
    assert 0 < result.glb_accuracy.measured <= 5e-6


@pytest.mark.parametrize("kind", KINDS)
def test_without_a_tolerance_nothing_is_rounded(kind):
    gltf = rigs.limb(normal_map=True, morph=True, interpolation="CUBICSPLINE")
    result = compiled(gltf, glb=kind)
    before, after = model_of(gltf), model_of(result.glb)
    assert result.glb_accuracy is None
    for name in ("positions", "normals", "tangents", "uv0", "weights"):
        assert triangle_set(corners(after, name)) == triangle_set(corners(before, name))
    assert np.array_equal(after.clips.rotations, before.clips.rotations)


def test_nodes_keep_their_meaning_and_an_added_child_takes_the_scale(built):
    written, nodes = props().json["nodes"], document_of(built["props", "meshopt"][1].glb)["nodes"]
    for before, after in zip(written, nodes, strict=False):
        assert {key: after.get(key) for key in before.keys() - {"mesh", "children"}}.items() <= before.items()
    assert "scale" not in nodes[0]
    tip, holder = nodes[0]["children"]
    assert (tip, nodes[holder].keys()) == (1, {"mesh", "scale"})
    assert "mesh" in nodes[3]  # Too far from its origin for 16 bits.


def test_a_rigid_mesh_with_morphs_stays_on_its_node(built):
    document = document_of(built["crate", "meshopt"][1].glb)
    assert [("mesh" in node) for node in document["nodes"]] == [False, True]


def test_normals_that_the_source_lacks_are_left_to_the_loader():
    gltf = rigs.limb(NORMAL=None)
    packed, plain = (document_of(compiled(gltf, glb=kind, **OPTIONS).glb) for kind in ("meshopt", "plain"))
    assert ("NORMAL" in types_of(packed), "NORMAL" in types_of(plain)) == (False, True)
    position = packed["meshes"][0]["primitives"][0]["attributes"]["POSITION"]
    assert packed["accessors"][position]["count"] <= len(gltf.attribute("POSITION"))


@pytest.mark.parametrize(("keys", "wobble", "left"), [(60, 0, 2), (60, 0.3, 60)])
def test_keys_are_thinned_only_where_few_are_left(keys, wobble, left):
    gltf, times = rigs.triangle(), np.arange(keys) / 30
    heights = times + wobble * (np.arange(keys) % 3 == 0)
    gltf.clip("rise", Track(0, "translation", times, np.outer(heights, [0, 1, 0])))
    document = document_of(compiled(gltf, glb="meshopt", **OPTIONS).glb)
    assert document["accessors"][document["animations"][-1]["samplers"][0]["input"]]["count"] == left


def test_clamped_values_are_named(built):
    assert {name for (name, _), (_, result) in built.items() if "GLB_VALUES_CLAMPED" in codes(result, "warning")} == {
        "factors",
        "tiled",
    }


def test_pygltflib_stays_off_the_compile_path(tmp_path):
    script = "import rigc, sys; assert rigc.compile_model(sys.argv[1], {'glb': 'meshopt'}).glb; print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script, rigs.triangle().save(tmp_path / "a.glb")], text=True
    )
    assert not {"pygltflib", "scipy"} & set(loaded.split())


@pytest.mark.parametrize("kind", KINDS)
def test_levels_of_detail_share_the_vertices_and_replace_no_socket(tools, tmp_path, kind):
    gltf = rigs.limb(rings=17, sides=16, morph=True)
    prop = gltf.node("prop", 1, mesh=gltf.mesh(gltf.primitive(**shapes.tube(1, 0.1, 9, 16))))
    gltf.node("socket", prop)
    result, path = compiled(gltf, glb=kind, lods=("2%",), **OPTIONS), tmp_path / "a.glb"
    path.write_bytes(result.glb)
    document = document_of(result.glb)
    detailed = [node for node in document["nodes"] if "extensions" in node]
    assert [(node.get("name"), "children" in node) for node in detailed] == [("limb", False), (None, False)]
    for node in detailed:
        (level,) = (document["nodes"][index] for index in node["extensions"]["MSFT_lod"]["ids"])
        full, reduced = (document["meshes"][each["mesh"]]["primitives"][0] for each in (node, level))
        assert full["attributes"] == reduced["attributes"]
        assert document["accessors"][reduced["indices"]]["count"] < document["accessors"][full["indices"]]["count"]
        assert 1 >= node["extras"]["MSFT_screencoverage"][0] > node["extras"]["MSFT_screencoverage"][1] == 0
    assert khronos_errors([path]) == {path: []}
    assert not errors(verify_glb(edited_source(gltf, result), rigc.read_artifact(result.artifact).model, path))


def edited_source(gltf, result):
    return apply_edits(source_of(gltf), rigc.read_artifact(result.artifact).model.provenance.edits)


def test_a_joint_undoes_the_rounding_of_those_above_it():
    """So the world rotation at the end of a chain is off by one joint's step, and not by the sum of thirty."""
    gltf, times, rng = rigs.chain(30, clip=False), np.arange(40) / 30, np.random.default_rng(0)
    wobbles = ([turn(rng.normal(size=3), 8) for _ in times] for _ in range(30))
    gltf.clip("shiver", *(Track(node, "rotation", times, keys) for node, keys in enumerate(wobbles, 1)))
    packed = compiled(gltf, glb="meshopt", tolerance="2mm").glb
    before, after = (player_of(each).sample_many(0, times) for each in (gltf, packed))
    worlds = [np.array([each.node_world(node)[:, :3, :3] for node in range(1, 31)]) for each in (before, after)]
    gaps = np.abs(worlds[0] - worlds[1]).mean(axis=(1, 2, 3))
    locals_ = [each[:-1].swapaxes(2, 3) @ each[1:] for each in worlds]
    assert gaps[15:].mean() < np.abs(locals_[0] - locals_[1])[14:].mean()
