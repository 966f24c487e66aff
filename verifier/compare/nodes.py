"""Compares the nodes' world transforms, which place attachments and are all that a file without a mesh has."""

from collections.abc import Iterator

import numpy as np

from ...formats.arrays import Floats
from ...formats.findings import Finding, Severity
from ...formats.units import format_distance
from ..reference.vectors import lengths
from .allowance import AXIS_SLACK, MAGNITUDE_SLACK, WEIGHT_SLACK, Allowance
from .axes import LocalAxes, WorldAxes
from .hints import REPORT
from .motion import Worst
from .probes import JointProbes, MorphProbes
from .trials import Batch, ClipTrial, Instant, RestTrial, Subject, named


class NodeMeter:
    """An artifact answers for every node's origin and axes, and an exact one for its morph weights too."""

    def __init__(self, subject: Subject, allowance: Allowance) -> None:
        source = subject.source
        self._allowance = allowance
        held = source.in_scene.copy()
        for skin in {draw.skin for draw in source.draws if draw.skin is not None}:
            held[skin.joints] = True
        self._nodes = np.flatnonzero(held)
        self._hierarchy, offsets = source.hierarchy, subject.model.morph_weight_offsets
        self._morphed = {
            node: slice(offsets[node], offsets[node + 1])
            for node, weights in source.morph_weights.items()
            if len(weights) == subject.model.target_counts[node]
        }
        self.worst = Worst()
        self._faults: dict[str, tuple[Worst, int]] = {}  # "origin", "axes" or "weights", with the node.
        self._lossy_axes: WorldAxes | LocalAxes | None = None
        if (accuracy := subject.model.provenance.accuracy) and accuracy.tolerance and accuracy.holds_axes:
            self._lossy_axes = WorldAxes(subject.model, self._nodes, accuracy.tolerance)
        elif allowance.tolerance and len(self._hierarchy) == subject.model.provenance.source_nodes:
            self._lossy_axes = LocalAxes(subject, self._nodes, allowance.tolerance)

    @property
    def faults(self) -> dict[str, tuple[Worst, int]]:
        axes = self._lossy_axes.fault() if self._lossy_axes else None
        return self._faults | ({"axes": axes} if axes else {})

    def measure(self, batch: Batch) -> None:
        if not len(self._nodes):
            return
        with np.errstate(over="ignore", invalid="ignore"):
            if self._lossy_axes and not isinstance(batch.trial, JointProbes | MorphProbes):
                self._lossy_axes.measure(batch)
            if not isinstance(batch.trial, RestTrial | ClipTrial):  # The other poses are tests of the mesh.
                return
            before = batch.source.worlds[:, self._nodes, :3]
            gaps = before - batch.worlds[:, self._nodes, :3]
            distances = np.nan_to_num(lengths(gaps[..., 3]), nan=1e100)
            magnitudes = self._magnitudes(batch)[:, self._nodes]
            allowed = self._allowance.tolerance + self._allowance.slack + MAGNITUDE_SLACK * magnitudes + 1e-12
            self.worst = max(self.worst, self._peak(batch, distances, allowed)[0], key=lambda worst: worst.distance)
            self._note("origin", batch, distances, allowed)
            if not self._allowance.tolerance:
                drift, size = (
                    np.sqrt(np.einsum("pnij,pnij->pn", each[..., :3], each[..., :3])) for each in (gaps, before)
                )
                self._note("axes", batch, drift / np.maximum(size, 1e-9), np.full_like(allowed, AXIS_SLACK))
                self._note("weights", batch, self._weight_gaps(batch), np.full_like(allowed, WEIGHT_SLACK))

    def _magnitudes(self, batch: Batch) -> Floats:
        """The furthest coordinate of each node or one above it. A distant light loosens no other node."""
        furthest: Floats = np.abs(batch.source.worlds[:, :, :3, 3]).max(axis=2)
        for level in self._hierarchy.levels[1:]:
            furthest[:, level] = np.maximum(furthest[:, level], furthest[:, self._hierarchy.parents[level]])
        return furthest

    def _weight_gaps(self, batch: Batch) -> Floats:
        """No position shows the weight of a target that moves only normals."""
        gaps = np.zeros((len(batch.indices), len(self._hierarchy)))
        for node, columns in self._morphed.items():
            before = batch.source.morph_weights[node]
            gaps[:, node] = (np.abs(before - batch.morph_weights[:, columns]) / np.abs(before).clip(1)).max(axis=1)
        return gaps[:, self._nodes]

    def _peak(self, batch: Batch, errors: Floats, allowed: Floats) -> tuple[Worst, int]:
        pose, place = np.unravel_index(errors.argmax(), errors.shape)
        instant = Instant(batch.trial, int(batch.indices[pose]))
        return Worst(float(errors[pose, place]), instant, float(allowed[pose, place])), int(self._nodes[place])

    def _note(self, kind: str, batch: Batch, errors: Floats, allowed: Floats) -> None:
        if (beyond := errors > allowed).any():
            worst, node = self._peak(batch, np.where(beyond, errors, 0), allowed)
            if kind not in self._faults or worst.distance > self._faults[kind][0].distance:
                self._faults[kind] = worst, node

    def findings(self) -> Iterator[Finding]:
        for kind in [kind for kind in ("origin", "axes", "weights") if kind in self.faults][:1]:
            worst, node = self.faults[kind]
            if kind == "origin":
                what = f"is {format_distance(worst.distance)} off; {format_distance(worst.allowed)} is allowed"
            elif kind == "axes":
                what = (
                    f"is turned or scaled wrongly, by {worst.distance:.2%} of its axes; {worst.allowed:.2%} is allowed"
                )
            else:
                what = f"has a morph weight that is {worst.distance:.3g} off"
            name = str(self._hierarchy.names[node] or "")
            message = f"in {worst.instant}, {named('node', node, name)} {what}"
            distance = worst.distance if kind == "origin" else None
            yield Finding(
                "VERIFY_NODE", Severity.ERROR, f"/nodes/{node}", message, REPORT, name=name, distance=distance
            )
