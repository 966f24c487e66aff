import io

import numpy as np
import pytest
from PIL import Image
from ssimulacra2 import compute_ssimulacra2

from rigc.compiler.images.judge import Judge
from rigc.compiler.images.score import score
from rigc.compiler.images.uses import Reads, Texels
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


@pytest.mark.parametrize(
    ("shape", "step", "printed"), [((256, 256), 8, 91.03), ((300, 177), 32, 62.39), ((128, 128), 16, 84.11)]
)
def test_it_agrees_with_what_the_tool_of_libjxl_0_11_printed(shape, step, printed):
    original = opaque(painting(*shape))
    assert score(original, opaque(coarse(original, step)), np.ones(shape, bool)) == pytest.approx(printed, abs=0.05)


def test_a_flat_image_keeps_points_in_hand_for_the_noise_of_that_tool():
    """It printed 75.27 for this pair."""
    original = np.full((512, 512, 3), 230, np.uint8)
    original[:40, :40] = painting(40)
    copy = original + 1
    copy[:40, :40] = coarse(original[:40, :40], 64)
    reads, texels = Reads(colour=True, shown_from=0), Texels(np.ones((512, 512), bool), np.zeros(0, int))
    verdicts = [Judge(opaque(original), reads, texels, quality)(opaque(copy)) for quality in (75, 76)]
    assert [(verdict.score > 78, verdict.passes) for verdict in verdicts] == [(True, True), (True, False)]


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
