from dataclasses import replace

import msgspec
import pytest

from support import rigs
from support.compiling import codes, compiled
from support.mending import verified
from support.verifying import errors, verdict_of


def crate(on_accessors=(), in_primitive=None, extras=None):
    gltf = rigs.crate()
    mesh = gltf.json["meshes"][0]
    mesh["extras"] = extras
    for target, name in zip(mesh["primitives"][0]["targets"], on_accessors, strict=False):
        gltf.json["accessors"][target["POSITION"]]["name"] = name
    if in_primitive:
        mesh["primitives"][0]["extras"] = {"targetNames": in_primitive}
    return gltf


@pytest.mark.parametrize(
    ("places", "expected"),
    [
        ({"on_accessors": ["Smile", "Blínk"]}, {"targetNames": ["Smile", "Blínk"]}),
        ({"on_accessors": ["Smile"], "extras": {"lod": 1}}, {"lod": 1, "targetNames": ["Smile", "1"]}),
        ({"on_accessors": ["a", "b"], "extras": {"targetNames": []}}, {"targetNames": ["a", "b"]}),
        ({"on_accessors": ["deltas", "deltas"]}, None),
        ({"on_accessors": [7, None]}, None),
        ({"in_primitive": ["a", "b", "spare"], "on_accessors": ["c", "d"]}, {"targetNames": ["a", "b"]}),
        ({"in_primitive": ["a", "b"], "extras": {"targetNames": ["c", "d"]}}, {"targetNames": ["c", "d"]}),
    ],
    ids=str,
)
def test_names_reach_the_mesh_from_wherever_they_are(places, expected):
    assert verified(crate(**places)).meshes[0].extras == expected


def test_extras_that_are_no_object_stay_and_the_loss_is_said():
    gltf = crate(["a", "b"], extras="note")
    assert codes(compiled(gltf), "warning") == {"MORPH_NAMES_LEFT_OUT"}
    assert [finding.code for finding in verdict_of(gltf).findings] == ["VERIFY_LEFT_OUT"]


@pytest.mark.parametrize("extras", [None, {"targetNames": ["b", "a"]}], ids=str)
def test_verify_sees_lost_or_swapped_names(extras):
    model = verified(gltf := crate(["a", "b"]))
    model = replace(model, meshes=[msgspec.structs.replace(model.meshes[0], extras=extras)])
    assert errors(verdict_of(gltf, model)) == {"VERIFY_STRUCTURE"}
