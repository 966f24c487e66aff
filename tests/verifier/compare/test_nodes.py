from support import rigs
from support.compiling import model_of
from support.gltf_builder import Track, turn
from support.verifying import errors, verdict_of


def with_socket(**transform):
    gltf = rigs.limb()
    gltf.node("socket", 1, **transform)
    return gltf


def test_a_node_that_no_vertex_follows_is_held_to_its_origin():
    for options in ({}, {"tolerance": "1mm"}):
        verdict = verdict_of(with_socket(), model_of(with_socket(translation=[0.003, 0, 0]), **options))
        assert [(each.code, each.name) for each in verdict.findings] == [("VERIFY_NODE", "socket")]


def test_an_exact_artifact_is_held_to_its_axes_tightly():
    turned = with_socket(rotation=turn("y", 1))
    assert errors(verdict_of(with_socket(), model_of(turned))) == {"VERIFY_NODE"}
    assert verdict_of(with_socket(), model_of(turned, tolerance="1mm")).passed


def test_a_file_of_clips_alone_is_compared_by_its_nodes():
    def waving(degrees):
        gltf = rigs.limb(3, clip=False)
        gltf.json["nodes"][-1] = {}
        gltf.clip("wave", Track(1, "rotation", [0, 1], [turn("z", 0), turn("z", degrees)]))
        return gltf

    assert verdict_of(waving(60)).findings == ()
    worst = verdict_of(waving(60), model_of(waving(0))).details["worst_node"]
    assert (round(worst["distance"], 6), worst["seconds"]) == (1, 1)  # The chord of 60° on a unit bone.


def test_a_distant_node_loosens_no_other():
    source, moved = with_socket(), with_socket(translation=[0.003, 0, 0])
    for gltf in (source, moved):
        gltf.node("sun", translation=[0, 1e5, 0])
    assert errors(verdict_of(source, model_of(moved))) == {"VERIFY_NODE"}


def test_a_wrong_weight_of_a_target_that_moves_only_normals_fails():
    def shading(weight):
        gltf = rigs.triangle(NORMAL=[[0, 0, 1]] * 3, targets=[{"NORMAL": [[0, 0.5, 0]] * 3}])
        gltf.clip("shade", Track(0, "weights", [0, 1, 2, 3, 4], [0, 1, 0, weight, 0]))
        return gltf

    (finding,) = verdict_of(shading(1), model_of(shading(0.75))).findings
    assert finding.message == "in clip 0 'shade' at 3 s, node 0 'triangle' has a morph weight that is 0.25 off"
