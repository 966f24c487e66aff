"""Drops the morph targets that have no deltas, with their names and weights."""

from typing import Any

import msgspec
import numpy as np

from ...formats.arrays import Bools, Ints, offsets_of, run_indices
from ...formats.edit import select_tracks
from ...formats.model import MORPH_ARRAYS, Geometry, Model, TrackPath
from ...formats.records import Json, Mesh
from ...formats.replacing import replace
from ...formats.text import counted
from ..errors import label

_NAMES = "targetNames"


def drop_empty_targets(model: Model, spared: Bools) -> tuple[Model, list[str]]:
    """`spared` marks meshes. Also returns what went, in words."""
    counts = np.array([mesh.target_count for mesh in model.meshes], np.int64)
    if not counts.any():
        return model, []
    # Here a target is a number that counts through all meshes.
    starts, table, nodes = offsets_of(counts), model.geometry.primitives, model.nodes
    run_targets = run_indices(starts[table.meshes], table.target_counts)  # A morph array has a run of rows for each.
    run_lengths = table.vertex_counts.repeat(table.target_counts)
    kept = spared.repeat(counts)
    for array in MORPH_ARRAYS:
        if (deltas := getattr(model.geometry, array.name)) is not None:
            kept[run_targets[np.logical_or.reduceat(deltas.ravel() != 0, 3 * offsets_of(run_lengths)[:-1])]] = True
    if kept.all():
        return model, []

    key_targets = _key_targets(model, starts)
    driven = np.bincount(key_targets[model.clips.weights != 0], minlength=len(kept)) > 0
    own, own_driven = np.split(kept, starts[1:-1]), np.split(driven, starts[1:-1])
    meshes = list(map(_thinned_mesh, model.meshes, own, own_driven))
    left = np.array([mesh.target_count for mesh in meshes], np.int32)
    emptied = (model.clips.paths == TrackPath.WEIGHTS.value) & (left[nodes.meshes[model.clips.nodes]] == 0)
    model, words = select_tracks(model, np.flatnonzero(~emptied)).model, _words(model.meshes, own)

    extras = {row: _thinned_names(each, own[table.meshes[row]]) for row, each in table.extras.items()}
    geometry = replace(model.geometry, primitives=replace(table, target_counts=left[table.meshes], extras=extras))
    rest_targets = run_indices(starts[nodes.meshes], model.target_counts)
    thinned = replace(
        model,
        meshes=meshes,
        geometry=_with_morph_rows(geometry, kept[run_targets].repeat(run_lengths)),
        nodes=replace(nodes, morph_weights=nodes.morph_weights[kept[rest_targets]]),
        clips=replace(model.clips, weights=model.clips.weights[kept[_key_targets(model, starts)]]),
    )
    return thinned, [words]


def _key_targets(model: Model, starts: Ints) -> Ints:
    """The target of each of the clips' morph weights."""
    tracks = np.flatnonzero(model.clips.paths == TrackPath.WEIGHTS.value)
    nodes = model.clips.nodes[tracks]
    row_nodes = nodes.repeat(model.value_counts[tracks] // model.target_counts[nodes])
    return run_indices(starts[model.nodes.meshes[row_nodes]], model.target_counts[row_nodes])


def _with_morph_rows(geometry: Geometry, rows: Bools) -> Geometry:
    arrays: dict[str, Any] = {}
    for array in MORPH_ARRAYS:
        if (deltas := getattr(geometry, array.name)) is not None:
            arrays[array.name] = deltas[rows] if rows.any() else None
    return replace(geometry, **arrays)


def _thinned_mesh(mesh: Mesh, kept: Bools, driven: Bools) -> Mesh:
    return msgspec.structs.replace(
        mesh,
        target_count=int(kept.sum()),
        extras=_thinned_names(mesh.extras, kept),
        dropped_targets=tuple(np.flatnonzero(~kept).tolist()),
        lost_weights=tuple(np.flatnonzero(~kept & driven).tolist()),
    )


def _names_in(extras: Json) -> list[Json]:
    names = extras.get(_NAMES) if isinstance(extras, dict) else None
    return names if isinstance(names, list) else []


def _thinned_names(extras: Json, kept: Bools) -> Json:
    if kept.all() or not _names_in(extras):
        return extras
    return extras | {_NAMES: [name for name, stays in zip(extras[_NAMES], kept, strict=False) if stays]}


def _words(meshes: list[Mesh], kept: list[Bools]) -> str:
    mesh, own = next((mesh, own) for mesh, own in zip(meshes, kept, strict=True) if not own.all())
    target = int(own.argmin())
    name = dict(enumerate(_names_in(mesh.extras))).get(target)
    first = f"{label('target', target, name)} of {label('mesh', mesh.source_index, mesh.name)}"
    amount = counted(sum(int((~own).sum()) for own in kept), "morph target")
    return f"{amount} without deltas (the first is {first}; later ones move up)"
