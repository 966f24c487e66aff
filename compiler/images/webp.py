"""The smallest WebP file that passes: one texel, lossy, rounded and lossless, or exact."""

import io
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image as Pictures
from PIL import features

from ...formats.arrays import Ints
from ...native.images.sharp_chroma import with_sharp_chroma
from .files import LeftAsItIs
from .judge import Judge, Verdict
from .search import Attempt, lowest_passing, smallest
from .trimming import common_colours, filled, flat_colour, rounded, without_unread_channels
from .uses import ALPHA

_LONGEST_SIDE = 16_383
_FEW_COLOURS = 2_048  # With more, a lossless file seldom beats a lossy one that passes.
_LOSSY_WINS = 3  # Times smaller than the source. Then no lossless file is tried either.
_ALPHA_INTERVALS = (7, 15, 31, 63)
_ALPHA_SHARE = 0.5  # Of the loss in score, what rounding alpha may use up.
_INTERVALS = (16, 24, 32, 48, 64, 128)  # Even, so that the middle level of a normal map stays.
_PALETTE = 256
_HOPELESS = 1.5  # Times the bytes to beat.
_CLOSE_SECOND = 1.2
_TRIES, _TRIES_IF_SMALL, _SMALL = 4, 6, 512 * 512
_OUT_OF_MEMORY = ("encoding error 1", "encoding error 2")  # As Pillow reports libwebp's codes.


def version() -> str:
    return f"libwebp {features.version('webp')}"


def stored_size(size: tuple[int, int], max_side: int | None) -> tuple[int, int]:
    if max(size) > _LONGEST_SIDE:
        raise LeftAsItIs(f"WebP holds at most {_LONGEST_SIDE:,} pixels a side")
    return size


def shown(data: bytes) -> Ints:
    with Pictures.open(io.BytesIO(data), formats=["WEBP"]) as picture:
        return np.asarray(picture.convert("RGBA"))


def finest(judge: Judge) -> Attempt:
    """Every texel as it is, read or not."""
    pixels = judge.pixels
    is_flat = bool((pixels.view(np.uint32) == pixels[:1, :1].view(np.uint32)).all())
    return _lossless(pixels[:1, :1] if is_flat else pixels, judge.exact())


def fewest_bytes(judge: Judge, source_bytes: int) -> Attempt:
    plain = without_unread_channels(judge)
    flat = flat_colour(plain, judge, 2 * judge.bounds.swatch_levels)
    if flat is not None and (verdict := judge(flat)).passes:
        return _lossless(flat, verdict)
    trimmed = filled(plain, judge)
    if Pictures.fromarray(trimmed).getcolors(_FEW_COLOURS) is not None:
        lossless = _best_lossless(plain, trimmed, judge)
        return smallest(lossless, _lossy(plain, trimmed, judge, min(source_bytes, len(lossless.data)))) or lossless
    lossy = _lossy(plain, trimmed, judge, source_bytes)
    if lossy and _LOSSY_WINS * len(lossy.data) <= source_bytes and judge.reads.colour:
        return lossy
    lossless = _best_lossless(plain, trimmed, judge)
    return smallest(lossless, lossy) or lossless


def _best_lossless(plain: Ints, trimmed: Ints, judge: Judge) -> Attempt:
    """Rounding and filling mostly help, but a palette may need neither, and filling can add colours to it."""
    has_palette = Pictures.fromarray(plain).getcolors(_PALETTE) is not None
    coarse = _rounded(trimmed, judge)
    if coarse and not has_palette:
        return coarse
    exact = _lossless(trimmed, judge.exact())
    unfilled = _lossless(plain, judge.exact()) if has_palette and trimmed is not plain else None
    return smallest(unfilled, exact, coarse) or exact


def _rounded(pixels: Ints, judge: Judge) -> Attempt | None:
    """Each channel keeps its own resolution, as packed data needs."""
    common = common_colours(pixels, judge)
    for intervals in _INTERVALS:
        coarse = rounded(pixels, judge, intervals, [0, 1, 2, ALPHA])
        np.copyto(coarse.view(np.uint32), pixels.view(np.uint32), where=common)
        if (verdict := judge(coarse)).passes:
            return _lossless(coarse, verdict)
    return None


class _Contender(NamedTuple):
    pixels: Ints
    first: Attempt


def _lossy(plain: Ints, trimmed: Ints, judge: Judge, ceiling: int) -> Attempt | None:
    """The preparations compete at one setting, and the winner's setting is then searched for."""
    if judge.has_alpha:
        plain = _with_rounded_alpha(plain, judge)
        trimmed = filled(plain, judge)

    def contender(pixels: Ints) -> _Contender:
        return _Contender(pixels, _attempt(pixels, judge, judge.quality))

    def cost(each: _Contender) -> float:
        return _cost(each.first)

    leader = contender(trimmed)
    if len(leader.first.data) * min(leader.first.verdict.strain, 1) >= _HOPELESS * ceiling:
        return None
    if judge.reads.colour:
        leader = min(leader, contender(with_sharp_chroma(trimmed)), key=cost)
    finalists = [leader]
    if trimmed is not plain:
        finalists.append(contender(plain if leader.pixels is trimmed else with_sharp_chroma(plain)))
    finalists.sort(key=cost)
    # One setting is a noisy guide, so where tries are cheap a close second is searched too.
    is_small = trimmed.size // 4 <= _SMALL
    is_close = cost(finalists[-1]) < _CLOSE_SECOND * cost(finalists[0])
    best = None
    for pixels, first in finalists[: 2 if is_small and is_close else 1]:
        attempt, tries = partial(_attempt, pixels, judge), _TRIES_IF_SMALL if is_small else _TRIES
        best = smallest(best, lowest_passing(attempt, {judge.quality: first}, tries=tries, ceiling=ceiling))
        ceiling = min(ceiling, len(best.data)) if best else ceiling
    return best


def _cost(attempt: Attempt) -> float:
    """About the bytes at which it would just pass. Close to what half-size chroma allows, they climb steeply."""
    strain = attempt.verdict.strain
    return len(attempt.data) * max(strain * strain, strain, 0.25)


def _with_rounded_alpha(pixels: Ints, judge: Judge) -> Ints:
    """WebP stores alpha without loss, and its last bits can be a third of the file."""
    for intervals in _ALPHA_INTERVALS:
        coarse = rounded(pixels, judge, intervals, [ALPHA])
        verdict = judge(coarse)
        if verdict.passes and 100 - (verdict.score or 100) <= _ALPHA_SHARE * (100 - judge.quality):
            return coarse
    return pixels


def _attempt(pixels: Ints, judge: Judge, setting: int) -> Attempt:
    try:
        data = _file(pixels, quality=setting, method=5)
    except ValueError:  # A large image at a high setting can overflow a partition.
        return Attempt(b"", "webp", Verdict(1e6))
    return Attempt(data, "webp", judge(shown(data)))


def _lossless(pixels: Ints, verdict: Verdict) -> Attempt:
    return Attempt(_file(pixels, lossless=True, quality=50, method=3), "webp-lossless", verdict)


def _file(pixels: Ints, **settings: int) -> bytes:
    """libwebp leaves out an alpha that is opaque. `exact` keeps the colours under a clear one."""
    file = io.BytesIO()
    try:
        Pictures.fromarray(pixels).save(file, "WEBP", exact=True, **settings)
    except ValueError as problem:
        if str(problem) in _OUT_OF_MEMORY:
            raise MemoryError from None
        raise
    return file.getvalue()
