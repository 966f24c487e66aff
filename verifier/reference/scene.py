"""Which nodes a scene has, and which of them it shows."""

from typing import Any, NamedTuple

import numpy as np

from ...formats.arrays import Bools
from ...formats.limits import MAX_NODES
from .accessors import read_accessor
from .document import Document, Object
from .errors import SourceError, reading
from .hierarchy import Hierarchy, read_hierarchy

_INSTANCED = {"TRANSLATION": 3, "ROTATION": 4, "SCALE": 3}


class Scene(NamedTuple):
    written: Object  # Empty if the file has no scene.
    hierarchy: Hierarchy
    inside: Bools  # For each node, like the next.
    shown: Bools
    copies: dict[int, range]  # The nodes that stand for each node's GPU instances.


def read_scene(document: Document, index: int | None) -> Scene:
    """`index` None is the file's own choice. GPU instances are appended to the document as child nodes."""
    written: Object = {}
    if index is not None or document.items("scenes"):
        with reading("/scenes"):
            written = {"nodes": []} | document.item("scenes", document.json.get("scene", 0) if index is None else index)
    scene = _scene(document, written)
    copies = {}
    for node in np.flatnonzero(scene.shown & scene.hierarchy.has_mesh).tolist():
        if (instancing := _extension(document.item("nodes", node), "EXT_mesh_gpu_instancing")) is not None:
            with reading(f"/nodes/{node}"):
                copies[node] = _add_copies(document, document.item("nodes", node), instancing["attributes"])
    return _scene(document, written)._replace(copies=copies) if copies else scene


def _extension(node: Object, name: str) -> Any:
    return node["extensions"].get(name) if isinstance(node.get("extensions"), dict) else None


def _scene(document: Document, written: Object) -> Scene:
    hierarchy, listed = read_hierarchy(document), None
    if written:
        with reading("/scenes"):
            listed = [document.index("nodes", node) for node in written["nodes"]]
        hierarchy = hierarchy.rooted_at(listed)
    inside = np.ones(len(hierarchy), bool) if listed is None else hierarchy.below(listed)
    settings = (_extension(node, "KHR_node_visibility") for node in document.items("nodes"))
    hidden = [node for node, own in enumerate(settings) if isinstance(own, dict) and own.get("visible") is False]
    return Scene(written, hierarchy, inside, inside & ~hierarchy.below(hidden), {})


def _add_copies(document: Document, holder: Object, attributes: Object) -> range:
    nodes = document.items("nodes")
    count = int(document.item("accessors", next(iter(attributes.values()), None))["count"])
    if len(nodes) + count > MAX_NODES:
        raise SourceError(f"there are more than {MAX_NODES:,} nodes, counting each GPU instance")
    parts = {
        name.lower(): read_accessor(document, attributes[name], width).tolist()
        for name, width in _INSTANCED.items()
        if name in attributes
    }
    drawn = {key: holder.pop(key) for key in ("mesh", "weights") if key in holder}
    copies = range(len(nodes), len(nodes) + count)
    nodes += [drawn | {path: rows[copy] for path, rows in parts.items()} for copy in range(count)]
    holder["children"] = [*holder.get("children", ()), *copies]
    return copies
