"""What root motion is taken out of, and the poses that are left."""

import numpy as np

from ...formats.arrays import Bools, Floats
from ...formats.root_motion import RootPath
from .clips import Clip
from .source import Source

_STILL = 1e-5  # Of a track's largest value, or of 1.


def moved_nodes(source: Source, clip: Clip, *paths: str) -> Bools:
    moved = np.zeros(len(source.hierarchy), bool)
    for tracks in clip.tracks:
        if tracks.path not in paths:
            continue
        values = tracks.sample(np.append(tracks.times.clip(0, clip.duration), 0))
        changes = np.ptp(values, axis=0).max(axis=1)
        if tracks.interpolation == "CUBICSPLINE":
            crossed = (tracks.times[1:] > 0) & (tracks.times[:-1] < clip.duration)
            tangents = np.abs([tracks.values[:-1, 2][crossed], tracks.values[1:, 0][crossed]])
            changes = np.maximum(changes, tangents.max(axis=(0, 1, 3), initial=0))
        moved[tracks.nodes] |= changes > _STILL * np.abs(values).max(axis=(0, 2), initial=1)
    return moved


def seen_nodes(source: Source) -> tuple[Bools, Bools]:
    """The joints that have weight, and the nodes that draw a mesh rigidly."""
    joints, holders = np.zeros((2, len(source.hierarchy)), bool)
    for draw in source.draws or source.left_draws:
        if draw.skin is None or (influences := draw.primitive.influences) is None:
            holders[draw.node] = True
        else:
            joints[draw.skin.joints[np.flatnonzero(np.bincount(influences.joints[influences.weights > 0]))]] = True
    return joints, holders


def held_nodes(source: Source, clip: Clip) -> Bools:
    """Those that lose the path. The others stand still, and so go along with the model."""
    held = moved_nodes(source, clip, "translation", "rotation", "scale") & source.in_scene
    if clip.in_place and clip.in_place.holds_drawn:
        held |= np.any(seen_nodes(source), axis=0)
    return source.hierarchy.below(np.flatnonzero(held).tolist())


def undoing(path: RootPath, seconds: Floats) -> Floats:
    """(poses, 4, 4): the inverse of where the path has put the model."""
    x, z, turns = (np.interp(seconds, path.times, column) for column in path[1:])
    placements = np.tile(np.eye(4), (len(seconds), 1, 1))
    placements[:, 0, 0] = placements[:, 2, 2] = np.cos(turns)
    placements[:, 0, 2], placements[:, 2, 0] = np.sin(turns), -np.sin(turns)
    placements[:, 0, 3], placements[:, 2, 3] = x, z
    return np.linalg.inv(placements)
