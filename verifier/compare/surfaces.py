"""One pose in full: the player's own skinning of positions, normals and tangents, beside the reference's."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats, offsets_of, run_indices
from ...formats.findings import Finding, error
from ...formats.units import format_distance
from ..reference.posing import Surface, pose_draw
from ..reference.vectors import lengths
from .allowance import MAGNITUDE_SLACK, POSED_DEGREES, Allowance
from .hints import REPORT
from .pairs import Pair
from .trials import Instant


class Posed(NamedTuple):
    pair: Pair
    source: Surface  # Both have a row for each of the pair's links.
    artifact: Surface
    slack: float  # Metres of rounding.


def pose_pairs(pairs: Sequence[Pair], instant: Instant, allowance: Allowance) -> list[Posed]:
    """Raises PoseError if not even the wide profile can draw the instant."""
    model, pose = instant.trial.subject.model, instant.source_pose()
    positions, normals, tangents = instant.artifact_pose().vertices()
    counts = model.geometry.primitives.vertex_counts[model.draws.primitives]
    starts = offsets_of(counts)
    posed = []
    for pair in pairs:
        links, (source, artifact), node = pair.links, pair.links.sides, pair.draw.node
        rows = run_indices(starts[pair.rows], counts[pair.rows])[links.artifact]
        made = artifact.arrays.get("tangents")  # The reference makes none of its own, and poses the artifact's.
        reference = pose_draw(pair.draw, pose, links.source, None if made is None else made[links.artifact])
        result = Surface(positions[rows], normals[rows], None if tangents is None or made is None else tangents[rows])
        magnitude = source.magnitudes(source.palettes(pose.worlds, node), pose.morph_weights.get(node))[0]
        posed.append(Posed(pair, reference, result, allowance.slack + MAGNITUDE_SLACK * float(magnitude)))
    return posed


def _degrees(before: Floats, after: Floats) -> Floats:
    """0 where the source has no direction."""
    chords = np.where(np.isfinite(before).all(axis=1), np.nan_to_num(lengths(before - after), nan=2), 0)
    return np.degrees(2 * np.arcsin(np.minimum(chords / 2, 1)))  # type: ignore[no-any-return]


class SurfaceMeter:
    """A tolerance may turn a joint, and a normal with it, by any angle that moves no vertex too far. So the posed
    normals of a lossy artifact are measured but not held; its stored normals are.
    """

    def __init__(self, allowance: Allowance) -> None:
        self._allowance = allowance
        self.worst_degrees = 0.0
        self._faults: dict[tuple[str, str], tuple[float, Finding]] = {}

    def measure(self, posed: Posed, instant: Instant, mesh: str) -> None:
        pair, before, after, slack = posed
        declared = pair.declared[pair.links.source]

        def note(code: str, errors: Floats, wrong: Bools, what: str) -> None:
            key, worst = (code, pair.draw.pointer), float(errors[wrong].max(initial=0))
            if wrong.any() and worst > self._faults.get(key, (0,))[0]:
                count = pair.links.count(wrong)
                amount = format_distance(worst) if code == "VERIFY_POSITION" else f"{worst:.3g}°"
                message = f"in {instant}, the player's {what} are wrong at {count:,} vertices, by up to {amount}"
                self._faults[key] = worst, error(code, pair.draw.pointer, message, REPORT, count=count, name=mesh)

        distances = np.nan_to_num(lengths(before.positions - after.positions), nan=1e100)
        note("VERIFY_POSITION", distances, distances > declared + slack, "positions")
        influences = pair.draw.primitive.influences
        sound = True if influences is None else ~(influences.crowded | influences.undefined)[pair.links.source]
        degrees = _degrees(before.normals, after.normals) * sound
        self.worst_degrees = max(self.worst_degrees, float(degrees.max(initial=0)))
        if self._allowance.tolerance:
            return
        note("VERIFY_NORMAL", degrees, degrees > POSED_DEGREES, "normals")
        if "tangents" in pair.links.sides[0].arrays and before.tangents is not None and after.tangents is not None:
            degrees = _degrees(before.tangents[:, :3], after.tangents[:, :3]) * sound
            note("VERIFY_NORMAL", degrees, degrees > POSED_DEGREES, "tangents")

    def findings(self) -> Iterator[Finding]:
        return (finding for _, finding in self._faults.values())
