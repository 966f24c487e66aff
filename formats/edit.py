"""Editing operations on a Model. Each renumbers every table that points at what it changes.

Each returns a new model, which shares the arrays that it leaves alone, and a map between old and new indices. What an
operation leaves without a use goes too: a timeline without a track, a mesh without a node, a skin without a draw.
The model's own maps back to its source are kept right.
Rest bounds, influence bounds and collision triangles are not worked out again: see `runtime.rest.with_rest_data`.
An operation that changes the primitives drops the levels of detail.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from .arrays import Bools, Floats, Ints, offsets_of, run_indices
from .model import (
    MORPH_ARRAYS,
    VERTEX_ARRAYS,
    Attribute,
    Clips,
    Draws,
    Geometry,
    Model,
    Nodes,
    Primitives,
    Skins,
    TrackPath,
)
from .records import Clip, Json, Provenance
from .replacing import replace


class Edited(NamedTuple):
    model: Model
    origins: Ints  # For each row of the edited table, its index before the edit.
    count_before: int

    @property
    def places(self) -> Ints:
        """For each old row its new index (of its last copy), or -1. One more entry at the end maps -1 to -1."""
        return _places(self.origins, self.count_before)


class Pieces(NamedTuple):
    """The vertices and triangles of new primitives, end to end."""

    vertices: Ints  # Rows of the present geometry, each inside the piece's origin.
    vertex_counts: Ints
    triangles: Ints  # uint32 (t, 3), counted from the piece's first vertex.
    triangle_counts: Ints


class Track(NamedTuple):
    clip: int
    node: int
    path: int
    interpolation: int
    times: Floats
    values: Floats  # In the order of the rows of its path's array, in any shape.


def put_tracks(model: Model, tracks: Sequence[Track]) -> Model:
    """Each takes the place of its clip's track of the same node and path, or else goes last. Durations stay."""
    if not tracks:
        return model
    clips = model.clips
    timelines: dict[bytes, int] = {}
    for track in tracks:
        timelines.setdefault(track.times.astype(np.float32).tobytes(), len(clips.timeline_lengths) + len(timelines))
    times = [np.frombuffer(each, np.float32) for each in timelines]
    rows = [(*track[:4], timelines[track.times.astype(np.float32).tobytes()]) for track in tracks]
    owners = np.arange(len(clips)).repeat(np.diff(clips.track_offsets))
    table = np.hstack([[owners, clips.nodes, clips.paths, clips.interpolations, clips.timelines], np.transpose(rows)])
    values = []
    for path in TrackPath:
        old = clips.values(path)
        new = [track.values.reshape(-1, *old.shape[1:]) for track in tracks if track.path == path]
        values.append(np.concatenate([old, *new], dtype=np.float32))
    lengths = np.append(clips.timeline_lengths, [len(each) for each in times]).astype(np.int32)
    nodes, paths, kinds, chosen = table[1:].astype(np.int32)
    grown = Clips(clips.records, nodes, paths, kinds, chosen, lengths, np.concatenate([clips.times, *times]), *values)

    # A dict keeps a key where it first came, with the value that it last got.
    latest = np.array(list({key: row for row, key in enumerate(zip(*table[:3].tolist(), strict=True))}.values()))
    order = latest[np.argsort(table[0, latest], kind="stable")]
    counts = np.bincount(table[0, order], minlength=len(clips)).tolist()
    records = [msgspec.structs.replace(clip, track_count=n) for clip, n in zip(clips.records, counts, strict=True)]
    return replace(model, clips=_take_tracks(replace(model, clips=grown), records, order))


def select_tracks(model: Model, tracks: Ints) -> Edited:
    """Keep the given tracks, in rising order. Every clip stays, with its duration."""
    clips = model.clips
    counts = np.diff(tracks.searchsorted(clips.track_offsets)).tolist()
    records = [msgspec.structs.replace(clip, track_count=n) for clip, n in zip(clips.records, counts, strict=True)]
    return Edited(replace(model, clips=_take_tracks(model, records, tracks)), tracks, len(clips.nodes))


def select_clips(model: Model, chosen: Ints) -> Edited:
    """Keep the given clips, in the given order."""
    clips, provenance = model.clips, model.provenance
    tracks = run_indices(clips.track_offsets[chosen], np.diff(clips.track_offsets)[chosen])
    sources = model.source_clips
    records = [
        msgspec.structs.replace(clips.records[clip], source_index=None if sources[clip] == at else sources[clip])
        for at, clip in enumerate(chosen.tolist())
    ]
    if provenance.accuracy is not None and provenance.accuracy.clip is not None:
        worst = int(_places(chosen, len(clips))[provenance.accuracy.clip])
        accuracy = msgspec.structs.replace(provenance.accuracy, clip=worst if worst >= 0 else None)
        provenance = msgspec.structs.replace(provenance, accuracy=accuracy)
    edited = replace(model, clips=_take_tracks(model, records, tracks), provenance=provenance)
    return Edited(edited, chosen, len(clips))


def select_nodes(model: Model, kept: Bools, *, holders: Bools | None = None) -> Edited:
    """Keep the marked nodes and their tracks. If `holders` is given, only the nodes that it marks keep their mesh.

    Raises ValueError if that would take a parent from its child, or a joint from a skin that is still drawn.
    """
    model = _detach_meshes(model, ~kept if holders is None else ~(kept & holders))
    nodes, skins, origins = model.nodes, model.skins, np.flatnonzero(kept)
    parents = nodes.parents[origins]
    if not kept[parents[parents >= 0]].all() or not kept[skins.joints].all():
        raise ValueError("a node cannot go while its child or its skin stays")
    model = select_tracks(model, np.flatnonzero(kept[model.clips.nodes])).model
    places = _places(origins, len(nodes))
    remaining = Nodes(
        places[parents],
        nodes.meshes[origins],
        nodes.translations[origins],
        nodes.rotations[origins],
        nodes.scales[origins],
        nodes.morph_weights,  # The nodes that go have none by now.
        roots=places[nodes.roots[kept[nodes.roots]]],
        names=[nodes.names[node] for node in origins.tolist()],
        extras=_take_extras(nodes.extras, origins),
    )
    records = [
        skin if skin.skeleton is None else msgspec.structs.replace(skin, skeleton=int(places[skin.skeleton]))
        for skin in skins.records
    ]
    edited = replace(
        model,
        nodes=remaining,
        draws=replace(model.draws, nodes=places[model.draws.nodes]),
        skins=replace(skins, records=records, joints=places[skins.joints]),
        clips=replace(
            model.clips, records=_with_rest_tracks(model.clips.records, places), nodes=places[model.clips.nodes]
        ),
        provenance=_with_source_nodes(model.provenance, origins),
    )
    return Edited(edited, origins, len(nodes))


def select_primitives(model: Model, chosen: Ints) -> Edited:
    """Keep the given primitives, in rising order. A node whose mesh loses them all stays, without a mesh."""
    edited = cut_primitives(model, chosen, _whole(model.geometry, chosen))
    filled = np.bincount(edited.model.geometry.primitives.meshes, minlength=len(model.meshes) + 1) > 0
    return edited._replace(model=_detach_meshes(edited.model, ~filled[model.nodes.meshes]))


def cut_primitives(model: Model, origins: Ints, pieces: Pieces) -> Edited:
    """Replace the primitives by pieces of them, whose origins rise. Each piece is drawn where its origin was."""
    draws, count = model.draws, len(model.geometry.primitives)
    piece_counts = np.bincount(origins, minlength=count)
    repeats = piece_counts[draws.primitives]
    drawn = run_indices(offsets_of(piece_counts)[draws.primitives], repeats).astype(np.int32)
    draws = Draws(draws.nodes.repeat(repeats), drawn, draws.skins.repeat(repeats))
    return Edited(replace(model, geometry=_take_geometry(model.geometry, origins, pieces), draws=draws), origins, count)


def select_meshes(model: Model, origins: Ints, node_meshes: Ints) -> Edited:
    """Make the meshes copies of `origins`. `node_meshes` gives each node a copy of the mesh that it has now."""
    table, draws = model.geometry.primitives, model.draws
    old_offsets = table.meshes.searchsorted(np.arange(len(model.meshes) + 1))
    firsts, counts = old_offsets[origins], np.diff(old_offsets)[origins]
    taken = run_indices(firsts, counts)
    geometry = _take_geometry(model.geometry, taken, _whole(model.geometry, taken))
    owners = np.arange(len(origins), dtype=np.int32).repeat(counts)
    shifts = offsets_of(counts)[:-1] - firsts  # For each new mesh, how far its primitives lie from its origin's.
    edited = replace(
        model,
        nodes=replace(model.nodes, meshes=node_meshes.astype(np.int32)),
        meshes=[model.meshes[mesh] for mesh in origins.tolist()],
        geometry=replace(geometry, primitives=replace(geometry.primitives, meshes=owners)),
        draws=replace(draws, primitives=(draws.primitives + shifts[node_meshes[draws.nodes]]).astype(np.int32)),
    )
    return Edited(edited, origins, len(model.meshes))


def at_level(model: Model, level: int) -> Model:
    """The model with the triangles of a level of detail, from 1, and no levels. One to draw, not to store: it keeps
    every vertex.
    """
    geometry, chosen = model.geometry, model.geometry.levels[level - 1]
    table = replace(geometry.primitives, triangle_counts=chosen.triangle_counts)
    return replace(model, geometry=replace(geometry, primitives=table, triangles=chosen.triangles, levels=()))


def without_geometry(model: Model) -> Model:
    """No primitive, draw or skin: a model to pose, not to store. Its meshes stay, empty, for their morph weights."""
    nothing = np.zeros(0, np.intp)
    return _without_idle_skins(cut_primitives(model, nothing, _whole(model.geometry, nothing)).model)


def primitive_table(old: Primitives, origins: Ints, vertex_counts: Ints, triangle_counts: Ints) -> Primitives:
    """Rows that take everything but their sizes from their origins."""
    return Primitives(
        old.meshes[origins],
        old.materials[origins],
        old.attributes[origins],
        vertex_counts.astype(np.int32),
        triangle_counts.astype(np.int32),
        old.target_counts[origins],
        old.source_indices[origins],
        _take_extras(old.extras, origins),
    )


def _with_source_nodes(provenance: Provenance, origins: Ints) -> Provenance:
    own = origins[origins < provenance.source_nodes]
    sources = np.array(provenance.node_sources, np.intp)[own] if provenance.node_sources else own
    moved = (sources != np.arange(len(own))).any()
    return msgspec.structs.replace(
        provenance, source_nodes=len(own), node_sources=tuple(sources.tolist()) if moved else ()
    )


def _with_rest_tracks(clips: list[Clip], places: Ints) -> list[Clip]:
    def renumbered(nodes: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(place for place in places[list(nodes)].tolist() if place >= 0)

    return [msgspec.structs.replace(clip, rest_tracks=tuple(map(renumbered, clip.rest_tracks))) for clip in clips]


def _places(origins: Ints, count: int) -> Ints:
    places = np.full(count + 1, -1, np.int32)
    places[origins] = np.arange(len(origins))
    return places


def _used(indices: Ints, count: int) -> Ints:
    """The distinct indices other than -1, rising."""
    marked = np.zeros(count + 1, np.bool_)
    marked[indices] = True
    return np.flatnonzero(marked[:-1])


def _take_extras(extras: dict[int, Json], origins: Ints) -> dict[int, Json]:
    return {at: extras[origin] for at, origin in enumerate(origins.tolist()) if origin in extras} if extras else {}


def _take_tracks(model: Model, records: list[Clip], tracks: Ints) -> Clips:
    clips = model.clips
    if np.array_equal(tracks, np.arange(len(clips.nodes))):
        return replace(clips, records=records)
    paths, values = clips.paths[tracks], []
    for path in TrackPath:
        own = tracks[paths == path.value]
        rows = run_indices(model.value_offsets[own], model.value_counts[own])
        values.append(clips.values(path).take(rows, axis=0))
    timelines = _used(clips.timelines[tracks], len(clips.timeline_lengths))
    lengths = clips.timeline_lengths[timelines]
    times = clips.times[run_indices(clips.timeline_offsets[timelines], lengths)]
    renumbered = _places(timelines, len(clips.timeline_lengths))[clips.timelines[tracks]]
    return Clips(records, clips.nodes[tracks], paths, clips.interpolations[tracks], renumbered, lengths, times, *values)


def _whole(geometry: Geometry, primitives: Ints) -> Pieces:
    table = geometry.primitives
    vertex_counts, triangle_counts = table.vertex_counts[primitives], table.triangle_counts[primitives]
    triangles = geometry.triangles.take(run_indices(table.triangle_offsets[primitives], triangle_counts), axis=0)
    return Pieces(
        run_indices(table.vertex_offsets[primitives], vertex_counts), vertex_counts, triangles, triangle_counts
    )


def _take_geometry(geometry: Geometry, origins: Ints, pieces: Pieces) -> Geometry:
    old = geometry.primitives
    table = primitive_table(old, origins, pieces.vertex_counts, pieces.triangle_counts)
    bits = int(np.bitwise_or.reduce(table.attributes))
    arrays: dict[str, Any] = {
        array.name: getattr(geometry, array.name).take(pieces.vertices, axis=0)
        for array in VERTEX_ARRAYS
        if array.is_in(bits)
    }
    if table.target_counts.any():
        # A morph array has one run of rows for each target of each primitive.
        run_pieces = np.arange(len(table)).repeat(table.target_counts)
        run_targets = run_indices(np.zeros(len(table), np.int64), table.target_counts)
        run_origins, lengths = origins[run_pieces], table.vertex_counts[run_pieces]
        old_starts = old.morph_offsets[run_origins] + run_targets * old.vertex_counts[run_origins]
        vertices = pieces.vertices[run_indices(table.vertex_offsets[run_pieces], lengths)]
        rows = vertices + (old_starts - old.vertex_offsets[run_origins]).repeat(lengths)
        for array in MORPH_ARRAYS:
            if (deltas := getattr(geometry, array.name)) is not None:
                arrays[array.name] = deltas.take(rows, axis=0)
    return Geometry(table, pieces.triangles, **arrays)


def _detach_meshes(model: Model, bare: Bools) -> Model:
    """Take from the marked nodes their mesh, and with it their draws, morph weights and morph tracks."""
    nodes, clips, draws = model.nodes, model.clips, model.draws
    morph_weights = nodes.morph_weights[~bare.repeat(model.target_counts)]
    lost_tracks = bare[clips.nodes] & (clips.paths == TrackPath.WEIGHTS.value)
    node_meshes, drawn = np.where(bare, -1, nodes.meshes), ~bare[draws.nodes]
    model = replace(
        select_tracks(model, np.flatnonzero(~lost_tracks)).model,
        nodes=replace(nodes, meshes=node_meshes, morph_weights=morph_weights),
        draws=Draws(draws.nodes[drawn], draws.primitives[drawn], draws.skins[drawn]),
    )
    held = _used(node_meshes, len(model.meshes))
    if len(held) < len(model.meshes):
        model = select_meshes(model, held, _places(held, len(model.meshes))[node_meshes]).model
    return _without_idle_influences(_without_idle_skins(model))


def _without_idle_skins(model: Model) -> Model:
    skins, drawn = model.skins, _used(model.draws.skins, len(model.skins))
    if len(drawn) == len(skins):
        return model
    rows = run_indices(skins.offsets[drawn], np.diff(skins.offsets)[drawn])
    records = [skins.records[skin] for skin in drawn.tolist()]
    return replace(
        model,
        skins=Skins(records, skins.joints[rows], skins.inverse_binds[rows], skins.influence_bounds[rows]),
        draws=replace(model.draws, skins=_places(drawn, len(skins))[model.draws.skins]),
    )


def _without_idle_influences(model: Model) -> Model:
    """A primitive that is now drawn only rigidly has no influences."""
    geometry, table, draws = model.geometry, model.geometry.primitives, model.draws
    skinned = np.bincount(draws.primitives[draws.skins >= 0], minlength=len(table)) > 0
    attributes = np.where(skinned, table.attributes, table.attributes & ~Attribute.INFLUENCES.value)
    if geometry.joints is None or geometry.weights is None or np.array_equal(attributes, table.attributes):
        return model
    weighted = skinned.repeat(table.vertex_counts)[:, None]
    joints, weights = (geometry.joints * weighted, geometry.weights * weighted) if skinned.any() else (None, None)
    table = replace(table, attributes=attributes)
    return replace(model, geometry=replace(geometry, primitives=table, joints=joints, weights=weights))
