import pytest

from support import rigs
from support.compiling import model_of
from support.gltf_builder import Track
from support.verifying import verdict_of


def reparent(gltf):
    gltf.json["nodes"][0]["children"].append(gltf.json["scenes"][0]["nodes"].pop())


def primitive_of(gltf):
    return gltf.json["meshes"][0]["primitives"][0]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda gltf: gltf.node("more"), "has 4 nodes"),
        (lambda gltf: gltf.json.pop("animations"), "has 0 animations"),
        (reparent, "another parent"),
        (lambda gltf: gltf.json["nodes"][1].update(mesh=0), "does not draw it"),
        (lambda gltf: gltf.json["nodes"][2].pop("mesh"), "the source does not"),
        (lambda gltf: gltf.json["nodes"][2].pop("skin"), "skins it"),
        (lambda gltf: primitive_of(gltf).update(targets=[{}]), "1 morph targets in the source and 0"),
    ],
)
def test_an_artifact_of_another_structure_fails(change, words):
    gltf = rigs.limb()
    model = model_of(gltf)
    change(gltf)
    assert [
        each for each in verdict_of(gltf, model).findings if each.code == "VERIFY_STRUCTURE" and words in each.message
    ]


def test_a_socket_that_left_the_scene_fails():
    def with_socket(in_scene):
        gltf = rigs.triangle()
        gltf.node("socket", in_scene=in_scene)
        return gltf

    (finding,) = verdict_of(with_socket(True), model_of(with_socket(False))).findings
    assert finding.message == "node 1 'socket' is out of the scene in the artifact"


def test_a_clip_that_was_cut_short_fails_though_no_pose_differs():
    def still(seconds):
        gltf = rigs.triangle()
        gltf.clip("wait", Track(0, "translation", [0, seconds], [[0, 0, 0]] * 2))
        return gltf

    assert "lasts 2 s, but 1 s" in verdict_of(still(2), model_of(still(1))).findings[0].message
