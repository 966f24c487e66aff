"""Measures an image that --textures has encoded against its source, as docs/textures.md promises."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...formats import basis
from ...formats.arrays import Array, Bools, Floats
from ...formats.image_quality import BACKGROUNDS, OUTLIERS, SMALLEST_SCORED, bounds_for
from ...formats.model import Image
from ..reference.image_uses import ImageUse, sampled_mask, swatch_texels
from .images import averaged_as, pixels_of
from .ktx2_files import ktx2_problems
from .ssimulacra import ssimulacra2

_SLACK = 1.02  # Of each bound, for two implementations of its measure.
_RESAMPLED_SLACK = 1.1  # There the two sides also round the original differently, by a level here and there.
_KTX2 = "image/ktx2"
_TEXELS_AT_ONCE = 1 << 20


class Measured(NamedTuple):
    problems: list[str]  # Each follows "it".
    figures: dict[str, float]  # "score", "degrees" and "levels", as far as they apply.


def measure_image(original: bytes, image: Image, use: ImageUse) -> Measured:
    assert image.info.encoding is not None
    before, after = pixels_of(original), _stored_pixels(image)
    if before is None or after is None:
        return Measured(["does not decode" if after is None else "has a source that does not decode"], {})
    grain = basis.BLOCK if image.info.mime_type == _KTX2 else 1
    if grain > 1 and (problems := list(ktx2_problems(image.data or b"", after, use))):
        return Measured(problems, {})
    is_flat = after.shape[:2] == (grain, grain) and bool((after == after[0, 0]).all())
    if not is_flat and not _has_shape_of(before, after, image.info.resized, grain):
        return Measured([f"is {after.shape[1]:,} x {after.shape[0]:,}, which is not the source's size or shape"], {})
    is_resampled = before.shape != after.shape and not is_flat
    if is_resampled:
        before = averaged_as(before, (after.shape[1], after.shape[0]), use.averagings)
    elif is_flat and (max_side := image.info.encoding.measured_side):
        ratio = max_side / max(before.shape[:2])
        height, width = (max(1, round(side * ratio)) for side in before.shape[:2])
        before, is_resampled = averaged_as(before, (width, height), use.averagings), True
    if is_flat:
        after = np.broadcast_to(after[0, 0], before.shape)
    return _Comparison(before, after, use, is_resampled).measured(image.info.encoding.quality)


def _stored_pixels(image: Image) -> Array | None:
    if image.info.mime_type != _KTX2:
        return pixels_of(image.data or b"")
    try:
        return basis.decode(image.data or b"")
    except ValueError:
        return None


def _has_shape_of(before: Array, after: Array, resized: bool, grain: int) -> bool:
    """Sides are whole multiples of `grain`."""
    slack = 2 * grain - 1 if resized else grain - 1
    ratio = min(max(after.shape[:2]) / max(before.shape[:2]), 1) if resized else 1
    return all(abs(old * ratio - new) <= slack for old, new in zip(before.shape[:2], after.shape[:2], strict=True))


class _Comparison:
    def __init__(self, before: Array, after: Array, use: ImageUse, is_resampled: bool) -> None:
        self._before, self._after, self._use, self._rounding = before, after, use, int(is_resampled)
        self._size = before.shape[1], before.shape[0]
        self._mask = sampled_mask(use, self._size)
        self._bands = sorted({*use.channels, *(range(3) if use.is_colour or "n" in use.meanings else ())})
        self._figures: dict[str, float] = {}

    def measured(self, quality: int | None) -> Measured:
        if not self._mask.any():
            return Measured([], {})
        problems = list(self._inexact() if quality is None else self._shortfalls(quality))
        return Measured(problems, {name: round(float(figure), 2) for name, figure in self._figures.items()})

    def _gaps(self, band: int, places: Bools | tuple[Array, Array]) -> Array:
        return np.abs(self._before[..., band][places].astype(np.int16) - self._after[..., band][places])

    def _inexact(self) -> Iterator[str]:
        shown = self._mask & (self._before[..., 3] > 0) if self._rounding else self._mask
        if (gap := max(self._gaps(band, shown).max(initial=0) for band in self._bands)) > self._rounding:
            yield f"is up to {gap} levels off, and should be lossless"

    def _shortfalls(self, quality: int) -> Iterator[str]:
        use, bounds, slack = self._use, bounds_for(quality), _RESAMPLED_SLACK if self._rounding else _SLACK
        is_tiny = min(self._size) < SMALLEST_SCORED
        if use.is_colour and not is_tiny:
            score = self._figures["score"] = min(self._scores(), default=100)
            if 100 - score > (100 - quality) * slack + self._rounding:
                yield f"scores {score:.1f}, and should reach {quality}"
        if "n" in use.meanings:
            yield from self._beyond("degrees", "normals", self._angles(), bounds.degrees, slack)
        for band in use.channels:
            name = ("red", "green", "blue", "alpha")[band]
            gaps = self._gaps(band, self._mask)
            yield from self._beyond("levels", f"{name} values", gaps, bounds.of_channel(band), slack)
        swatches = self._mask if is_tiny else swatch_texels(use, self._size)
        gap = max(self._gaps(band, swatches).max(initial=0) for band in self._bands)
        if gap > bounds.swatch_levels + self._rounding:
            yield f"has a swatch that is {gap} levels off, and {bounds.swatch_levels:.3g} are allowed"
        for cutoff in use.cutoffs:
            was, now = (each[..., 3][self._mask] / 255 >= cutoff for each in (self._before, self._after))
            if (share := (was != now).mean()) > bounds.crossed_share * slack:
                yield f"has {share:.1%} of its texels on the other side of the alpha cutoff"

    def _scores(self) -> Iterator[float]:
        before, after, mask, use = self._before, self._after, self._mask, self._use
        is_solid = min(before[..., 3][mask].min(), after[..., 3][mask].min()) == 255
        if "OPAQUE" in use.meanings or is_solid:
            yield ssimulacra2(before, after, mask)
            return
        if "BLEND" in use.meanings:
            yield from (ssimulacra2(before, after, mask, background) for background in BACKGROUNDS)
        if use.cutoffs:
            yield ssimulacra2(before, after, mask & (before[..., 3] / 255 >= min(use.cutoffs)))

    def _angles(self) -> Floats:
        before, after = self._before[self._mask], self._after[self._mask]
        angles = np.empty(len(before), np.float32)
        for start in range(0, len(angles), _TEXELS_AT_ONCE):
            some = slice(start, start + _TEXELS_AT_ONCE)
            one, other = before[some, :3] - np.float32(127.5), after[some, :3] - np.float32(127.5)
            angles[some] = np.arctan2(np.linalg.norm(np.cross(one, other), axis=1), (one * other).sum(axis=1))
        return np.degrees(angles)

    def _beyond(self, unit: str, what: str, errors: Array, bounds: tuple[float, float], slack: float) -> Iterator[str]:
        mean, outlying = errors.mean(dtype=np.float64), np.quantile(errors, 1 - slack / OUTLIERS, method="lower")
        self._figures[unit] = max(mean, self._figures.get(unit, 0))
        grain = 0.07 + self._rounding / 4  # The compiler counts angles in eighths of a degree.
        if mean > bounds[0] * slack + grain:
            yield f"has {what} that are {mean:.1f} {unit} off on average, and {bounds[0]:.3g} are allowed"
        elif outlying > bounds[1] * slack + grain + self._rounding:
            yield f"has too many {what} that are {outlying:.0f} {unit} off or more, where the bound is {bounds[1]:.3g}"
