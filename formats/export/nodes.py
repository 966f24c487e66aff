"""Nodes, meshes and skins as glTF objects. Nodes keep their indices."""

from typing import NamedTuple

import numpy as np

from ..model import Model
from ..records import Json
from .buffers import Buffers
from .fields import numbers, present
from .primitives import export_primitive
from .rows import as_floats
from .units import Units


class NodeGraph(NamedTuple):
    nodes: list[dict[str, Json]]
    roots: list[int]
    meshes: list[dict[str, Json]]
    parts: dict[int, list[int]]  # The children that were added to draw the rest of a node's mesh.

    def add_root(self, name: str) -> int:
        self.roots.append(len(self.nodes))
        self.nodes.append({"name": name})
        return self.roots[-1]

    def add_child(self, parent: int, child: dict[str, Json]) -> dict[str, Json]:
        self.nodes[parent].setdefault("children", []).append(len(self.nodes))
        self.nodes.append(child)
        return child


def export_nodes(model: Model, units: Units, buffers: Buffers) -> NodeGraph:
    """A glTF node has one skin, so a mesh split over several palettes gets a child node for each further one."""
    graph = NodeGraph(_plain_nodes(model), model.nodes.roots.tolist(), [{} for _ in model.meshes], {})
    variants: dict[tuple[bool, tuple[int, ...]], int] = {}
    for node, by_skin in _draws_by_node(model).items():
        mesh = int(model.nodes.meshes[node])
        offsets, unit = model.morph_weight_offsets, float(units.meshes[mesh])
        weights = numbers(model.nodes.morph_weights[offsets[node] : offsets[node + 1]])
        for part, (skin, primitives) in enumerate(by_skin.items()):
            key = (skin >= 0, tuple(primitives))
            if key not in variants:
                variants[key] = len(graph.meshes) if graph.meshes[mesh] else mesh
                graph.meshes[variants[key] : variants[key] + 1] = [_mesh(model, mesh, *key, weights, unit, buffers)]
            holder = _add_part(graph, node) if part else graph.nodes[node]
            if skin < 0 and unit not in (0, 1):
                holder = holder if part else graph.add_child(node, {})
                holder["scale"] = [unit] * 3
            holder |= present(mesh=variants[key], skin=skin if skin >= 0 else None)
            if graph.meshes[variants[key]].get("weights", [0] * len(weights)) != weights:
                holder["weights"] = weights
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
            inverseBindMatrices=buffers.accessor("binds", as_floats(binds[index], filtered=buffers.style.quantized)),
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


def _add_part(graph: NodeGraph, node: int) -> dict[str, Json]:
    parts = graph.parts.setdefault(node, [])
    parts.append(len(graph.nodes))
    return graph.add_child(node, {"name": f"{graph.nodes[node].get('name') or f'node{node}'}_part{len(parts)}"})
