"""Places a humanoid: its hips travel as the donor's do, and its lowest point is as far above the floor."""

import math
from dataclasses import dataclass

import numpy as np

from ...formats.arrays import Floats
from ...formats.model import Model
from ...native.runtime.poser import Instants
from ...runtime.animator import Animator
from ..vectors import dot
from .humanoid import HIPS, LEG, SIDES
from .pairing import Side
from .points import Points, on_nodes, together
from .rotations import across, inverted, length, product, rotation_of, transposed, turned

_ON_THE_FLOOR = 0.25  # How far above zero a sole's joint may be, as a share of the seat's height over it.
_FLOOR_SAMPLES = 16  # In each clip.
_MOST_CLIPS = 32  # That are sampled.


@dataclass(frozen=True, eq=False)
class Footing:
    thighs: list[int]
    up: Floats
    origin: Floats  # The point of the floor that travel is measured from.
    contacts: Points  # What may touch the floor.

    def seat(self, worlds: Floats) -> Floats:
        """(poses, 3): the middle of the thigh joints, which unlike the hips' joint is the same place in every rig."""
        seats: Floats = (worlds[:, self.thighs[0], :, 3] + worlds[:, self.thighs[1], :, 3]) / 2 - self.origin
        return seats

    def lowest(self, worlds: Floats) -> Floats:
        """(poses,): above the floor."""
        heights = self.contacts.heights(dot(transposed(worlds), self.up))
        lowest: Floats = heights.min(axis=1) - dot(self.origin, self.up)
        return lowest

    def level(self, worlds: Floats) -> float:
        """From `sampled_worlds`: how near the floor a typical clip comes."""
        lowest = self.lowest(worlds.reshape(-1, *worlds.shape[2:])).reshape(worlds.shape[:2])
        return float(np.median(lowest.min(axis=1)))


@dataclass(frozen=True, eq=False)
class Ground:
    hips: int
    ours: Footing
    theirs: Footing
    lift: float  # The character's height above the floor for each of the donor's.

    def shift(self, our_worlds: Floats, their_worlds: Floats, turn: Floats, scale: float) -> Floats:
        """(poses, 3): how far to move the whole character."""
        travel = turned(turn, self.theirs.seat(their_worlds)) * scale - self.ours.seat(our_worlds)
        rise = self.theirs.lowest(their_worlds) * self.lift - self.ours.lowest(our_worlds)
        return across(travel, self.ours.up) + rise[:, None] * self.ours.up


def find_ground(ours: Side, theirs: Side, offsets: dict[int, Floats], scale: float) -> Ground:
    """Like is compared with like: meshes if both figures have one, and else joints, with soles under the feet."""
    our_skin, their_skin = _skin(ours), _skin(theirs)
    lift = scale
    if _is_whole(ours, our_skin) and _is_whole(theirs, their_skin):
        our_contacts, their_contacts = our_skin, their_skin
        # The legs make a leap, but the eye measures it against the whole body.
        lift = math.sqrt(scale * _height(ours, our_skin) / _height(theirs, their_skin))
    else:
        our_soles, their_soles = _soles(ours, our_skin), _soles(theirs, their_skin)
        if not theirs.stance.is_neutral:
            their_soles = _borrowed_soles(ours, theirs, our_soles, offsets, scale)
        our_contacts, their_contacts = _with_joints(ours, our_soles), _with_joints(theirs, their_soles)
    both_stand = ours.stance.is_neutral and theirs.stance.is_neutral
    our_footing, their_footing = _footing(ours, our_contacts, both_stand), _footing(theirs, their_contacts, both_stand)
    our_footing, their_footing = _on_its_clips_floor(ours, our_footing), _on_its_clips_floor(theirs, their_footing)
    return Ground(ours.body.roles[HIPS], our_footing, their_footing, lift)


def only_rest_apart(sides: tuple[Side, Side]) -> bool:
    """Whether both figures walk on the plane through their origin, though one of them rests above or below it."""
    resting = [_footing(side, _with_joints(side, _soles(side, _skin(side))), both_stand=True) for side in sides]
    walking = map(_on_its_clips_floor, sides, resting)
    return not all(map(_is_at_zero, sides, resting)) and all(map(_is_at_zero, sides, walking))


def sampled_worlds(model: Model) -> Floats:
    """(clips, instants, nodes, 3, 4), evenly from the start of each clip. Of very many clips, evenly some."""
    chosen = np.arange(0, len(model.clips), math.ceil(len(model.clips) / _MOST_CLIPS))
    durations = [model.clips.records[clip].duration for clip in chosen]
    seconds = np.outer(durations, np.arange(_FLOOR_SAMPLES) / _FLOOR_SAMPLES)
    animator, clips = Animator(model), chosen.repeat(_FLOOR_SAMPLES)
    worlds = animator.worlds(animator.locals(Instants.in_clips(clips, seconds.ravel())))[:, :, :3]
    return worlds.reshape(*seconds.shape, *worlds.shape[1:])


def _skin(side: Side) -> Points:
    """Of the body itself, and of rigid parts that stand for it. A cape, a tail or a sword may sink into the floor."""
    figure = side.body.figure
    counted = np.zeros(len(figure) + 1, np.bool_)
    body = np.array(list(side.body.holders()))
    counted[:-1] = figure.tree.at_or_above(body) & figure.tree.at_or_below(body)
    feet = [foot for each in SIDES for foot in side.body.limb(("foot",), each)]
    counted[:-1] |= figure.tree.at_or_below(np.array(feet, np.int64))
    bare = counted.copy()
    bare[figure.surface.nodes] = False
    counted[:-1] |= bare[figure.parents] & (figure.nodes.meshes >= 0)
    return figure.surface.where(counted[figure.surface.nodes])


def _height(side: Side, skin: Points) -> float:
    return float(np.ptp(dot(skin.posed(side.stance.worlds), side.stance.up)))


def _is_whole(side: Side, skin: Points) -> bool:
    """Whether the mesh reaches from the feet to above the shoulders. A file of clips may have a token triangle."""
    if not len(skin.nodes):
        return False
    heights = dot(skin.posed(side.stance.worlds), side.stance.up)
    joints = dot(side.stance.worlds[:, :, 3], side.stance.up)
    ankle = min(joints[side.body.limb(LEG[:3], each)[-1]] for each in SIDES)
    shoulder = joints[side.body.upper_arms[0]]
    return bool(heights.min() <= ankle + _ON_THE_FLOOR / 4 * abs(shoulder - ankle) < shoulder <= heights.max())


def _feet(side: Side) -> list[int]:
    return [node for each in SIDES for node in side.body.limb(("foot", "toes"), each)]


def _soles(side: Side, skin: Points) -> Points:
    """The points of the floor under the ankles and the toes, or under the ends of legs that have no feet."""
    worlds, up = side.stance.worlds, side.stance.up
    nodes = np.array(_feet(side) or [side.body.limb(("thigh", "shin"), each)[-1] for each in SIDES])
    heights = dot(worlds[nodes, :, 3], up)
    floor = heights.min()
    if _is_whole(side, skin):
        floor = dot(skin.posed(worlds), up).min()
    elif 0 < floor < _ON_THE_FLOOR * (dot(worlds[side.body.thighs[0], :, 3], up) - floor) or not _feet(side):
        floor = min(floor, 0)
    return on_nodes(nodes, turned(inverted(worlds[nodes]), (floor - heights)[:, None] * up))


def _borrowed_soles(ours: Side, theirs: Side, soles: Points, offsets: dict[int, Floats], scale: float) -> Points:
    """A donor that is caught in mid-stride does not show how thick its feet are. They are taken to be like ours."""
    nodes, places = [], []
    for role, node in ours.body.roles.items():
        if node in soles.nodes and node in offsets and (other := theirs.body.roles.get(role)) is not None:
            our_world, their_world = ours.stance.worlds[node], theirs.stance.worlds[other]
            drop = turned(our_world, soles.places[soles.nodes == node][0, 0]) / scale
            to_theirs = product(rotation_of(their_world), offsets[node], transposed(rotation_of(our_world)))
            nodes.append(other)
            places.append(turned(inverted(their_world), turned(to_theirs, drop)))
    return on_nodes(np.array(nodes, np.int64), np.reshape(places, (-1, 3)))


def _with_joints(side: Side, soles: Points) -> Points:
    return together([soles, on_nodes(np.array(list(side.body.holders())))])


def _footing(side: Side, contacts: Points, both_stand: bool) -> Footing:
    stance, thighs = side.stance, side.body.thighs
    at_zero = Footing(thighs, stance.up, np.zeros(3), contacts)
    if not (stance.is_neutral and stance.is_placed):
        return at_zero
    seat, floor = at_zero.seat(stance.worlds[None])[0], at_zero.lowest(stance.worlds[None])[0]
    beside = across(seat, stance.up)
    if not both_stand and length(beside) < _ON_THE_FLOOR * (dot(seat, stance.up) - floor):
        beside = np.zeros(3)  # The other's travel counts from its world's origin.
    return Footing(thighs, stance.up, beside + floor * stance.up, contacts)


def _seat_height(side: Side, footing: Footing) -> float:
    return float(dot(footing.seat(side.stance.worlds[None])[0], footing.up))


def _is_at_zero(side: Side, footing: Footing) -> bool:
    return bool(abs(dot(footing.origin, footing.up)) <= _ON_THE_FLOOR * abs(_seat_height(side, footing)))


def _on_its_clips_floor(side: Side, footing: Footing) -> Footing:
    """Some files rest with their hips at the origin, while their clips walk on the plane through it."""
    model, floor = side.body.figure.model, float(dot(footing.origin, footing.up))
    if _is_at_zero(side, footing) or not len(model.clips):
        return footing
    level = footing.level(sampled_worlds(model)) + floor
    if abs(level) > _ON_THE_FLOOR * _seat_height(side, footing):
        return footing
    return Footing(footing.thighs, footing.up, across(footing.origin, footing.up), footing.contacts)
