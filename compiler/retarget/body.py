"""A humanoid's joints in anatomical order, whatever their order in the hierarchy."""

from itertools import pairwise

import numpy as np

from ...formats.arrays import Floats
from ..vectors import dot
from .figure import Figure
from .humanoid import ARM, CHEST, FINGERS, HEAD, HIPS, LEG, SIDES, Humanoid, Role, Roles
from .rotations import length

NEEDED = tuple(Role(part, side) for part in ("thigh", "upper arm") for side in SIDES)
_NEAR_THE_HIPS = 0.5  # Of the way from the thighs to the shoulders.


class Body:
    """Needs the roles in NEEDED."""

    def __init__(self, figure: Figure, humanoid: Humanoid, roles: Roles) -> None:
        self.figure, self._humanoid = figure, humanoid
        self.roles = dict(roles)
        self.thighs = [roles[Role("thigh", side)] for side in SIDES]
        self.upper_arms = [roles[Role("upper arm", side)] for side in SIDES]
        self._pose = figure.bind.worlds if figure.bind else figure.rest
        self.roles.pop(HIPS, None)
        if (hips := self._find_hips(roles.get(HIPS))) is not None:
            self.roles[HIPS] = hips
        # Between the hips and the head. The spine ends with the chest.
        self.spine, self.neck = self._find_trunk()
        if self.spine:
            self.roles[CHEST] = self.spine[-1]

    def node(self, part: str, side: str = "", place: int = 0) -> int | None:
        return self.roles.get(Role(part, side, place))

    def limb(self, parts: tuple[str, ...], side: str) -> list[int]:
        return [node for part in parts if (node := self.node(part, side)) is not None]

    def finger(self, finger: str, side: str) -> list[int]:
        return [node for place in range(3) if (node := self.node(finger, side, place)) is not None]

    def holders(self) -> dict[int, int]:
        """For each joint of the body, the one that it hangs from in a human; -1 for the hips. Holders come first."""
        hips = self.roles[HIPS]
        trunk = [hips, *self.spine, *self.neck, *self.limb(("head",), "")]
        chains = [[-1, *trunk]]
        for side in SIDES:
            arm = [self.roles.get(CHEST, hips), *self.limb(ARM, side)]
            chains += [arm, [hips, *self.limb(LEG, side)], [trunk[-1], *self.limb(("eye",), side)]]
            chains += [[arm[-1], *self.finger(finger, side)] for finger in FINGERS]
        holders: dict[int, int] = {}
        for chain in chains:
            for holder, node in pairwise(chain):
                holders.setdefault(node, holder)
        return holders

    def _middle(self, nodes: list[int]) -> Floats:
        middle: Floats = (self._pose[nodes[0], :, 3] + self._pose[nodes[1], :, 3]) / 2
        return middle

    def _shared_path(self, nodes: list[int]) -> list[int]:
        paths = zip(*map(self.figure.path_to, nodes), strict=False)
        return [steps[0] for steps in paths if len(set(steps)) == 1]

    def _find_hips(self, named: int | None) -> int | None:
        """The joint that carries both the legs and the trunk, unless that is a root on the ground."""
        seat = self._middle(self.thighs)
        reach = _NEAR_THE_HIPS * length(self._middle(self.upper_arms) - seat)
        own = [] if named is None else [named]
        fork = self._shared_path([*self.thighs, *self.upper_arms[:1], *own])[-1:]
        near = [node for node in fork if length(self._pose[node, :, 3] - seat) <= reach]
        spine = self._humanoid.bearers("spine")
        if fork and near and spine and not own and spine[0] not in self._shared_path(self.upper_arms):
            near = []  # A fork among control bones, beside a spine that deforms.
        return next(iter([*near, *own, *spine[:1], *fork]), None)

    def _find_trunk(self) -> tuple[list[int], list[int]]:
        humanoid, hips = self._humanoid, self.roles.get(HIPS, -1)
        fork = self._shared_path(self.upper_arms)
        tops = [*fork[-1:], *humanoid.bearers("spine")[-1:], *humanoid.bearers("neck")[-1:], *self.limb(("head",), "")]
        paths = [self.figure.path_to(top) for top in tops]
        # Where the trunk does not hang from the hips, it is what they do not share.
        trunks = [[node for node in path if node not in self.figure.path_to(hips)] for path in paths]
        trunk = [node for node in (trunks[-1] if trunks else []) if node != self.roles.get(HEAD)]
        trunk = [node for node in trunk if self.figure.is_joint[node] or humanoid.kinds[node]]
        spine = [node for node in trunk if node in fork] or self._below_the_shoulders(trunk)
        spine = [node for node in spine if humanoid.kinds[node] != "neck"]
        neck = trunk[trunk.index(spine[-1]) + 1 :] if spine else trunk
        if HEAD not in self.roles and len(neck) > 1:
            self.roles[HEAD] = neck.pop()
        return spine, neck

    def _below_the_shoulders(self, trunk: list[int]) -> list[int]:
        shoulders = self._middle(self.upper_arms)
        heights = dot(self._pose[trunk, :, 3] - shoulders, shoulders - self._middle(self.thighs))
        return [trunk[at] for at in np.flatnonzero(heights < 0).tolist()]
