"""How each joint of a character follows a donor of another shape."""

from collections.abc import Container
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats, Ints
from ..vectors import dot
from .figure import Figure
from .ground import Ground, find_ground
from .humanoid import ARM, HIPS, LEG, SIDES
from .pairing import Pairs, Side, spine_mixes
from .rotations import (
    IDENTITY,
    across,
    cosine_of,
    frame,
    length,
    nearest_axis,
    product,
    rotation_of,
    swing,
    transposed,
)
from .stance import Stance, bone_of
from .twins import fit_placement

_COS_30, _COS_60 = 0.86603, 0.5


class Limb(NamedTuple):
    """A bone that must point where the donor's does: the joints at both its ends, in each figure."""

    start: int
    end: int
    their_start: int
    their_end: int


@dataclass(frozen=True, eq=False)
class Plan:
    pairs: Pairs
    ours: Stance
    theirs: Stance
    turn: Floats  # From the donor's world to the character's.
    scale: float  # The character's length for each of the donor's.
    offsets: dict[int, Floats]  # A joint's world rotation is `turn` × its partner's × this.
    limbs: list[Limb]
    carriers: dict[int, int]  # Joints that must move with another, which is not their ancestor.
    roots: list[int]  # Paired joints that travel as their partners do.
    sliders: list[int]  # Paired joints that move away from their parents as their partners do.
    ground: Ground | None = None  # For humanoids.
    # Joints of the spine that follow a blend of several: each partner, and its offset times its share.
    mixes: dict[int, list[tuple[int, Floats]]] = field(default_factory=dict)


def plan_humanoid(pairs: Pairs, ours: Side, theirs: Side, mapped: Container[int]) -> Plan:
    figure, donor = ours.body.figure, theirs.body.figure
    holders, hips = ours.body.holders(), ours.body.roles[HIPS]
    pairs = {node: other for node, other in pairs.items() if node in holders or donor.is_moved[other]}
    limbs = _limbs(pairs, ours, theirs)
    our_axes, their_axes = ours.stance.bone_axes, theirs.stance.bone_axes
    offsets = {node: product(transposed(their_axes[other]), our_axes[node]) for node, other in pairs.items()}
    if not (ours.stance.is_neutral and theirs.stance.is_neutral) and _share_bone_axes(offsets, limbs):
        offsets = dict.fromkeys(offsets, IDENTITY)
        our_axes, their_axes = (np.broadcast_to(IDENTITY, each.shape) for each in (our_axes, their_axes))
    mixes = {
        node: [(other, product(transposed(their_axes[other]), our_axes[node]) * share) for other, share in mix.items()]
        for node, mix in spine_mixes(ours, theirs).items()
        if node in pairs and node not in mapped
    }

    carriers = {
        node: holder for node, holder in holders.items() if holder >= 0 and holder not in figure.path_to(node)[:-1]
    }
    carriers = {node: holder for node, holder in carriers.items() if node not in figure.path_to(holder)}
    carriers |= _loose_parts(figure, ours.stance, list(holders), pairs)
    inside = figure.tree.at_or_below(np.array([hips, *carriers]))
    others = [node for node in pairs if node not in holders]
    roots = _topmost(figure, [node for node in others if not inside[node]])
    scale = _leg_length(ours) / _leg_length(theirs)
    return Plan(
        pairs,
        ours.stance,
        theirs.stance,
        product(ours.stance.axes, transposed(theirs.stance.axes)),
        scale,
        offsets,
        limbs,
        carriers,
        roots,
        [node for node in others if node not in roots and node not in carriers],
        find_ground(ours, theirs, offsets, scale) if hips in pairs else None,
        mixes,
    )


def plan_creature(pairs: Pairs, ours: Figure, theirs: Figure) -> Plan:
    """For any other skeleton. The two worlds are taken to differ by quarter turns, if at all."""
    our_pose, their_pose = (each.bind.worlds if each.bind else each.rest for each in (ours, theirs))
    moving = theirs.tree.at_or_below(np.flatnonzero(theirs.is_moved))
    pairs = {node: other for node, other in pairs.items() if moving[other] or theirs.in_skin[other]}
    our_places, their_places = our_pose[list(pairs), :, 3], their_pose[list(pairs.values()), :, 3]
    paired = np.zeros(len(ours), np.bool_)
    paired[list(pairs)] = True
    above, limbs = ours.nearest_above(paired), []
    turn, scale = IDENTITY, 1.0
    rows = {node: at for at, node in enumerate(pairs)}
    holders = [rows.get(above[node], 0) for node in pairs]  # In a flat hierarchy, the first joint.
    our_size, their_size = (float(length(places - places[holders]).sum()) for places in (our_places, their_places))
    if our_size > 0 and their_size > 0:
        fitted = rotation_of(fit_placement(their_places, our_places))
        first = nearest_axis(fitted[:, 0])
        turn, scale = frame(first, nearest_axis(across(fitted[:, 1], first))), our_size / their_size

    our_frames, their_frames = np.tile(turn, (len(ours), 1, 1)), np.tile(IDENTITY, (len(theirs), 1, 1))
    for node in (node for node in ours.tree.order.tolist() if node in pairs):
        our_frames[node] = our_frames[above[node]] if above[node] >= 0 else turn
        ends = np.flatnonzero(paired & (above == node)).tolist()
        if len(ends) == 1 and pairs[node] in theirs.path_to(pairs[ends[0]])[:-1]:
            limbs.append(limb := Limb(node, ends[0], pairs[node], pairs[ends[0]]))
            their_bone = their_pose[limb.their_end, :, 3] - their_pose[limb.their_start, :, 3]
            bent = swing(dot(our_frames[node], their_bone), our_pose[limb.end, :, 3] - our_pose[node, :, 3])
            our_frames[node] = product(bent, our_frames[node])
    our_stance, their_stance = Stance(our_pose, turn, our_frames), Stance(their_pose, IDENTITY, their_frames)
    our_axes, their_axes = our_stance.bone_axes, their_stance.bone_axes
    offsets = {node: product(transposed(their_axes[other]), our_axes[node]) for node, other in pairs.items()}
    roots = _topmost(ours, list(pairs))
    sliders = [node for node in pairs if node not in roots and node not in {limb.end for limb in limbs}]
    carriers = _loose_parts(ours, our_stance, [node for node in pairs if node not in roots] or roots, pairs)
    return Plan(pairs, our_stance, their_stance, turn, scale, offsets, limbs, carriers, roots, sliders)


def _topmost(figure: Figure, nodes: list[int]) -> list[int]:
    marked = np.zeros(len(figure), np.bool_)
    marked[nodes] = True
    above: Ints = figure.nearest_above(marked)
    return [node for node in nodes if above[node] < 0]


def _limbs(pairs: Pairs, ours: Side, theirs: Side) -> list[Limb]:
    limbs = []
    for side in SIDES:
        for parts in (ARM[1:], LEG[:3]):
            their_bones = set(pairwise(theirs.body.limb(parts, side)))
            for start, end in pairwise(ours.body.limb(parts, side)):
                if (pairs.get(start), pairs.get(end)) in their_bones:
                    limbs.append(Limb(start, end, pairs[start], pairs[end]))
    return limbs


def paired_legs(pairs: Pairs, ours: Side, theirs: Side) -> list[Limb]:
    """The left thigh and shin, then the right; or none unless both figures have all four."""
    starts = {node for side in SIDES for node in ours.body.limb(LEG[:2], side)}
    legs = [limb for limb in _limbs(pairs, ours, theirs) if limb.start in starts]
    return legs if len(legs) == 4 else []


def _share_bone_axes(offsets: dict[int, Floats], limbs: list[Limb]) -> bool:
    """A frame of a clip tells only roughly how a joint is turned in the T pose. Rigs of one family need no more."""
    if not limbs or np.median([cosine_of(offsets[limb.start]) for limb in limbs]) < _COS_30:
        return False
    return bool(np.mean([cosine_of(offset) > _COS_60 for offset in offsets.values()]) > 0.75)


def _loose_parts(figure: Figure, stance: Stance, body: list[int], pairs: Pairs) -> dict[int, int]:
    """A joint that holds vertices but hangs from no part of the body would be left behind. The nearest carries it."""
    if not body:
        return {}
    attached = figure.tree.at_or_below(np.array(body)) | figure.tree.at_or_above(np.array(body))
    drawn = np.unique(figure.surface.nodes).tolist()
    loose = [node for node in drawn if figure.in_skin[node] and not attached[node] and node not in pairs]
    places = stance.worlds[:, :, 3]
    return {node: body[int(length(places[body] - places[node]).argmin())] for node in _topmost(figure, loose)}


def _leg_length(side: Side) -> float:
    """Of both legs, down to the ankles. Without a foot, the last bone ends at its child or with its vertices."""
    figure, worlds, total = side.body.figure, side.stance.worlds, 0.0
    for each in SIDES:
        leg = side.body.limb(LEG[:3], each)
        total += float(length(np.diff(worlds[leg, :, 3], axis=0)).sum())
        if side.body.node("foot", each) is None:
            reach = float(length(bone_of(figure, worlds, leg[-1])))
            total += reach if leg[-1] in figure.parents[figure.nodes.meshes < 0] else 2 * reach
    places = worlds[:, :, 3]
    return total or 2 * float(length(places[side.body.upper_arms[0]] - places[side.body.thighs[0]]))
