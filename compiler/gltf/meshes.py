"""The meshes that the scene draws, and the table of draws."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ...formats import limits
from ...formats.findings import Finding, warning
from ...formats.model import Draws, Geometry, Nodes
from ...formats.records import Mesh
from ...formats.replacing import replace
from ..errors import EXPORT_AGAIN, OverLimit, label
from .accessors import Accessors
from .document import carried
from .geometry import SourceVertices, empty_geometry
from .morph_names import extras_with_names
from .primitives import PrimitiveReader, SourcePrimitive
from .schema import Document
from .unused import report_unused
from .uv_sets import renumber_uv_sets


class Drawn(NamedTuple):
    nodes: Nodes
    meshes: list[Mesh]
    geometry: Geometry  # Without vertices. Materials are still numbered as in the source.
    draws: Draws  # And so are skins.
    vertices: SourceVertices


def read_meshes(
    document: Document, nodes: Nodes, holders: list[int], accessors: Accessors, findings: list[Finding]
) -> Drawn:
    skinned = {document.nodes[node].mesh for node in holders if document.nodes[node].skin >= 0}
    instances: dict[int, int] = {}
    for node in holders:
        mesh = document.nodes[node].mesh
        instances[mesh] = instances.get(mesh, 0) + 1
    wanted = sorted(instances)
    report_unused("meshes", [mesh.name for mesh in document.meshes], wanted, findings)
    _check_declared_size(document, instances, accessors)

    reader = PrimitiveReader(document, accessors, renumber_uv_sets(document, wanted, findings), findings)
    sources: dict[int, list[SourcePrimitive]] = {}
    for mesh in wanted:
        places = range(len(document.meshes[mesh].primitives))
        if kept := [each for place in places if (each := reader.read(mesh, place, skinned=mesh in skinned))]:
            sources[mesh] = kept
        elif not places:
            message = f"{label('mesh', mesh, document.meshes[mesh].name)} has no primitive, and is left out"
            findings.append(warning("EMPTY_ENTITY", f"/meshes/{mesh}/primitives", message, "Delete the empty mesh."))
    records = [_record(document, mesh, kept, findings) for mesh, kept in sources.items()]
    geometry = empty_geometry(sources, [record.target_count for record in records])

    numbers = {mesh: number for number, mesh in enumerate(sources)}
    holders = [node for node in holders if document.nodes[node].mesh in numbers]
    held = [numbers[document.nodes[node].mesh] for node in holders]
    starts = [0, *accumulate(map(len, sources.values()))]
    primitives = [each for mesh in sources.values() for each in mesh]
    rows = [
        (node, at, document.nodes[node].skin if primitives[at].influence_sets else -1)
        for node, mesh in zip(holders, held, strict=True)
        for at in range(starts[mesh], starts[mesh + 1])
    ]
    draws = Draws(*[np.array([row[column] for row in rows], np.int32) for column in range(3)])

    node_meshes = nodes.meshes.copy()
    node_meshes[holders] = held
    target_counts = [records[mesh].target_count for mesh in held]
    accessors.views.spend(32 * sum(target_counts), "/nodes")
    weights = [
        weight
        for node, count in zip(holders, target_counts, strict=True)
        for weight in _rest_weights(document, node, count, findings)
    ]
    nodes = replace(nodes, meshes=node_meshes, morph_weights=np.array(weights, np.float32))
    vertices = SourceVertices(primitives, accessors.views)
    return Drawn(nodes, records, geometry, draws, vertices)


def _check_declared_size(document: Document, instances: dict[int, int], accessors: Accessors) -> None:
    """Refuse from the counts alone, before any triangle is ordered: primitives can share one accessor many times."""
    draws = corners = 0
    for mesh, count in instances.items():
        for primitive in document.meshes[mesh].primitives:
            draws += count
            counted = primitive.indices if primitive.indices >= 0 else primitive.attributes.get("POSITION", -1)
            if accessors.is_sound(counted):
                corners += count * accessors.counts.item(counted)
    if draws > limits.MAX_DRAWS:
        raise OverLimit("/nodes", "primitives are drawn", draws, limits.MAX_DRAWS)
    if corners // 3 > limits.MAX_DRAWN_TRIANGLES:
        raise OverLimit(
            "/nodes", "triangles are drawn, counting each instance", corners // 3, limits.MAX_DRAWN_TRIANGLES
        )


def _record(document: Document, index: int, kept: list[SourcePrimitive], findings: list[Finding]) -> Mesh:
    mesh, pointer = document.meshes[index], f"/meshes/{index}"
    counts = {len(each.targets) for each in kept}
    if max(counts) > limits.MAX_MORPH_TARGETS:
        raise OverLimit(pointer, "morph targets in one mesh", max(counts), limits.MAX_MORPH_TARGETS)
    if len(counts) > 1:
        message = (
            f"the primitives of {label('mesh', index, mesh.name)} have from {min(counts)} to {max(counts)} morph "
            "targets; those that one lacks do not move it"
        )
        findings.append(
            warning("MESH_PRIMITIVES_UNEQUAL_TARGETS_COUNT", pointer, message, EXPORT_AGAIN, name=mesh.name or "")
        )
    extras = extras_with_names(document, index, [each.record for each in kept], max(counts), findings)
    return Mesh(index, max(counts), mesh.name, carried(extras, f"{pointer}/extras"))


def _rest_weights(document: Document, index: int, count: int, findings: list[Finding]) -> tuple[float, ...]:
    node = document.nodes[index]
    weights = node.weights or document.meshes[node.mesh].weights
    if weights and len(weights) != count:
        code, pointer = "MESH_INVALID_WEIGHTS_COUNT", f"/meshes/{node.mesh}/weights"
        if node.weights:
            code, pointer = "NODE_WEIGHTS_INVALID", f"/nodes/{index}/weights"
        message = f"there are {len(weights)} rest weights for {count} morph targets; a missing one counts as 0"
        findings.append(warning(code, pointer, message, EXPORT_AGAIN))
    return (weights + (0.0,) * count)[:count]
