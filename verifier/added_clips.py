"""Holds retargeted clips against the files that they came from.

No second retargeter could agree with the first to the last digit. So the exact retargeted keys are taken as a claim:
here they are posed by the reference and compared with the donor, limb by limb and in their travel. They then join the
reference's clips, and the artifact is held to them as to any others.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..formats.arrays import Floats, Ints
from ..formats.findings import Finding, error
from ..formats.model import Interpolation, Model, TrackPath
from .compare.trials import named, sample_times
from .reference.clips import Clip, Tracks
from .reference.donor import Donor
from .reference.hierarchy import Hierarchy
from .reference.labels import Label
from .reference.source import Source
from .reference.vectors import lengths, unit

MOST_DEGREES = 10
_MOST_TURN_DEGREES = 80  # Between the rigs' rest poses, under the claimed turn. One of them may crouch.
_SHORTEST = 1e-2  # A bone below this share of the longest has no direction to speak of.
_EVEN = 0.02  # As a share of the leg.
# Travel may be off by a share of itself, since legs can rest stretched, plus a share of a leg.
_TRAVEL_SLACK, _LEG_SLACK = 0.2, 0.1
_BATCH_SLOTS = 100_000
_HINT = "Look at the clip with `rigc render --sheet --bones`, and correct the pairs in joint_map."
# Only names that mean one thing in every scheme. Each is the start of a limb.
_PARTS = {
    "upper arm": "upperarm",
    "forearm": "forearm|lowerarm",
    "thigh": "thigh|upleg|upperleg",
    "shin": "shin|calf|lowerleg",
}


class Claim(NamedTuple):
    """What the compiler makes of one donor."""

    model: Model  # The character, with those clips alone.
    turn: Floats  # (3, 3): from the donor's world to the character's.
    limbs: Sequence[tuple[int, int, int, int]]  # The joints at each end of a bone: the character's, then the donor's.
    legs: Sequence[tuple[int, int, int, int]]  # Likewise a thigh and its shin, twice. Empty unless both are humanoids.
    up: Floats  # In the character's world.


def with_added_clips(
    source: Source, donors: Sequence[Donor], claims: Sequence[Claim], joint_map: Mapping[str, str]
) -> tuple[Source, list[Finding], float]:
    """The reference with the claimed clips after its own; their faults; and the worst limb's error in degrees."""
    clips, labels, findings, worst = list(source.clips), list(source.labels["animations"]), [], 0.0
    for donor, claim in zip(donors, claims, strict=True):
        added = [_as_reference(claim.model, at, len(clips) + at) for at in range(len(claim.model.clips))]
        clips += added
        labels += [Label(record.name, record.extras) for record in claim.model.clips.records]
        if len(added) != len(donor.clips) or not all(map(_is_made_from, added, donor.clips)):
            message = f"the clips added from {donor.name} do not have the number, names and durations of its own"
            findings.append(error("VERIFY_STRUCTURE", "/animations", message, "Compile again."))
            continue
        findings += _wrong_partners(source.hierarchy, donor, claim, joint_map)
        findings += _wrong_turn(source.hierarchy, donor, claim)
        for ours, theirs in zip(added, donor.clips, strict=True):
            findings += _wrong_travel(source.hierarchy, ours, donor, theirs, claim)
            degrees, seconds, limb = _worst_limb(source.hierarchy, ours, donor.hierarchy, theirs, claim)
            worst = max(worst, degrees)
            if degrees > MOST_DEGREES:
                joint = named("joint", limb, source.hierarchy.names[limb])
                message = (
                    f"in {named('clip', ours.index, ours.name)} at {seconds:.4g} s, {joint} points {degrees:.1f}° "
                    f"away from its partner in {donor.name}; {MOST_DEGREES}° is allowed"
                )
                findings.append(error("VERIFY_LIMB", f"/animations/{ours.index}", message, _HINT, name=ours.name or ""))
    return replace(source, clips=clips, labels=source.labels | {"animations": labels}), findings, worst


def _is_made_from(ours: Clip, theirs: Clip) -> bool:
    """A name that is taken gets a number. Channels that drive nothing may count towards a duration or not."""
    is_named = re.fullmatch(rf"{re.escape(theirs.name or '')}(\.\d+)?", ours.name or "")
    least = theirs.key_times.max(initial=0)
    return bool(is_named) and least * (1 - 1e-6) <= ours.duration <= theirs.duration * (1 + 1e-6)


def _as_reference(model: Model, clip: int, index: int) -> Clip:
    table, groups = model.clips, dict[tuple[int, int, int, int], list[int]]()
    for track in range(*table.track_offsets[clip : clip + 2]):
        key = table.paths[track], table.interpolations[track], table.timelines[track], model.value_counts[track]
        groups.setdefault(key, []).append(track)
    tracks = []
    for (path, interpolation, timeline, rows), members in groups.items():
        times = table.times[slice(*table.timeline_offsets[timeline : timeline + 2])].astype(np.float64)
        shape = (len(times), 3, -1) if interpolation == Interpolation.CUBICSPLINE else (len(times), -1)
        values = [table.values(path)[first : first + rows].reshape(shape) for first in model.value_offsets[members]]
        kinds = TrackPath(path).name.lower(), Interpolation(interpolation).name
        tracks.append(Tracks(*kinds, table.nodes[members], times, np.stack(values, axis=-2).astype(np.float64)))
    return Clip(index, table.records[clip].name, tuple(tracks), table.records[clip].duration)


def _places(hierarchy: Hierarchy, clip: Clip | None, seconds: Floats) -> Floats:
    parts = hierarchy.rest_parts(1) if clip is None else hierarchy.clip_parts(clip, seconds)
    return hierarchy.worlds(parts, 1)[..., :3, 3]


def _batches(times: Floats, nodes: int) -> list[Floats]:
    return np.array_split(times, min(len(times) * nodes // _BATCH_SLOTS + 1, len(times)))


def _degrees(first: Floats, second: Floats) -> Floats:
    degrees: Floats = np.degrees(np.arctan2(lengths(np.cross(first, second)), (first * second).sum(axis=-1)))
    return degrees


def _worst_limb(rig: Hierarchy, ours: Clip, donor: Hierarchy, theirs: Clip, claim: Claim) -> tuple[float, float, int]:
    """Its error in degrees, the time, and its first joint."""
    worst = (0.0, 0.0, -1)
    if not claim.limbs:
        return worst
    starts, ends, their_starts, their_ends = np.transpose(claim.limbs)
    times = sample_times(np.append(theirs.key_times, ours.key_times), 1)
    for seconds in _batches(times, max(len(rig), len(donor))):
        our_places, their_places = _places(rig, ours, seconds), _places(donor, theirs, seconds)
        our_bones = our_places[:, ends] - our_places[:, starts]
        their_bones = (their_places[:, their_ends] - their_places[:, their_starts]) @ claim.turn.T
        sizes = lengths(their_bones)
        errors = np.where(sizes > _SHORTEST * sizes.max(initial=0), _degrees(our_bones, their_bones), 0)
        if errors.size:
            pose, limb = np.unravel_index(errors.argmax(), errors.shape)
            worst = max(worst, (float(errors[pose, limb]), float(seconds[pose]), int(starts[limb])))
    return worst


def _wrong_travel(rig: Hierarchy, ours: Clip, donor: Donor, theirs: Clip, claim: Claim) -> Iterator[Finding]:
    """Over the ground from the clip's start, at the donor's keys."""
    if not claim.legs:
        return
    joints, times = np.array(claim.legs), np.union1d(0, theirs.key_times)
    our_leg, our_path = _stride(rig, ours, times, joints[:, :2])
    their_leg, their_path = _stride(donor.hierarchy, theirs, times, joints[:, 2:])
    if not our_leg > 0 < their_leg:
        return
    wanted = their_path @ claim.turn.T * (our_leg / their_leg)
    gaps, reaches = (lengths(each - np.outer(each @ claim.up, claim.up)) for each in (our_path - wanted, wanted))
    excesses = gaps - _TRAVEL_SLACK * reaches - _LEG_SLACK * our_leg
    if excesses[at := excesses.argmax()] > 0:
        message = (
            f"in {named('clip', ours.index, ours.name)} at {times[at]:.4g} s, the hips are {gaps[at] / our_leg:.2g} "
            f"leg lengths from where their travel in {donor.name} leads"
        )
        yield error("VERIFY_TRAVEL", f"/animations/{ours.index}", message, _HINT, name=ours.name or "")


def _stride(hierarchy: Hierarchy, clip: Clip, times: Floats, bones: Ints) -> tuple[float, Floats]:
    """A leg's length at rest, and the (times, 3) way that the middle of the thighs has come."""
    ends, thighs = _places(hierarchy, None, np.zeros(1))[0][bones], bones[::2, 0]
    seats = np.concatenate([_places(hierarchy, clip, each)[:, thighs] for each in _batches(times, len(hierarchy))])
    return float(lengths(ends[:, 1] - ends[:, 0]).sum()) / 2, (seats - seats[0]).mean(axis=1)


def _part(name: str | None) -> tuple[str, str] | None:
    """The part of the body, and "l" or "r"."""
    plain = re.sub(r"^.*[:|]|^mixamorig\d*|^def-|[\W_]", "", (name or "").lower())
    for part, words in _PARTS.items():
        if found := re.fullmatch(f"(left|right|l|r)(?:{words})|(?:{words})(left|right|l|r)", plain):
            return part, (found[1] or found[2])[0]
    return None


def _wrong_partners(rig: Hierarchy, donor: Donor, claim: Claim, joint_map: Mapping[str, str]) -> Iterator[Finding]:
    """A rig may have all its sides named the other way round, but not some."""
    mapped = set(map(_part, joint_map))
    pairs = [
        (start, _part(rig.names[start]), other, _part(donor.hierarchy.names[other]))
        for start, _, other, _ in claim.limbs
    ]
    known = [
        (start, ours, other, theirs) for start, ours, other, theirs in pairs if ours and theirs and ours not in mapped
    ]
    crossed = sum(ours[1] != theirs[1] for _, ours, _, theirs in known) > len(known) / 2
    for start, ours, other, theirs in known:
        if ours[0] != theirs[0] or (ours[1] != theirs[1]) != crossed:
            message = f"{rig.names[start]!r} follows {donor.hierarchy.names[other]!r} of {donor.name}, another limb"
            yield error("VERIFY_LIMB", f"/nodes/{start}", message, _HINT, name=rig.names[start] or "")


def _wrong_turn(rig: Hierarchy, donor: Donor, claim: Claim) -> Iterator[Finding]:
    """Where both rigs rest with their legs side by side, those tell how one world is turned against the other."""
    is_rotation = np.allclose(claim.turn @ claim.turn.T, np.eye(3), atol=1e-4) and np.linalg.det(claim.turn) > 0
    degrees = 0.0
    thighs = [
        limb
        for limb in claim.limbs
        if "thigh" in (*(_part(rig.names[limb[0]]) or ()), *(_part(donor.hierarchy.names[limb[2]]) or ()))
    ]
    if len(thighs) == 2:
        joints = np.array(thighs)
        ours, theirs = _leg_axes(rig, joints[:, :2]), _leg_axes(donor.hierarchy, joints[:, 2:])
        if ours is not None and theirs is not None:
            degrees = float(_degrees(ours, theirs @ claim.turn.T).max())
    if not is_rotation or degrees > _MOST_TURN_DEGREES:
        message = f"the clips of {donor.name} are turned or mirrored against the way that the character stands"
        yield error("VERIFY_LIMB", "/animations", message, _HINT)


def _leg_axes(hierarchy: Hierarchy, thighs: Ints) -> Floats | None:
    """Across the hips and down the thighs, at rest. None unless the thighs mirror each other."""
    (first_hip, first_knee), (second_hip, second_knee) = _places(hierarchy, None, np.zeros(1))[0][thighs]
    across, first, second = unit(first_hip - second_hip), first_knee - first_hip, second_knee - second_hip
    mirrored = second - 2 * (second @ across) * across
    return np.array([across, unit(first + second)]) if lengths(first - mirrored) < _EVEN * lengths(first) else None
