"""The distance between each level's surface and the source's, both ways, draw by draw and pose by pose."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ...formats.arrays import Floats, Ints
from ...formats.findings import Finding, Severity, error
from ...formats.model import Model
from ...formats.units import format_distance
from ...native.verifier.surface_gap import SurfaceGap
from ..compare.allowance import MAGNITUDE_SLACK, REPAIR_MARGIN, Allowance
from ..compare.hints import REPORT
from ..compare.motion import Worst
from ..compare.numeric import NumericComparison
from ..compare.probes import JointProbes, MorphProbes
from ..compare.sides import Side, artifact_side, source_side
from ..compare.structure import pair_draws
from ..compare.trials import Batch, Instant, Trial
from ..reference.source import Draw, Source
from ..reference.vectors import lengths

MARGIN = 1.1  # The compiler measured at other points and instants.
_WORK, _DRAW_WORK = 6_000_000, 1_000  # Triangles over all poses and levels, and what a draw counts as on top.
_FEWEST_POSES, _MOST_POSES = 16, 200
_TURNED = 0.02  # Of a draw's area: how much more of it than in the source may face against its normals.
_GOLDEN = 0.381966
_SPOTS = np.array([*(np.roll([_GOLDEN, 1 - _GOLDEN, 0], turn) for turn in range(3)), [0.3, 0.3, 0.4]])


class Shown(NamedTuple):
    """A level, as the mesh of a model."""

    number: int
    error: float  # Metres, as declared.
    model: Model

    def __str__(self) -> str:
        return f"level {self.number}" if self.number else "the simplified mesh"


def _spots(triangles: Ints) -> tuple[Ints, Floats]:
    """Each vertex, a spot on each edge of each triangle, and one inside it."""
    wanted = np.zeros((len(triangles), 3 + len(_SPOTS)), bool)
    wanted[(*np.divmod(np.unique(triangles, return_index=True)[1], 3),)] = True
    wanted[:, 3:] = True
    rows, kinds = np.nonzero(wanted)
    return triangles[rows], np.vstack([np.eye(3), _SPOTS])[kinds]


def _posed(side: Side, palettes: Floats, morph_weights: Floats | None) -> Iterator[Floats]:
    count, lanes = side.weights.shape
    shares = csr_array(
        (side.weights.ravel(), side.slots.ravel(), np.arange(count + 1) * lanes), (count, palettes.shape[1])
    )
    moves = list(side.moves())
    for pose, palette in enumerate(palettes):
        points = np.column_stack([side.positions, np.ones(count)])
        for (rows, deltas), weight in zip(moves, () if morph_weights is None else morph_weights[pose], strict=False):
            if weight:
                points[rows, :3] += weight * deltas
        yield np.einsum("vij,vj->vi", (shares @ palette.reshape(-1, 12)).reshape(-1, 3, 4), points)


def _turned_share(side: Side) -> float:
    corners = side.positions[side.triangles]
    faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    against = np.einsum("tk,tck->t", faces, np.nan_to_num(side.arrays["normals"])[side.triangles]) < 0
    return float(lengths(faces) @ against / (lengths(faces).sum() or 1))


def _has_area(side: Side) -> Ints:
    corners = side.positions[side.triangles]
    return side.triangles.compress((corners != np.roll(corners, 1, axis=1)).any(axis=2).all(axis=1), axis=0)


class _DrawMeter:
    """One draw of the source, against what each level makes of it."""

    def __init__(self, draw: Draw, rows: Ints, shown: Sequence[Shown], allowance: Allowance) -> None:
        self.draw, self._model, self.source = draw, shown[0].model, source_side(draw)
        self.levels = [artifact_side(each.model, rows) for each in shown]
        self.worst = [Worst() for _ in shown]
        self.faults = [Worst() for _ in shown]
        influences = draw.primitive.influences
        repair = allowance.repair * REPAIR_MARGIN if influences is not None and influences.crowded.any() else 0
        self._allowed = [each.error * MARGIN + allowance.tolerance + repair + allowance.slack for each in shown]
        self._gaps: list[tuple[SurfaceGap, SurfaceGap]] = []
        # Where glTF gives a vertex no position, there is no surface to measure from.
        if len(seen := _has_area(self.source)) and (influences is None or not influences.undefined.any()):
            spots = _spots(seen)
            self._gaps = [
                (SurfaceGap(*spots, each.triangles), SurfaceGap(*_spots(each.triangles), self.source.triangles))
                for each in self.levels
            ]

    def measure(self, batch: Batch) -> None:
        node, artifact, offsets = self.draw.node, self.levels[0], self._model.morph_weight_offsets
        palettes, weights = self.source.palettes(batch.source.worlds, node), batch.source.morph_weights.get(node)
        slacks = MAGNITUDE_SLACK * np.nan_to_num(self.source.magnitudes(palettes, weights), nan=np.inf)
        own_weights = batch.morph_weights[:, offsets[node] : offsets[node + 1]]
        befores = _posed(self.source, palettes, weights)
        afters = _posed(artifact, artifact.palettes(batch.worlds, node), own_weights)
        for index, slack, before, after in zip(batch.indices.tolist(), slacks.tolist(), befores, afters, strict=True):
            for at, (there, back) in enumerate(self._gaps if np.isfinite(slack) else ()):
                known, allowed = self.worst[at].distance, self._allowed[at] + slack
                least = min(known, max(allowed, self.faults[at].distance))
                distance = back.widest(after, before, there.widest(before, after, least))
                found = Worst(distance, Instant(batch.trial, index), allowed)
                if distance > known:
                    self.worst[at] = found
                if distance > max(allowed, self.faults[at].distance):
                    self.faults[at] = found


class LevelMeter:
    """Making one does the work."""

    def __init__(self, full: Source, numeric: NumericComparison, shown: Sequence[Shown]) -> None:
        self._full, self._shown = full, shown
        paired = pair_draws(full, shown[0].model)[0]
        self._meters = [_DrawMeter(draw, rows, shown, numeric.allowance) for draw, rows in paired]
        work = len(shown) * sum(len(draw.primitive.triangles) + _DRAW_WORK for draw, _ in paired)
        count = int(np.clip(_WORK // max(work, 1), _FEWEST_POSES, _MOST_POSES))
        with np.errstate(over="ignore", invalid="ignore"):
            for trial, indices in _chosen_poses(numeric, count):
                batch = Batch(trial, indices, trial.source_poses(indices), *trial.artifact_poses(indices))
                for meter in self._meters:
                    meter.measure(batch)
        by_level = ([meter.worst[at] for meter in self._meters] for at in range(len(shown)))
        self.worst = [max(each, key=lambda worst: worst.distance, default=Worst()) for each in by_level]

    def findings(self) -> list[Finding]:
        """For each place in the source, those of the first level that fails there."""
        found: dict[tuple[str, str], Finding] = {}
        for meter in self._meters:
            pointer, name, turned = meter.draw.pointer, self._full.mesh_name(meter.draw), _turned_share(meter.source)
            for shown, side, (distance, instant, allowed) in zip(self._shown, meter.levels, meter.faults, strict=True):
                if instant:
                    message = (
                        f"{shown} and the source's surface are {format_distance(distance)} apart in {instant}; "
                        f"it declares {format_distance(shown.error)}, and {format_distance(allowed)} is allowed"
                    )
                    fault = Finding("VERIFY_SURFACE", Severity.ERROR, pointer, message, REPORT, 1, name, distance)
                    found.setdefault((fault.code, pointer), fault)
                if (share := _turned_share(side)) > 2 * turned + _TURNED:
                    message = f"in {shown}, {share:.0%} of the area faces against its normals"
                    found.setdefault(
                        ("VERIFY_WINDING", pointer), error("VERIFY_WINDING", pointer, message, REPORT, name=name)
                    )
        return list(found.values())


def _chosen_poses(numeric: NumericComparison, count: int) -> Iterator[tuple[Trial, Ints]]:
    """About `count` of the poses that a level is promised for, evenly apart, with one at least of each clip."""
    has_clips = len(numeric.subject.model.clips) > 0
    trials = [trial for trial in numeric.trials if trial.count and not (has_clips and isinstance(trial, JointProbes))]
    total = sum(trial.count for trial in trials)
    for trial in trials:
        wanted = count if isinstance(trial, MorphProbes) else -(-count * trial.count // total)
        wanted = min(wanted, trial.count)
        # Not a fixed stride, which could meet only keys, or only turns about one axis.
        steps = np.arange(wanted)
        yield trial, np.unique(((steps + (steps + 1) * _GOLDEN % 1) * trial.count / wanted).astype(np.int64))
