"""Nodes, meshes and skins as glTF objects. Nodes keep their indices."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..model import Model
from ..records import Json
from .buffers import Buffers
from .fields import numbers, present
from .levels import COVERAGE_KEY, level_mesh, name_levels
from .primitives import export_primitive
from .rows import as_they_are
from .units import Units


class NodeGraph(NamedTuple):
    nodes: list[dict[str, Json]]
    roots: list[int]
    meshes: list[dict[str, Json]]
    holders: dict[int, list[int]]  # For each node with a mesh, all that draw it: itself, or nodes that were added.

    def add(self, node: dict[str, Json], parent: int | None = None) -> int:
        if parent is not None:
            self.nodes[parent].setdefault("children", []).append(len(self.nodes))
        self.nodes.append(node)
        return len(self.nodes) - 1

    def add_root(self, name: str) -> int:
        self.roots.append(self.add({"name": name}))
        return self.roots[-1]


def export_nodes(model: Model, units: Units, drawn_sizes: Floats | None, buffers: Buffers) -> NodeGraph:
    """A glTF node has one skin, so a mesh split over several palettes gets a child node for each further one."""
    graph = NodeGraph(_plain_nodes(model), model.nodes.roots.tolist(), [{} for _ in model.meshes], {})
    levels = () if drawn_sizes is None else model.geometry.levels
    variants: dict[tuple[bool, tuple[int, ...]], list[int]] = {}  # The mesh of each level, from the full one on.
    joints, offsets = set(model.skins.joints.tolist()), model.morph_weight_offsets
    for node, by_skin in _draws_by_node(model).items():
        mesh = int(model.nodes.meshes[node])
        unit, weights = float(units.meshes[mesh]), numbers(model.nodes.morph_weights[offsets[node] : offsets[node + 1]])
        only_skins = min(by_skin) >= 0 and len(by_skin) == 1 and node not in joints
        needs_child = bool(levels) and not (only_skins and _is_replaceable(graph.nodes[node]))
        for part, (skin, primitives) in enumerate(by_skin.items()):
            key = (skin >= 0, tuple(primitives))
            if key not in variants:
                full = _mesh(model, mesh, *key, weights, unit, buffers)
                reduced = [level_mesh(model, full, primitives, at + 1, buffers) for at in range(len(levels))]
                variants[key] = [_place_mesh(graph, mesh, each) for each in (full, *reduced)]
            first, *coarser = variants[key]
            drawing = _drawing(graph.meshes[first], skin, weights, unit)
            holder = _holder(graph, node, part, apart=needs_child or "scale" in drawing)
            graph.nodes[holder] |= {"mesh": first, **drawing}
            stand_ins = [graph.add({"mesh": each, **drawing}) for each in coarser]
            graph.holders.setdefault(node, []).extend([holder, *stand_ins])
            if drawn_sizes is not None:
                name_levels(graph.nodes[holder], stand_ins, levels, float(drawn_sizes[node]))
    return graph


def export_skins(model: Model, units: Units, buffers: Buffers) -> list[dict[str, Json]]:
    skins = model.skins
    columns = np.zeros((len(skins.joints), 4, 4), np.float32)
    columns[:, :, :3], columns[:, 3, 3] = skins.inverse_binds.transpose(0, 2, 1), 1
    columns[:, :3] *= np.where(units.skins > 0, units.skins, 1).repeat(np.diff(skins.offsets))[:, None, None]
    binds = [columns[skins.span(index)].reshape(-1, 16) for index in range(len(skins))]
    return [
        present(
            name=skin.name,
            joints=skins.joints[skins.span(index)].tolist(),
            skeleton=skin.skeleton,
            inverseBindMatrices=buffers.accessor("binds", as_they_are(binds[index])),
            extras=skin.extras,
        )
        for index, skin in enumerate(skins.records)
    ]


def _plain_nodes(model: Model) -> list[dict[str, Json]]:
    nodes = model.nodes
    exported = [present(name=name, extras=nodes.extras.get(node)) for node, name in enumerate(nodes.names)]
    for key, values, default in (
        ("translation", nodes.translations, (0, 0, 0)),
        ("rotation", nodes.rotations.clip(-1, 1), (0, 0, 0, 1)),
        ("scale", nodes.scales, (1, 1, 1)),
    ):
        given = np.flatnonzero((values != default).any(axis=1))
        for node, value in zip(given.tolist(), numbers(values[given]), strict=True):
            exported[node][key] = value
    for node, parent in enumerate(nodes.parents.tolist()):
        if parent >= 0:
            exported[parent].setdefault("children", []).append(node)
    return exported


def _draws_by_node(model: Model) -> dict[int, dict[int, list[int]]]:
    """Node, then skin, then primitives."""
    draws = model.draws
    grouped: dict[int, dict[int, list[int]]] = {}
    for node, skin, primitive in zip(
        draws.nodes.tolist(), draws.skins.tolist(), draws.primitives.tolist(), strict=True
    ):
        grouped.setdefault(node, {}).setdefault(skin, []).append(primitive)
    return grouped


def _mesh(
    model: Model,
    mesh: int,
    skinned: bool,
    primitives: tuple[int, ...],
    weights: list[float],
    unit: float,
    buffers: Buffers,
) -> dict[str, Json]:
    record = model.meshes[mesh]
    exported = [export_primitive(model, primitive, unit, buffers, skinned=skinned) for primitive in primitives]
    return present(
        name=record.name, primitives=exported, weights=weights if any(weights) else None, extras=record.extras
    )


def _place_mesh(graph: NodeGraph, index: int, mesh: dict[str, Json]) -> int:
    """The first that is made of a model's mesh keeps its index."""
    index = len(graph.meshes) if graph.meshes[index] else index
    graph.meshes[index : index + 1] = [mesh]
    return index


def _drawing(mesh: dict[str, Json], skin: int, weights: list[float], unit: float) -> dict[str, Json]:
    """What a node that draws the mesh must say beside its index."""
    return present(
        skin=skin if skin >= 0 else None,
        weights=weights if mesh.get("weights", [0] * len(weights)) != weights else None,
        scale=[unit] * 3 if skin < 0 and unit not in (0, 1) else None,
    )


def _is_replaceable(node: dict[str, Json]) -> bool:
    """A level takes the place of a whole node, and its thresholds go into the extras."""
    extras = node.get("extras", {})
    return "children" not in node and isinstance(extras, dict) and COVERAGE_KEY not in extras


def _holder(graph: NodeGraph, node: int, part: int, *, apart: bool) -> int:
    if part:
        return graph.add({"name": f"{graph.nodes[node].get('name') or f'node{node}'}_part{part}"}, node)
    return graph.add({}, node) if apart else node
