"""Checks that the artifact has the source's nodes, clips and draws, and says which draws belong together."""

from collections.abc import Iterator

import numpy as np

from ...formats.arrays import Ints
from ...formats.findings import Finding, error
from ...formats.model import Model
from ..reference.source import Draw, Source
from .hints import REPORT
from .trials import named


def _mismatch(pointer: str, message: str, *, count: int = 1, name: str = "") -> Finding:
    return error("VERIFY_STRUCTURE", pointer, message, REPORT, count=count, name=name)


def check_counts(source: Source, model: Model) -> Iterator[Finding]:
    """Unless these agree, nothing else can be compared."""
    counts = {
        "nodes": (len(source.hierarchy), model.provenance.source_nodes),
        "animations": (len(source.clips), len(model.clips)),
    }
    for kind, (before, after) in counts.items():
        if before != after:
            edited = "with its edits, " if model.provenance.edits else ""
            yield _mismatch(f"/{kind}", f"{edited}the source has {before} {kind}, and the artifact has {after} of them")


def check_nodes(source: Source, model: Model) -> Iterator[Finding]:
    hierarchy, count = source.hierarchy, len(source.hierarchy)
    parents = model.nodes.parents[:count].copy()
    while (added := parents >= count).any():
        parents[added] = model.nodes.parents[parents[added]]
    shown = np.zeros(len(model.nodes), bool)
    shown[model.nodes.roots] = True
    above = model.nodes.parents
    while (above >= 0).any():  # Each round looks twice as far up.
        shown |= (above >= 0) & shown[above]
        above = np.where(above >= 0, above[above], -1)
    # A repair may bring more nodes into the scene, and takes none out.
    faults = {
        "has another parent": parents != hierarchy.parents,
        "is out of the scene": source.in_scene & ~shown[:count],
    }
    for what, wrong in faults.items():
        if (nodes := np.flatnonzero(wrong)).size:
            name = hierarchy.names[nodes[0]]
            message = f"{named('node', nodes[0], name)} {what} in the artifact"
            yield _mismatch(f"/nodes/{nodes[0]}", message, count=len(nodes), name=str(name or ""))


def check_clips(source: Source, model: Model) -> Iterator[Finding]:
    for clip, record, origin in zip(source.clips, model.clips.records, model.source_clips, strict=True):
        pointer, title, name = f"/animations/{clip.index}", named("clip", clip.index, clip.name), str(clip.name or "")
        if origin != clip.index:
            message = f"where {title} should be, the artifact has {named('clip', origin, record.name)} of the source"
            yield _mismatch(pointer, message, name=name)
        # Channels that drive nothing may count towards a duration or not.
        least, most = clip.key_times.max(initial=0), clip.duration
        if not least * (1 - 1e-6) <= record.duration <= most * (1 + 1e-6):
            yield _mismatch(
                pointer, f"{title} lasts {most:.6g} s, but {record.duration:.6g} s in the artifact", name=name
            )


def _misfit(draw: Draw, model: Model, rows: Ints) -> str | None:
    if not len(rows):
        corners = draw.primitive.positions[draw.primitive.triangles]
        has_area = (corners != np.roll(corners, 1, axis=1)).any(axis=2).all(axis=1).any()
        return "the artifact does not draw it" if has_area or draw.skin or len(draw.primitive.morph_positions) else None
    if ((model.draws.skins[rows] >= 0) != (draw.skin is not None)).any():
        return "only one of the source and the artifact skins it"
    before, after = len(draw.primitive.morph_positions), model.target_counts[draw.node]
    return f"it has {before} morph targets in the source and {after} in the artifact" if before != after else None


def pair_draws(source: Source, model: Model) -> tuple[list[tuple[Draw, Ints]], list[Finding]]:
    """Each draw of the source that can be compared, with the artifact's draws that were made from it."""
    table, draws = model.geometry.primitives, model.draws
    meshes = np.array([mesh.source_index for mesh in model.meshes], np.int64)[table.meshes[draws.primitives]]
    made: dict[tuple[int, int, int], list[int]] = {}
    for row, key in enumerate(
        zip(draws.nodes.tolist(), meshes.tolist(), table.source_indices[draws.primitives].tolist(), strict=True)
    ):
        made.setdefault(key, []).append(row)

    pairs: list[tuple[Draw, Ints]] = []
    findings = []
    for draw in source.draws:
        rows = np.array(made.pop((draw.node, draw.mesh, draw.place), []), np.int64)
        if misfit := _misfit(draw, model, rows):
            message = (
                f"{named('node', draw.node, source.hierarchy.names[draw.node])} draws this primitive, but {misfit}"
            )
            findings.append(_mismatch(draw.pointer, message, name=source.mesh_name(draw)))
        if len(rows) and ((model.draws.skins[rows] >= 0) == (draw.skin is not None)).all():
            pairs.append((draw, rows))
    for node, mesh, place in made:
        message = f"the artifact draws primitive {place} of mesh {mesh} at node {node}, and the source does not"
        findings.append(_mismatch(f"/nodes/{node}", message))
    return pairs, findings
