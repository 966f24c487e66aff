"""Gives a model other skins, and keeps its meshes and draws pointing at the same matrices."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import fields, replace
from functools import cache

import msgspec
import numpy as np

from ...formats.arrays import Array, Ints, run_indices
from ...formats.model import Draws, Geometry, Primitives, Skins
from ...formats.records import Skin
from ..draft import Draft
from .drafts import influences, with_influences, with_model

_POOLS = [field.name for field in fields(Geometry) if field.name not in ("primitives", "triangles")]


def with_skins(draft: Draft, records: Sequence[Skin], rows: Sequence[Ints], draw_skins: Ints) -> Draft:
    """Each new skin lists rows of the present joint table. The vertices' places are the caller's to bring in step."""
    old, taken = draft.model.skins, np.concatenate(rows)
    sized = [msgspec.structs.replace(skin, joint_count=len(own)) for skin, own in zip(records, rows, strict=True)]
    skins = Skins(sized, old.joints[taken], old.inverse_binds[taken], old.influence_bounds[taken])
    draft = with_model(draft, skins=skins, draws=replace(draft.model.draws, skins=draw_skins.astype(np.int32)))
    return replace(draft, bind_rows=draft.bind_rows[taken])


def rebind(draft: Draft, records: Sequence[Skin], rows: Sequence[Ints], heirs: Ints, places: Ints) -> Draft:
    """Replace each skin by its heir among the new ones. `places` gives each present joint's place in that heir.

    A place past the end of its skin stays so. A mesh whose skins do not agree on the new places is copied.
    """
    skins = draft.model.skins
    maps = [places[skins.span(skin)] for skin in range(len(skins))]
    table, given = draft.model.geometry.primitives, influences(draft.model)

    @cache
    def used_places(mesh: int) -> Ints:
        rows = slice(*table.vertex_offsets[table.meshes.searchsorted([mesh, mesh + 1])])
        return np.flatnonzero(np.bincount(given[0][rows][given[1][rows] != 0]))

    draft = separate_meshes(draft, lambda mesh, skin: _moved(used_places(mesh), maps[skin]).tobytes())
    (joints, weights), draws, table = influences(draft.model), draft.model.draws, draft.model.geometry.primitives
    joints = joints.copy()
    # Where skins share a mesh, the smallest decides, so that lanes without weight stay inside all of them.
    skinned = np.flatnonzero(draws.skins >= 0)
    skinned = skinned[np.argsort([-len(rows[heir]) for heir in heirs[draws.skins[skinned]].tolist()], kind="stable")]
    for primitive, skin in dict(
        zip(draws.primitives[skinned].tolist(), draws.skins[skinned].tolist(), strict=True)
    ).items():
        joints[table.vertices(primitive)] = _moved(joints[table.vertices(primitive)], maps[skin])
    return with_skins(with_influences(draft, joints, weights), records, rows, np.append(heirs, -1)[draws.skins])


def _moved(places: Ints, new_places: Ints) -> Ints:
    return np.where(places < len(new_places), new_places.take(places, mode="clip"), places)


def separate_meshes(draft: Draft, kind_of: Callable[[int, int], Hashable]) -> Draft:
    """Copy meshes until `kind_of(mesh, skin)` is the same for all skins of each. Rigid draws stay with the first."""
    model, draws = draft.model, draft.model.draws
    skinned, node_meshes = draws.skins >= 0, model.nodes.meshes.copy()
    users: dict[int, dict[int, list[int]]] = {}
    for node, skin in dict(zip(draws.nodes[skinned].tolist(), draws.skins[skinned].tolist(), strict=True)).items():
        users.setdefault(int(node_meshes[node]), {}).setdefault(skin, []).append(node)
    origins = list(range(len(model.meshes)))
    for mesh, by_skin in users.items():
        kinds: dict[Hashable, list[int]] = {}
        for skin, nodes in by_skin.items() if len(by_skin) > 1 else ():
            kinds.setdefault(kind_of(mesh, skin), []).extend(nodes)
        for nodes in list(kinds.values())[1:]:
            node_meshes[nodes] = len(origins)
            origins.append(mesh)
    if len(origins) == len(model.meshes):
        return draft
    table = model.geometry.primitives
    firsts, counts = table.meshes.searchsorted(origins), np.bincount(table.meshes)[origins]
    taken = run_indices(firsts, counts)
    draft = with_primitives(
        draft,
        taken,
        meshes=np.arange(len(origins)).repeat(counts),
        vertices=run_indices(table.vertex_offsets[taken], table.vertex_counts[taken]),
        vertex_counts=table.vertex_counts[taken],
        triangles=model.geometry.triangles[run_indices(table.triangle_offsets[taken], table.triangle_counts[taken])],
        triangle_counts=table.triangle_counts[taken],
    )
    shifts = counts.cumsum() - counts - firsts
    return with_model(
        draft,
        nodes=replace(model.nodes, meshes=node_meshes),
        meshes=[model.meshes[mesh] for mesh in origins],
        draws=Draws(draws.nodes, (draws.primitives + shifts[node_meshes[draws.nodes]]).astype(np.int32), draws.skins),
    )


def with_primitives(
    draft: Draft,
    origins: Ints,
    *,
    meshes: Ints,
    vertices: Ints,
    vertex_counts: Ints,
    triangles: Ints,
    triangle_counts: Ints,
) -> Draft:
    """New primitives, each made of some vertices of its origin. The draws are the caller's to bring in step."""
    geometry, old = draft.model.geometry, draft.model.geometry.primitives
    table = Primitives(
        meshes.astype(np.int32),
        old.materials[origins],
        old.attributes[origins],
        vertex_counts.astype(np.int32),
        triangle_counts.astype(np.int32),
        old.target_counts[origins],
        old.source_indices[origins],
        {at: old.extras[origin] for at, origin in enumerate(origins.tolist()) if origin in old.extras},
    )
    deltas = [np.zeros(0, np.intp)]
    for at in np.flatnonzero(table.target_counts).tolist():
        origin = origins[at]
        firsts = old.morph_offsets[origin] + np.arange(old.target_counts[origin]) * old.vertex_counts[origin]
        deltas.append((firsts[:, None] + vertices[table.vertices(at)] - old.vertex_offsets[origin]).ravel())
    morph_rows = np.concatenate(deltas)
    arrays: dict[str, Array] = {
        name: values.take(morph_rows if name.startswith("morph_") else vertices, axis=0)
        for name in _POOLS
        if (values := getattr(geometry, name)) is not None
    }
    return replace(
        with_model(draft, geometry=replace(geometry, primitives=table, triangles=triangles, **arrays)),
        source_vertices=draft.source_vertices[vertices],
        influence_sets=draft.influence_sets[origins],
        weight_slacks=draft.weight_slacks[origins],
    )
