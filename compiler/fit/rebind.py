"""Gives a model other skins, and keeps its meshes and draws pointing at the same matrices."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache

import msgspec
import numpy as np

from ...formats.arrays import Ints, run_indices
from ...formats.edit import select_meshes
from ...formats.model import Skins
from ...formats.records import Skin
from ...formats.replacing import replace
from ..draft import Draft
from .drafts import influences, with_influences


def with_skins(draft: Draft, records: Sequence[Skin], rows: Sequence[Ints], draw_skins: Ints) -> Draft:
    """Each new skin lists rows of the present joint table. The vertices' places are the caller's to bring in step."""
    old, taken = draft.model.skins, np.concatenate(rows)
    sized = [msgspec.structs.replace(skin, joint_count=len(own)) for skin, own in zip(records, rows, strict=True)]
    skins = Skins(sized, old.joints[taken], old.inverse_binds[taken], old.influence_bounds[taken])
    draft = draft.with_model(skins=skins, draws=replace(draft.model.draws, skins=draw_skins.astype(np.int32)))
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
    taken = run_indices(table.meshes.searchsorted(origins), np.bincount(table.meshes)[origins])
    vertices = run_indices(table.vertex_offsets[taken], table.vertex_counts[taken])
    return draft.following(select_meshes(model, np.array(origins), node_meshes).model, taken, vertices)
