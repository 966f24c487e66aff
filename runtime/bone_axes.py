"""Finds joints whose keys would mean another turn on a rig than in the file that they come from."""

import warnings

import numpy as np

from ..formats.arrays import Floats, Ints
from ..formats.model import Model, TrackPath
from .borrowing import joint_labels, listed_joints, match_nodes
from .errors import RestPoseWarning
from .pruned import with_rest_tracks
from .transforms import compose, is_singular

_MOST_DEGREES = 15  # Characters of one family differ by less.
_MOST_POSED_DEGREES = 60  # For what a pose alone could explain.
_SHORT = 0.05  # Of the longest bone.


def warn_of_turned_joints(rig: Model, donor: Model) -> None:
    if joints := joint_labels(rig.nodes, turned_joints(rig, donor)):
        message = (
            f"these joints have another rest orientation in the clips' file, and will be turned wrongly: "
            f"{listed_joints(joints)}. Compile the model with --add-clips to retarget the clips"
        )
        warnings.warn(RestPoseWarning(message, tuple(joints)), stacklevel=3)


def turned_joints(rig: Model, donor: Model) -> Ints:
    """The rig's nodes that the donor's clips turn, and that rest another way there.

    The nodes of many files hold a frame of a clip. So where both have inverse binds, those decide.
    """
    partners, clips = match_nodes(rig.nodes, donor.nodes), with_rest_tracks(donor).clips
    theirs = np.unique(clips.nodes[clips.paths == TrackPath.ROTATION])
    theirs = theirs[partners[theirs] >= 0]
    ours = partners[theirs]
    at_rest = _degrees(_rest_turns(rig)[ours], _rest_turns(donor)[theirs])
    as_bound = _degrees(_bind_turns(rig)[ours], _bind_turns(donor)[theirs])
    is_top = ~np.isin(donor.nodes.parents[theirs], theirs)
    posed_alike = np.isnan(as_bound) & is_top & np.isin(ours, rig.skins.joints) & np.isin(theirs, donor.skins.joints)
    differs = np.where(np.isnan(as_bound), at_rest, as_bound) > np.where(
        posed_alike, _MOST_POSED_DEGREES, _MOST_DEGREES
    )
    differs |= is_top & (at_rest > _MOST_POSED_DEGREES)

    # Rigs whose joints all have the world's axes differ only in where each bone points.
    our_bones, their_bones = rig.nodes.translations[ours], donor.nodes.translations[theirs]
    our_lengths, their_lengths = np.linalg.norm(our_bones, axis=1), np.linalg.norm(their_bones, axis=1)
    is_long = (our_lengths > _SHORT * our_lengths.max(initial=0)) & (
        their_lengths > _SHORT * their_lengths.max(initial=0)
    )
    is_slid = np.isin(theirs, clips.nodes[(clips.paths == TrackPath.TRANSLATION) & (clips.key_counts > 1)])
    points_away = (our_bones * their_bones).sum(axis=1) < np.cos(
        np.radians(_MOST_POSED_DEGREES / 2)
    ) * our_lengths * their_lengths
    return np.union1d(ours[differs], rig.nodes.parents[ours[points_away & is_long & ~is_top & ~is_slid]].clip(0))


def _rest_turns(model: Model) -> Floats:
    return compose(np.zeros(3), model.nodes.rotations, np.ones(3))[:, :, :3]


def _bind_turns(model: Model) -> Floats:
    """(nodes, 3, 3): each joint's turn on its parent in the bind pose; NaN unless some skin has both."""
    turns, skins = np.full((len(model.nodes), 3, 3), np.nan), model.skins
    for skin in range(len(skins)):
        joints, binds = skins.joints[skins.span(skin)], skins.inverse_binds[skins.span(skin), :, :3]
        sound = ~is_singular(binds)
        axes = np.full((len(model.nodes) + 1, 3, 3), np.nan)
        axes[joints[sound]] = binds[sound] / np.linalg.norm(binds[sound], axis=2, keepdims=True)
        own = axes[model.nodes.parents] @ axes[:-1].swapaxes(1, 2)
        turns = np.where(np.isnan(turns), own, turns)
    return turns


def _degrees(first: Floats, second: Floats) -> Floats:
    degrees: Floats = np.degrees(np.arccos((((first * second).sum(axis=(1, 2)) - 1) / 2).clip(-1, 1)))
    return degrees
