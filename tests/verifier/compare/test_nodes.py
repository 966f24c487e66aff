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


def test_only_an_exact_artifact_is_held_to_its_axes():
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
