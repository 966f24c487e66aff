"""Every way to hand over one model gives one artifact."""

import pygltflib
import pytest

import rigc
from rigc.formats.errors import OptionError
from support import golden, rigs
from support.compiling import compiled, refusal
from support.gltf_builder import data_uri


@pytest.fixture(scope="module")
def expected():
    return rigc.compile_model(golden.puppet().glb())


@pytest.mark.parametrize("name", ["a.glb", "A.GLB", "a.gltf", "my puppet é.GlTF", "a.vrm"])
@pytest.mark.parametrize("kind", [str, lambda path: path], ids=["str", "Path"])
def test_path(expected, tmp_path, name, kind):
    assert rigc.compile_model(kind(golden.puppet().save(tmp_path / name))).artifact == expected.artifact


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_bytes(expected, kind):
    assert rigc.compile_model(kind(golden.puppet().gltf())).artifact == expected.artifact


def test_an_image_in_a_data_uri(expected):
    gltf = golden.puppet()
    images = rigc.read_artifact(expected.artifact).model.surfaces.images
    by_length = {len(image.data): image.data for image in images}
    for image in gltf.json["images"]:
        view = gltf.json["bufferViews"][image.pop("bufferView")]
        image["uri"] = data_uri(by_length[view["byteLength"]], image.pop("mimeType"))
    assert compiled(gltf).artifact == expected.artifact


@pytest.mark.parametrize("name", ["a.glb", "a.gltf"])
def test_a_pygltflib_object_compiles_like_its_file_and_is_left_alone(tmp_path, name):
    path = golden.puppet().save(tmp_path / name)
    loaded = pygltflib.GLTF2.load(path)
    before = loaded.to_json(), loaded.binary_blob()
    result, from_file = rigc.compile_model(loaded), rigc.compile_model(path)
    assert (result.findings, result.census) == ((), from_file.census)
    assert (loaded.to_json(), loaded.binary_blob()) == before


def test_a_pygltflib_object_is_compiled_as_it_stands():
    loaded = pygltflib.GLTF2.load_from_bytes(rigs.limb().glb())
    assert rigc.compile_model(loaded).content_id == compiled(rigs.limb()).content_id
    loaded.skins[0].skeleton = 1
    refusal(loaded, "SKIN_SKELETON_INVALID")


def test_the_result_agrees_with_its_artifact(expected):
    artifact = rigc.read_artifact(expected.artifact)
    assert (expected.ok, expected.findings, expected.images) == (True, (), {})
    assert (expected.content_id, expected.census) == (artifact.content_id, artifact.census)


def test_an_absent_path_is_a_finding(tmp_path):
    assert refusal(tmp_path / "absent.glb").pointer == ""


def test_the_generator_and_unused_data_do_not_move_the_content_id(expected):
    gltf = golden.puppet()
    gltf.json["asset"]["generator"] = "another exporter"
    gltf.accessor([1, 2, 3])
    assert compiled(gltf).content_id == expected.content_id


def test_a_change_of_one_bit_moves_the_content_id(expected):
    gltf = golden.puppet()
    gltf.attribute("TEXCOORD_1").view("u4")[9, 0] += 1
    assert compiled(gltf).content_id != expected.content_id


@pytest.mark.parametrize(
    "options",
    [
        {"profile": "huge"},
        {"unit_scale": 0},
        {"unit_scale": -1},
        {"unit_scale": float("nan")},
        {"tolerance": "5"},
        {"scene": -1},
    ],
    ids=str,
)
def test_an_unusable_option_raises(options):
    with pytest.raises(OptionError):
        rigc.CompileOptions(**options)
