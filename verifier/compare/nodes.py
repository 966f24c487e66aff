"""Compares the nodes' world transforms, which place attachments and are all that a file without a mesh has."""

from collections.abc import Iterator

import numpy as np

from ...formats.arrays import Floats
from ...formats.findings import Finding, Severity
from ...formats.units import format_distance
from ..reference.vectors import lengths
from .allowance import AXIS_SLACK, MAGNITUDE_SLACK, Allowance
from .hints import REPORT
from .motion import Worst
from .trials import Batch, Instant, Subject, named


class NodeMeter:
    """An exact artifact answers for every node's origin and axes; a lossy one promises only the origins."""

    def __init__(self, subject: Subject, allowance: Allowance) -> None:
        source = subject.source
        self._names, self._allowance = source.hierarchy.names, allowance
        held = source.in_scene.copy()
        for skin in {draw.skin for draw in source.draws if draw.skin is not None}:
            held[skin.joints] = True
        self._nodes = np.flatnonzero(held)
        self.worst = Worst()
        self.faults: dict[str, tuple[Worst, int]] = {}  # "origin" or "axes", with the node.

    def measure(self, batch: Batch) -> None:
        if not len(self._nodes):
            return
        with np.errstate(over="ignore", invalid="ignore"):
            before = batch.source.worlds[:, self._nodes, :3]
            gaps = before - batch.worlds[:, self._nodes, :3]
            distances = np.nan_to_num(lengths(gaps[..., 3]), nan=1e100)
            magnitudes = np.abs(before[..., 3]).max(axis=(1, 2))[:, None]
            allowed = self._allowance.tolerance + self._allowance.slack + MAGNITUDE_SLACK * magnitudes + 1e-12
            self.worst = max(self.worst, self._peak(batch, distances, allowed)[0], key=lambda worst: worst.distance)
            self._note("origin", batch, distances, allowed)
            if not self._allowance.tolerance:
                drift, size = (
                    np.sqrt(np.einsum("pnij,pnij->pn", each[..., :3], each[..., :3])) for each in (gaps, before)
                )
                self._note("axes", batch, drift / np.maximum(size, 1e-9), np.full_like(allowed, AXIS_SLACK))

    def _peak(self, batch: Batch, errors: Floats, allowed: Floats) -> tuple[Worst, int]:
        pose, place = np.unravel_index(errors.argmax(), errors.shape)
        instant = Instant(batch.trial, int(batch.indices[pose]))
        return Worst(float(errors[pose, place]), instant, float(allowed[pose, 0])), int(self._nodes[place])

    def _note(self, kind: str, batch: Batch, errors: Floats, allowed: Floats) -> None:
        if (beyond := errors > allowed).any():
            worst, node = self._peak(batch, np.where(beyond, errors, 0), allowed)
            if kind not in self.faults or worst.distance > self.faults[kind][0].distance:
                self.faults[kind] = worst, node

    def findings(self) -> Iterator[Finding]:
        for kind in [kind for kind in ("origin", "axes") if kind in self.faults][:1]:
            worst, node = self.faults[kind]
            if kind == "origin":
                what = f"is {format_distance(worst.distance)} off; {format_distance(worst.allowed)} is allowed"
            else:
                what = f"is turned or scaled wrongly, by {worst.distance:.2%} of its axes"
            message = f"in {worst.instant}, {named('node', node, self._names[node])} {what}"
            name, distance = str(self._names[node] or ""), worst.distance if kind == "origin" else None
            yield Finding(
                "VERIFY_NODE", Severity.ERROR, f"/nodes/{node}", message, REPORT, name=name, distance=distance
            )
