import struct

import numpy as np
import pytest

from rigc.formats.image_headers import image_header
from support.gltf_builder import encode_image

RGB, RGBA = np.zeros((19, 300, 3)), np.full((19, 300, 4), 128)
IMAGES = {
    "png": ("image/png", encode_image(RGBA)),
    "jpeg": ("image/jpeg", encode_image(RGB, "JPEG")),
    "progressive jpeg": ("image/jpeg", encode_image(RGB, "JPEG", progressive=True)),
    "jpeg with a frame marker in a comment": ("image/jpeg", encode_image(RGB, "JPEG", comment=b"\xff\xc0" + bytes(9))),
    "lossy webp": ("image/webp", encode_image(RGB, "WEBP")),
    "lossless webp": ("image/webp", encode_image(RGB, "WEBP", lossless=True)),
    "extended webp": ("image/webp", encode_image(RGBA, "WEBP")),
    "ktx2": ("image/ktx2", b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<9I", 0, 1, 300, 19, 0, 0, 1, 1, 0)),
}


@pytest.mark.parametrize(("mime_type", "data"), IMAGES.values(), ids=IMAGES)
def test_type_and_size_are_right_or_absent_at_every_length(mime_type, data):
    assert image_header(data) == (mime_type, 300, 19)
    assert {image_header(data[:length]) for length in range(len(data))} == {None, (mime_type, 300, 19)}


@pytest.mark.parametrize("kind", ["GIF", "BMP", "TIFF"])
def test_other_types_are_not_recognised(kind):
    assert image_header(encode_image(RGB, kind)) is None
