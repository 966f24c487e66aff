import io
import sys

import numpy as np
import pytest
from PIL import Image

import rigc
from rigc.formats import basis
from rigc.formats.errors import OptionError, SetupError
from rigc.jobs.verify.options import as_asked
from rigc.verifier.compare.ssimulacra import ssimulacra2
from support import bombs
from support.compiling import compiled, document_of, finding_of, model_of
from support.gltf_builder import encode_image
from support.texturing import CORNERS, PACKED, opaque, painting, shown, square, stored
from support.verifying import errors, verdict_of

both_formats = pytest.mark.parametrize("textures", ["webp", "ktx2"])


def score_of(image, pixels, columns=slice(None)):
    mask = np.zeros(pixels.shape[:2], bool)
    mask[:, columns] = True
    return ssimulacra2(opaque(pixels), opaque(shown(image)), mask)


def test_a_higher_quality_takes_more_bytes_and_each_is_just_reached():
    pixels = painting(128)
    images = [stored(square(pixels), texture_quality=quality) for quality in (70, 78, 85)]
    assert [score_of(image, pixels) for image in images] == pytest.approx([71.5, 79.5, 86.5], abs=1.5)
    assert [image.info.encoding.score for image in images] == pytest.approx(
        [score_of(each, pixels) for each in images], abs=0.1
    )
    assert len(images[0].data) < len(images[1].data) < len(images[2].data) < len(encode_image(pixels)) / 2


def test_lossless_keeps_every_texel_even_where_nothing_samples_or_shows():
    pixels = painting(32, channels=4)
    pixels[:8, :, 3] = 0
    assert (shown(stored(square(pixels, uvs=CORNERS / 4), texture_quality="lossless")) == pixels).all()


def test_texels_that_nothing_samples_cost_next_to_nothing():
    pixels = painting(128)
    part = stored(square(pixels, uvs=CORNERS * [0.25, 1] + [0.25, 0]))
    assert len(part.data) < 0.55 * len(stored(square(pixels)).data)
    assert score_of(part, pixels, slice(28, 69)) >= 75


@pytest.mark.parametrize(("mode", "has_alpha"), [("OPAQUE", False), ("BLEND", True)])
def test_alpha_is_kept_only_if_it_is_read(mode, has_alpha):
    pixels = painting(channels=4)
    alpha = shown(stored(square(pixels, alphaMode=mode)))[..., 3]
    assert np.abs(alpha - (pixels[..., 3] if has_alpha else 255)).mean() <= 3 * has_alpha


def test_no_alpha_crosses_a_cutoff():
    pixels = painting(channels=4)
    factor = {"baseColorFactor": [1, 1, 1, 0.8]}
    alpha = shown(stored(square(pixels, alphaMode="MASK", alphaCutoff=0.37, pbrMetallicRoughness=factor)))[..., 3]
    assert ((alpha >= 118) == (pixels[..., 3] >= 118)).all()  # 255 × 0.37 / 0.8 is 117.9.


@pytest.mark.parametrize(("textures", "side"), [("webp", 1), ("ktx2", 4)])
@pytest.mark.parametrize("max_texture", [None, 16])
def test_a_flat_image_becomes_one_texel_or_block(textures, side, max_texture):
    gltf = square(np.tile(np.uint8([200, 90, 31]), (64, 64, 1)))
    assert shown(stored(gltf, textures, max_texture=max_texture)).tolist() == [[[200, 90, 31, 255]] * side] * side
    assert verdict_of(gltf, textures=textures, max_texture=max_texture).passed


@both_formats
def test_packed_channels_keep_their_bounds(textures):
    pixels = np.dstack([painting(seed=seed)[..., 0] for seed in range(3)])
    pixels[:, ::7, 2] = 255  # Thin lines of metal, which half-size chroma would smear.
    gaps = np.abs(shown(stored(square(pixels, PACKED), textures, texture_quality=60))[..., 1:3] - pixels[..., 1:])
    assert (gaps.mean(axis=(0, 1)) <= 4.8).all()
    assert np.quantile(gaps, 0.998) <= 38.4


@both_formats
def test_normals_keep_their_angle(textures):
    slopes = np.dstack([*np.gradient(painting()[..., 0] / 200), np.ones((64, 64))])
    pixels = np.rint(slopes / np.linalg.norm(slopes, axis=2, keepdims=True) * 127.5 + 127.5).astype(np.uint8)
    image = stored(square(pixels, "normalTexture"), textures)
    before, after = (
        each / np.linalg.norm(each, axis=2, keepdims=True) for each in (pixels - 127.5, shown(image)[..., :3] - 127.5)
    )
    degrees = np.degrees(np.arccos((before * after).sum(axis=2).clip(-1, 1))).mean()
    assert image.info.encoding.degrees == pytest.approx(degrees, abs=0.05)
    assert 0 < degrees <= 1.55


def test_swatches_of_one_texel_keep_their_colours():
    pixels, places = painting(), [(9, 9), (20, 41), (50, 13)]
    for (y, x), colour in zip(places, [(255, 0, 0), (0, 40, 255), (10, 250, 10)], strict=True):
        pixels[y, x] = colour
    uvs = [*CORNERS, *(((x + 0.5) / 64, (y + 0.5) / 64) for y, x in places for _ in range(4))]
    result = shown(stored(square(pixels, uvs=uvs), texture_quality=50))
    assert max(np.abs(result[place][:3] - pixels[place]).max() for place in places) <= 4


@pytest.mark.parametrize("options", [{}, {"max_texture": 120}, {"texture_quality": "lossless"}])
def test_no_image_gets_larger_under_webp(options):
    data = encode_image(painting(128), "WEBP", quality=5)
    gltf = square(data, mime_type="image/webp")
    options = {"textures": "webp", "texture_quality": 90} | options
    assert stored(gltf, **options).data == data
    assert ("IMAGE_NOT_RESIZED" in [each.code for each in compiled(gltf, **options).findings]) == (
        "max_texture" in options
    )


def test_a_jpeg_that_is_only_resized_does_not_grow_and_its_quality_is_told():
    data = encode_image(painting(128), "JPEG", quality=75)
    gltf = square(data, mime_type="image/jpeg")
    image = stored(gltf, "keep", max_texture=120)
    assert (image.info.width, len(image.data) <= len(data)) == (120, True)
    assert verdict_of(gltf, max_texture=120).passed
    told = int(finding_of(compiled(gltf, max_texture=120), "IMAGE_RESIZED", "info").message.split("as low as ")[1])
    tables = (
        Image.open(io.BytesIO(each)).quantization
        for each in (image.data, encode_image(painting(8), "JPEG", quality=told))
    )
    assert next(tables) == next(tables)


def test_a_png_that_grows_as_it_is_resized_says_so():
    data = encode_image(painting(16).repeat(8, 0).repeat(8, 1))
    gltf = square(data)
    added = len(stored(gltf, "keep", max_texture=100).data) - len(data)
    message = finding_of(compiled(gltf, max_texture=100), "IMAGE_RESIZED", "info").message
    assert message.endswith(f"as colour; 1 file grew by {added:,} bytes")


@pytest.mark.parametrize(("textures", "side"), [("webp", 1), ("ktx2", 4)])
def test_an_image_that_averaging_makes_flat_is_verified(textures, side):
    checks = np.indices((64, 64)).sum(axis=0)[..., None] % 2 * np.uint8([255, 200, 90])
    assert not errors(verdict_of(square(checks), textures=textures, max_texture=side))


@both_formats
@pytest.mark.parametrize("fields", [{}, {"alphaMode": "BLEND"}, {"alphaMode": "MASK"}, {"slot": PACKED}])
def test_an_image_is_resized_and_then_encoded_once(textures, fields):
    pixels = painting(60, 90, channels=4)
    pixels[..., 3] = np.where(np.arange(90) < 40, 255, 0)
    gltf, options = square(pixels, **fields), {"max_texture": 50, "texture_quality": 50}
    model = model_of(gltf, textures=textures, **options)
    (image,) = model.surfaces.images
    assert (image.info.width, image.info.height) == {"webp": (50, 33), "ktx2": (48, 36)}[textures]
    assert not errors(verdict_of(gltf, model))


@both_formats
def test_a_damaged_or_huge_image_is_carried_with_a_warning(textures):
    data = bytearray(encode_image(painting()))
    data[60:90] = bytes(30)
    for source, reason in ((square(bytes(data)), "does not decode"), (bombs.png(10_000), "no image above")):
        result = compiled(source, textures=textures)
        assert result.ok
        assert reason in finding_of(result, "IMAGE_NOT_ENCODED", "warning").message


@pytest.mark.parametrize(("textures", "extension"), [("webp", "EXT_texture_webp"), ("ktx2", "KHR_texture_basisu")])
def test_an_export_requires_the_images_extension(textures, extension):
    document = document_of(rigc.export_glb(compiled(square(painting()), textures=textures).artifact))
    assert document["textures"] == [{"extensions": {extension: {"source": 0}}}]
    assert (document["extensionsRequired"], document["images"][0]["mimeType"]) == ([extension], f"image/{textures}")


@pytest.mark.parametrize(("quality", "codec", "model", "scheme"), [(30, "etc1s", 163, 1), (75, "uastc", 166, 2)])
def test_ktx2_is_etc1s_where_that_reaches_the_quality_and_else_uastc_with_zstd(quality, codec, model, scheme):
    pixels = painting()
    image = stored(square(pixels), "ktx2", texture_quality=quality)
    levels, supercompression, descriptor = np.frombuffer(image.data, "<u4", 3, 40).tolist()
    assert (image.info.encoding.codec, levels, supercompression, image.data[descriptor + 12]) == (
        codec,
        7,
        scheme,
        model,
    )
    assert score_of(image, pixels) >= quality


@pytest.mark.parametrize(("slot", "transfer"), [("emissiveTexture", 2), ("occlusionTexture", 1)])
def test_ktx2_has_whole_blocks_and_the_transfer_function_of_its_use(slot, transfer):
    gltf = square(painting(70, 45)[..., [0, 0, 0]], slot)
    image = stored(gltf, "ktx2")
    descriptor = int.from_bytes(image.data[48:52], "little")
    assert (image.info.width, image.info.height, image.data[descriptor + 14]) == (48, 72, transfer)
    assert verdict_of(gltf, textures="ktx2").passed


def test_ktx2_mips_keep_the_coverage_of_a_cutoff():
    pixels = np.full((64, 64, 4), 90, np.uint8)
    pixels[..., 3] = 255 * (np.random.default_rng(0).random((64, 64)) < 0.25)  # Averaged, next to none would pass.
    data = stored(square(pixels, alphaMode="MASK"), "ktx2").data
    assert (basis.decode(data, 3)[..., 3] >= 128).mean() == pytest.approx(0.25, abs=0.08)


def test_uastc_that_falls_short_says_what_it_reaches_and_is_held_to_that():
    pixels, options = painting(128), {"textures": "ktx2", "texture_quality": 95}
    image = stored(square(pixels), **options)
    reached = image.info.encoding.quality
    assert 90 <= reached <= score_of(image, pixels) < 95
    assert f"of {reached} " in finding_of(compiled(square(pixels), **options), "IMAGE_QUALITY_SHORT", "warning").message
    model, findings = as_asked(model_of(square(pixels), **options), rigc.CompileOptions(**options))
    assert (findings, verdict_of(square(pixels), model).passed) == ([], True)


def test_a_palette_that_ktx2_cannot_hold_is_carried_with_a_warning():
    pixels = np.random.default_rng(0).integers(0, 256, (10, 10, 3), np.uint8)
    result = compiled(square(pixels, uvs=[(0.45, 0.45)] * 4), textures="ktx2")
    assert "blend its swatches" in finding_of(result, "IMAGE_NOT_ENCODED", "warning").message


def test_ktx2_without_its_encoder_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "alktx2", None)
    with pytest.raises(SetupError, match=r"pip install 'rigc\[ktx2\]'"):
        compiled(square(painting(8)), textures="ktx2")


@pytest.mark.parametrize("quality", [0, 100, "best", "lossless"])
def test_a_quality_that_cannot_be_had_is_refused(quality):
    with pytest.raises(OptionError, match=r"from 1 to 99|cannot be lossless"):
        rigc.CompileOptions(textures="ktx2", texture_quality=quality)
