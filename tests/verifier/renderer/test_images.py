import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from rigc.runtime.scene.presentation import PresentationError
from rigc.verifier.renderer.images import mip_levels
from support.drawing import SIZE, asset, pixel, scene, shared_renderer, shown, square, unlit
from support.gltf_builder import encode_image

GREEN = np.tile(np.array([0, 255, 0], np.uint8), (16, 16, 1))
KTX2 = b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<9I", 0, 1, 16, 16, 0, 0, 1, 1, 0) + bytes(32)


def png_that_claims(side):
    data = bytearray(encode_image(GREEN))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


def admit(*images, texture=None):
    material = unlit() | {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "baseColorFactor": [0, 1, 1, 1]}}
    surfaces = {"materials": [material], "textures": [texture or {"source": 0}], "images": images}
    shared_renderer().admit({})
    findings = shared_renderer().admit({"a": asset(square(0), **surfaces)})
    return findings, pixel(shared_renderer().render(scene(shown()), SIZE), 0, 0)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP"])
def test_each_format_is_drawn(kind):
    assert admit(encode_image(GREEN, kind)) == ([], pytest.approx([0, 255, 0], abs=3))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        pytest.param(KTX2, "damaged, or is not Basis Universal", id="ktx2"),
        pytest.param(None, "not found", id="missing"),
        pytest.param(b"BM" + bytes(80), "not a PNG", id="another format"),
        pytest.param(encode_image(GREEN)[:50], "damaged", id="cut short"),
        pytest.param(png_that_claims(10_000), "too many to decode safely", id="bomb"),
    ],
)
def test_an_image_that_cannot_be_decoded_is_named_and_its_factor_drawn(data, reason):
    (finding,), color = admit(data)
    assert (finding.code, finding.severity, finding.pointer) == ("IMAGE_NOT_DRAWN", "warning", "/images/0")
    assert reason in finding.message
    assert color == [0, 255, 255]


def test_an_image_beyond_the_budget_is_refused_before_it_is_decoded():
    with pytest.raises(PresentationError, match="GPU_BUDGET"):
        admit(png_that_claims(60_000))


def test_a_texture_falls_back_on_its_other_encoding():
    texture = {"source": 0, "extensions": {"EXT_texture_webp": {"source": 1}}}
    assert admit(KTX2, encode_image(GREEN), texture=texture) == ([], [0, 255, 0])


def test_mips_halve_down_to_one_texel_and_keep_the_colour_of_clear_texels():
    levels = mip_levels(encode_image(np.tile(np.array([200, 100, 50, 0], np.uint8), (5, 12, 1))), 8192)
    assert [level.shape[:2] for level in levels] == [(5, 12), (2, 6), (1, 3), (1, 1)]
    assert levels[-1].tolist() == [[[200, 100, 50, 0]]]


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_a_limit_drops_the_larger_levels(kind):
    assert [len(level) for level in mip_levels(encode_image(GREEN, kind), 4)] == [4, 2, 1]


def test_sixteen_bit_grey_is_scaled():
    file = io.BytesIO()
    Image.fromarray(np.full((1, 1), 0x8000, np.uint16)).save(file, "PNG")
    assert mip_levels(file.getvalue(), 16)[0].tolist() == [[[128, 128, 128, 255]]]
