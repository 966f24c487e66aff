"""Scenes, nodes, primitives and extensions: what is kept, and that whatever is left out is named."""

import numpy as np
import pytest

from support import golden, rigs, shapes
from support.compiling import compiled, corners, finding_of, model_of, refusal, triangle_set
from support.gltf_builder import Gltf, local_matrix, turn

POINTS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0.5], [0, 2, 0]])


def two_scenes():
    gltf = rigs.triangle()
    box = gltf.node("box", in_scene=False, mesh=gltf.mesh(gltf.primitive(**shapes.box()), name="box"))
    gltf.add("scenes", name="boxes", nodes=[box])
    return gltf


@pytest.mark.parametrize(
    ("default", "chosen", "mesh"),
    [(0, None, "triangle"), (1, None, "box"), (None, None, "triangle"), (1, 0, "triangle"), (0, "boxes", "box")],
)
def test_selected_scene(default, chosen, mesh):
    gltf = two_scenes()
    gltf.json["scene"] = default
    if default is None:
        del gltf.json["scene"]
    model = model_of(gltf, scene=chosen)
    assert [each.name for each in model.meshes] == [mesh]
    assert model.nodes.names == ["triangle", "box"]


@pytest.mark.parametrize("chosen", [2, "crates"])
def test_an_absent_scene_is_refused_with_the_choices(chosen):
    finding = refusal(two_scenes(), scene=chosen)
    assert "boxes" in finding.message + finding.hint


def test_without_scenes_every_root_is_drawn():
    gltf = two_scenes()
    del gltf.json["scene"], gltf.json["scenes"]
    assert compiled(gltf).census.triangles == 13


@pytest.mark.parametrize(
    ("mode", "triangles"),
    [(5, [[0, 1, 2], [1, 3, 2], [2, 3, 4]]), (6, [[1, 2, 0], [2, 3, 0], [3, 4, 0]])],
    ids=["strip", "fan"],
)
@pytest.mark.parametrize("indices", [None, [4, 2, 0, 1, 3]])
def test_strips_and_fans_keep_their_winding(mode, triangles, indices):
    model = model_of(rigs.triangle(positions=POINTS, indices=indices, mode=mode))
    assert triangle_set(corners(model, "positions")) == triangle_set(POINTS[indices or slice(None)][triangles])


@pytest.mark.parametrize("scale", [[1, 1, 1], [2, 0.5, 3], [-1, 2, 1], [-1, -1, -1], [1e-4] * 3, [1, 0, 2], [0, 0, 0]])
@pytest.mark.parametrize("rotation", [turn([1, 2, 3], 70), turn("x", 180), turn([0, 1, 1], 180), turn("z", -179)])
def test_a_matrix_node_keeps_its_matrix(scale, rotation):
    matrix = local_matrix({"translation": [1, -2, 3], "rotation": rotation, "scale": scale})
    gltf = rigs.triangle()
    gltf.json["nodes"][0]["matrix"] = matrix.T.ravel().tolist()
    nodes = model_of(gltf).nodes
    stored = {"translation": nodes.translations[0], "rotation": nodes.rotations[0], "scale": nodes.scales[0]}
    assert local_matrix(stored) == pytest.approx(matrix, abs=2e-6 * np.abs(scale).max())


@pytest.mark.parametrize("seed", range(4))
def test_sheared_matrices_are_kept_with_a_warning(seed):
    outer, inner = matrices = np.tile(np.eye(4), (2, 1, 1))
    matrices[:, :3] = np.random.default_rng(seed).normal(size=(2, 3, 4))
    gltf = Gltf()
    parent = gltf.node(matrix=outer.T.ravel())
    gltf.node(parent=parent, matrix=inner.T.ravel(), mesh=gltf.mesh(gltf.primitive(POINTS[1:4])))
    finding_of(compiled(gltf), "NODE_MATRIX_NON_TRS", "warning")
    expected = (np.column_stack([POINTS[1:4], np.ones(3)]) @ (outer @ inner).T)[:, :3]
    assert model_of(gltf, collision=True).collision.vertices == pytest.approx(expected, abs=1e-5)


def test_a_child_may_come_before_its_parent_and_share_its_name():
    gltf = rigs.triangle()
    gltf.json["scenes"][0]["nodes"].clear()
    gltf.node("triangle", children=[0], translation=[5, 0, 0])
    model = model_of(gltf)
    assert model.nodes.parents.tolist() == [1, -1]
    assert model.rest_bounds.tolist() == [[5, 0, 0], [6, 1, 0]]


def test_names_and_extras_are_kept():
    gltf, extras = rigs.limb(morph=True), {"tags": ["é", "肩\n"], "big": 2**53 + 1, "small": 1e-7, "none": None}
    gltf.json["nodes"][1] |= {"name": "<b>\x1b épaule 🦊", "extras": extras}
    for kind in ("skins", "animations", "scenes"):
        gltf.json[kind][0]["extras"] = kind
    gltf.json["asset"]["copyright"] = "CC0"
    model = model_of(gltf)
    assert (model.nodes.names[1], model.nodes.extras) == ("<b>\x1b épaule 🦊", {1: extras})
    assert model.meshes[0].extras == {"targetNames": ["bulge"]}
    assert (model.skins.records[0].extras, model.clips.records[0].extras) == ("skins", "animations")
    assert (model.provenance.scene_extras, model.provenance.copyright) == ("scenes", "CC0")


def test_vertex_data_is_stored_exactly():
    gltf = golden.puppet()
    names = {"POSITION": "positions", "NORMAL": "normals", "TANGENT": "tangents", "TEXCOORD_0": "uv0"}
    names |= {"TEXCOORD_1": "uv1", "COLOR_0": "colors"}
    indices = gltf.data(gltf.json["meshes"][0]["primitives"][0]["indices"]).reshape(-1, 3)
    source = np.hstack([gltf.attribute(name) for name in names])[indices]
    assert triangle_set(corners(model_of(gltf), *names.values())) == triangle_set(source)


def test_primitives_that_share_vertices_keep_only_their_own():
    gltf = rigs.triangle(positions=POINTS, NORMAL=[[0, 0, 1]] * 5, indices=[0, 1, 2])
    primitives = gltf.json["meshes"][0]["primitives"]
    primitives.append(primitives[0] | {"indices": gltf.accessor(np.uint8([2, 3, 4]))})
    model = model_of(gltf)
    assert model.geometry.primitives.vertex_counts.tolist() == [3, 3]
    assert triangle_set(corners(model, "positions", primitive=1)) == triangle_set([POINTS[2:]])


def test_a_mesh_is_stored_once_and_drawn_with_each_nodes_own_skin():
    gltf = rigs.limb()
    gltf.node("twin", mesh=0, skin=gltf.skin(rigs.add_joint_chain(gltf, 2, 1.0)))
    model = model_of(gltf)
    assert len(model.geometry.positions) == 81
    assert (model.draws.skins.tolist(), model.skins.joints.tolist()) == ([0, 1], [0, 1, 3, 4])


def test_a_nodes_morph_weights_override_its_meshs():
    gltf = rigs.crate()
    gltf.json["meshes"][0]["weights"] = [0.25, 0.5]
    gltf.node("other", mesh=0, weights=[1, 0])
    assert model_of(gltf).nodes.morph_weights.tolist() == [0.25, 0.5, 1, 0]


def test_a_skeleton_and_clips_without_a_mesh():
    model = model_of(golden.skeleton())
    assert (model.format.name, len(model.draws), len(model.clips), len(model.nodes)) == ("glb-rigid.1", 0, 1, 4)
    assert model.size == 2


def test_a_file_with_nothing_in_it():
    assert compiled(Gltf()).census.nodes == 0


def add_primitive(mode):
    return lambda gltf: gltf.json["meshes"][0]["primitives"].append(gltf.primitive(POINTS[:4], mode=mode))


def add_camera(gltf):
    gltf.node("eye", camera=gltf.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 0.1}))


def add_extension(name):
    def add(gltf):
        gltf.use(name)
        gltf.json["extensions"] = {name: {"lights": [{"type": "point"}]}}

    return add


def add_attribute(name, width):
    def add(gltf):
        gltf.json["meshes"][0]["primitives"][0]["attributes"][name] = gltf.accessor(np.ones((3, width)))

    return add


@pytest.mark.parametrize(
    ("add", "word"),
    [
        (add_primitive(0), "point"),
        (add_primitive(1), "line"),
        (add_primitive(3), "line"),
        (add_camera, "camera"),
        (add_extension("VRM"), "VRM"),
        (add_extension("KHR_lights_punctual"), "KHR_lights_punctual"),
        (add_attribute("_WIND", 3), "_WIND"),
        (add_attribute("COLOR_1", 4), "COLOR_1"),
        (
            lambda gltf: gltf.add(
                "scenes", nodes=[gltf.node(in_scene=False, mesh=gltf.mesh(gltf.primitive(POINTS[:3])))]
            ),
            "scene",
        ),
    ],
)
def test_what_is_left_out_is_named(add, word):
    gltf = rigs.triangle()
    add(gltf)
    result = compiled(gltf)
    assert (result.ok, result.census.triangles) == (True, 1)
    assert any(word.lower() in finding.message.lower() for finding in result.findings), result.findings


def test_an_unknown_required_extension_is_refused_by_name():
    gltf = rigs.triangle()
    gltf.use("ACME_secret_sauce", required=True)
    assert "ACME_secret_sauce" in finding_of(compiled(gltf), "EXTENSION_UNSUPPORTED").message
