"""Measures how far apart linked vertices of a source and an artifact get, in many poses."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels import Filled, Kernel, Struct, require

Array = NDArray[Any]


def _side_members(side: str) -> tuple[str, ...]:
    return (
        *(f"size {side}_{size}" for size in ("vertices", "lanes", "entries", "targets", "words")),
        f"f64 {side}_positions[{side}_vertices, 3]",
        f"i32 {side}_slots[{side}_vertices, {side}_lanes] in 0..{side}_entries",
        f"f64 {side}_weights[{side}_vertices, {side}_lanes]",
        f"optional f32 {side}_deltas[{side}_targets, {side}_vertices, 3]",
        f"u64 {side}_movers[{side}_vertices, {side}_words]",
    )


_Links = Struct(
    "Links",
    "size links",
    "i32 source_ends[links] in 0..source_vertices",
    "i32 artifact_ends[links] in 0..artifact_vertices",
    "f64 declared[links]",
    "f64 tolerance",
    *_side_members("source"),
    *_side_members("artifact"),
)
_widest_link_gaps = Kernel(
    "widest_link_gaps",
    "out f64 squares[3]",
    "out i64 places[3, 2]",
    "inout bool wrong[links]",
    "Links linked",
    "f64 source_palettes[poses, source_entries, 3, 4]",
    "f64 source_morphs[poses, source_targets]",
    "f64 artifact_palettes[poses, artifact_entries, 3, 4]",
    "f64 artifact_morphs[poses, artifact_targets]",
    "f64 slack[poses]",
    "size poses",
    returns="status",
)


class LinkEnds(NamedTuple):
    """One side of the links."""

    ends: Array  # (links,) vertices.
    positions: Array  # (v, 3)
    slots: Array  # (v, lanes)
    weights: Array  # (v, lanes)
    entries: int  # Of the palette.
    targets: int
    deltas: Array | None  # float32 (targets, v, 3); None if all are zero.
    movers: Array  # uint64 (v, words): bit t % 64 of word t // 64 says that target t moves the vertex.


class Gap(NamedTuple):
    distance: float  # 0 if there is none.
    link: int
    pose: int


def linked(source: LinkEnds, artifact: LinkEnds, declared: Array, tolerance: float) -> Filled:
    sides = {"source": source, "artifact": artifact}
    require(all(64 * ends.movers.shape[1] >= ends.targets for ends in sides.values()), "a target has no bit")
    members = {f"{side}_{name}": value for side, ends in sides.items() for name, value in ends._asdict().items()}
    return _Links(declared=declared, tolerance=tolerance, **members)


def widest_gaps(
    wrong: Array, links: Filled, palettes: Sequence[Array], morphs: Sequence[Array], slack: Array
) -> list[Gap]:
    """The widest gap of the sound links, of the repaired ones, and of those that it marks in `wrong`."""
    squares, places = _widest_link_gaps(
        wrong=wrong,
        linked=links,
        source_palettes=palettes[0],
        source_morphs=morphs[0],
        artifact_palettes=palettes[1],
        artifact_morphs=morphs[1],
        slack=slack,
    )
    return [Gap(distance, *place) for distance, place in zip(np.sqrt(squares).tolist(), places.tolist(), strict=True)]
