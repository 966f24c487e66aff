"""SSIMULACRA 2.1 in plain arrays, as its description gives it. The compiler has a kernel of its own."""

import numpy as np
from scipy import ndimage

from ...formats.arrays import Array, Bools, Floats
from ...formats.image_quality import SCORE_CUBIC, SCORE_POWER, SCORE_SCALE, SCORE_WEIGHTS, SMALLEST_SCORED

_OPSIN = np.array([[0.30, 0.622, 0.078], [0.23, 0.692, 0.078], [0.24342269, 0.20476744, 0.55180987]])
_OPSIN_BIAS = 0.0037930732552754493
_STABILISER = 0.03**2
_TAPS = np.array([0.00941437, 0.03601111, 0.10933537, 0.21292859, 0.26462111])  # Up to the middle one.
_BAND = 512  # Rows at a time: a multiple of the coarsest scale's 32.
_HALO = 128  # Rows either side of a band that its blur reaches at that scale.


def ssimulacra2(original: Array, copy: Array, mask: Bools, background: float | None = None) -> float:
    """Of RGBA bytes, where `mask` is set. With a background, both are first blended over that sRGB grey."""
    scales, side = 1, min(mask.shape)
    while scales < 6 and side >= SMALLEST_SCORED:
        scales, side = scales + 1, (side + 1) // 2
    sums, totals = np.zeros((3, scales, 2, 3)), np.zeros(scales)
    for top in range(0, len(mask), _BAND):
        if not mask[top : top + _BAND].any():
            continue
        rows, above = slice(max(top - _HALO, 0), top + _BAND + _HALO), min(top, _HALO)
        seen = np.where(mask[rows, :, None], copy[rows], original[rows])
        first, second, shares = _light(original[rows], background), _light(seen, background), mask[rows] * 1.0
        for scale in range(scales):
            own = slice(above >> scale, (above + _BAND) >> scale)
            totals[scale] += shares[own].sum()
            for channel, planes in enumerate(zip(_xyb(first), _xyb(second), strict=True)):
                for number, errors in enumerate(_error_maps(*planes)):
                    squares = errors[own] ** 2
                    sums[channel, scale, :, number] += (
                        (errors[own] * shares[own]).sum(),
                        (squares**2 * shares[own]).sum(),
                    )
            first, second, shares = _halved(first), _halved(second), _halved(shares)
    norms = (sums / totals.clip(1e-30)[:, None, None]) ** np.array([[1], [0.25]])
    in_order = norms.ravel() @ np.ravel(SCORE_WEIGHTS)[: norms.size]  # These differ only with fewer than six scales.
    by_scale = (norms * np.reshape(SCORE_WEIGHTS, (3, 6, 2, 3))[:, :scales]).sum()
    error = SCORE_SCALE * max(float(in_order), float(by_scale))
    return float(100 - 10 * sum(factor * error**power for power, factor in enumerate(SCORE_CUBIC, 1)) ** SCORE_POWER)


def _light(pixels: Array, background: float | None) -> Floats:
    """(3, height, width)"""
    levels = np.arange(256) / 255
    alphas = np.ones((256, 1)) if background is None else levels[:, None]
    coded = alphas * levels + (1 - alphas) * (background or 0)
    table = np.where(coded <= 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)
    return np.asarray(table[pixels[..., 3], np.moveaxis(pixels[..., :3], -1, 0)])


def _xyb(light: Floats) -> list[Floats]:
    long, medium, short = np.cbrt(np.tensordot(_OPSIN, light, 1) + _OPSIN_BIAS) - np.cbrt(_OPSIN_BIAS)
    x, y = (long - medium) / 2, (long + medium) / 2
    return [14 * x + 0.42, y + 0.01, short - y + 0.55]


def _blurred(plane: Floats) -> Floats:
    taps = np.concatenate([_TAPS, _TAPS[-2::-1]])
    return ndimage.correlate1d(ndimage.correlate1d(plane, taps, 1, mode="constant"), taps, 0, mode="constant")


def _error_maps(a: Floats, b: Floats) -> list[Floats]:
    """Dissimilarity, added edges and lost edges."""
    mean_a, mean_b = _blurred(a), _blurred(b)
    covariance = _blurred(a * b) - mean_a * mean_b
    variances = _blurred(a * a + b * b) - (mean_a**2 + mean_b**2)
    similarity = (1 - (mean_a - mean_b) ** 2) * (2 * covariance + _STABILISER) / (variances + _STABILISER)
    edges = (1 + np.abs(b - mean_b)) / (1 + np.abs(a - mean_a)) - 1
    return [np.maximum(1 - similarity, 0), np.maximum(edges, 0), np.maximum(-edges, 0)]


def _halved(planes: Floats) -> Floats:
    """Along the last two axes. An odd last row or column counts twice."""
    even = np.pad(planes, [(0, 0)] * (planes.ndim - 2) + [(0, side % 2) for side in planes.shape[-2:]], mode="edge")
    return np.asarray(even[..., ::2, ::2] + even[..., 1::2, ::2] + even[..., ::2, 1::2] + even[..., 1::2, 1::2]) / 4
