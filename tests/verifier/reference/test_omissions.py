import numpy as np
import pytest

from support import rigs
from support.faults import put
from support.verifying import verdict_of

PRIMITIVE = "/meshes/0/primitives/0"


def morph(name, width):
    return lambda gltf: put(gltf.json, f"{PRIMITIVE}/targets/0/{name}", gltf.accessor(np.ones((24, width))))


def extension(place, name):
    return lambda gltf: put(gltf.json, f"{place}/extensions", {name: {}})


def lines(gltf):
    gltf.json["meshes"][0]["primitives"].append(gltf.primitive([[0, 0, 0], [1, 0, 0]], mode=1))


@pytest.mark.parametrize(
    ("alter", "words"),
    [
        (morph("TEXCOORD_0", 2), "the morphs of TEXCOORD_0"),
        (morph("COLOR_0", 3), "the morphs of COLOR_0"),
        (extension(PRIMITIVE, "KHR_materials_variants"), "the material variants"),
        (extension("/nodes/0", "KHR_lights_punctual"), "the lights"),
        (extension("/nodes/1", "VENDOR_billboard"), "VENDOR_billboard"),
        (extension("/textures/0", "EXT_texture_avif"), "EXT_texture_avif"),
        (extension("/scenes/0", "EXT_lights_image_based"), "EXT_lights_image_based"),
        (extension("", "VRM"), "VRM"),
        (lines, "lines"),
    ],
)
def test_what_can_change_the_picture_and_is_not_in_the_artifact_is_a_warning(alter, words):
    alter(gltf := rigs.crate())
    (finding,) = verdict_of(gltf).findings
    assert (finding.code, finding.severity, words in finding.message) == ("VERIFY_LEFT_OUT", "warning", True)


def test_what_cannot_be_seen_is_not():
    gltf = rigs.crate()
    extension("/nodes/0", "KHR_xmp_json_ld")(gltf)
    gltf.node("unused lamp", in_scene=False, extensions={"KHR_lights_punctual": {"light": 0}})
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
    assert verdict_of(gltf).findings == ()
