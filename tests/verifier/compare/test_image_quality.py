from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from rigc.compiler.images.files import with_file
from rigc.compiler.options import CompileOptions
from rigc.formats import basis
from rigc.jobs.verify.options import as_asked
from support.compiling import model_of
from support.drawing import shared_renderer
from support.gltf_builder import encode_image
from support.texturing import CORNERS, PACKED, opaque, painting, square
from support.verifying import errors, verdict_of

PIXELS = painting()
FAULTS = {
    "swapped": painting(seed=1),
    "flipped": PIXELS[::-1],
    "blurred": ndimage.gaussian_filter(PIXELS, (1, 1, 0)),
    "gamma": np.uint8(255 * (PIXELS / 255) ** 2.2),
    "channels": PIXELS[..., ::-1],
    "halved": PIXELS[::2, ::2],
    "flat": PIXELS[:1, :1],
}


def mips(pixels):
    return [opaque(pixels.reshape(side, 64 // side, side, -1, 3).mean(axis=(1, 3))) for side in 64 >> np.arange(7)]


def problem_with(gltf, data, textures="webp", **options):
    """What verify says once the image's file is `data`, whatever its record claims."""
    model = model_of(gltf, textures=textures, **options)
    assert verdict_of(gltf, model).passed
    surfaces = replace(model.surfaces, images=[with_file(model.surfaces.images[0], data)])
    verdict = verdict_of(gltf, replace(model, surfaces=surfaces))
    assert errors(verdict) == {"VERIFY_MATERIAL"}
    return verdict.findings[0].message


def webp(pixels):
    return encode_image(pixels, "WEBP", lossless=True, exact=True)


@pytest.mark.parametrize("textures", ["webp", "ktx2"])
def test_an_encoded_image_is_measured_again_and_drawn(textures):
    gltf = square(PIXELS)
    model = model_of(gltf, textures=textures)
    verdict = verdict_of(gltf, model, renderer=shared_renderer())
    assert (verdict.findings, verdict.details["frames"] > 0) == ((), True)
    recorded = model.surfaces.images[0].info.encoding.score
    assert verdict.details["encoded_images"] == [{"image": 0, "score": pytest.approx(recorded, abs=0.1)}]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("slot", ["emissiveTexture", "normalTexture", PACKED])
def test_a_wrong_webp_image_fails(fault, slot):
    assert "does not show the source's image 0: it " in problem_with(square(PIXELS, slot), webp(FAULTS[fault]))


@pytest.mark.parametrize("fault", ["swapped", "flipped", "blurred", "gamma"])
def test_a_wrong_ktx2_image_fails(fault):
    data = basis.encode(mips(FAULTS[fault]), "uastc", 100, is_srgb=True)
    assert "should reach 75" in problem_with(square(PIXELS), data, "ktx2")


@pytest.mark.parametrize(
    ("levels", "is_srgb", "words"),
    [
        (mips(PIXELS), False, "marked as linear"),
        (mips(PIXELS)[:1], True, "1 of its 7 mip levels"),
        (mips(PIXELS)[:1] + mips(FAULTS["flipped"])[1:], True, "mip level 1"),
    ],
)
def test_a_ktx2_file_needs_its_transfer_function_and_its_mips(levels, is_srgb, words):
    assert words in problem_with(square(PIXELS), basis.encode(levels, "uastc", 100, is_srgb=is_srgb), "ktx2")


def test_one_wrong_texel_fails_if_it_is_a_swatch_or_the_image_lossless():
    wrong = PIXELS.copy()
    wrong[32, 32, 0] += 9
    assert "swatch that is 9 levels off" in problem_with(
        square(PIXELS, uvs=[*CORNERS, *[(0.51, 0.51)] * 4]), webp(wrong)
    )
    assert "should be lossless" in problem_with(square(PIXELS), webp(wrong), texture_quality="lossless")


def test_alpha_that_creeps_over_its_cutoff_fails():
    pixels = painting(channels=4)
    fuller = pixels + np.uint8([0, 0, 0, 2])
    assert "other side of the alpha cutoff" in problem_with(square(pixels, alphaMode="MASK"), webp(fuller))


@pytest.mark.parametrize("asked", [{}, {"textures": "webp"}])
def test_an_artifact_answers_for_the_quality_of_its_build(asked):
    gltf = square(PIXELS)
    model, findings = as_asked(model_of(gltf, textures="webp", texture_quality=40), CompileOptions(**asked))
    assert [finding.code for finding in findings] == ["VERIFY_OPTIONS"]
    assert errors(verdict_of(gltf, model)) == {"VERIFY_MATERIAL"}
