"""Materials and images are carried as they are."""

import hashlib
import struct

import pytest

import rigc
from support import rigs, shapes
from support.compiling import compiled, model_of, refusal
from support.gltf_builder import encode_image

PIXELS = shapes.checker()[:8]
KTX2 = b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<9I", 37, 1, 16, 8, 0, 0, 1, 1, 0) + bytes(600)


def image_at(surfaces, slot):
    return surfaces.images[surfaces.textures[slot["index"]]["source"]].data


@pytest.mark.parametrize(
    ("mime_type", "data", "extension"),
    [
        ("image/png", encode_image(PIXELS), None),
        ("image/jpeg", encode_image(PIXELS, "JPEG"), None),
        ("image/webp", encode_image(PIXELS, "WEBP"), "EXT_texture_webp"),
        ("image/ktx2", KTX2, "KHR_texture_basisu"),
    ],
    ids=["png", "jpeg", "webp", "ktx2"],
)
def test_image_bytes_are_kept(mime_type, data, extension):
    gltf = rigs.triangle(material=0, TEXCOORD_0=[[0, 0]] * 3)
    gltf.material(texture=gltf.texture(data, mime_type))
    if extension:
        gltf.use(extension, required=True)
        gltf.json["textures"][0] = {"extensions": {extension: {"source": 0}}}
    (image,) = model_of(gltf).surfaces.images
    assert (image.data, image.info.mime_type, image.info.width, image.info.height) == (data, mime_type, 16, 8)
    assert compiled(gltf).census.texture_bytes == 4 * (16 * 8 + 8 * 4 + 4 * 2 + 2 * 1 + 1)


def test_an_image_is_known_by_its_bytes_and_not_by_its_label():
    gltf = rigs.crate()
    gltf.json["images"][0]["mimeType"] = "image/jpeg"
    assert model_of(gltf).surfaces.images[0].info.mime_type == "image/png"


@pytest.mark.parametrize(
    "data",
    [
        encode_image(shapes.ripples(64)),
        encode_image(shapes.ripples(64), "WEBP"),
        encode_image(shapes.ripples(64), "JPEG"),
        encode_image(shapes.ripples(64), "JPEG", exif=b"Exif\0\0" + encode_image(PIXELS, "JPEG")),
    ],
    ids=["png", "webp", "jpeg", "jpeg with a thumbnail"],
)
def test_a_cut_off_image_is_refused(data):
    gltf = rigs.crate()
    gltf.json["textures"][0]["source"] = gltf.image(data[:-40])
    assert refusal(gltf, "IMAGE_UNEXPECTED_EOS").pointer == "/images/1"


def test_bytes_that_are_no_image_are_refused():
    gltf = rigs.crate()
    gltf.json["textures"][0]["source"] = gltf.image(b"not an image at all")
    assert refusal(gltf).pointer.startswith("/images/1")


@pytest.mark.parametrize(
    "fields",
    [
        {"alphaMode": "MASK", "alphaCutoff": 0.3, "doubleSided": True},
        {"alphaMode": "BLEND", "emissiveFactor": [1, 0.5, 0], "extras": {"surface": "wood"}},
        {"extensions": {"KHR_materials_unlit": {}}},
        {"emissiveTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"offset": [0.5, 0], "rotation": 1}}}},
    ],
    ids=["mask", "blend", "unlit", "transform"],
)
def test_material_fields_are_kept(fields):
    gltf = rigs.crate()
    gltf.use("KHR_materials_unlit", required=True)
    gltf.use("KHR_texture_transform", required=True)
    gltf.json["materials"][0] |= fields
    assert model_of(gltf).surfaces.materials == gltf.json["materials"]


def test_another_material_extension_is_carried_with_its_texture():
    gltf, coat = rigs.crate(), encode_image(PIXELS)
    gltf.use("KHR_materials_clearcoat")
    gltf.texture(shapes.ripples())  # Unused, so that later indices may shift.
    texture = gltf.texture(coat, sampler=gltf.add("samplers", wrapS=33648))
    extension = {"clearcoatFactor": 0.5, "clearcoatTexture": {"index": texture}}
    gltf.json["materials"][0]["extensions"] = {"KHR_materials_clearcoat": extension}
    surfaces = model_of(gltf).surfaces
    kept = surfaces.materials[0]["extensions"]["KHR_materials_clearcoat"]
    assert (kept["clearcoatFactor"], image_at(surfaces, kept["clearcoatTexture"])) == (0.5, coat)
    assert surfaces.samplers[surfaces.textures[kept["clearcoatTexture"]["index"]]["sampler"]] == {"wrapS": 33648}


def test_external_images_are_named_by_their_hash():
    result, image = compiled(rigs.crate(), external_images=True), encode_image(shapes.checker())
    assert result.images == {f"{hashlib.sha256(image).hexdigest()}.png": image}
    assert image not in result.artifact
    assert rigc.read_artifact(result.artifact).content_id == compiled(rigs.crate()).content_id
