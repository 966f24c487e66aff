"""Finds which of a GLB's draws stands for each of the artifact's."""

from typing import NamedTuple

from ...formats.model import Model
from ..reference.document import Document
from ..reference.errors import SourceError
from ..reference.source import Draw, Source


class Drawn(NamedTuple):
    draw: Draw
    owner: int  # The artifact's node: that of the draw, or the one to which that was added as a child.
    scale: float  # Of an added child.
    skin: int  # Its index in the GLB, or -1.


def find_draws(document: Document, glb: Source, artifact: Model) -> list[Drawn]:
    """One for each of the artifact's draws, in their order. A node's draws are written skin by skin."""
    found: dict[int, list[Drawn]] = {}
    for draw in glb.draws:
        each = _drawn(document, glb, draw, len(artifact.nodes))
        found.setdefault(each.owner, []).append(each)
    wanted: dict[int, dict[int, list[int]]] = {}
    for row, (node, skin) in enumerate(zip(artifact.draws.nodes.tolist(), artifact.draws.skins.tolist(), strict=True)):
        wanted.setdefault(node, {}).setdefault(skin, []).append(row)

    by_row: dict[int, Drawn] = {}
    for node in sorted(found.keys() | wanted.keys()):
        rows, own = [row for rows in wanted.get(node, {}).values() for row in rows], found.get(node, [])
        if [each.skin for each in own] != artifact.draws.skins[rows].tolist():
            message = f"its {len(own)} draws and their skins are not the {len(rows)} of the artifact"
            raise SourceError(message, f"/nodes/{node}")
        by_row.update(zip(rows, own, strict=True))
    return [by_row[row] for row in range(len(by_row))]


def _drawn(document: Document, glb: Source, draw: Draw, kept_nodes: int) -> Drawn:
    node = document.item("nodes", draw.node)
    skin = -1 if draw.skin is None else int(node["skin"])
    if draw.node < kept_nodes:
        return Drawn(draw, draw.node, 1.0, skin)
    parent, scales = int(glb.hierarchy.parents[draw.node]), set(glb.hierarchy.scales[draw.node].tolist())
    if parent < 0 or node.keys() & {"translation", "rotation", "matrix"} or len(scales) > 1 or min(scales) <= 0:
        raise SourceError("an added node does more than scale its parent's mesh", f"/nodes/{draw.node}")
    return Drawn(draw, parent, scales.pop(), skin)
