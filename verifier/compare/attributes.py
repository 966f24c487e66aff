"""Compares what no pose changes: triangles and their winding, and the stored normals, tangents, UVs and colours."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.findings import Finding, error
from ...formats.materials import TextureSlot
from ..reference.primitives import Primitive
from ..reference.vectors import lengths
from .allowance import Allowance
from .hints import REPORT
from .pairs import Links, Pair
from .sides import OPTIONAL
from .tangents import MOST_STRAY, stray_share

_NAMES = {
    "positions": "POSITION",
    "normals": "NORMAL",
    "tangents": "TANGENT",
    "uv0": "TEXCOORD_0",
    "uv1": "TEXCOORD_1",
    "colors": "COLOR_0",
}
_FLOAT32 = 2.0**-22  # Rounding, relative to the value.


class Gap(NamedTuple):
    label: str
    wrong: Ints  # The links that are beyond their bound.
    largest: float  # Of their differences.


def _gap(
    label: str, numbers: Ints, before: Floats, after: Floats, bound: float | Floats, *, direction: bool = False
) -> Gap:
    """Of the links `numbers`, whose values these are. A value that the source lacks is not compared."""
    with np.errstate(invalid="ignore"):
        differences = np.abs(np.subtract(before, after, dtype=np.float64))
        sizes = lengths(differences) if direction else reduce(np.maximum, differences.T)
        wrong = sizes > bound + _FLOAT32 * lengths(before)  # Never, if `before` is not finite.
    return Gap(label, numbers[wrong], float(sizes[wrong].max(initial=0)))


def _morph_gaps(links: Links, name: str, bounds: Floats) -> Iterator[Gap]:
    """`bounds` has one for each link."""
    source, artifact = links.sides
    for target, moves in enumerate(zip(source.moves(name), artifact.moves(name), strict=False)):
        if any(len(deltas) for _, deltas in moves):
            moved = [np.zeros(len(side.positions), bool) for side in links.sides]
            for marks, (rows, _) in zip(moved, moves, strict=True):
                marks[rows] = True
            numbers = np.flatnonzero(moved[0].take(links.source) | moved[1].take(links.artifact))
            before = source.deltas[name][target].take(links.source[numbers], axis=0)
            after = artifact.deltas[name][target].take(links.artifact[numbers], axis=0)
            yield _gap(f"{_NAMES[name]} of morph target {target}", numbers, before, after, bounds[numbers])


def _gaps(links: Links, allowance: Allowance) -> Iterator[Gap]:
    (source, artifact), numbers = links.sides, np.arange(len(links))

    def ends(name: str) -> tuple[Floats, Floats]:
        return source.arrays[name].take(links.source, axis=0), artifact.arrays[name].take(links.artifact, axis=0)

    if source.position_bounds is not None:  # Of the vertices that a repair lets move. The poses hold the others.
        bounds = source.position_bounds[links.source]
        yield _gap("POSITION", numbers, *ends("positions"), bounds)
        yield from _morph_gaps(links, "positions", bounds)
    for name, bound in (allowance.arrays | source.uv_bounds).items():
        if name in source.arrays and name in artifact.arrays:
            yield _gap(_NAMES[name], numbers, *ends(name), bound, direction=name in source.deltas)
            if name in source.deltas:
                yield from _morph_gaps(links, name, np.full(len(links), allowance.morph_direction))


def wrong_links(links: Links, allowance: Allowance) -> Bools:
    wrong = np.zeros(len(links), bool)
    for gap in _gaps(links, allowance):
        wrong[gap.wrong] = True
    return wrong


def check_attributes(
    pair: Pair, full: Primitive, allowance: Allowance, normal_map: TextureSlot | None, mesh: str
) -> Iterator[Finding]:
    """`full` is the source's primitive with all its triangles."""
    links, (source, artifact) = pair.links, pair.links.sides

    def fault(code: str, message: str, count: int = 1) -> Finding:
        return error(code, pair.draw.pointer, message, REPORT, count=count, name=mesh)

    least, most, made = int(pair.matcher.has_area.sum()), len(source.triangles), len(artifact.triangles)
    if not least <= made <= most:
        yield fault("VERIFY_TRIANGLES", f"the source has {most:,} triangles and the artifact has {made:,}")
    if flipped := len(np.unique(links.matches.source[links.matches.flipped])):
        yield fault("VERIFY_WINDING", f"{flipped:,} of {most:,} triangles are wound the other way", flipped)

    for name in OPTIONAL:
        if name in source.arrays and name not in artifact.arrays:
            yield fault("VERIFY_ATTRIBUTE", f"{_NAMES[name]} is missing from the artifact")
        elif name == "colors" and name not in source.arrays and (artifact.arrays.get(name, np.ones(1)) != 1).any():
            yield fault("VERIFY_ATTRIBUTE", "the artifact has vertex colours, and the source has none")
    reported = set()
    for gap in _gaps(links, allowance):
        kind = gap.label.rstrip("0123456789") if "morph" in gap.label else gap.label
        if len(gap.wrong) and kind not in reported:
            reported.add(kind)
            count, total = links.count(gap.wrong), len(source.positions)
            message = f"{gap.label} differs at {count:,} of {total:,} vertices, by up to {gap.largest:.3g}"
            yield fault("VERIFY_ATTRIBUTE", message, count)

    if normal_map and "tangents" not in source.arrays and f"uv{normal_map.uv_set}" in source.arrays:
        if "tangents" not in artifact.arrays:
            yield fault("VERIFY_ATTRIBUTE", "the primitive has a normal map, but the artifact has no tangents for it")
        elif (share := stray_share(pair, full, normal_map.uv_set)) > MOST_STRAY:
            yield fault(
                "VERIFY_ATTRIBUTE", f"the tangents that were made disagree with the UVs on {share:.0%} of the area"
            )
