"""Measures a copy of an image against all that its uses ask for."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Ints
from ...formats.image_quality import BACKGROUNDS, OUTLIERS, SMALLEST_SCORED, bounds_for
from ...native.images.error_counts import ANGLES, BINS_IN_A_DEGREE, count_errors
from .score import score
from .uses import ALPHA, Reads, Texels

# Points of score in hand. libjxl's tool blurs in single precision, and where an image is flat it scores that noise too.
_SPARE, _SPARE_IF_FLAT = 0.5, 2.5
_MOST_SPARED = 0.25  # Of the loss that is allowed.
_TILE_HEADROOM = 0.92  # A model's texels do not follow the tiles.
_TILES, _LEAST_TILE = 4, 128  # Along a side, and texels.


class Verdict(NamedTuple):
    strain: float  # The largest of the errors, each over its bound. The copy passes up to 1.
    score: float | None = None
    degrees: float | None = None  # The mean.
    levels: float | None = None  # The mean of the worst channel.

    @property
    def passes(self) -> bool:
        return self.strain <= 1


def reached_quality(verdict: Verdict, asked: int) -> int:
    """Every bound is in proportion to what a quality lacks of 100."""
    return asked if verdict.passes else 100 - math.ceil((100 - asked) * verdict.strain)


class Judge:
    """With `tiled`, each part of the image must pass by itself, since a model may sample that part alone."""

    def __init__(self, pixels: Ints, reads: Reads, texels: Texels, quality: int, *, tiled: bool = False) -> None:
        self.pixels, self.reads, self.texels, self.quality, self._tiled = pixels, reads, texels, quality, tiled
        self.bounds = bounds_for(quality)
        self.bands = sorted({*reads.channels, *(range(3) if reads.colour or reads.normal else ())})  # All that is read.
        self.has_alpha = ALPHA in self.bands and bool(((pixels[..., ALPHA] < 255) & texels.sampled).any())

    def __call__(self, copy: Ints) -> Verdict:
        """A copy of another size is flat."""
        if copy.shape != self.pixels.shape:
            copy = np.tile(copy[0, 0], (*self.texels.sampled.shape, 1))
        if not self._tiled:
            return self._measure(copy)
        verdicts = []
        for tile in _tiles(*self.texels.sampled.shape):
            texels = Texels(self.texels.sampled[tile], self.texels.swatches[:0])
            verdicts.append(Judge(self.pixels[tile], self.reads, texels, self.quality)(copy[tile]))
        worst = max(verdicts, key=lambda verdict: verdict.strain)
        return worst._replace(strain=round(worst.strain / _TILE_HEADROOM, 4))

    def keeps_swatches(self, copy: Ints) -> bool:
        return self._swatch_error(copy) <= self.bounds.swatch_levels

    def exact(self) -> Verdict:
        """For a copy that is the original wherever it is read."""
        colour, _, _, normal, channels, _ = self.reads
        return Verdict(0, 100.0 if colour else None, 0.0 if normal else None, 0.0 if channels else None)

    @cached_property
    def _allowed_loss(self) -> float:
        """In points of score. The gap to libjxl's tool opens only where most texels are like their neighbours."""
        green, sampled = self.pixels[..., 1], self.texels.sampled[:, 1:]
        alike = (green[:, 1:] == green[:, :-1]) & sampled
        flat = int(np.count_nonzero(alike)) / max(int(np.count_nonzero(sampled)), 1)
        spare, loss = _SPARE + _SPARE_IF_FLAT * flat * flat * flat * flat, 100 - self.quality
        return loss - min(spare, _MOST_SPARED * loss)

    def _measure(self, copy: Ints) -> Verdict:
        reads, bounds = self.reads, self.bounds
        strains = [self._swatch_error(copy) / bounds.swatch_levels, self._crossed_share(copy) / bounds.crossed_share]
        colour = degrees = levels = None
        if reads.colour:
            colour = min(self._scores(copy))
            strains.append((100 - colour) / self._allowed_loss)
        if reads.normal or reads.channels:
            counts = count_errors(self.pixels, copy, self.texels.sampled, normals=reads.normal)
            if reads.normal:
                degrees, outlying = (each / BINS_IN_A_DEGREE for each in _mean_and_outlying(counts[ANGLES]))
                strains += [degrees / bounds.degrees[0], outlying / bounds.degrees[1]]
            for band in reads.channels:
                (mean, outlying), allowed = _mean_and_outlying(counts[band]), bounds.of_channel(band)
                strains += [mean / allowed[0], outlying / allowed[1]]
                levels = max(mean, levels or 0.0)
        return Verdict(round(max(strains), 4), colour, degrees and round(degrees, 2), levels and round(levels, 2))

    def _scores(self, copy: Ints) -> Iterator[float]:
        pixels, mask, reads = self.pixels, self.texels.sampled, self.reads
        if reads.shown_from == 0 or not self.has_alpha:
            yield score(pixels, copy, mask)
            return
        if reads.blended:
            yield from (score(pixels, copy, mask, background) for background in BACKGROUNDS)
        if reads.cutoffs:
            yield score(pixels, copy, mask & (pixels[..., ALPHA] >= reads.shown_from))

    def _swatch_error(self, copy: Ints) -> int:
        is_tiny = min(self.texels.sampled.shape) < SMALLEST_SCORED
        places = np.flatnonzero(self.texels.sampled) if is_tiny else self.texels.swatches
        before, after = (each.reshape(-1, 4)[places][:, self.bands] for each in (self.pixels, copy))
        return int(np.abs(before.astype(np.int16) - after).max(initial=0))

    def _crossed_share(self, copy: Ints) -> float:
        before, after, mask = self.pixels[..., ALPHA], copy[..., ALPHA], self.texels.sampled
        counts = [np.count_nonzero(((before >= cutoff) != (after >= cutoff)) & mask) for cutoff in self.reads.cutoffs]
        return max(map(int, counts)) / max(int(np.count_nonzero(mask)), 1) if counts else 0.0


def _mean_and_outlying(counts: Ints) -> tuple[float, float]:
    """Of a histogram: its mean, and the bin that only outliers pass."""
    total = int(counts.sum())
    mean = int((counts * np.arange(len(counts))).sum()) / max(total, 1)
    return mean, int(counts.cumsum().searchsorted(total - total // OUTLIERS))


def _tiles(height: int, width: int) -> list[tuple[slice, slice]]:
    def cuts(side: int) -> list[slice]:
        count = min(_TILES, max(1, side // _LEAST_TILE))
        return [slice(side * part // count, side * (part + 1) // count) for part in range(count)]

    return [(rows, columns) for rows in cuts(height) for columns in cuts(width)]
