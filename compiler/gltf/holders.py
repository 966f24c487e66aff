"""The nodes whose meshes are drawn: those that are in the scene and not hidden."""

import numpy as np

from ...formats.findings import Finding, info, warning
from ...formats.model import Nodes
from ...native.runtime.tree import Tree
from ...runtime.rest import in_scene
from ..errors import check_reference, label, noting
from .extensions import VISIBILITY
from .schema import Document

_USE_SCENE = "If they should be drawn, put them in the scene or use --scene."
_SHOW_THEM = "Nothing to do, unless a clip or the game shows them: then export them visible, or scale them to zero."


def find_holders(document: Document, nodes: Nodes, findings: list[Finding]) -> list[int]:
    inside, hidden = in_scene(nodes).tolist(), _hidden(document, nodes)
    meshed = [index for index, node in enumerate(document.nodes) if node.mesh >= 0]
    holders = []
    for index in meshed:
        if inside[index] and index not in hidden:
            with noting(findings):
                node = document.nodes[index]
                check_reference(node.mesh, len(document.meshes), f"/nodes/{index}/mesh", "mesh")
                if node.skin >= 0:
                    check_reference(node.skin, len(document.skins), f"/nodes/{index}/skin", "skin")
                holders.append(index)
    if len(holders) == len(meshed):
        return holders
    outside = [index for index in meshed if not inside[index]]
    unseen = [index for index in meshed if inside[index] and index in hidden]
    for bare, make, code, cause, hint in (
        (outside, info if holders else warning, "NODE_OUTSIDE_SCENE", "is outside the scene", _USE_SCENE),
        (unseen, warning, "NODE_HIDDEN", f"is hidden by {VISIBILITY}", _SHOW_THEM),
    ):
        for first in bare[:1]:
            name = document.nodes[first].name or ""
            message = f"{label('node', first, name)} {cause}, so its mesh is left out"
            if len(bare) > 1:
                message += f" (the first of {len(bare)} such nodes)"
            findings.append(make(code, f"/nodes/{first}", message, hint, count=len(bare), name=name))
    return holders


def _hidden(document: Document, nodes: Nodes) -> set[int]:
    """A node that is not visible hides all below it, whatever those say."""
    marked = [
        index
        for index, node in enumerate(document.nodes)
        if node.extensions and isinstance(own := node.extensions.get(VISIBILITY), dict) and own.get("visible") is False
    ]
    return set(np.flatnonzero(Tree(nodes.parents).at_or_below(np.array(marked))).tolist()) if marked else set()
