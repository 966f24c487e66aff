"""The node hierarchy and its rest transforms."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.findings import Finding, error, has_error, warning
from ...formats.limits import MAX_MAGNITUDE
from ...formats.model import Nodes
from ...formats.replacing import replace
from ..errors import EXPORT_AGAIN, Stop, breach, check_reference, label, noting
from ..hierarchy import add_nodes
from ..vectors import dot, normalized
from .document import carried
from .matrices import rotation_and_scale, shear_of, unshear
from .scenes import moved_nodes, scene_roots
from .schema import Document

ROUNDING = 1e-6  # A squared length this near 1 is as close as float32 comes, so it is left alone.
NOTICEABLE = 0.015  # A squared length further from 1 than 8-bit storage explains.

_APPLY_TRANSFORM = "Apply the object's transform, or clear its parent's non-uniform scale, and export again."
_AT_REST = np.array([0, 0, 0, 0, 0, 0, 1, 1, 1, 1.0])  # Translation, rotation and scale.
# Cosines between two axes of a matrix.
_SHEARED = 1e-5  # Above this, one node cannot stand for the matrix exactly.
_VISIBLY_SHEARED = 1e-3  # More than a rotation printed with four decimals has.


def read_nodes(document: Document, scene: int | None, findings: list[Finding]) -> Nodes:
    """Return the nodes without meshes, which are attached once it is known which of them can be drawn."""
    faults: list[Finding] = []
    parents = _parents(document, faults)
    findings += faults
    if has_error(faults):
        raise Stop
    roots = scene_roots(document, scene, parents, findings)
    records = document.nodes
    numbers = chain.from_iterable([node.translation + node.rotation + node.scale for node in records])
    values = np.fromiter(numbers, np.float64, len(_AT_REST) * len(records)).reshape(-1, len(_AT_REST))
    _check_magnitude(document, range(len(records)), values, _AT_REST, findings)
    nodes = Nodes(
        parents=parents,
        meshes=np.full(len(records), -1, np.int32),
        translations=values[:, :3].astype(np.float32),
        rotations=_unit_rotations(document, values[:, 3:7].astype(np.float32), findings),
        scales=values[:, 7:].astype(np.float32),
        morph_weights=np.zeros(0, np.float32),
        roots=roots,
        names=[node.name for node in records],
        extras={
            at: carried(node.extras, f"/nodes/{at}/extras")
            for at, node in enumerate(records)
            if node.extras is not None
        },
    )
    return _apply_matrices(document, nodes, findings)


def _named(document: Document, node: int) -> str:
    return label("node", node, document.nodes[node].name)


def _parents(document: Document, faults: list[Finding]) -> Ints:
    count = len(document.nodes)
    parents, again = [-1] * count, []  # The last node that lists each, and a child for each further listing.
    for owner, node in enumerate(document.nodes):
        for child in node.children:
            if child >= count:
                with noting(faults):
                    check_reference(child, count, f"/nodes/{owner}/children", "node")
                continue
            if parents[child] >= 0:
                again.append(child)
            parents[child] = owner
    if again:
        faults.append(_listed_again(document, parents, again))
    if (first := _node_in_cycle(parents)) is not None:
        message = f"{_named(document, first)} is its own ancestor"
        faults.append(
            error("NODE_LOOP", f"/nodes/{first}", message, EXPORT_AGAIN, name=document.nodes[first].name or "")
        )
    return np.array(parents, np.int32)


def _listed_again(document: Document, parents: list[int], again: list[int]) -> Finding:
    for first, node in enumerate(document.nodes):
        for child in node.children:
            if child < len(parents) and (second := parents[child]) != first:
                both = f"{_named(document, first)} and of {_named(document, second)}"
                message = f"{_named(document, child)} is a child of {both}"
                return error("NODE_PARENT_OVERRIDE", f"/nodes/{second}/children", message, EXPORT_AGAIN)
    child = int(np.bincount(again).argmax())
    message = f"{_named(document, parents[child])} lists {_named(document, child)} twice; it counts once"
    return warning("DUPLICATE_ELEMENTS", f"/nodes/{parents[child]}/children", message, "List each child once.")


def _node_in_cycle(parents: list[int]) -> int | None:
    """The lowest one."""
    above = np.array([*parents, -1])
    for _ in range(len(parents).bit_length()):  # Each step doubles the climb, so only a cycle fails to reach the top.
        above = above.take(above)
    return int(above[above >= 0].min()) if np.count_nonzero(above >= 0) else None


def _check_magnitude(
    document: Document, ids: Sequence[int], values: Floats, identity: Floats, findings: list[Finding]
) -> None:
    """The identity takes the place of a refused transform, so that the other rules are still checked."""
    if values.size and np.abs(values).max() > MAX_MAGNITUDE:
        huge = np.abs(values).max(axis=1) > MAX_MAGNITUDE
        bad, values[huge] = np.array(ids)[huge], identity
        message = f"the transform of {_named(document, bad[0])} has a value above {MAX_MAGNITUDE:g} in magnitude"
        hint = "Move the model near the origin, or export it in larger units."
        name = document.nodes[bad[0]].name or ""
        findings.append(error("NUMERIC_BUDGET", f"/nodes/{bad[0]}", message, hint, count=len(bad), name=name))


def _unit_rotations(document: Document, rotations: Floats, findings: list[Finding]) -> Floats:
    wide = rotations.astype(np.float64)
    squares = dot(wide, wide)
    if np.count_nonzero(off := np.abs(squares - 1) > ROUNDING):
        rotations[off] = normalized(wide[off])
        rotations[squares == 0] = (0, 0, 0, 1)
        zero, loose = squares == 0, (np.abs(squares - 1) > NOTICEABLE) & (squares > 0)
        for node in np.flatnonzero(zero)[:1].tolist():
            message, pointer = f"the rotation of {_named(document, node)} has length 0", f"/nodes/{node}/rotation"
            findings.append(breach("ROTATION_NON_UNIT", pointer, message, "it is taken as no turn", count=zero.sum()))
        for node in np.flatnonzero(loose)[:1].tolist():
            message = f"the rotation of {_named(document, node)} has length {squares[node] ** 0.5:.3g}"
            message, pointer = f"{message}, and was normalised", f"/nodes/{node}/rotation"
            findings.append(warning("ROTATION_NON_UNIT", pointer, message, EXPORT_AGAIN, count=loose.sum()))
    return rotations


def _apply_matrices(document: Document, nodes: Nodes, findings: list[Finding]) -> Nodes:
    listed = [at for at, node in enumerate(document.nodes) if node.matrix]
    if not listed:
        return nodes
    ids, values = np.array(listed, np.int64), np.array([document.nodes[at].matrix for at in listed])
    _check_magnitude(document, listed, values, np.eye(4).ravel(), findings)
    matrices = values.reshape(-1, 4, 4).transpose(0, 2, 1)
    for node in ids[np.abs(matrices[:, 3] - (0, 0, 0, 1)).max(axis=1) > 1e-5][:1].tolist():
        message = f"the matrix of {_named(document, node)} does not end in the row 0 0 0 1; it may be transposed"
        change, hint = "that row is ignored, as engines ignore it", "Write matrices column by column."
        findings.append(breach("NODE_MATRIX_NON_TRS", f"/nodes/{node}/matrix", message, change, hint))
    own = np.concatenate([nodes.translations[ids], nodes.rotations[ids], nodes.scales[ids]], axis=1)
    for node in ids[(own != _AT_REST).any(axis=1)][:1].tolist():
        message = f"{_named(document, node)} has both a matrix and a translation, rotation or scale; the matrix is used"
        findings.append(warning("NODE_MATRIX_TRS", f"/nodes/{node}", message, EXPORT_AGAIN))
    linear = matrices[:, :3, :3]
    nodes.translations[ids] = matrices[:, :3, 3]
    nodes.rotations[ids], nodes.scales[ids] = rotation_and_scale(linear)
    shears = shear_of(linear)
    sheared = (shears > _SHEARED) & ~_check_animated(document, ids, shears, findings)
    return _keep_shear(document, nodes, ids[sheared], linear[sheared], findings) if sheared.any() else nodes


def _check_animated(document: Document, ids: Ints, shears: Floats, findings: list[Finding]) -> Bools:
    """Return which nodes are animated. Keys replace a part of the transform, so such a matrix must decompose."""
    moved = moved_nodes(document)
    animated = np.array([node in moved for node in ids.tolist()])
    for bad, make, outcome in (
        (shears > _VISIBLY_SHEARED, error, "with a shear that keys cannot express"),
        (shears <= _VISIBLY_SHEARED, warning, "which is split into translation, rotation and scale"),
    ):
        for node in (found := ids[animated & bad])[:1].tolist():
            code, pointer = "ANIMATION_CHANNEL_TARGET_NODE_MATRIX", f"/nodes/{node}/matrix"
            message = f"{_named(document, node)} is animated and has a matrix, {outcome}"
            findings.append(make(code, pointer, message, _APPLY_TRANSFORM, count=len(found)))
    return animated


def _keep_shear(document: Document, nodes: Nodes, ids: Ints, linear: Floats, findings: list[Finding]) -> Nodes:
    """A shear is a scale between two rotations, so an added parent holds it exactly."""
    message = f"the matrix of {_named(document, ids[0])} has a shear, which an added parent node keeps"
    findings.append(
        warning("NODE_MATRIX_NON_TRS", f"/nodes/{ids[0]}/matrix", message, _APPLY_TRANSFORM, count=len(ids))
    )
    outer, inner = unshear(linear)
    added = np.arange(len(nodes), len(nodes) + len(ids))
    nodes = add_nodes(nodes, nodes.parents[ids], ["rigc shear"] * len(ids))
    nodes.translations[added] = nodes.translations[ids]
    nodes.rotations[added], nodes.scales[added] = rotation_and_scale(outer)
    nodes.translations[ids], nodes.rotations[ids], nodes.scales[ids] = 0, rotation_and_scale(inner)[0], 1
    stand_ins = np.arange(len(nodes), dtype=np.int32)
    stand_ins[ids] = nodes.parents[ids] = added
    return replace(nodes, roots=stand_ins[nodes.roots])
