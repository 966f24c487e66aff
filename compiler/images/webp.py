"""The smallest WebP file that passes: one texel, lossy, rounded and lossless, or exact."""

import io
from functools import partial

import numpy as np
from PIL import Image as Pictures
from PIL import features

from ...formats.arrays import Ints
from ...native.images.sharp_chroma import with_sharp_chroma
from .files import LeftAsItIs
from .judge import Judge, Verdict
from .search import Attempt, lowest_passing, smallest
from .trimming import filled, flat_colour, rounded, without_unread_channels
from .uses import ALPHA

_LONGEST_SIDE = 16_383
_FEW_COLOURS = 2_048  # With more, a lossless file seldom beats a lossy one that passes.
_LOSSY_WINS = 3  # Times smaller than the source. Then no lossless file is tried either.
_ALPHA_INTERVALS = (7, 15, 31, 63)
_ALPHA_STRAIN = 0.6  # What rounding alpha may use up; the rest is the colour's.
_INTERVALS = (16, 24, 32, 48, 64, 128)  # Even, so that the middle level of a normal map stays.
_TRIES = 5
_OUT_OF_MEMORY = ("encoding error 1", "encoding error 2")  # As Pillow reports libwebp's codes.


def version() -> str:
    return f"libwebp {features.version('webp')}"


def stored_size(size: tuple[int, int]) -> tuple[int, int]:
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
    has_few_colours = Pictures.fromarray(trimmed).getcolors(_FEW_COLOURS) is not None
    exact = _exact(plain, trimmed, judge) if has_few_colours else None
    lossy = _lossy(plain, trimmed, judge, min(source_bytes, len(exact.data)) if exact else source_bytes)
    if lossy and _LOSSY_WINS * len(lossy.data) <= source_bytes and judge.reads.colour:
        return smallest(exact, lossy) or lossy
    exact = exact or _exact(plain, trimmed, judge)
    return smallest(exact, lossy, _rounded(trimmed, judge)) or exact


def _exact(plain: Ints, trimmed: Ints, judge: Judge) -> Attempt:
    """Filling mostly helps, but it can add colours to a palette."""
    attempt = _lossless(trimmed, judge.exact())
    if trimmed is plain or Pictures.fromarray(plain).getcolors(256) is None:
        return attempt
    return smallest(_lossless(plain, judge.exact()), attempt) or attempt


def _rounded(pixels: Ints, judge: Judge) -> Attempt | None:
    """Each channel keeps its own resolution, as packed data needs."""
    for intervals in _INTERVALS:
        coarse = rounded(pixels, judge, intervals, [0, 1, 2, ALPHA])
        if (verdict := judge(coarse)).passes:
            return _lossless(coarse, verdict)
    return None


def _lossy(plain: Ints, trimmed: Ints, judge: Judge, ceiling: int) -> Attempt | None:
    """The preparations compete at one setting, and the winner's setting is then searched for."""
    if judge.has_alpha:
        plain = _with_rounded_alpha(plain, judge)
        trimmed = filled(plain, judge)
    setting = judge.quality
    pixels, first = trimmed, _attempt(trimmed, judge, setting)
    if not first.verdict.passes and len(first.data) >= 2 * ceiling:
        return None
    if trimmed is not plain and _cost(other := _attempt(plain, judge, setting)) < _cost(first):
        pixels, first = plain, other
    if judge.reads.colour:
        sharp = with_sharp_chroma(pixels)
        if _cost(other := _attempt(sharp, judge, setting)) < _cost(first):
            pixels, first = sharp, other
    return lowest_passing(partial(_attempt, pixels, judge), {setting: first}, tries=_TRIES, ceiling=ceiling)


def _cost(attempt: Attempt) -> float:
    """About the bytes at which it would just pass."""
    return len(attempt.data) * max(attempt.verdict.strain, 0.25)


def _with_rounded_alpha(pixels: Ints, judge: Judge) -> Ints:
    """WebP stores alpha without loss, and its last bits can be a third of the file."""
    for intervals in _ALPHA_INTERVALS:
        coarse = rounded(pixels, judge, intervals, [ALPHA])
        if judge(coarse).strain <= _ALPHA_STRAIN:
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
