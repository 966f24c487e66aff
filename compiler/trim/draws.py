"""Makes one primitive of each batch of draws, in the mesh of one of them."""

from collections.abc import Hashable

import msgspec
import numpy as np

from ...formats.arrays import Array, Floats, Ints, offsets_of, run_indices
from ...formats.edit import select_nodes
from ...formats.limits import INFLUENCES
from ...formats.model import Draws, Model
from ...formats.replacing import replace
from ...runtime.transforms import determinants
from ..parts import Part, join_parts, part_of
from ..vectors import dot, normalized
from .batches import Batch
from .palettes import Palettes, inverted

Key = tuple[int, int]  # A draw of the source: its node, and its place in the mesh. A split one has several draws here.

_ASSUMED = {"uv0": 0, "uv1": 0, "colors": 1}  # For a primitive that lacks them.


def merge_batches(model: Model, batches: list[Batch], palettes: Palettes) -> Model:
    """The result needs its rest data again."""
    draws, table = model.draws, model.geometry.primitives
    keys: list[Key] = list(zip(draws.nodes.tolist(), table.source_indices[draws.primitives].tolist(), strict=True))
    groups = _groups(model, batches, keys)
    hosts = {key: group[0] for group in groups for key in group}
    batched = {draw for batch in batches for draw in batch.draws}
    alone = [Batch([draw], skin) for draw, skin in enumerate(draws.skins.tolist()) if draw not in batched]
    placed = sorted((hosts.get(keys[batch.draws[0]], keys[batch.draws[0]]), batch) for batch in (*batches, *alone))
    merged = _with_primitives(model, placed, palettes, {key: draw for draw, key in enumerate(keys)})
    sources = model.provenance.node_sources or range(len(model.nodes))
    listed = tuple(tuple((sources[node], place) for node, place in group) for group in groups)
    merged = replace(merged, provenance=msgspec.structs.replace(model.provenance, merged_draws=listed))
    return select_nodes(merged, np.ones(len(model.nodes), np.bool_)).model  # Which drops the skins that are idle now.


def _groups(model: Model, batches: list[Batch], keys: list[Key]) -> list[list[Key]]:
    """The source's draws that batches tie together. First in each is its host: the largest, and skinned if any is."""
    groups: dict[Key, set[Key]] = {}
    for batch in batches:
        joined = set().union(*(groups.get(keys[draw], {keys[draw]}) for draw in batch.draws))
        groups |= dict.fromkeys(joined, joined)
    triangles = model.geometry.primitives.triangle_counts[model.draws.primitives].tolist()
    ranks = dict(zip(keys, zip((model.draws.skins >= 0).tolist(), triangles, strict=True), strict=True))
    distinct = {id(group): group for group in groups.values()}.values()
    return sorted(sorted(sorted(group), key=ranks.__getitem__, reverse=True) for group in distinct)


def _with_primitives(
    model: Model, placed: list[tuple[Key, Batch]], palettes: Palettes, draw_of: dict[Key, int]
) -> Model:
    """`placed` has each new draw, in order, with the draw of the source that it stands for."""
    by_node: dict[int, list[tuple[Key, Batch]]] = {}
    for key, batch in placed:
        by_node.setdefault(key[0], []).append((key, batch))
    holders: dict[Hashable, list[int]] = {}  # Nodes go on sharing a mesh if the same was done to it.
    for node in sorted(by_node, key=lambda node: model.nodes.meshes[node]):
        recipes = tuple((place, _recipe(model, batch)) for (_, place), batch in by_node[node])
        holders.setdefault((int(model.nodes.meshes[node]), recipes), []).append(node)
    node_meshes = np.full(len(model.nodes), -1, np.int32)
    for mesh, nodes in enumerate(holders.values()):
        node_meshes[nodes] = mesh
    firsts = [nodes[0] for nodes in holders.values()]
    stored = [each for node in firsts for each in by_node[node]]
    origins = model.draws.primitives[[draw_of[key] for key, _ in stored]]
    geometry = join_parts(model.geometry.primitives, origins, [_part(model, batch, palettes) for _, batch in stored])
    counts = np.array([len(by_node[node]) for node in firsts])
    table = replace(geometry.primitives, meshes=np.arange(len(firsts), dtype=np.int32).repeat(counts))
    drawn = node_meshes[list(by_node)]
    draws = Draws(
        np.array([node for (node, _), _ in placed], np.int32),
        run_indices(offsets_of(counts)[drawn], counts[drawn]).astype(np.int32),
        np.array([batch.skin for _, batch in placed], np.int32),
    )
    return replace(
        model,
        nodes=replace(model.nodes, meshes=node_meshes),
        meshes=[model.meshes[mesh] for mesh in model.nodes.meshes[firsts].tolist()],
        geometry=replace(geometry, primitives=table),
        draws=draws,
        skins=palettes.skins(),
    )


def _recipe(model: Model, batch: Batch) -> Hashable:
    """Equal for batches that give the same vertices."""
    draws = model.draws
    return tuple(
        int(draws.primitives[draw]) if draws.skins[draw] == batch.skin else (draw, batch.skin) for draw in batch.draws
    )


def _part(model: Model, batch: Batch, palettes: Palettes) -> Part:
    draws, parts = model.draws, []
    for draw in batch.draws:
        part, skin = part_of(model.geometry, draws.primitives[draw]), int(draws.skins[draw])
        if skin < 0 <= batch.skin:
            node, binds = int(draws.nodes[draw]), palettes.binds[batch.skin]
            part = _following(_moved(part, inverted(binds[node])), list(binds).index(node))
        elif skin != batch.skin:
            places = palettes.places_in_heir(skin)[part.arrays["joints"]] * (part.arrays["weights"] > 0)
            part = part.with_arrays(joints=places.astype(np.uint16))
            part = _moved(part, palettes.frames[skin]) if skin in palettes.frames else part
        parts.append(part)
    return parts[0] if len(parts) == 1 else _end_to_end(parts).welded()


def _following(part: Part, place: int) -> Part:
    """With every vertex on one joint."""
    lanes = np.tile(np.arange(INFLUENCES) == 0, (len(part), 1))
    return part.with_arrays(joints=(lanes * place).astype(np.uint16), weights=lanes.astype(np.float32))


def _moved(part: Part, matrix: Floats) -> Part:
    mirrored = determinants(matrix) < 0
    arrays = {
        "positions": _times(matrix, part.arrays["positions"]) + matrix[:, 3],
        "normals": normalized(_times(inverted(matrix)[:, :3].T, part.arrays["normals"])),
    }
    if (tangents := part.arrays.get("tangents")) is not None:
        hands = -tangents[:, 3] if mirrored else tangents[:, 3]
        arrays["tangents"] = np.column_stack([normalized(_times(matrix, tangents[:, :3])), hands])
    part = part.with_arrays(**{name: values.astype(np.float32) for name, values in arrays.items()})
    return replace(part, triangles=part.triangles[:, ::-1]) if mirrored else part


def _times(matrix: Floats, vectors: Floats) -> Floats:
    return dot(matrix[:, :3], vectors[:, None])


def _end_to_end(parts: list[Part]) -> Part:
    """Rigid parts may have influences for another node's sake, which count only if all have."""
    starts: Ints = offsets_of([len(part) for part in parts])
    samples = {name: values for part in parts for name, values in part.arrays.items()}

    def column(part: Part, name: str) -> Array:
        if name in part.arrays:
            return part.arrays[name]
        return np.full((len(part), samples[name].shape[1]), _ASSUMED[name], np.float32)

    names = [name for name in samples if name in _ASSUMED or all(name in part.arrays for part in parts)]
    triangles = np.concatenate([part.triangles + start for part, start in zip(parts, starts.tolist(), strict=False)])
    return Part(triangles, {name: np.concatenate([column(part, name) for part in parts]) for name in names})
