"""Takes out of an image what nothing reads or sees, so that no codec spends bytes on it."""

import numpy as np

from ...formats.arrays import Bools, Ints
from ...native.images.smooth_fill import smoothly_filled
from .judge import Judge
from .uses import ALPHA

_COMMON_SHARE = 0.02
_SAMPLE_STEP = 7


def without_unread_channels(judge: Judge) -> Ints:
    """Alpha becomes opaque. Another channel copies one that is read, which every codec predicts for free."""
    pixels = judge.pixels.copy()
    if not judge.has_alpha:
        pixels[..., ALPHA] = 255
    read = [band for band in judge.bands if band != ALPHA]
    for band in {0, 1, 2}.difference(read):
        pixels[..., band] = pixels[..., read[0]] if read else 0
    return pixels


def filled(pixels: Ints, judge: Judge) -> Ints:
    """Texels that nothing samples, and colours that alpha hides, take after their neighbours."""
    mask, reads = judge.texels.sampled, judge.reads
    result = pixels if mask.all() else smoothly_filled(pixels, mask)
    if judge.has_alpha and reads.colour and reads.shown_from and not reads.normal and reads.channels == (ALPHA,):
        shown = mask & (np.maximum(pixels[..., ALPHA], judge.pixels[..., ALPHA] * (not reads.blended)) > 0)
        shown.ravel()[judge.texels.swatches] = True
        result = np.dstack([smoothly_filled(pixels, shown)[..., :ALPHA], result[..., ALPHA]])
    return result


def rounded(pixels: Ints, judge: Judge, intervals: int, bands: list[int]) -> Ints:
    """With fewer levels in these bands. Black, white and swatches stay, and no alpha crosses a cutoff."""
    levels = np.arange(256)
    table = np.rint(np.rint(levels * intervals / 255) * 255 / intervals).astype(np.uint8)
    alphas = table
    for cutoff in (cutoff for cutoff in judge.reads.cutoffs if 0 < cutoff < 256):
        alphas = np.where(levels < cutoff, np.minimum(alphas, cutoff - 1), np.maximum(alphas, cutoff))
    result = pixels.copy()
    for band in bands:
        result[..., band] = (alphas if band == ALPHA else table).take(pixels[..., band])
    swatches = judge.texels.swatches
    result.reshape(-1, 4)[swatches] = pixels.reshape(-1, 4)[swatches]
    return result


def common_colours(pixels: Ints, judge: Judge) -> Bools:
    """(height, width, 1): the texels of large flat areas, which rounding would give a cast for no gain."""
    words = pixels.view(np.uint32)
    some = words[..., 0][judge.texels.sampled][::_SAMPLE_STEP]
    colours, counts = np.unique(some, return_counts=True)
    return np.isin(words, colours[counts > max(len(some) * _COMMON_SHARE, 1)])


def flat_colour(pixels: Ints, judge: Judge, spread: float) -> Ints | None:
    """(1, 1, 4): the middle of the sampled texels, if no channel of theirs spans more than `spread` levels."""
    mask, middle = judge.texels.sampled, []
    for band in range(4):
        values = pixels[..., band][mask]
        low, high = (int(values.min()), int(values.max())) if len(values) else (255, 255)
        if high - low > spread:
            return None
        middle.append((low + high + 1) // 2)
    return np.array([[middle]], np.uint8)
