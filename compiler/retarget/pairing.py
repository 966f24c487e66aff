"""Says which joint of the donor each joint of the character follows."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats
from ...runtime.borrowing import match_nodes
from .body import NEEDED, Body
from .figure import Figure
from .humanoid import HIPS, Humanoid, Role, Roles, may_be_joints
from .names import LEFT, RIGHT, read_name, without_prefix
from .rotations import length
from .stance import Stance, faces_backwards, stance_of

Pairs = dict[int, int]  # The donor's node for each of the character's.
_OTHER_SIDE = {LEFT: RIGHT, RIGHT: LEFT, "": ""}


class Side(NamedTuple):
    body: Body
    stance: Stance
    is_swapped: bool  # Its joints that are called left are on its right.


class Pairing(NamedTuple):
    by_name: Pairs  # With the parts of the body that names leave unmatched.
    by_part: Pairs  # Parts of the body come before names, which may mean another joint in another scheme.
    sides: tuple[Side, Side] | None  # The character's and the donor's, if both are humanoids.
    mapped: Pairs  # Those that the user gave.
    map_faults: dict[str, str]  # What is wrong, by the entry's key.


def pair_joints(ours: Figure, theirs: Figure, joint_map: Mapping[str, str]) -> Pairing:
    mapped, map_faults = _mapped(ours, theirs, joint_map)
    named = _named(ours, theirs)
    humanoids = Humanoid(ours), Humanoid(theirs)
    our_roles, their_roles = (dict(humanoid.named) for humanoid in humanoids)
    our_joints, their_joints = may_be_joints(ours), may_be_joints(theirs)
    named_joints = {node: other for node, other in named.items() if our_joints[node] and their_joints[other]}
    _share_roles(our_roles, their_roles, named_joints, overrule=False)
    _share_roles(our_roles, their_roles, mapped, overrule=True)

    legs_are_mapped = any(our_roles.get(role) in mapped for role in NEEDED)
    our_side = _side(ours, humanoids[0], our_roles, may_swap=not legs_are_mapped)
    their_side = _side(theirs, humanoids[1], their_roles, may_swap=not legs_are_mapped)
    if our_side is None or their_side is None:
        parts = {node: their_roles[role] for role, node in our_roles.items() if role in their_roles}
        pairs = _merged(named, parts) | mapped
        return Pairing(_sound(pairs), _sound(pairs), None, mapped, map_faults)

    parts = _parts(our_side, their_side)
    our_body, their_body = our_side.body.holders(), their_side.body.holders()
    others = {node: other for node, other in named.items() if node not in our_body and other not in their_body}
    by_name, by_part = _merged(named, parts) | mapped, others | parts | mapped
    return Pairing(_sound(by_name), _sound(by_part), (our_side, their_side), mapped, map_faults)


def _sound(pairs: Pairs) -> Pairs:
    return {node: other for node, other in sorted(pairs.items()) if other >= 0}


def _merged(first: Pairs, second: Pairs) -> Pairs:
    taken = set(first.values())
    return {node: other for node, other in second.items() if other not in taken} | first


def _named(ours: Figure, theirs: Figure) -> Pairs:
    """Equal names; then names that differ in case, separators or namespace; then in the rig's prefix too."""
    count = ours.model.provenance.source_nodes
    source_parents = np.where(ours.parents < count, ours.parents, -1)[:count]
    if ours.names[:count] == theirs.names and np.array_equal(source_parents, theirs.parents):
        return {node: node for node in range(count)}  # One hierarchy, in which names may be absent or repeat.
    pairs = {node: other for other, node in enumerate(match_nodes(ours.nodes, theirs.nodes).tolist()) if node >= 0}
    our_keys, their_keys = _keys(ours), _keys(theirs)
    for our_form, their_form in ((0, 0), (1, 0), (0, 1), (1, 1)):
        free, offered = our_keys[our_form], their_keys[their_form]
        pairs = _merged(pairs, {node: offered[key] for key, node in free.items() if key in offered})
    return pairs


def _keys(figure: Figure) -> list[dict[tuple[str, bool], int]]:
    """With and without the prefix: the node that alone has each key. A bone and a mesh may share a name."""
    names, tables = [read_name(name) for name in figure.names], []
    for forms in (names, without_prefix(names, np.flatnonzero(figure.is_joint).tolist())):
        bearers: dict[tuple[str, bool], list[int]] = {}
        for node, name in enumerate(forms):
            bearers.setdefault((name.key, bool(figure.nodes.meshes[node] >= 0)), []).append(node)
        tables.append({key: nodes[0] for key, nodes in bearers.items() if key[0] and len(nodes) == 1})
    return tables


def _mapped(ours: Figure, theirs: Figure, joint_map: Mapping[str, str]) -> tuple[Pairs, dict[str, str]]:
    """-1 keeps a joint at rest."""
    pairs, faults = {}, {}
    for our_name, their_name in joint_map.items():
        node, other = _find(ours, our_name), _find(theirs, their_name) if their_name else -1
        if node is None:
            faults[our_name] = f"the model has no joint {our_name!r}"
        elif other is None:
            faults[our_name] = f"no file of --add-clips has the joint {their_name!r}"
        else:
            pairs[node] = other
    return pairs, faults


def _find(figure: Figure, name: str) -> int | None:
    key = read_name(name).key
    found = [node for node, own in enumerate(figure.names) if own == name]
    found = found or [node for node, own in enumerate(figure.names) if key and read_name(own).key == key]
    return min(found, key=lambda node: (not figure.is_joint[node], figure.nodes.meshes[node] >= 0), default=None)


def _share_roles(ours: Roles, theirs: Roles, pairs: Pairs, *, overrule: bool) -> None:
    """A joint takes the role of its partner. Without `overrule`, only if the joint and the role are both free.

    A helper that is made to follow a limb, as a twist joint may, does not displace the limb's own joint.
    """
    our_roles, their_roles = ({node: role for role, node in each.items()} for each in (ours, theirs))
    for node, other in pairs.items():
        our_role, their_role = our_roles.get(node), their_roles.get(other)
        is_free = (
            their_role is None or their_role not in ours or (overrule and pairs.get(ours[their_role], other) != other)
        )
        if their_role and ((is_free and our_role is None) or (overrule and our_role)):
            if our_role and ours.get(our_role) == node:
                del ours[our_role]
            ours[their_role] = node
        elif our_role and their_role is None and other >= 0 and (overrule or our_role not in theirs):
            theirs[our_role] = other


def _side(figure: Figure, humanoid: Humanoid, roles: Roles, *, may_swap: bool) -> Side | None:
    if not all(role in roles for role in NEEDED) or HIPS not in (body := Body(figure, humanoid, roles)).roles:
        return None
    stance = stance_of(body)
    if not abs(length(stance.axes[:, 2]) - 1) < 1e-6:  # Its joints coincide.
        return None
    if not (may_swap and faces_backwards(body, stance)):
        return Side(body, stance, False)
    swapped = {Role(role.part, _OTHER_SIDE[role.side], role.place): node for role, node in roles.items()}
    body = Body(figure, humanoid, swapped)
    return Side(body, stance_of(body), True)


def _parts(ours: Side, theirs: Side) -> Pairs:
    our_roles, their_roles = ours.body.roles, theirs.body.roles
    pairs = {node: their_roles[role] for role, node in our_roles.items() if role in their_roles}
    if len(ours.body.spine) == len(theirs.body.spine):
        pairs |= zip(ours.body.spine, theirs.body.spine, strict=True)
    pairs |= {node: max(mix, key=mix.__getitem__) for node, mix in spine_mixes(ours, theirs).items()}
    if ours.body.neck and theirs.body.neck:
        last = len(theirs.body.neck) - 1
        pairs |= {node: theirs.body.neck[min(at, last)] for at, node in enumerate(ours.body.neck)}
    return pairs


def spine_mixes(ours: Side, theirs: Side) -> dict[int, dict[int, float]]:
    """For each joint below the chest, the share that each of the donor's has in its stretch of the back.

    Empty where the two spines have as many joints.
    """
    our_spine, their_spine = ours.body.spine, theirs.body.spine
    if len(our_spine) == len(their_spine) or not (our_spine and their_spine):
        return {}
    back = [theirs.body.roles[HIPS], *their_spine]
    bounds = np.maximum.accumulate(np.concatenate([[0], _shares(theirs, their_spine), [np.inf]]))
    mixes = {}
    for node, (start, end) in zip(our_spine, pairwise(_shares(ours, our_spine).tolist()), strict=False):
        overlaps = np.diff(bounds.clip(start, max(end, start + 1e-6)))
        mixes[node] = {back[at]: overlaps[at] / overlaps.sum() for at in np.flatnonzero(overlaps).tolist()}
    return mixes


def _shares(side: Side, spine: list[int]) -> Floats:
    places = side.stance.worlds[:, :, 3]
    seat, shoulders = places[side.body.thighs].mean(axis=0), places[side.body.upper_arms].mean(axis=0)
    shares: Floats = np.nan_to_num(length(places[spine] - seat) / length(shoulders - seat), posinf=0).round(6)
    return shares
