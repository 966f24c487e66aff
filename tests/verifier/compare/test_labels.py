import pytest

from rigc.verifier.compare.labels import check_labels
from support import rigs
from support.compiling import model_of
from support.faults import put
from support.verifying import source_of, verdict_of


@pytest.mark.parametrize("field", ["name", "extras"])
@pytest.mark.parametrize("kind", ["nodes", "meshes", "skins", "animations"])
def test_another_name_or_other_extras_are_named(kind, field):
    gltf = rigs.limb(rings=3, sides=3)
    model = model_of(gltf)
    gltf.json[kind][0][field] = "other"
    assert [each.pointer for each in check_labels(source_of(gltf), model)] == [f"/{kind}/0/{field}"]


def test_swapped_names_of_morph_targets_fail():
    gltf = rigs.crate()
    model = model_of(gltf)
    gltf.json["meshes"][0]["extras"]["targetNames"].reverse()
    (finding,) = verdict_of(gltf, model).findings
    assert "['lean', 'tall']} in the source and {'targetNames': ['tall', 'lean']}" in finding.message


def test_extras_that_json_or_the_reference_cannot_hold_are_no_fault():
    gltf = rigs.triangle()
    gltf.json["nodes"][0]["extras"] = {"a": None, "b": [None, float("nan")], "scale": [], "c": "cut", "d": 2**70}
    assert verdict_of(gltf.gltf().replace(b'"cut"', b'"cut\\ud83d"')).findings == ()


@pytest.mark.parametrize(
    "pointer",
    [
        "/asset/copyright",
        "/asset/extras",
        "/extras",
        "/scenes/0/name",
        "/scenes/0/extras",
        "/meshes/0/primitives/0/extras",
        "/materials/0/extras",
        "/materials/0/pbrMetallicRoughness/extras",
        "/materials/0/pbrMetallicRoughness/baseColorTexture/extras",
        *(f"/{kind}/0/{field}" for kind in ("textures", "samplers", "images") for field in ("name", "extras")),
    ],
)
def test_no_other_name_or_extras_can_be_lost(pointer):
    gltf = rigs.crate()
    gltf.json["textures"][0]["sampler"] = gltf.add("samplers")
    without = model_of(gltf)
    put(gltf.json, pointer, {"index": 1.0, "flag": False} if pointer.endswith("extras") else "Ana")
    assert verdict_of(gltf).findings == ()
    (finding,) = verdict_of(gltf, without).findings
    assert (finding.severity, finding.message.endswith("and absent in the artifact")) == ("error", True)
