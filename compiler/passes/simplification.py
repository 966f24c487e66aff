"""--simplify, --max-triangles and --lods: fewer triangles, within a distance that holds in motion."""

from dataclasses import replace

import msgspec
import numpy as np

from ...formats.arrays import Ints
from ...formats.edit import Pieces, cut_primitives
from ...formats.findings import info, warning
from ...formats.model import Level, Model
from ...formats.records import Simplification
from ...formats.units import format_distance, parse_distance
from ...runtime.rest import with_rest_data
from ...runtime.size import working_size
from ..context import Context
from ..draft import Draft
from ..simplify import Simplifier
from ..simplify.search import FURTHEST, level_within
from .vertex_order import is_blended, order_for_cache

_LEAST_SAVING = 0.2  # Of the triangles of the level before.


def simplify(draft: Draft, context: Context) -> Draft:
    """Where this leaves more than --max-triangles, that pass starts from the full mesh instead."""
    model, asked, most = draft.model, context.options.simplify, context.options.max_triangles
    assert asked is not None
    if not len(model.draws):
        return draft
    size = working_size(model)
    (level,) = _simplifier(model, size, context).levels([parse_distance(asked).metres(size)])
    if most is not None and _drawn(model, level.triangle_counts) > most:
        return draft
    if len(level.triangles) == len(model.geometry.triangles):
        message = f"no triangle can go within {asked}, so the mesh is whole"
        context.findings.append(info("SIMPLIFY_KEPT_WHOLE", "", message, "A larger --simplify may remove some."))
        return draft
    return _simplified(draft, level, size, context)


def limit_triangles(draft: Draft, context: Context) -> Draft:
    model, asked, most = draft.model, context.options.simplify, context.options.max_triangles
    assert most is not None
    if _drawn(model, model.geometry.primitives.triangle_counts) <= most:
        return draft
    size = working_size(model)
    level = level_within(
        _simplifier(model, size, context), size, most, lambda each: _drawn(model, each.triangle_counts)
    )
    if (count := _drawn(model, level.triangle_counts)) > most:
        message = (
            f"{count:,} triangles are left, and {most:,} were asked for: "
            f"no distance up to {FURTHEST:.0%} of the model's size gets there"
        )
        hint = "Every separate piece keeps some triangles, and so does every UV island. Join or delete small ones."
        context.findings.append(warning("SIMPLIFY_TOO_MANY_TRIANGLES", "", message, hint, count=count))
    if asked is not None and level.error > parse_distance(asked).metres(size):
        message = f"--max-triangles {most} moves the surface by {format_distance(level.error)}, beyond {asked}"
        context.findings.append(warning("SIMPLIFY_BEYOND_DISTANCE", "", message, "Allow more triangles."))
    return _simplified(draft, level, size, context) if len(level.triangles) < len(model.geometry.triangles) else draft


def add_levels(draft: Draft, context: Context) -> Draft:
    """A level's distance is from the full surface, so what simplifying the mesh itself has spent is taken off it."""
    model, simplified = draft.model, draft.model.provenance.simplified
    if not len(model.draws):
        return draft
    size, spent = working_size(model), simplified.error if simplified else 0.0
    asked = sorted((max(parse_distance(each).metres(size) - spent, 0), each) for each in context.options.lods)
    made = _simplifier(model, size, context).levels([metres for metres, _ in asked])
    levels: list[Level] = []
    before, error, idle = len(model.geometry.triangles), 0.0, []
    for level, (_, name) in zip(made, asked, strict=True):
        count = len(level.triangles)
        if count > before * (1 - _LEAST_SAVING):
            idle.append(f"{name} ({count:,} triangles after {before:,})")
            continue
        before, error = count, max(error, float(np.float32(level.error + spent)))
        rows = [vertices[triangles] for triangles, vertices in _ordered(model, level)]
        levels.append(Level(error, level.triangle_counts, np.concatenate(rows).astype(np.uint32)))
    if idle:
        message = f"left out, for saving less than {_LEAST_SAVING:.0%}: the level at {', that at '.join(idle)}"
        hint = "Give --lods larger distances, or ones that lie further apart."
        context.findings.append(info("LEVEL_LEFT_OUT", "", message, hint, count=len(idle)))
    return draft.with_model(geometry=replace(model.geometry, levels=tuple(levels))) if levels else draft


def _simplifier(model: Model, size: float, context: Context) -> Simplifier:
    simplifier = Simplifier(model, size or 1.0, context.clips)
    if (stride := simplifier.poses.stride) > 1:
        message = f"there are too many poses to hold, so the surface was measured in one of every {stride:,}"
        hint = "Run `rigc verify`, which measures at other instants, or leave clips out with --drop-clips."
        context.findings.append(warning("SIMPLIFY_FEWER_POSES", "", message, hint))
    return simplifier


def _drawn(model: Model, triangle_counts: Ints) -> int:
    return int(triangle_counts[model.draws.primitives].sum(dtype=np.int64))


def _ordered(model: Model, level: Level) -> list[tuple[Ints, Ints]]:
    """For each primitive: its triangles in the GPU's order, over the vertices that they use, and those vertices."""
    return [
        order_for_cache(level.triangles_of(at), sort_triangles=not is_blended(model.surfaces.materials, material))
        for at, material in enumerate(model.geometry.primitives.materials.tolist())
    ]


def _simplified(draft: Draft, level: Level, size: float, context: Context) -> Draft:
    """The level becomes the mesh itself."""
    model, table = draft.model, draft.model.geometry.primitives
    triangles, vertices = zip(*_ordered(model, level), strict=True)
    counts = np.array([len(each) for each in vertices])
    rows = np.concatenate(vertices) + table.vertex_offsets[:-1].repeat(counts)
    pieces = Pieces(rows, counts, np.concatenate(triangles).astype(np.uint32), level.triangle_counts)
    reduced = with_rest_data(cut_primitives(model, np.arange(len(table)), pieces).model)

    record = Simplification(float(f"{level.error:.4g}"), len(model.geometry.triangles))
    message = (
        f"{len(level.triangles):,} of {record.full_triangles:,} triangles are left, within "
        f"{format_distance(record.error)} ({record.error / (size or 1):.2%} of the model's size) of the full surface"
    )
    note = info("MESH_SIMPLIFIED", "", message, "Nothing to do.")
    context.findings.append(msgspec.structs.replace(note, distance=record.error))
    provenance = msgspec.structs.replace(model.provenance, simplified=record)
    return replace(draft, model=replace(reduced, provenance=provenance))
