import io

import numpy as np
import pytest
from PIL import Image
from ssimulacra2 import compute_ssimulacra2

from rigc.compiler.images.score import score
from rigc.verifier.compare.ssimulacra import ssimulacra2
from support.texturing import opaque, painting


def coarse(pixels, step):
    return pixels // step * step + step // 2


@pytest.mark.parametrize(
    ("shape", "background"), [((8, 8), None), ((37, 101), 0.1), ((130, 131), 0.9), ((700, 24), None)]
)
def test_the_kernel_agrees_with_the_plain_version(shape, background):
    original, mask = painting(*shape, channels=4), painting(*shape, seed=1)[..., 0] > 120
    pair = original, coarse(original, 16), mask, background
    assert score(*pair) == pytest.approx(ssimulacra2(*pair), abs=0.06)


@pytest.mark.parametrize("step", [8, 32])
def test_it_agrees_with_the_python_port_of_libjxls_tool(step):
    """The port mirrors two of the edges where libjxl pads with zeros, and has fewer scales below 256 texels."""
    original, files = painting(256), [io.BytesIO(), io.BytesIO()]
    for file, pixels in zip(files, (original, coarse(original, step)), strict=True):
        Image.fromarray(pixels).save(file, "BMP")
    own = score(opaque(original), opaque(coarse(original, step)), np.ones((256, 256), bool))
    assert 100 - own == pytest.approx(100 - compute_ssimulacra2(*files), rel=0.04)


def test_what_is_outside_the_mask_neither_counts_nor_dilutes():
    original, mask = opaque(painting(256)), np.zeros((256, 256), bool)
    mask[:, :96] = True
    rough = opaque(coarse(original, 16))
    assert score(original, np.where(mask[..., None], original, 0), mask) == 100
    assert score(original, rough, mask) == pytest.approx(score(original, rough, mask | True), abs=2)
