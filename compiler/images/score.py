"""SSIMULACRA 2: 100 is the original, 90 is visually lossless, 70 high quality and 50 medium."""

import math
from functools import cache

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.image_quality import SCORE_CUBIC, SCORE_POWER, SCORE_SCALE, SCORE_WEIGHTS, SMALLEST_SCORED
from ...native.images.ssimulacra2 import error_moments

_MOST_SCALES = 6
_STEPS = 10  # Of a background between black and white.


def score(original: Ints, copy: Ints, mask: Bools, background: float | None = None) -> float:
    """Of (height, width, 4) bytes where `mask` is set, to two decimals. Without a background, alpha is ignored."""
    side = min(mask.shape)
    scales = sum(-(-side >> max(scale - 1, 0)) >= SMALLEST_SCORED for scale in range(_MOST_SCALES))
    moments = error_moments(original, copy, mask, _light_over(background), scales)[:, :scales]
    moments[:, :, 1] = np.sqrt(np.sqrt(moments[:, :, 1]))
    # With fewer scales, libjxl takes the weights in their order, so that they land on other maps and miss a blur.
    # The worse of that and of each map's own weight counts.
    weightings = np.ravel(SCORE_WEIGHTS)[: moments.size], np.reshape(SCORE_WEIGHTS, (3, _MOST_SCALES, -1))[:, :scales]
    error = max(math.fsum((moments.ravel() * weights.ravel()).tolist()) for weights in weightings) * SCORE_SCALE
    linear, square, cube = SCORE_CUBIC
    shaped = error * (linear + error * (square + error * cube))
    return round(100 - 10 * math.pow(shaped, SCORE_POWER), 2)


@cache
def _light_over(background: float | None) -> Floats:
    """(alpha, level): linear light. Blending is in sRGB, as in the reference. float32 rounds away libm's last bits."""
    levels = np.arange(256) / 255
    alphas = np.ones((256, 1)) if background is None else levels[:, None]
    blended = alphas * levels + (1 - alphas) * (background or 0)
    knots = np.arange(255 * _STEPS + 1) / (255 * _STEPS)
    curve = [x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in knots.tolist()]
    light: Floats = np.array(curve, np.float32)[np.rint(blended * (255 * _STEPS)).astype(np.intp)]
    return light
