"""The selected scene and its roots."""

import numpy as np

from ...formats.arrays import Ints
from ...formats.findings import Finding, info, warning
from ...formats.model import TrackPath
from ...native.runtime.tree import Tree
from ..errors import Refusal, breach, check_reference, label
from .schema import CHANNELS, Document, Node

_LIST_ROOTS = "List only nodes without a parent in the scene, each once."
_AT_REST = Node()


def select_scene(document: Document, wanted: int | str | None) -> int | None:
    """Return the scene's index, or None for a file that has none."""
    if wanted is None:
        if document.scene >= 0:
            check_reference(document.scene, len(document.scenes), "/scene", "scene")
        return max(document.scene, 0) if document.scenes else None
    names = [scene.name for scene in document.scenes]
    if isinstance(wanted, str) and wanted in names:
        return names.index(wanted)
    if str(wanted) in map(str, range(len(names))):
        return int(wanted)
    listed = ", ".join(label("scene", index, name) for index, name in enumerate(names)) or "none"
    raise Refusal(
        "SCENE_NOT_FOUND", "/scenes", f"there is no scene {wanted!r}; the file has {listed}", "Correct --scene."
    )


def scene_roots(document: Document, scene: int | None, parents: Ints, findings: list[Finding]) -> Ints:
    """A listed node whose parent is outside the scene becomes a root in `parents`, as it does in three.js."""
    if scene is None:
        return np.flatnonzero(parents < 0).astype(np.int32)
    pointer, listed = f"/scenes/{scene}/nodes", document.scenes[scene].nodes
    check_reference(max(listed, default=0), len(parents) if listed else 1, pointer, "node")
    roots = np.array(list(dict.fromkeys(listed)), np.int32)
    if len(roots) < len(listed):
        findings.append(warning("DUPLICATE_ELEMENTS", pointer, "the scene lists a node twice", _LIST_ROOTS))
    if children := [node for node in roots.tolist() if parents.item(node) >= 0]:
        _part_from_parents(document, roots, np.array(children, np.int32), parents, pointer, findings)
        roots = roots[parents[roots] < 0]
    if others := len(document.scenes) - 1:
        message = f"{label('scene', scene, document.scenes[scene].name)} is compiled, and {others} more left out"
        findings.append(info("SCENE_LEFT_OUT", "/scenes", message, "--scene picks another.", count=others))
    return roots


def has_other_paths(document: Document) -> bool:
    """Whether a channel has a path that is none of glTF's four."""
    paths = CHANNELS.columns([clip.channels for clip in document.animations])["target.path"]
    return bool(np.count_nonzero(paths == len(TrackPath)))


def moved_nodes(document: Document) -> set[int]:
    """Those whose transform some clip drives."""
    channels = CHANNELS.columns([clip.channels for clip in document.animations])
    moved = set(channels["target.node"][channels["target.path"] < TrackPath.WEIGHTS.value].tolist())
    if has_other_paths(document):
        targets = (channel.target for clip in document.animations for channel in clip.channels)
        moved |= {target.node for target in targets if not target.path.startswith("weights")}
    return moved


def _part_from_parents(
    document: Document, listed: Ints, children: Ints, parents: Ints, pointer: str, findings: list[Finding]
) -> None:
    tree, code = Tree(parents.copy()), "SCENE_NON_ROOT_NODE"
    reached = tree.at_or_below(listed)[parents[children]]

    def sentence(nodes: Ints, where: str) -> str:
        more = f" (the first of {len(nodes)} such nodes)" if len(nodes) > 1 else ""
        return f"the scene lists {label('node', nodes[0], document.nodes[nodes[0]].name)}, which has {where}{more}"

    if (inner := children[reached]).size:
        message, change = sentence(inner, "a parent in it"), "each node is drawn once, under its parent"
        findings.append(breach(code, pointer, message, change, _LIST_ROOTS, count=len(inner)))
    if (outer := children[~reached]).size:
        above, moved = np.flatnonzero(tree.at_or_above(parents[outer])).tolist(), moved_nodes(document)
        message, count = sentence(outer, "a parent outside it"), len(outer)
        if any(node in moved or _has_transform(document.nodes[node]) for node in above):
            change = "it becomes a root, so what is outside the scene does not move it"
            findings.append(breach(code, pointer, message, change, _LIST_ROOTS, count=count))
        else:
            message += "; it becomes a root, and nothing moves"
            findings.append(warning(code, pointer, message, _LIST_ROOTS, count=count))
        parents[outer] = -1


def _has_transform(node: Node) -> bool:
    if node.matrix:
        return not np.array_equal(node.matrix, np.eye(4).ravel())
    return (node.translation, node.rotation, node.scale) != (_AT_REST.translation, _AT_REST.rotation, _AT_REST.scale)
