"""Clips between two rigs of one shape, which may differ in bone axes, units, names, place and up axis.

Each key is then only written in other axes. Key times, steps and tangents stay, and nothing is sampled.
"""

from typing import NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats, Ints, run_indices
from ...formats.edit import select_tracks
from ...formats.model import Clips, Interpolation, TrackPath
from ...formats.replacing import replace
from ...runtime.transforms import determinants, multiply
from ..vectors import cross, dot, normalized
from .figure import Figure
from .pairing import Pairs
from .rotations import (
    frame,
    inverted,
    inverted_affine,
    length,
    placed,
    product,
    quaternion_product,
    quaternions_of,
    rotation_of,
    scale_of,
    swing,
    transposed,
    turned,
)
from .tracks import Keys, clips_of

_SAME_PLACE = 1e-3  # As a share of the rig's span.
_SAME_SHAPE = 1e-2  # The stretch along any axis.
_NOISE = 2e-6  # What float32 leaves of an identity, after a chain of products.
_IN_A_LINE = 1e-2
_EVEN_SCALE = 1e-3
_UNCHANGED = np.eye(4)[:3]


class Twins(NamedTuple):
    placement: Floats  # (3, 4): from the donor's world to the character's.
    nodes: Ints  # The character's.
    partners: Ints  # The donor's.
    # For each pair, the character's local matrix is `before` × the donor's × `after`.
    before: Floats  # (pairs, 3, 4)
    after: Floats


def fit_placement(theirs: Floats, ours: Floats) -> Floats:
    """The turn, scale and shift that take three far-apart points of the first (n, 3) set to those of the second."""
    first = int(length(theirs - theirs[0]).argmax())
    their_spokes, our_spokes = theirs - theirs[first], ours - ours[first]
    second = int(length(their_spokes).argmax())
    their_line, our_line = their_spokes[second], our_spokes[second]
    asides = length(cross(their_spokes, normalized(their_line)))
    third = int(asides.argmax())
    turn = swing(their_line, our_line)
    if asides[third] > _IN_A_LINE * length(their_line):
        turn = product(frame(our_line, our_spokes[third]), transposed(frame(their_line, their_spokes[third])))
    linear = turn * (length(our_line) / length(their_line) if their_line.any() else 1)
    return np.column_stack([linear, ours[first] - turned(linear, theirs[first])])


def find_twins(ours: Figure, theirs: Figure, pairs: Pairs) -> Twins | None:
    """None unless the paired joints have one shape in some pose, and hang from each other alike."""
    carries = theirs.tree.at_or_above(np.flatnonzero(theirs.is_joint | theirs.is_moved))
    pairs = {node: other for node, other in pairs.items() if carries[other]}
    # A node above the skeleton is where an exporter puts its units and its up axis.
    inner = theirs.tree.at_or_below(np.flatnonzero(theirs.is_moved))
    pairs = {node: other for node, other in pairs.items() if inner[other]} or pairs
    nodes, partners = np.array(list(pairs), np.int64), np.array(list(pairs.values()), np.int64)
    if not pairs or len(set(pairs.values())) < len(pairs) or not _hang_alike(ours, theirs, nodes, partners):
        return None
    for our_pose, their_pose in _poses(ours, theirs):
        our_places, their_places = our_pose[nodes, :, 3], their_pose[partners, :, 3]
        placement = _tidied(fit_placement(their_places, our_places))
        span = length(our_places - our_places[0]).max()
        if not length(placed(placement, their_places) - our_places).max() <= _SAME_PLACE * span:
            continue
        our_parents = np.concatenate([our_pose, [_UNCHANGED]])[ours.parents[nodes]]
        their_parents = np.concatenate([their_pose, [_UNCHANGED]])[theirs.parents[partners]]
        before = _between(our_parents, multiply(placement, their_parents), span)
        after = _between(multiply(placement, their_pose[partners]), our_pose[nodes], span)
        if _keep_shapes(before) and _keep_shapes(after):
            return Twins(placement, nodes, partners, before, after)
    return None


def on_one_floor(ours: Figure, twins: Twins, up: Floats) -> Twins:
    """Without the rise from one rest pose to the other. It is in the tracks of the topmost joints alone."""
    drop = -up * dot(twins.placement[:, 3], up)
    is_top = ours.nearest_above(np.isin(np.arange(len(ours)), twins.nodes))[twins.nodes] < 0
    parents = np.concatenate([ours.rest, [_UNCHANGED]])[ours.parents[twins.nodes[is_top]]]
    before = twins.before.copy()
    before[is_top, :, 3] += turned(inverted(parents), drop)
    return twins._replace(before=before)


def _keep_shapes(matrices: Floats) -> bool:
    """Whether none mirrors or stretches. A key can only be turned, shifted and scaled evenly."""
    stretches = matrices[..., :3] / scale_of(matrices)[:, None, None] - rotation_of(matrices)
    return bool((determinants(matrices) > 0).all() and np.abs(stretches).max() <= _SAME_SHAPE)


def _hang_alike(ours: Figure, theirs: Figure, nodes: Ints, partners: Ints) -> bool:
    our_partners = np.full(len(ours) + 1, -1)
    our_partners[nodes] = partners
    their_marks = theirs.is_moved.copy()
    their_marks[partners] = True
    above = our_partners[ours.nearest_above(our_partners[:-1] >= 0)[nodes]]
    return np.array_equal(above, theirs.nearest_above(their_marks)[partners])


def _poses(ours: Figure, theirs: Figure) -> list[tuple[Floats, Floats]]:
    """Rest poses say where the rigs stand, so they come first, unless only one of them is a bind pose."""
    our_bind, their_bind = (each.bind.worlds if each.bind else each.rest for each in (ours, theirs))
    poses = [(ours.rest, theirs.rest), (our_bind, their_bind)]
    only_one = ours.bind and theirs.bind and (our_bind is ours.rest) != (their_bind is theirs.rest)
    return poses[::-1] if only_one else poses


def _between(first: Floats, second: Floats, span: Floats) -> Floats:
    """The first's inverse times the second: exactly the identity where they are the same, even if singular."""
    gaps = np.abs(first - second)
    same = (gaps[..., :3].max(axis=(1, 2)) <= _NOISE * scale_of(first)) & (gaps[..., 3].max(axis=1) <= _NOISE * span)
    return np.where(same[:, None, None], _UNCHANGED, multiply(inverted_affine(first), second))


def _tidied(placement: Floats) -> Floats:
    return _UNCHANGED if np.abs(placement - _UNCHANGED).max() <= _NOISE else placement


def copy_clips(ours: Figure, theirs: Figure, twins: Twins) -> list[Clips]:
    """Two tables with a clip for each of the donor's: its tracks, and constant ones where the rest poses differ."""
    rows = np.full(len(theirs), -1)
    rows[twins.partners] = np.arange(len(twins.partners))
    clips = theirs.model.clips
    model = select_tracks(
        theirs.model, np.flatnonzero((rows[clips.nodes] >= 0) & (clips.paths != TrackPath.WEIGHTS))
    ).model
    clips, values = model.clips, []
    for path in (TrackPath.TRANSLATION, TrackPath.ROTATION, TrackPath.SCALE):
        tracks = np.flatnonzero(clips.paths == path.value)
        counts = model.value_counts[tracks]
        is_cubic = (clips.interpolations[tracks] == Interpolation.CUBICSPLINE).repeat(counts)
        is_tangent = is_cubic & (run_indices(np.zeros_like(counts), counts) % 3 != 1)
        values.append(_rewritten(twins, path, rows[clips.nodes[tracks]].repeat(counts), clips.values(path), is_tangent))
    nodes = twins.nodes[rows[clips.nodes]].astype(np.int32)
    copied = replace(clips, nodes=nodes, translations=values[0], rotations=values[1], scales=values[2])
    return [copied, _rest_tracks(ours, theirs, twins, copied)]


def skewed_joints(theirs: Figure, twins: Twins) -> list[int]:
    """The character's joints that cannot hold their partner's stretch, since it lies askew to their axes."""
    model, clips = theirs.model, theirs.model.clips
    tracks = np.flatnonzero(clips.paths == TrackPath.SCALE)
    owners = clips.nodes[tracks].repeat(model.value_counts[tracks])
    is_uneven = np.ptp(clips.scales, axis=1) > _EVEN_SCALE * np.maximum(np.abs(clips.scales).max(axis=1), 1)
    is_askew = np.abs(rotation_of(twins.after)).max(axis=1).min(axis=1) < 1 - _EVEN_SCALE
    joints: list[int] = twins.nodes[is_askew & np.isin(twins.partners, owners[is_uneven])].tolist()
    return joints


def _rewritten(twins: Twins, path: TrackPath, rows: Ints, values: Floats, is_tangent: Bools) -> Floats:
    """float32. `rows` has the pair of each value."""
    before, after = twins.before, twins.after
    result: Floats
    if path == TrackPath.TRANSLATION:
        result = turned(before[rows], values) + before[rows, :, 3] * ~is_tangent[:, None]
    elif path == TrackPath.ROTATION:
        first, last = quaternions_of(rotation_of(before)), quaternions_of(rotation_of(after))
        result = quaternion_product(quaternion_product(first[rows], values), last[rows])
    else:  # Exact if a scale is uniform or the axes only swap places. No joint could hold any other.
        shares = transposed(rotation_of(after)) ** 2 * (scale_of(before) * scale_of(after))[:, None, None]
        result = dot(shares[rows], values[:, None, :])
    return result.astype(np.float32)


def _rest_tracks(ours: Figure, theirs: Figure, twins: Twins, copied: Clips) -> Clips:
    """What a clip leaves alone stays as the donor rests, which may not be as the character does."""
    every, no_tangent = np.arange(len(twins.nodes)), np.zeros(len(twins.nodes), np.bool_)
    groups: list[list[Keys]] = [[] for _ in range(len(copied))]
    for path, field in zip(TrackPath, ("translations", "rotations", "scales"), strict=False):
        wanted = _rewritten(twins, path, every, getattr(theirs.nodes, field)[twins.partners], no_tangent)
        rest = getattr(ours.nodes, field)[twins.nodes]
        if path == TrackPath.ROTATION:
            wanted, rest = normalized(wanted), normalized(rest) * np.where(dot(wanted, rest) < 0, -1, 1)[:, None]
        differs = length(wanted - rest) > _NOISE * np.maximum(length(rest), 1)
        for clip, group in enumerate(groups):
            tracks = copied.tracks(clip)
            chosen = differs & ~np.isin(twins.nodes, copied.nodes[tracks][copied.paths[tracks] == path.value])
            group.append(Keys(path, twins.nodes[chosen], np.zeros(1), wanted[chosen, None]))
    return clips_of(groups)
