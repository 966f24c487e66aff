"""Finds added clips that play away from the model, because a rest pose is not where its file's clips are.

Travel and height count from the rest poses. Nothing in a file tells a figure that was moved by mistake from one whose
clips start elsewhere on purpose, so this only measures, and the user is warned.
"""

from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats
from ...formats.model import Clips
from ...formats.replacing import replace
from ..vectors import dot
from .figure import Figure
from .ground import find_ground, sampled_worlds
from .pairing import Pairs, Side
from .rotations import Y, across, length, turned

# As shares of the height of a humanoid's hips, or of a creature's span.
_ASIDE = 0.1
_OFF_THE_FLOOR = 0.06


class Carriage(NamedTuple):
    """The added clips, and how the donor's world was taken to the model's."""

    clips: Clips
    pairs: Pairs
    turn: Floats
    scale: float


class Stray(NamedTuple):
    """Metres from where the model's own clips play, or without any from where it rests. Zero unless it is far."""

    aside: float = 0.0
    above: float = 0.0


def stray_of_humanoid(ours: Side, theirs: Side, carriage: Carriage) -> Stray:
    figure, stance, thighs = ours.body.figure, ours.stance, ours.body.thighs
    if not (stance.is_neutral and theirs.stance.is_neutral):  # Then travel and height count from the worlds' origins.
        return Stray()
    ground = find_ground(ours, theirs, {}, carriage.scale)
    footing, rest = ground.ours, stance.worlds[None]
    size = float(dot(footing.seat(rest), stance.up)[0] - footing.lowest(rest)[0])
    added, own = _played(figure, carriage.clips, stance.worlds)
    their_starts = _starts(sampled_worlds(theirs.body.figure.model), theirs.body.thighs)
    aside = _aside(_starts(added, thighs), their_starts, _starts(own, thighs), carriage, stance.up)

    level, own_level = footing.level(added), footing.level(own)
    between_floors = dot(footing.origin, stance.up) - dot(ground.theirs.origin, ground.theirs.up) * carriage.scale
    # Clips that leave the ground may be meant to. One that is under it shows a floor that is taken too high.
    doubt = max(abs(float(between_floors)), -level, -own_level)
    above = level - own_level if min(doubt, abs(level - own_level)) > _OFF_THE_FLOOR * size else 0.0
    return Stray(aside if aside > _ASIDE * size else 0.0, above)


def stray_of_creature(ours: Figure, theirs: Figure, carriage: Carriage) -> Stray:
    """It goes by its topmost joints that move, and knows no floor."""
    moves = np.zeros(len(ours), np.bool_)
    moves[list(carriage.pairs)] = theirs.is_moved[list(carriage.pairs.values())]
    if not (tops := np.flatnonzero(moves & (ours.nearest_above(moves) < 0)).tolist()):
        return Stray()
    rest = ours.bind.worlds if ours.bind else ours.rest
    added, own = _played(ours, carriage.clips, rest)
    their_starts = _starts(sampled_worlds(theirs.model), [carriage.pairs[node] for node in tops])
    aside = _aside(_starts(added, tops), their_starts, _starts(own, tops), carriage, Y)
    span = length(np.ptp(rest[list(carriage.pairs), :, 3], axis=0))
    return Stray(aside if aside > _ASIDE * span > 0 else 0.0)


def _played(figure: Figure, clips: Clips, rest: Floats) -> tuple[Floats, Floats]:
    """As `sampled_worlds`: the added clips, and the figure's own or else its rest pose."""
    model = figure.model
    own = sampled_worlds(model) if figure.is_moved.any() else rest[None, None]
    return sampled_worlds(replace(model, clips=clips)), own


def _starts(worlds: Floats, joints: list[int]) -> Floats:
    """(clips, 3): the middle of the joints as each clip begins."""
    starts: Floats = worlds[:, 0, :, :, 3][:, joints].mean(axis=1)
    return starts


def _aside(added: Floats, theirs: Floats, own: Floats, carriage: Carriage, up: Floats) -> float:
    """How far the added clips start from the model's own, as far as the rest poses and not the clips are the cause."""
    from_own = length(across(np.median(added, axis=0) - np.median(own, axis=0), up))
    shifts = length(across(added - turned(carriage.turn, theirs) * carriage.scale, up))
    return min(float(from_own), float(np.median(shifts)))
