"""How a figure stands in the pose that retargeting starts from.

Each joint gets a frame: the world rotation that takes an upright T pose, facing +Z with its palms down, to how that
part of the body is turned here. Frames come from the joints' places alone, so bone axes do not matter.
"""

from dataclasses import dataclass

import numpy as np

from ...formats.arrays import Floats
from ..vectors import cross, dot, normalized
from .body import Body
from .figure import Figure
from .humanoid import ARM, CHEST, FINGERS, HIPS, LEG, SIDES
from .names import LEFT
from .rotations import X, Y, Z, across, frame, length, nearest_axis, product, rotation_of, swing, transposed, turned

_COS_3, _COS_25, _COS_35, _COS_60 = 0.99863, 0.90631, 0.81915, 0.5
# Between a joint and its twin's mirror image, as a share of the figure's span. A frame of an idle clip is nearly even.
_LOPSIDED_BIND, _LOPSIDED_REST = 0.06, 0.015
_TOWARDS_THE_TOES = np.array([0, -0.5, 0.866])  # From the ankle, in a typical foot.
_BACKWARDS = 0.02  # How far behind the ankle a foot must reach, as a share of the figure's span.


@dataclass(frozen=True, eq=False)
class Stance:
    worlds: Floats  # (nodes, 3, 4)
    axes: Floats  # As columns: the figure's left, up and forward in the world.
    frames: Floats  # (nodes, 3, 3)
    is_neutral: bool = True  # False if it is some frame of an animation.
    is_placed: bool = True

    @property
    def up(self) -> Floats:
        return self.axes[:, 1]

    @property
    def bone_axes(self) -> Floats:
        """(nodes, 3, 3): each joint's own axes in the T pose."""
        return product(transposed(self.frames), rotation_of(self.worlds))


def bone_of(figure: Figure, worlds: Floats, node: int) -> Floats:
    """From a joint towards its children, or else through its vertices; zero if it has neither."""
    children = np.flatnonzero((figure.parents == node) & (figure.nodes.meshes < 0))
    ends = worlds[children, :, 3]
    if not len(ends):
        own = figure.tree.at_or_below(node)[figure.surface.nodes]
        ends = figure.surface.where(own).posed(worlds)
    bone: Floats = (ends.min(axis=0) + ends.max(axis=0)) / 2 - worlds[node, :, 3] if len(ends) else np.zeros(3)
    return bone


def stance_of(body: Body) -> Stance:
    """The bind pose if there is one, since the nodes of many files hold a frame of a clip."""
    figure, bind = body.figure, body.figure.bind
    for worlds, is_placed in [*([bind] if bind else []), (figure.rest, True)]:
        posture = _Posture(body, worlds)
        axes = posture.axes()
        is_bound = bind is not None and worlds is bind.worlds
        is_even = posture.is_even(axes, _LOPSIDED_BIND if is_bound else _LOPSIDED_REST)
        if is_even and (is_bound or posture.is_upright(axes)):
            return Stance(worlds, axes, posture.frames(axes, is_neutral=True), is_placed=is_placed)
    axes = posture.guessed_axes()
    return Stance(figure.rest, axes, posture.frames(axes, is_neutral=False), is_neutral=False)


def faces_backwards(body: Body, stance: Stance) -> bool:
    """Whether the feet point away from where the sides' names say that the front is."""
    posture = _Posture(body, stance.worlds)
    feet = [foot for side in SIDES for foot in body.limb(("foot",), side)]
    reaches = [dot(bone_of(body.figure, stance.worlds, foot), stance.axes[:, 2]) for foot in feet]
    return stance.is_neutral and bool(reaches) and bool(max(reaches) < -_BACKWARDS * posture.span)


class _Posture:
    def __init__(self, body: Body, worlds: Floats) -> None:
        self.body, self.worlds, self.places = body, worlds, worlds[:, :, 3]
        self.seat, self.shoulders = self.places[body.thighs].mean(axis=0), self.places[body.upper_arms].mean(axis=0)
        self.hip_line = self.places[body.thighs[0]] - self.places[body.thighs[1]]
        self.shoulder_line = self.places[body.upper_arms[0]] - self.places[body.upper_arms[1]]
        self.legs = [body.limb(LEG[:3], side) for side in SIDES]
        self.soles = self.places[[leg[-1] for leg in self.legs]].mean(axis=0)
        self.span = float(length(self.shoulders - self.seat) + length(self.seat - self.soles))

    def axes(self) -> Floats:
        """Legs tell what is up, in an animal too."""
        rise = self.seat - self.soles if len(self.legs[0]) > 1 else self.shoulders - self.seat
        up = nearest_axis(rise) if dot(normalized(rise), nearest_axis(rise)) > _COS_25 else normalized(rise)
        left = normalized(across(self.hip_line + self.shoulder_line, up))
        return frame(across(nearest_axis(left) if dot(left, nearest_axis(left)) > _COS_3 else left, up), up)

    def guessed_axes(self) -> Floats:
        """A frame of a clip may lean or turn any way, so glTF's own axes hold unless the pose clearly denies them."""
        up = nearest_axis(self.shoulders - self.soles)
        if dot(self.seat, up) < length(self.seat - self.soles) / 2:  # It lies on the ground.
            return np.eye(3)
        left = normalized(across(self.hip_line, up))
        return frame(X if up[0] == 0 and left[0] > 0.25 else nearest_axis(left), up)

    def is_even(self, axes: Floats, slack: float) -> bool:
        """Whether each limb mirrors the other."""
        for part in (*ARM[1:], *LEG[:3]):
            if len(twins := [node for side in SIDES for node in self.body.limb((part,), side)]) == 2:
                left, right = turned(transposed(axes), self.places[twins] - self.seat)
                if not length(left - right * [-1, 1, 1]) <= slack * self.span:
                    return False
        return True

    def is_upright(self, axes: Floats) -> bool:
        bones = [self.seat - self.shoulders, *(bone for leg in self.legs for bone in np.diff(self.places[leg], axis=0))]
        stands = axes[1, 1] == 1 or dot(self.seat, axes[:, 1]) > length(self.seat - self.soles) / 2
        return bool(stands and (dot(normalized(np.array(bones)), -axes[:, 1]) > _COS_25).all())

    def frames(self, axes: Floats, *, is_neutral: bool) -> Floats:
        body = self.body
        known = {} if is_neutral else self._bent_trunk()
        hips = known.setdefault(body.roles[HIPS], axes)
        chest = known.get(body.roles.get(CHEST, -1), hips)
        for side in SIDES:
            outward = X if side == LEFT else -X
            arm = self._limb(body.limb(ARM[1:], side), chest, outward, Z, is_neutral)
            known |= arm | self._hand(side, outward, list(arm.values())[-1])
            leg = self._limb(body.limb(LEG[:3], side), hips, -Y, -Z, is_neutral)
            known |= leg
            if (foot := body.node("foot", side)) is not None:
                known[foot] = (
                    axes if is_neutral else _aimed(list(leg.values())[-1], _TOWARDS_THE_TOES, self._bone(foot))
                )

        frames, holders = np.tile(axes, (len(self.places), 1, 1)), body.holders()
        for node, holder in holders.items():
            frames[node] = known.get(node, frames[holder])
        for node in body.figure.tree.order.tolist():
            if node not in holders and (parent := body.figure.parents[node]) >= 0:
                frames[node] = frames[parent]
        return frames

    def _bone(self, node: int, end: int | None = None) -> Floats:
        return bone_of(self.body.figure, self.worlds, node) if end is None else self.places[end] - self.places[node]

    def _bent_trunk(self) -> dict[int, Floats]:
        body, frames = self.body, {}
        trunk = [body.roles[HIPS], *body.spine, *body.neck, *body.limb(("head",), "")]
        for at, (node, end) in enumerate(zip(trunk, [*trunk[1:], None], strict=True)):
            share = min(at / max(len(body.spine), 1), 1)
            left = normalized(self.hip_line) * (1 - share) + normalized(self.shoulder_line) * share
            rise = self._bone(node, end)
            if length(cross(normalized(rise), left)) > 0.1:
                frames[node] = product(frame(rise, left), transposed(frame(Y, X)))
        return frames

    def _limb(
        self, joints: list[int], above: Floats, along: Floats, bend: Floats, is_neutral: bool
    ) -> dict[int, Floats]:
        """Of the upper and the lower joint. In the T pose the limb points `along`, and it folds towards `bend`."""
        bones = [self._bone(node, end) for node, end in zip(joints[:2], [*joints[1:], None], strict=False)]
        upper = _aimed(above, along, bones[0])
        if len(joints) == 3 and abs(dot(normalized(bones[0]), normalized(bones[1]))) < _COS_35:
            hinged = product(frame(bones[0], bones[1]), transposed(frame(along, bend)))
            if not is_neutral or dot(turned(hinged, bend), turned(upper, bend)) > _COS_60:
                upper = hinged
        return dict(zip(joints, [upper, *(_aimed(upper, along, bone) for bone in bones[1:])], strict=False))

    def _hand(self, side: str, outward: Floats, forearm: Floats) -> dict[int, Floats]:
        body, frames, palm = self.body, {}, forearm
        hand = body.node("hand", side)
        knuckles = self.places[[node for finger in FINGERS[1:] for node in body.finger(finger, side)[:1]]]
        if hand is not None and len(knuckles) > 1:
            reach = knuckles.mean(axis=0) - self.places[hand]
            row = knuckles[0] - knuckles[-1]  # Towards the thumb.
            if length(cross(normalized(reach), normalized(row))) > _COS_60:
                palm = frames[hand] = product(frame(reach, row), transposed(frame(outward, Z)))
        for finger in FINGERS:
            chain, above = body.finger(finger, side), palm
            along = normalized(outward + Z) if finger == "thumb" else outward
            for node, end in zip(chain, [*chain[1:], None], strict=False):
                has_end = end is not None or node in body.figure.parents  # A fingertip's vertices are a poor guide.
                above = frames[node] = _aimed(above, along, self._bone(node, end)) if has_end else above
        return frames


def _aimed(above: Floats, along: Floats, bone: Floats) -> Floats:
    """The frame `above`, swung until its direction `along` lies on the bone."""
    return product(swing(turned(above, along), bone), above)
