import numpy as np
import pytest

import rigc
from rigc.reports.diff.changes import compare_artifacts
from support.compiling import compiled
from support.gltf_builder import Track, turn
from support.lossy import dancer
from support.project import workspace

here = pytest.fixture(workspace)


def source():
    """The dancer, with a socket that turns and moves nothing."""
    gltf = dancer()
    gltf.json["meshes"][0]["name"], gltf.json["meshes"][1]["name"] = "legs", "prop"
    socket = gltf.node("socket", gltf.find("hips"), translation=[0, 0.5, 0])
    gltf.clip("aim", Track(socket, "rotation", [0, 0.5, 1], [turn("x", degrees) for degrees in (0, 33, 70)]))
    return gltf


def with_more_nodes():
    gltf = source()
    gltf.node("antenna", gltf.find("left thigh"), translation=[0, 6, 0])
    return gltf


def changes(new, tolerances=("1mm", "1mm")):
    sides = (compiled(gltf, tolerance=each) for gltf, each in zip((source(), new), tolerances, strict=True))
    found, motion = compare_artifacts(*(rigc.read_artifact(side.artifact) for side in sides))
    assert motion.clips["kick"] > 0  # No test edits this clip, so the two were rounded differently.
    return [(change.kind, change.name, change.detail) for change in found]


def keys(gltf, clip, track):
    return gltf.data(gltf.json["animations"][clip]["samplers"][track]["output"])


@pytest.mark.parametrize("tolerances", [("1mm", "1mm"), ("0.2mm", "3mm"), (None, "1mm"), ("0.05%", None)])
def test_rounding_is_no_change(tolerances):
    assert changes(with_more_nodes(), tolerances) == []


@pytest.mark.parametrize(("lift", "expected"), [(0.0001, []), (0.005, [("clip", "dance", "keys")])])
def test_keys_count_beyond_the_two_tolerances(lift, expected):
    gltf = with_more_nodes()
    keys(gltf, 0, 0)[20, 1] += lift
    assert changes(gltf) == expected


def test_a_turn_of_a_socket_and_a_morph_key_count():
    gltf = with_more_nodes()
    keys(gltf, 2, 0)[1] = turn("x", 60)
    keys(gltf, 0, 6)[:] *= 0.5
    assert changes(gltf) == [("clip", "dance", "keys"), ("clip", "aim", "keys")]


def test_an_edited_mesh_is_not_laid_on_the_others_or_on_the_clips():
    gltf = with_more_nodes()
    gltf.attribute("POSITION", mesh=1, primitive=1)[:] *= 0.9
    ((kind, name, detail),) = changes(gltf)
    assert (kind, name, "positions" in detail) == ("mesh", "prop", True)


def test_edited_weights_and_uvs_are_named():
    gltf = with_more_nodes()
    weights = gltf.attribute("WEIGHTS_0")
    weights[:] = weights**2 / np.sum(weights**2, axis=1, keepdims=True)
    gltf.attribute("TEXCOORD_0", mesh=1)[:] *= 0.99
    legs, prop = changes(gltf)
    assert (legs[1], "weights" in legs[2], "positions" in legs[2]) == ("legs", True, False)
    assert prop == ("mesh", "prop", "UVs")


def test_a_renamed_clip_is_known_by_its_motion():
    gltf = with_more_nodes()
    gltf.json["animations"][0]["name"] = "jig"
    assert changes(gltf) == [("clip", "jig", "was 'dance'")]


@pytest.mark.parametrize(("was", "lift", "status"), [("1mm", 0, 0), ("1mm", 0.005, 1), ("0.2mm", 0, 1), (None, 0, 1)])
def test_max_move_passes_over_rounding_but_not_over_an_edit_or_a_looser_tolerance(here, was, lift, status):
    gltf = with_more_nodes()
    keys(gltf, 0, 0)[20, 1] += lift
    here.artifact("old.rig", source(), tolerance=was)
    here.artifact("new.rig", gltf, tolerance="1mm")
    (asset,) = here.json("diff", "old.rig", "new.rig", "--max-move", "0.01mm", status=status)["assets"]
    assert asset["motion"]["distance"] > 1e-5
