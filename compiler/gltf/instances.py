"""EXT_mesh_gpu_instancing. An artifact has no GPU instances, so each copy becomes a child node."""

import msgspec
import numpy as np

from ...formats.findings import Finding
from ...formats.limits import MAX_NODES
from ...formats.records import Json
from ..errors import OverLimit, Refusal, breach, label, pointer_to
from .accessors import Accessors, as_floats
from .document import convert
from .extensions import INSTANCING
from .schema import Channel, Document, Instancing, Node

_TYPES = {"TRANSLATION": "VEC3", "ROTATION": "VEC4", "SCALE": "VEC3"}
_HINT = "Export without GPU instances: leave out gltfpack's -mi, or give `gltf-transform optimize` --instance false."


def expand_instances(document: Document, holders: list[int], accessors: Accessors, findings: list[Finding]) -> None:
    """Appends the copies to the document's nodes, holder by holder. Each takes its holder's mesh and morph tracks."""
    copies = {}
    for index in holders:
        node, pointer = document.nodes[index], pointer_to("nodes", index, "extensions", INSTANCING)
        subject = f"{label('node', index, node.name)} draws copies through {INSTANCING}"
        attributes = convert((node.extensions or {})[INSTANCING], Instancing, pointer).attributes
        if node.skin >= 0:
            message = f"{subject} and has a skin, which engines read in different ways"
            raise Refusal("EXTENSION_UNSUPPORTED", pointer, message, _HINT, name=INSTANCING)
        first = len(document.nodes)
        for parts in _transforms(attributes, accessors, MAX_NODES - first, pointer, subject):
            document.nodes.append(Node(mesh=node.mesh, weights=node.weights, **parts))
        copies[index] = range(first, len(document.nodes))
        node.mesh, node.children = -1, (*node.children, *copies[index])
        change = f"each of the {len(copies[index]):,} becomes a child node"
        if others := sorted(attributes.keys() - _TYPES.keys()):
            change += f", without {', '.join(others)}"
        message = f"{subject}, which an artifact cannot hold"
        findings.append(breach("EXTENSION_UNSUPPORTED", pointer, message, change, _HINT, name=INSTANCING))
    for clip in document.animations:
        channels = list(clip.channels)
        for place, channel in enumerate(clip.channels):
            if channel.target.path.startswith("weights") and (own := copies.get(channel.target.node)):
                accessors.views.spend(256 * len(own), "/animations")
                each = [Channel(channel.sampler, msgspec.structs.replace(channel.target, node=copy)) for copy in own]
                channels[place] = each[0]
                channels += each[1:]
        clip.channels = channels


def _transforms(
    attributes: dict[str, int], accessors: Accessors, room: int, pointer: str, subject: str
) -> list[dict[str, Json]]:
    """For each copy, the parts of its transform that are given."""
    for key, accessor in attributes.items():
        accessors.check(accessor, pointer + pointer_to("attributes", key))
    counts = {accessors.records[accessor].count for accessor in attributes.values()}
    if len(counts) != 1:
        raise Refusal("EXTENSION_UNSUPPORTED", pointer, f"{subject}, and does not give one number of them", _HINT)
    if (count := counts.pop()) > room:
        raise OverLimit(pointer, "nodes, counting each GPU instance", MAX_NODES - room + count, MAX_NODES)
    copies: list[dict[str, Json]] = [{} for _ in range(count)]
    for key in _TYPES.keys() & attributes.keys():
        record = accessors.records[attributes[key]]
        values = as_floats(accessors.rows(attributes[key]), record.normalized)
        if record.type != _TYPES[key] or not np.isfinite(values).all():
            raise Refusal("EXTENSION_UNSUPPORTED", pointer, f"{subject}, whose {key} is no finite {_TYPES[key]}", _HINT)
        for copy, row in zip(copies, values.tolist(), strict=True):
            copy[key.lower()] = tuple(row)
    return copies
