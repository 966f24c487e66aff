import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from support import rigs
from support.compiling import codes, compiled, finding_of, model_of
from support.gltf_builder import encode_image

GREY_OF_HALF_THE_LIGHT = 188  # 255 × (1.055 × 0.5^(1/2.4) − 0.055)


def stripes(first, second, width=8, height=8):
    return np.tile(np.array([first, second], np.uint8), (height, width // 2, 1))


def textured(data, *slots, mime_type="image/png", **fields):
    gltf = rigs.triangle(material=0, TEXCOORD_0=np.zeros((3, 2)))
    material = gltf.json["materials"] = [fields]
    reference = {"index": gltf.texture(data, mime_type)}
    for path in slots or ["pbrMetallicRoughness/baseColorTexture"]:
        *parents, slot = path.split("/")
        holder = material[0]
        for key in parents:
            holder = holder.setdefault(key, {})
        holder[slot] = reference
    return gltf


def pixels_of(gltf, side=4):
    (image,) = model_of(gltf, max_texture=side).surfaces.images
    assert image.info.resized
    return np.asarray(Image.open(io.BytesIO(image.data))).astype(int)


def saved(picture, **options):
    file = io.BytesIO()
    picture.save(file, "PNG", **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("slots", "grey"),
    [
        (["pbrMetallicRoughness/baseColorTexture"], GREY_OF_HALF_THE_LIGHT),
        (["emissiveTexture"], GREY_OF_HALF_THE_LIGHT),
        (["extensions/KHR_materials_sheen/sheenColorTexture"], GREY_OF_HALF_THE_LIGHT),
        (["pbrMetallicRoughness/metallicRoughnessTexture", "occlusionTexture"], 128),
        (["emissiveTexture", "occlusionTexture"], 128),
    ],
)
def test_colour_is_averaged_as_light_and_data_as_numbers(slots, grey):
    assert (pixels_of(textured(stripes([0] * 3, [255] * 3), *slots)) == grey).all()


def test_every_flat_colour_keeps_its_value():
    ramp = np.arange(256).repeat(2)[None, :, None].repeat(2, 0).repeat(3, 2)
    assert pixels_of(textured(ramp), 256)[0, :, 0].tolist() == list(range(256))


@pytest.mark.parametrize(
    ("mode", "alphas", "expected"),
    [
        ("BLEND", (255, 0), (255, 0, 0, 128)),
        ("MASK", (255, 0), (255, 0, 0, 128)),
        ("OPAQUE", (255, 0), (188, 188, 0, 128)),
        ("BLEND", (0, 0), (188, 188, 0, 0)),
    ],
)
def test_hidden_colour_does_not_bleed_where_alpha_counts(mode, alphas, expected):
    gltf = textured(stripes((255, 0, 0, alphas[0]), (0, 255, 0, alphas[1])), alphaMode=mode)
    assert (pixels_of(gltf) == expected).all()


@pytest.mark.parametrize("slot", ["normalTexture", "extensions/KHR_materials_clearcoat/clearcoatNormalTexture"])
def test_normals_come_out_of_unit_length(slot):
    normals = pixels_of(textured(stripes((255, 128, 128), (128, 128, 255)), slot)) / 127.5 - 1
    assert np.abs(normals - (0.5**0.5, 0, 0.5**0.5)).max() < 0.01


def test_normals_that_cancel_become_flat():
    assert (pixels_of(textured(stripes((255, 128, 128), (0, 127, 127)), "normalTexture")) == (128, 128, 255)).all()


@pytest.mark.parametrize(("size", "side", "expected"), [((30, 20), 8, (8, 5)), ((2, 600), 6, (1, 6))])
def test_the_shape_is_kept(size, side, expected):
    pixels = pixels_of(textured(np.full((size[1], size[0], 3), 77)), side)
    assert pixels.shape[1::-1] == expected
    assert (pixels == 77).all()


def test_an_image_of_several_strips():
    rows = np.arange(1024)[:, None, None] // 64 * np.ones((1, 1024, 3))
    assert pixels_of(textured(rows), 16)[:, 5, 0].tolist() == list(range(16))


@pytest.mark.parametrize(
    ("kind", "options", "slack"), [("JPEG", {}, 3), ("WEBP", {}, 3), ("WEBP", {"lossless": True}, 0)]
)
def test_the_format_is_kept(kind, options, slack):
    colour, mime_type = (200, 90, 30), f"image/{kind.lower()}"
    gltf = textured(encode_image(stripes(colour, colour), kind, quality=100, **options), mime_type=mime_type)
    assert model_of(gltf, max_texture=4).surfaces.images[0].info.mime_type == mime_type
    assert np.abs(pixels_of(gltf) - colour).max() <= slack


def test_palettes_greys_and_sixteen_bits():
    indexed = Image.fromarray(stripes([0], [1])[..., 0])
    indexed.putpalette([255, 0, 0, 0, 0, 255])
    assert (pixels_of(textured(saved(indexed, transparency=1), alphaMode="BLEND")) == (255, 0, 0, 128)).all()
    deep = Image.fromarray(np.full((8, 8), 100 * 257, np.uint16))
    assert pixels_of(textured(saved(deep), "occlusionTexture")).tolist() == [[100] * 4] * 4


def test_an_image_that_is_small_enough_is_untouched():
    assert compiled(rigs.crate(), max_texture=16).artifact == compiled(rigs.crate()).artifact


def test_downsizing_is_reported_and_ends_a_budget_warning():
    gltf = textured(saved(Image.new("L", (2600, 2600))))
    assert "GPU_BUDGET" in codes(compiled(gltf), "warning")
    result = compiled(gltf, max_texture=64)
    assert not codes(result, "warning")
    assert "2,600 x 2,600" in finding_of(result, "IMAGE_RESIZED", "info").message


def png_claiming(side):
    data = bytearray(encode_image(np.zeros((8, 8, 3))))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


@pytest.mark.parametrize(
    ("data", "mime_type", "reason"),
    [
        pytest.param(
            b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<23I", 0, 1, 8, 8, *[0] * 19), "image/ktx2", "KTX2", id="ktx2"
        ),
        pytest.param(png_claiming(8).replace(b"IDATx", b"IDAT!"), "image/png", "does not decode", id="damaged"),
        pytest.param(png_claiming(8)[:29] + bytes(20) + b"IEND", "image/png", "does not decode", id="bad header"),
        pytest.param(png_claiming(16_000), "image/png", "no image above", id="bomb"),
    ],
)
def test_an_image_that_cannot_be_resized_is_kept_with_a_warning(data, mime_type, reason):
    gltf = textured(data, mime_type=mime_type)
    assert reason in finding_of(compiled(gltf, max_texture=4), "IMAGE_NOT_RESIZED", "warning").message
    (image,) = model_of(gltf, max_texture=4).surfaces.images
    assert (image.data, image.info.resized) == (data, False)
