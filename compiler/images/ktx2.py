"""The smallest KTX2 file that passes: ETC1S if it can, else UASTC with zstd. Each has all its mips."""

from functools import partial

import numpy as np
from PIL import Image as Pictures

from ...formats import basis
from ...formats.arrays import Ints
from ...formats.image_quality import MOST_SHORTFALL
from .averaging import Role, averaged, with_alpha
from .files import LeftAsItIs
from .judge import Judge, reached_quality
from .search import BEST, Attempt, lowest_passing
from .trimming import filled, flat_colour, without_unread_channels
from .uses import ALPHA

version, shown = basis.version, basis.decode

_LARGE = 2_048 * 2_048  # Texels. From here on one try takes so long that the search makes do with fewer.
_RDO_BELOW = 15  # UASTC's first setting with rate-distortion optimisation is this far below the quality.


def stored_size(size: tuple[int, int], max_side: int | None) -> tuple[int, int]:
    """In whole blocks: rounded up, unless that would pass `max_side`."""
    width, height = (-(-side // basis.BLOCK) * basis.BLOCK for side in size)
    most = max(width, height) if max_side is None else max(max_side // basis.BLOCK, 1) * basis.BLOCK
    return min(width, most), min(height, most)


def finest(judge: Judge) -> Attempt:
    _require_one_transfer(judge)
    return _if_near_enough(_attempt(_mips(without_unread_channels(judge), judge), judge, "uastc", BEST), judge)


def fewest_bytes(judge: Judge, source_bytes: int) -> Attempt:
    """Whatever the source's bytes, since the aim is GPU memory. Raises LeftAsItIs."""
    _require_one_transfer(judge)
    plain = without_unread_channels(judge)
    if (flat := flat_colour(plain, judge, 2 * judge.bounds.swatch_levels)) is not None:
        block = _attempt(_mips(np.tile(flat, (basis.BLOCK, basis.BLOCK, 1)), judge), judge, "uastc", BEST)
        if block.verdict.passes:
            return block
    levels, is_large = _mips(filled(plain, judge), judge), plain.size // 4 >= _LARGE
    etc1s, uastc = (partial(_attempt, levels, judge, codec) for codec in ("etc1s", "uastc"))
    if (best := etc1s(BEST)).verdict.passes:
        return lowest_passing(etc1s, {BEST: best}, tries=2 if is_large else 4) or best
    if not (best := uastc(BEST)).verdict.passes:
        return _if_near_enough(best, judge)
    if plain.size // 4 > _LARGE:  # Rate-distortion optimisation would take minutes.
        return best
    setting = max(judge.quality - _RDO_BELOW, 1)
    return lowest_passing(uastc, {BEST: best, setting: uastc(setting)}, tries=0 if is_large else 1) or best


def _if_near_enough(best: Attempt, judge: Judge) -> Attempt:
    """There is no lossless form to fall back on."""
    if best.verdict.strain > MOST_SHORTFALL or reached_quality(best.verdict, judge.quality) < 1:
        raise LeftAsItIs(f"even UASTC falls far short of a quality of {judge.quality} on it")
    if not judge.keeps_swatches(shown(best.data)):
        raise LeftAsItIs("even UASTC would change the colours of its swatches")
    return best


def _require_one_transfer(judge: Judge) -> None:
    if judge.reads.colour and (judge.reads.normal or set(judge.reads.channels) - {ALPHA}):
        raise LeftAsItIs("it serves as both colour and data, and a KTX2 file is either sRGB or linear")


def _attempt(levels: list[Ints], judge: Judge, codec: str, setting: int) -> Attempt:
    data = basis.encode(levels, codec, setting, is_srgb=judge.reads.colour)
    return Attempt(data, codec, judge(shown(data)))


def _mips(pixels: Ints, judge: Judge) -> list[Ints]:
    reads, levels = judge.reads, [pixels]
    role = Role.COLOUR if reads.colour else Role.NORMAL if reads.normal and not reads.channels else Role.DATA
    if reads.colour and reads.shown_from:
        role = Role.COVERING
    while (shape := levels[-1].shape[:2]) != (1, 1):
        size = max(shape[1] // 2, 1), max(shape[0] // 2, 1)
        levels.append(with_alpha(averaged(Pictures.fromarray(levels[-1]), size, role)))
    if len(reads.cutoffs) == 1 and not reads.blended and judge.has_alpha:
        share = np.count_nonzero(pixels[..., ALPHA] >= reads.cutoffs[0]) / (pixels.size // 4)
        levels[1:] = [_with_coverage(level, reads.cutoffs[0], float(share)) for level in levels[1:]]
    return levels


def _with_coverage(level: Ints, cutoff: int, share: float) -> Ints:
    """Alpha scaled so that this share passes the cutoff (Castaño 2010). Else hair and leaves thin out with distance."""
    alphas = level[..., ALPHA]
    passing = np.bincount(alphas.ravel(), minlength=256)[::-1].cumsum()[::-1]  # At each threshold.
    misses = np.abs(passing - round(share * alphas.size))
    threshold = min(range(1, 256), key=lambda each: (misses[each], abs(each - cutoff)))
    # The cutoff falls halfway to the next alpha below, since compression would scatter those that sat right on it.
    below = int(alphas[alphas < threshold].max(initial=0))
    above = int(alphas[alphas >= threshold].min(initial=255))
    scaled = (np.arange(256) * 2 * cutoff // (below + above)).clip(0, 255).astype(np.uint8)
    return level if below < cutoff <= above else np.dstack([level[..., :ALPHA], scaled[alphas]])
