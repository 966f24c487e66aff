"""Every pose on which the promise is held, and the errors of a rounded model on them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np

from ...formats.arrays import Floats
from ...formats.model import Model
from ...runtime.animator import Animator
from ...runtime.borrowing import borrow_clips
from .instants import Instants, Posed, batches, keys_of, panels_of, pose, still_poses
from .meter import Meter, samples_of
from .points import Points
from .reach import Reach, settled
from .tree import subtree_maxima

SEARCH_POINTS = 8_192  # The search looks at this many drawn points; the final check at all of them.
_KEPT_MATRICES = 500_000  # Of the exact model's poses at its keys, which the search needs again and again.
_SUSPECTS = 256


class ClipTrials:
    """The clips of one model."""

    def __init__(self, exact: Model, points: Points) -> None:
        self.exact, self._points, self._animator = exact, points, Animator(exact)
        self.keys = keys_of(exact, self._animator)
        self._batch_size = min(self._animator.batch_size, 256)

    @cached_property
    def _kept(self) -> list[tuple[Instants, Posed]] | None:
        return list(self._posed(self.keys)) if len(self.keys.clips) * len(self.exact.nodes) <= _KEPT_MATRICES else None

    def poses(self) -> Iterator[Posed]:
        return (posed for _, posed in self._kept or self._posed(self.keys))

    def panels(self, reach: Reach) -> Instants:
        return panels_of(self.exact, self._animator, self.keys, reach.translations / self.exact.size)

    def errors(self, rounded: Model, instants: Instants, most_points: int | None) -> tuple[Floats, Floats]:
        """The worst error at or below each node, as (nodes, clips); and the worst at each instant."""
        exact, animator = self.exact, Animator(rounded)
        by_node, by_instant = np.zeros((len(exact.nodes), len(exact.clips))), np.zeros(len(instants.clips))
        for sample in samples_of(exact, self._points, most_points):
            meter, start = Meter(exact, rounded, self._points, sample), 0
            order = np.argsort(meter.nodes.reshape(-1), kind="stable")
            firsts, rows = meter.nodes.reshape(-1)[order].searchsorted(np.arange(len(by_node))), order // 5
            for part, posed in (instants is self.keys and self._kept) or self._posed(instants):
                errors = meter.errors(posed, pose(animator, part), part.middles)
                start -= bool(start and instants.middles[start : start + 1].any())  # Such batches share an end.
                span = by_instant[start : start + len(part.clips)]
                span[:], start = np.maximum(span, errors.max(axis=0)), start + len(span)
                clips, edges = np.unique(part.clips, return_index=True)
                worst = np.maximum.reduceat(np.maximum.reduceat(errors, edges, axis=1)[rows], firsts)
                by_node[:, clips] = np.maximum(by_node[:, clips], worst)
        return settled(subtree_maxima(by_node, exact.nodes.parents)), settled(by_instant)

    def worst_instant(self, rounded: Model, instants: Instants, bounds: Floats) -> tuple[float, int, float]:
        """The largest error, its clip and its time. A middle's bound may be above its error, so it is posed again."""
        suspects = instants.take(np.sort(np.argsort(-bounds, kind="stable")[:_SUSPECTS]))
        errors = bounds * ~instants.middles
        if (middles := suspects.take(suspects.middles)).clips.size:
            middles = middles._replace(middles=~middles.middles)
            errors = np.append(errors, self.errors(rounded, middles, None)[1])
            instants = Instants._make(np.append(*columns) for columns in zip(instants, middles, strict=True))
        worst = int(errors.argmax())
        return float(errors[worst]), int(instants.clips[worst]), float(instants.seconds[worst])

    def _posed(self, instants: Instants) -> Iterator[tuple[Instants, Posed]]:
        return ((part, pose(self._animator, part)) for part in batches(instants, self._batch_size))


class Trials:
    def __init__(self, exact: Model, points: Points, donors: Sequence[Model]) -> None:
        self._exact, self._points = exact, points
        self.own = ClipTrials(exact, points)
        self._borrowed = [ClipTrials(borrow_clips(exact, donor), points) for donor in donors]

    def poses(self, *, probes: bool) -> Iterator[Posed]:
        """The exact model at rest, on the probes and at every key."""
        yield from islice(still_poses(self._exact, Animator(self._exact)), None if probes else 1)
        for clips in (self.own, *self._borrowed):
            yield from clips.poses()

    def error_without_own_clips(self, rounded: Model, reach: Reach) -> tuple[float, float]:
        """A bound over the rest pose, the probes and the borrowed clips; and the worst error that was met."""
        exact, worst = self._exact, 0.0
        for sample in samples_of(exact, self._points):
            meter = Meter(exact, rounded, self._points, sample)
            for pair in zip(*(still_poses(model, Animator(model)) for model in (exact, rounded)), strict=True):
                worst = max(worst, float(settled(meter.errors(*pair).max(initial=0))))
        bound = worst
        for clips in self._borrowed:
            instants = clips.panels(reach)
            bounds = clips.errors(replace(rounded, clips=clips.exact.clips), instants, None)[1]
            bound = max(bound, float(bounds.max(initial=0)))
            worst = max(worst, float(bounds[~instants.middles].max(initial=0)))
        return bound, worst
