"""Splits the primitives of a skin that has too many joints over several palettes. No vertex moves."""

from typing import NamedTuple

import numpy as np

from ...formats.arrays import Ints, offsets_of, run_indices
from ...formats.edit import Pieces, cut_primitives
from ...formats.model import Geometry, Model
from ...formats.records import Skin
from ..draft import Draft
from ..passes.vertex_order import order_for_cache
from .drafts import influences
from .partition import Partition, partition_triangles
from .rebind import separate_meshes, with_skins


class _Piece(NamedTuple):
    palette: int
    vertices: Ints  # Rows of the whole geometry.
    triangles: Ints
    places: Ints | None  # From a place in the skin to one in the palette.


def split_skins(draft: Draft, *, frugal: bool) -> tuple[Draft, dict[int, Partition]] | None:
    """Also returns how each skin was split, by its source index; or None if one needs more palettes than a model has.

    Skins that draw the same meshes are split alike, so that those meshes stay shared. `frugal` takes the split
    with the fewest joints, whatever else it costs.
    """
    skins, limit = draft.model.skins, draft.model.profile.skin_joints
    large = [number for number, skin in enumerate(skins.records) if skin.joint_count > limit]
    if not large:
        return draft, {}
    drawn = _drawn_primitives(draft, large)
    draft = separate_meshes(draft, lambda _, skin: drawn.get(skin))
    drawn, geometry = _drawn_primitives(draft, large), draft.model.geometry
    partitions, pieces = {}, dict[int, list[_Piece]]()
    for primitives in dict.fromkeys(drawn.values()):
        ids = np.array(primitives)
        if not (options := _partitions(draft.model, ids, frugal)):
            return None
        partition = min(options, key=lambda each: (each.palettes.sum() * frugal, each.cost))
        partitions[primitives] = partition
        choices = np.split(partition.choices, geometry.primitives.triangle_counts[ids].cumsum()[:-1])
        pieces |= {at: _cut(geometry, at, own, partition) for at, own in zip(primitives, choices, strict=True)}
    by_skin = {skin: partitions[primitives] for skin, primitives in drawn.items()}
    report = {skins.records[skin].source_index: partition for skin, partition in by_skin.items()}
    return _assemble(draft, pieces, by_skin), report


def _drawn_primitives(draft: Draft, skins: list[int]) -> dict[int, tuple[int, ...]]:
    draws = draft.model.draws
    return {skin: tuple(sorted(set(draws.primitives[draws.skins == skin].tolist()))) for skin in skins}


def _partitions(model: Model, primitives: Ints, frugal: bool) -> list[Partition]:
    geometry, table, (joints, weights) = model.geometry, model.geometry.primitives, influences(model)
    vertex_counts, triangle_counts = table.vertex_counts[primitives], table.triangle_counts[primitives]
    vertices = run_indices(table.vertex_offsets[primitives], vertex_counts)
    triangles = geometry.triangles.take(run_indices(table.triangle_offsets[primitives], triangle_counts), axis=0)
    triangles = triangles + offsets_of(vertex_counts)[:-1].repeat(triangle_counts)[:, None]
    live = weights.take(vertices, axis=0) > 0
    lanes = joints.take(vertices, axis=0) * live
    highest = np.maximum(np.maximum(lanes[:, 0], lanes[:, 1]), np.maximum(lanes[:, 2], lanes[:, 3]))
    lanes = np.where(live, lanes, highest[:, None])
    limit = model.profile.skin_joints
    most = 2 * model.profile.model_joints // limit  # More than this, each half full, would pass the model's limit.
    return partition_triangles(triangles, offsets_of(triangle_counts)[:-1], lanes, limit, most, frugal=frugal)


def _cut(geometry: Geometry, primitive: int, choices: Ints, partition: Partition) -> list[_Piece]:
    """Each piece keeps its triangles in their order, which already suits the vertex cache."""
    table, pieces = geometry.primitives, []
    for palette in np.flatnonzero(np.bincount(choices)).tolist():
        own = geometry.triangles[table.triangles(primitive)][choices == palette]
        triangles, vertices = order_for_cache(own, sort_triangles=False)
        places = np.maximum(partition.palettes[palette].cumsum() - 1, 0)
        pieces.append(_Piece(palette, vertices + table.vertex_offsets[primitive], triangles, places))
    return pieces


def _assemble(draft: Draft, cut: dict[int, list[_Piece]], partitions: dict[int, Partition]) -> Draft:
    model, table = draft.model, draft.model.geometry.primitives
    rows = np.arange(table.vertex_offsets[-1])
    grouped = [
        cut.get(at) or [_Piece(0, rows[table.vertices(at)], model.geometry.triangles[table.triangles(at)], None)]
        for at in range(len(table))
    ]
    pieces, counts = [piece for group in grouped for piece in group], np.array([len(group) for group in grouped])
    origins = np.arange(len(table)).repeat(counts)
    joined = Pieces(
        vertices=np.concatenate([piece.vertices for piece in pieces]),
        vertex_counts=np.array([len(piece.vertices) for piece in pieces]),
        triangles=np.concatenate([piece.triangles for piece in pieces]),
        triangle_counts=np.array([len(piece.triangles) for piece in pieces]),
    )
    draft = draft.following(cut_primitives(model, origins, joined).model, origins, joined.vertices)
    joints, new_table = influences(draft.model)[0], draft.model.geometry.primitives
    for at, piece in enumerate(pieces):
        if piece.places is not None:
            own = joints[new_table.vertices(at)]
            own[:] = piece.places.take(own, mode="clip")

    records: list[Skin] = []
    joint_rows, firsts = [], []
    for number, skin in enumerate(model.skins.records):
        palettes = partitions[number].palettes if number in partitions else np.ones((1, skin.joint_count), np.bool_)
        firsts.append(len(records))
        records += [skin] * len(palettes)
        joint_rows += [model.skins.offsets[number] + np.flatnonzero(palette) for palette in palettes]
    drawn, skins = draft.model.draws.primitives, draft.model.draws.skins
    new_skins = np.array(firsts)[skins] + np.array([piece.palette for piece in pieces])[drawn]
    return with_skins(draft, records, joint_rows, np.where(skins >= 0, new_skins, -1))
