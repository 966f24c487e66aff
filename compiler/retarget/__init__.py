"""--add-clips: the clips of other files, retargeted to this character. docs/retargeting.md gives the rules."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from ...formats.arrays import Floats
from ...formats.edit import select_tracks
from ...formats.findings import Finding
from ...formats.limits import MAX_MAGNITUDE
from ...formats.model import Clips, TrackPath
from ...formats.records import Clip
from ...formats.replacing import replace
from ..draft import Draft
from ..errors import Refusal
from . import findings as say
from .figure import Figure
from .following import follow_clips
from .ground import only_rest_apart
from .humanoid import HIPS
from .pairing import Pairs, pair_joints
from .placing import Carriage, stray_of_creature, stray_of_humanoid
from .plan import Limb, paired_legs, plan_creature, plan_humanoid
from .rotations import Y, rotation_of, scale_of
from .tracks import overlaid
from .twins import copy_clips, find_twins, on_one_floor, skewed_joints

_LEAST_SHARE = 0.5  # Of the joints of either rig, that must have a partner unless both are humanoids.


class Retargeted(NamedTuple):
    """The clips of one donor, and what is claimed of them."""

    clips: Clips  # They move the character's nodes.
    turn: Floats  # (3, 3): from the donor's world to the character's.
    limbs: list[Limb]  # These point as the donor's do.
    legs: Sequence[Limb] = ()  # A humanoid's thigh and shin, twice. It travels by their length against the donor's.
    up: Floats = Y  # In the character's world.


def retarget_all(
    draft: Draft, donors: Sequence[Draft], joint_map: Mapping[str, str], findings: list[Finding]
) -> list[Retargeted]:
    """One for each donor. No two clips get one name."""
    ours, results = Figure(draft), []
    taken = {clip.name for clip in draft.model.clips.records}
    new_names, faults_by_donor = [], []
    for number, donor in enumerate(donors):
        title = f"file {number + 1} of --add-clips"
        result, faults = _retarget(ours, Figure(donor), joint_map, title, findings)
        faults_by_donor.append(faults)
        records = [_under_a_free_name(clip, taken) for clip in result.clips.records]
        new_names += [new.name or "" for old, new in zip(result.clips.records, records, strict=True) if new != old]
        results.append(result._replace(clips=replace(result.clips, records=records)))
    # One map serves every file, so an entry is at fault only if none can use it.
    if unused := [text for key, text in faults_by_donor[0].items() if all(key in each for each in faults_by_donor)]:
        findings.append(say.map_faults(unused))
    if new_names:
        findings.append(say.renamed(new_names))
    return results


def _retarget(
    ours: Figure, theirs: Figure, joint_map: Mapping[str, str], title: str, findings: list[Finding]
) -> tuple[Retargeted, dict[str, str]]:
    """With the entries of the map that name no joint."""
    pairing = pair_joints(ours, theirs, joint_map)
    if not len(theirs.model.clips):
        findings.append(say.no_clips(title))
        return Retargeted(theirs.model.clips, np.eye(3), []), pairing.map_faults
    if not pairing.sides and not _are_enough(ours, theirs, pairing.by_name):
        findings += [say.map_faults(list(pairing.map_faults.values()))] if pairing.map_faults else []
        raise say.too_few_matches(title, ours, theirs, pairing.by_name)

    sides = pairing.sides
    blended: list[int] = []
    for pairs in (pairing.by_name, pairing.by_part):
        if twins := find_twins(ours, theirs, pairs):
            if sides and twins.placement[:, 3].any() and only_rest_apart(sides):
                twins = on_one_floor(ours, twins, sides[0].stance.up)
            tables, turn = copy_clips(ours, theirs, twins), rotation_of(twins.placement)
            scale = float(scale_of(twins.placement))
            limbs = _bones(ours, dict(zip(twins.nodes.tolist(), twins.partners.tolist(), strict=True)))
            if skewed := skewed_joints(theirs, twins):
                findings.append(say.scale_evened(title, [ours.label(node) for node in skewed]))
            break
    else:
        plan = plan_humanoid(pairs, *sides, pairing.mapped) if sides else plan_creature(pairs, ours, theirs)
        blended = [other for mix in plan.mixes.values() for other, _ in mix]
        tables, turn, scale, limbs = [follow_clips(ours, theirs, plan)], plan.turn, plan.scale, plan.limbs
        findings += say.doubts(title, pairing)
    findings += say.added(title, ours, theirs, pairs, blended, is_exact=twins is not None)

    morphs = _morph_tracks(ours, theirs, pairing.by_name, title, findings)
    clips = overlaid(ours.model, theirs.model.clips.records, [*tables, morphs])
    if not all((np.abs(clips.values(path)) <= MAX_MAGNITUDE).all() for path in TrackPath):
        message = f"the clips of {title} would have keys that are not finite, or beyond {MAX_MAGNITUDE:g}"
        raise Refusal("NUMERIC_BUDGET", "", message, "Check that no joint of either file is scaled to nothing at rest.")

    result, carriage = Retargeted(clips, turn, limbs), Carriage(clips, pairs, turn, scale)
    if sides and sides[0].body.roles[HIPS] in pairs:
        findings += say.displaced(title, stray_of_humanoid(*sides, carriage))
        result = result._replace(legs=paired_legs(pairs, *sides), up=sides[0].stance.up)
    else:
        findings += say.displaced(title, stray_of_creature(ours, theirs, carriage))
    return result, pairing.map_faults


def _are_enough(ours: Figure, theirs: Figure, pairs: Pairs) -> bool:
    """Of the joints that the clips move, or of the character's."""
    if not theirs.is_moved.any():  # Its clips hold the rest pose, or only morph.
        return bool(pairs) or bool((theirs.model.clips.paths == TrackPath.WEIGHTS).all())
    followed = np.count_nonzero(theirs.is_moved[list(set(pairs.values()))])
    moved, joints = np.count_nonzero(theirs.is_moved), np.count_nonzero(ours.is_joint)
    return bool(followed >= _LEAST_SHARE * moved or followed >= max(_LEAST_SHARE * joints, 1))


def _bones(figure: Figure, pairs: Pairs) -> list[Limb]:
    ends = [(int(figure.parents[node]), node) for node in pairs]
    return [Limb(start, end, pairs[start], pairs[end]) for start, end in ends if start in pairs]


def _morph_tracks(ours: Figure, theirs: Figure, pairs: Pairs, title: str, findings: list[Finding]) -> Clips:
    """Those whose node has a partner with as many morph targets, under the same names if both name them."""
    partners, clips = np.full(len(theirs), -1, np.int32), theirs.model.clips
    partners[list(pairs.values())] = list(pairs)
    fits = np.append(ours.model.target_counts, 0)[partners] == theirs.model.target_counts
    for other in np.flatnonzero(fits & (theirs.model.target_counts > 0)).tolist():
        our_names, their_names = ours.target_names(int(partners[other])), theirs.target_names(other)
        fits[other] = our_names == their_names or not (our_names and their_names)
    is_morph = clips.paths == TrackPath.WEIGHTS
    if (lost := np.unique(clips.nodes[is_morph & ~fits[clips.nodes]])).size:
        findings.append(say.morphs_left_out(title, [theirs.label(node) for node in lost.tolist()]))
    kept = select_tracks(theirs.model, np.flatnonzero(is_morph & fits[clips.nodes])).model.clips
    return replace(kept, nodes=partners[kept.nodes])


def _under_a_free_name(clip: Clip, taken: set[str | None]) -> Clip:
    """Adds the name to `taken`."""
    name, number = clip.name, 1
    while name and name in taken:
        number += 1
        name = f"{clip.name}.{number}"
    taken.add(name)
    return msgspec.structs.replace(clip, name=name)
