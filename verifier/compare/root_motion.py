"""Checks that an artifact's root motion is what was asked for, and takes it out of the reference too.

The poses that are compared afterwards then show whether the path and the clip together give the source.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.findings import Finding, error
from ...formats.model import Model
from ...formats.root_motion import RootPath, root_paths
from ...formats.units import format_distance
from ..reference.clips import Clip
from ..reference.posing import clip_poses, rest_pose
from ..reference.root_motion import moved_nodes, seen_nodes, undoing
from ..reference.source import Source
from ..reference.vectors import lengths, unit
from .hints import REPORT
from .trials import named, sample_times

_LEAST = 1e-3  # Travel as a share of the skeleton's extent, and turn in radians, below which a joint is no root.
_DOUBT = 3  # Within this factor of that, either answer is right.
_LEFT_TURN = 0.02  # Radians.
_BATCH = 256  # Poses.


def with_root_motion(source: Source, model: Model) -> tuple[Source, list[Finding]]:
    paths = root_paths(model)
    if len(source.clips) != len(model.clips) or not (paths or any(clip.in_place for clip in source.clips)):
        return source, []
    clips, findings = [], []
    for number, clip in enumerate(source.clips):
        if clip.in_place and clip.in_place.path is not None:  # Lent by a library, which answers for it.
            clips.append(clip)
            continue
        path = paths.get(number)
        for fault in _faults(source, clip, path):
            message = f"{named('clip', clip.index, clip.name)} {fault}"
            findings.append(error("VERIFY_ROOT_MOTION", f"/animations/{clip.index}", message, REPORT))
        clips.append(replace(clip, in_place=clip.in_place and clip.in_place._replace(path=path)))
    return replace(source, clips=clips), findings


def _faults(source: Source, clip: Clip, path: RootPath | None) -> Iterator[str]:
    if clip.in_place is None:
        yield from ["has root motion, which was not asked for"] * (path is not None)
        return
    if path is not None and path.turns.any() and not clip.in_place.turn:
        yield "has a turn in its root motion, which was not asked for"
    trunk, seconds = _trunk(source), sample_times(clip.key_times, 3)
    batches = (seconds[start : start + _BATCH] for start in range(0, len(seconds), _BATCH))
    before = np.concatenate([clip_poses(source, clip, some).worlds[:, trunk] for some in batches])
    after = before if path is None else undoing(path, seconds)[:, None] @ before

    origins = rest_pose(source).worlds[0, source.in_scene, :3, 3]
    travels, drifts = (np.ptp(worlds[:, :, [0, 2], 3], axis=0).max(axis=1) for worlds in (before, after))
    least = _LEAST * (float(lengths(np.ptp(origins, axis=0))) if len(origins) else 0)
    allowed = _DOUBT * np.maximum(least, _LEAST * travels * (least == 0))
    shifted = moved_nodes(source, clip, "translation")[trunk]
    if (root := _unheld(travels * shifted, least, drifts > allowed)) is not None:
        yield f"is not in place: {_joint(source, trunk[root])} still travels {format_distance(drifts[root])}"
    if clip.in_place.turn:
        turns, left = _turns(before) * moved_nodes(source, clip, "rotation")[trunk], _turns(after)
        if (root := _unheld(turns, _LEAST, left > _LEFT_TURN)) is not None:
            yield f"is not in place: {_joint(source, trunk[root])} still turns {np.degrees(left[root]):.3g}°"


def _joint(source: Source, node: int) -> str:
    return named("node", node, source.hierarchy.names[node])


def _trunk(source: Source) -> Ints:
    """The nodes that carry more than a third of the figure, heaviest and then topmost first."""
    hierarchy, (joints, holders) = source.hierarchy, seen_nodes(source)
    parts = joints | (holders & hierarchy.below(np.flatnonzero(joints).tolist())) if joints.any() else holders
    parts = parts if parts.any() else source.in_scene
    loads = parts.astype(np.int64)
    for level in hierarchy.levels[:0:-1]:
        np.add.at(loads, hierarchy.parents[level], loads[level])
    nodes = [node for level in hierarchy.levels for node in sorted(level.tolist()) if 3 * loads[node] > parts.sum()]
    return np.array(sorted(nodes, key=lambda node: -loads[node]), np.int64)


def _unheld(motions: Floats, least: float, still_moving: Bools) -> int | None:
    """The place of the root joint, which is the first to have moved, if it has not been brought to a stand."""
    for place in np.flatnonzero(motions > least / _DOUBT).tolist():
        if not still_moving[place]:
            return None
        if motions[place] > least * _DOUBT:
            return int(place)
    return None


def _turns(worlds: Floats) -> Floats:
    """For each node, the most radians about +Y from its first pose, over the poses in which it has not tipped over."""
    axes = np.nan_to_num(unit(worlds[..., :3, :3].swapaxes(2, 3)))
    changes = axes.swapaxes(2, 3) @ axes[0]
    sines, cosines = changes[..., 0, 2] - changes[..., 2, 0], changes[..., 0, 0] + changes[..., 2, 2]
    # The second test follows from the first, unless uneven scale has sheared the axes and left no clear heading.
    upright = (changes[..., 1, 1] > 0) & (np.hypot(sines, cosines) > 1)
    turns: Floats = (np.abs(np.arctan2(sines, cosines)) * upright).max(axis=0)
    return turns
