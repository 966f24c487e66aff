"""Images that an artifact cannot carry as they are."""

import io

import numpy as np
import pytest
from PIL import Image

from support import rigs, shapes
from support.compiling import codes, compiled, model_of, refusal
from support.drawing import shared_renderer
from support.gltf_builder import data_uri, encode_image
from support.mending import mended, verified
from support.verifying import errors, verdict_of

PIXELS = np.asarray(shapes.checker(), np.uint8)[..., :3]
PNG = encode_image(PIXELS)


def crate(**image):
    """Image 0 is the normal map, which stays, and image 1 the base colour."""
    gltf = rigs.crate(normal_map=True)
    gltf.json["images"][1] = image
    return gltf


def shown(model):
    texture = model.surfaces.materials[0]["pbrMetallicRoughness"]["baseColorTexture"]["index"]
    image = model.surfaces.images[model.surfaces.textures[texture]["source"]]
    assert image.info.mime_type == "image/png"
    return np.asarray(Image.open(io.BytesIO(image.data)))


@pytest.mark.parametrize("kind", ["GIF", "BMP", "TGA", "TIFF", "DDS"])
def test_another_format_becomes_a_png_of_the_same_pixels(kind):
    gltf = crate(uri=data_uri(encode_image(PIXELS, kind)))
    assert np.array_equal(shown(mended(gltf, "IMAGE_UNRECOGNIZED_FORMAT")), PIXELS)


def test_alpha_and_sixteen_bits_are_kept():
    clear = np.dstack([PIXELS, PIXELS[..., 0]])
    assert np.array_equal(shown(model_of(crate(uri=data_uri(encode_image(clear, "TGA"))), fit=True)), clear)
    deep = np.arange(64, dtype=np.uint16).reshape(8, 8) * 1000
    Image.fromarray(deep).save(file := io.BytesIO(), "TIFF")
    assert np.array_equal(shown(mended(crate(uri=data_uri(file.getvalue())), "IMAGE_UNRECOGNIZED_FORMAT")), deep)


def test_a_converted_image_is_drawn_and_can_be_made_smaller():
    gltf = crate(uri=data_uri(encode_image(PIXELS, "GIF")))
    assert verdict_of(gltf, renderer=shared_renderer(), fit=True).findings == ()
    assert verdict_of(gltf, fit=True, max_texture=8).findings == ()


def test_verify_sees_a_wrong_conversion():
    other = model_of(crate(uri=data_uri(encode_image(255 - PIXELS, "BMP"))), fit=True)
    assert errors(verdict_of(crate(uri=data_uri(encode_image(PIXELS, "BMP"))), other)) == {"VERIFY_MATERIAL"}


def test_a_png_that_lacks_only_its_end_marker_keeps_its_pixels():
    assert np.array_equal(shown(mended(crate(uri=data_uri(PNG[:-12])), "IMAGE_UNEXPECTED_EOS")), PIXELS)


@pytest.mark.parametrize(
    ("image", "code"),
    [
        ({"uri": "gone.png"}, "IO_ERROR"),
        ({}, "ONE_OF_MISMATCH"),
        ({"uri": data_uri(PNG).replace("A", "A*", 1)}, "INVALID_URI"),
        ({"uri": data_uri(b"")}, "IMAGE_UNRECOGNIZED_FORMAT"),
        ({"uri": data_uri(b"<html>not found</html>")}, "IMAGE_UNRECOGNIZED_FORMAT"),
        ({"uri": data_uri(PNG[:60])}, "IMAGE_UNEXPECTED_EOS"),
        ({"uri": data_uri(encode_image(PIXELS, "BMP")[:100])}, "IMAGE_UNRECOGNIZED_FORMAT"),
    ],
    ids=["missing", "no data", "bad base64", "empty", "a web page", "half a PNG", "half a BMP"],
)
def test_a_missing_or_damaged_image_is_left_out_with_its_texture(image, code):
    model = mended(gltf := crate(**image), code)
    (material,) = model.surfaces.materials
    assert material["pbrMetallicRoughness"] == {"metallicFactor": 0, "roughnessFactor": 0.8}
    assert (material["normalTexture"], model.surfaces.textures) == ({"index": 0}, [{"source": 0}])
    assert [finding.code for finding in verdict_of(gltf, model, renderer=shared_renderer()).findings] == [
        "VERIFY_LEFT_OUT"
    ]


def test_a_texture_keeps_its_other_image():
    gltf = rigs.crate()
    gltf.use("EXT_texture_webp")
    gltf.json["textures"][0]["extensions"] = {"EXT_texture_webp": {"source": gltf.add("images", uri="gone.webp")}}
    assert mended(gltf, "IO_ERROR").surfaces.textures == [{"source": 0}]


def test_an_image_outside_the_folder_is_still_refused():
    refusal(crate(uri="/textures/skin.png"), "URI_REFUSED", fit=True)


def test_verify_excuses_no_sound_image_and_misses_one_that_has_gone():
    whole, bare = crate(uri=data_uri(PNG)), crate(uri="gone.png")
    assert errors(verdict_of(whole, model_of(bare, fit=True))) == {"VERIFY_MATERIAL"}
    assert errors(verdict_of(bare, model_of(whole))) == {"VERIFY_SOURCE_MISSING"}


@pytest.mark.parametrize("start", [0, 8])
@pytest.mark.parametrize(
    ("buffer", "code"),
    [
        ({"uri": "gone.bin"}, "IO_ERROR"),
        ({}, "BUFFER_MISSING_GLB_DATA"),
        ({"uri": data_uri(PNG[:60])}, "BUFFER_BYTE_LENGTH_MISMATCH"),
    ],
)
def test_an_image_in_a_missing_or_cut_off_buffer_is_left_out(buffer, code, start):
    gltf = crate()
    owner = gltf.add("buffers", byteLength=start + len(PNG), **buffer)
    gltf.json["images"][1]["bufferView"] = gltf.add("bufferViews", buffer=owner, byteOffset=start, byteLength=len(PNG))
    assert mended(gltf, code).surfaces.textures == [{"source": 0}]


def test_an_image_whose_view_runs_past_its_buffer_keeps_its_pixels():
    gltf = crate()
    gltf.json["images"][1]["bufferView"] = gltf.view(PNG)
    gltf.json["bufferViews"][-1]["byteLength"] += 1000
    assert np.array_equal(shown(mended(gltf, "BUFFER_VIEW_TOO_LONG")), PIXELS)


def chunk_at(kind):
    return PNG.index(kind) - 4


def flipped(at):
    return PNG[:at] + bytes([PNG[at] ^ 1]) + PNG[at + 1 :]


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (flipped(chunk_at(b"IDAT") - 1), b"IHDR"),
        (flipped(chunk_at(b"IDAT") + 20), b"IDAT"),
        (PNG[:50] + PNG[60:], b"IDAT"),
        (PNG[:33] + bytes(len(PNG) - 45) + PNG[-12:], b"IDAT"),
    ],
    ids=["a checksum", "a bit of data", "a gap", "zeros"],
)
def test_a_png_that_is_damaged_inside_is_named_and_with_fit_not_carried(data, kind):
    gltf = crate(uri=data_uri(data))
    assert all("IMAGE_DATA_INVALID" in codes(compiled(gltf, fit=fit), "warning") for fit in (False, True))
    assert data not in [image.data for image in verified(gltf, fit=True).surfaces.images]
    (finding,) = verdict_of(crate(uri=data_uri(data))).findings
    assert (finding.code, finding.pointer) == ("VERIFY_IMAGE_DAMAGED", "/images/1")
    assert f"at byte {chunk_at(kind)}," in finding.message
