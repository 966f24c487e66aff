"""A GLB's levels of detail, from MSFT_lod."""

from dataclasses import replace

import numpy as np

from ...formats.arrays import Ints
from ...formats.model import Level, Model
from ..reference.accessors import read_accessor
from ..reference.document import Document, Object
from ..reference.errors import SourceError
from .draws import Drawn

COVERAGE_KEY = "MSFT_screencoverage"


def read_levels(
    document: Document, artifact: Model, drawn: list[Drawn], firsts: list[Drawn]
) -> tuple[tuple[Level, ...], dict[int, list[int]]]:
    """The artifact's levels with the GLB's triangles, and for each node that draws, those that take its place.

    `firsts` has a draw of each primitive.
    """
    count = len(artifact.geometry.levels)
    stand_ins = {node: _stand_ins(document, node, count) for node in {each.draw.node for each in drawn}}
    levels = []
    for number, level in enumerate(artifact.geometry.levels):
        parts = [_triangles(document, each, stand_ins[each.draw.node][number]) for each in firsts]
        for each, primitive in zip(drawn, artifact.draws.primitives.tolist(), strict=True):
            if not np.array_equal(_triangles(document, each, stand_ins[each.draw.node][number]), parts[primitive]):
                raise SourceError("the draws of one primitive have different levels", f"/nodes/{each.draw.node}")
        counts = np.array([len(part) for part in parts], np.int32)
        levels.append(replace(level, triangle_counts=counts, triangles=np.concatenate(parts)))
    return tuple(levels), stand_ins


def _stand_ins(document: Document, index: int, count: int) -> list[int]:
    node = document.item("nodes", index)
    ids = [document.index("nodes", each) for each in node.get("extensions", {}).get("MSFT_lod", {}).get("ids", ())]
    if len(ids) != count:
        raise SourceError(f"it has {len(ids)} levels of detail, and the artifact has {count}", f"/nodes/{index}")
    for other in ids:
        if _drawing(document.item("nodes", other)) != _drawing(node) or "children" in node:
            raise SourceError("this level of detail is not placed as the full mesh is", f"/nodes/{other}")
    return ids


def _drawing(node: Object) -> Object:
    """What decides where a node's mesh is. No transform does if it has a skin."""
    keys = ("skin", "weights", *(() if "skin" in node else ("translation", "rotation", "scale", "matrix")))
    return {key: node.get(key) for key in keys}


def _triangles(document: Document, drawn: Drawn, stand_in: int) -> Ints:
    draw, mesh = drawn.draw, document.item("nodes", stand_in)["mesh"]
    full, reduced = (document.item("meshes", each)["primitives"][draw.place] for each in (draw.mesh, mesh))
    corners = read_accessor(document, reduced["indices"], 1).reshape(-1, 3)
    vertex_count = document.item("accessors", full["attributes"]["POSITION"])["count"]
    shares_vertices = full | {"indices": None} == reduced | {"indices": None}
    if not shares_vertices or vertex_count != len(draw.primitive.positions) or corners.max() >= vertex_count:
        raise SourceError("this level of detail does not use the full mesh's vertices", f"/meshes/{mesh}")
    return corners.astype(np.uint32)
