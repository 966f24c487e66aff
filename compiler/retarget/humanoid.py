"""Finds which joint of a figure is which part of a human body: from a VRM's own table, or else by name."""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec
import numpy as np

from ...formats.arrays import Bools
from .figure import Figure
from .names import LEFT, RIGHT, Name, read_name
from .rotations import length

SIDES = (LEFT, RIGHT)
FINGERS = ("thumb", "index", "middle", "ring", "little")
ARM = ("shoulder", "upper arm", "forearm", "hand")
LEG = ("thigh", "shin", "foot", "toes")


class Role(NamedTuple):
    part: str  # One of ARM, LEG or FINGERS, or "hips", "chest", "head" or "eye".
    side: str = ""
    place: int = 0  # Along a finger.

    def __str__(self) -> str:
        return f"{self.side} {self.part}".strip()


Roles = dict[Role, int]  # The node of each.
HIPS, CHEST, HEAD = Role("hips"), Role("chest"), Role("head")

# What a name may end in, once its side and digits are gone. "arm" and "leg" are settled by their place in the limb.
_PAIRED = {
    "shoulder": "shoulder",
    "collar": "clavicle collar collarbone",
    "upper arm": "upperarm uparm armupper shldr shldrbend",
    "arm": "arm",
    "forearm": "forearm lowerarm lowarm armlower elbow forearmbend",
    "hand": "hand wrist",
    "palm": "palm",
    "hip": "hip",
    "thigh": "thigh upleg upperleg legupper thighbend",
    "leg": "leg",
    "shin": "shin calf lowerleg lowleg leglower knee",
    "foot": "foot ankle",
    "toes": "toe toes toebase ball",
    "eye": "eye",
    "thumb": "thumb",
    "index": "index",
    "middle": "middle mid",
    "ring": "ring",
    "little": "little pinky pinkie",
}
_CENTRAL = {
    "hips": "hips hip pelvis",
    "spine": "spine chest torso abdomen waist body",
    "neck": "neck necktwist",
    "head": "head",
}
_KINDS = {
    (table is _PAIRED, word): kind for table in (_PAIRED, _CENTRAL) for kind in table for word in table[kind].split()
}
_FILLERS = frozenset(["joint", "jnt", "bone", "bind", "def", "finger", "proximal", "intermediate", "distal"])
# First words of the controls and helpers that are named after a limb.
_HELPERS = frozenset(
    ["ik", "fk", "mch", "vis", "wgt", "ctrl", "control", "pole", "target", "tweak", "twist", "roll", "socket", "vb"]
)
_OF_ANIMALS = frozenset(["front", "back", "hind", "rear"])
_VRM_PARTS = {
    "Shoulder": "shoulder",
    "UpperArm": "upper arm",
    "LowerArm": "forearm",
    "Hand": "hand",
    "UpperLeg": "thigh",
    "LowerLeg": "shin",
    "Foot": "foot",
    "Toes": "toes",
    "Eye": "eye",
}
_IN_THE_PALM = 0.5  # A joint this near the wrist, as a share of the next one's distance, is no knuckle.


class _VrmBone(msgspec.Struct):
    node: int = -1
    bone: str = ""  # In version 0.


class _VrmHumanoid(msgspec.Struct, rename="camel"):
    human_bones: list[_VrmBone] | dict[str, _VrmBone] = []


class _Vrm(msgspec.Struct):
    humanoid: _VrmHumanoid


def kind_of(name: Name) -> str:
    """A key of _PAIRED or _CENTRAL, or "". Any words may come first, unless they mark a helper."""
    if name.side and name.words[-2:-1] == ("finger",) and name.words[-1][0] in "01234":
        return FINGERS[int(name.words[-1][0])]  # 3ds Max numbers them.
    words = [word for word in name.words if not word.isdigit() and word not in _FILLERS]
    for start in range(len(words)):
        if kind := _KINDS.get((bool(name.side), "".join(words[start:]))):
            return kind
        if words[start] in _HELPERS | _OF_ANIMALS:
            break
    return ""


def may_be_joints(figure: Figure) -> Bools:
    """A mesh is often named after a limb. It is one only where meshes are what the clips move."""
    is_rigid_part = (figure.is_moved | np.isin(np.arange(len(figure)), figure.parents)) & (len(figure.skins) == 0)
    may: Bools = figure.in_scene & (figure.in_skin | (figure.nodes.meshes < 0) | is_rigid_part)
    return may


class Humanoid:
    """`named` has the roles that names or a table give. The trunk is completed from the hierarchy: see `body.py`."""

    def __init__(self, figure: Figure) -> None:
        self._figure = figure
        self.names = [read_name(name) for name in figure.names]
        self.kinds = [kind_of(name) if may else "" for name, may in zip(self.names, may_be_joints(figure), strict=True)]
        self._depths = figure.tree.depths().tolist()
        self.named: Roles = self._from_vrm() or self._from_names()

    def bearers(self, kind: str, side: str | None = "") -> list[int]:
        """From the root down. Where a name is borne by a joint that deforms and by another node, the joint counts."""
        found = [at for at, own in enumerate(self.kinds) if own == kind and side in (None, self.names[at].side)]
        best = min(map(self._rank, found), default=None)
        return sorted((node for node in found if self._rank(node) == best), key=self._depths.__getitem__)

    def _rank(self, node: int) -> tuple[bool, ...]:
        figure = self._figure
        return not figure.in_skin[node], bool(figure.nodes.meshes[node] >= 0), self.names[node].words[:1] != ("def",)

    def _from_names(self) -> Roles:
        trunk = np.array([*self.bearers("hips"), *self.bearers("spine")], np.int64)
        heads = self.bearers("head")  # A rig may have a control of that name too.
        heads = [node for node in heads if self._figure.tree.at_or_below(trunk)[node]] or heads
        roles = {role: found[0] for role, found in ((HIPS, self.bearers("hips")), (HEAD, heads)) if found}
        for side in SIDES:
            limbs = self._arm(side) | self._leg(side) | {"eye": self.bearers("eye", side)}
            roles |= {Role(part, side): found[0] for part, found in limbs.items() if found}
            if (holder := roles.get(Role("hand", side), roles.get(Role("forearm", side)))) is not None:
                roles |= self._fingers(holder, roles.get(Role("forearm", side), holder), side)
        return roles

    def _arm(self, side: str) -> dict[str, list[int]]:
        parts = self._filled({part: self.bearers(part, side) for part in ARM[1:]}, self.bearers("arm", side))
        collars, shoulders = self.bearers("collar", side), self.bearers("shoulder", side)
        if not parts["upper arm"]:  # Some rigs name each joint after the place where it turns.
            parts["upper arm"], shoulders = shoulders, []
        palms = self.bearers("palm", side)
        parts["hand"] = sorted(parts["hand"] + (palms if len(palms) == 1 else []), key=self._depths.__getitem__)
        return parts | {"shoulder": collars or shoulders}

    def _leg(self, side: str) -> dict[str, list[int]]:
        parts = {part: self.bearers(part, side) for part in LEG}
        parts["thigh"] = parts["thigh"] or (self.bearers("hip", side) if parts["shin"] else [])
        parts = self._filled(parts, self.bearers("leg", side))
        return parts | {"toes": parts["toes"] or parts["foot"][1:]}

    def _filled(self, parts: dict[str, list[int]], plain: list[int]) -> dict[str, list[int]]:
        """Joints that are only called an arm or a leg take the free places in the limb, from the top."""
        spare = iter(plain)
        return {part: found or [node for _, node in zip([0], spare, strict=False)] for part, found in parts.items()}

    def _fingers(self, hand: int, forearm: int, side: str) -> Roles:
        """A finger belongs to the arm that it hangs from, whichever side its name gives."""
        figure, roles = self._figure, Roles()
        below = figure.tree.at_or_below(forearm)
        for finger in FINGERS:
            chain = [node for node in self.bearers(finger, None) if below[node]] or self.bearers(finger, side)
            reach = length(figure.rest[chain, :, 3] - figure.rest[hand, :, 3])
            if len(chain) > 3 and finger != "thumb" and reach[0] < _IN_THE_PALM * reach[1]:
                chain = chain[1:]
            roles |= {Role(finger, side, place): node for place, node in enumerate(chain[:3])}
        return roles

    def _from_vrm(self) -> Roles:
        table = {bone: node for bone, node in _vrm_table(self._figure.extensions).items() if node < len(self._figure)}
        wanted = {"hips": HIPS, "head": HEAD}
        for side in SIDES:
            wanted |= {side + word: Role(part, side) for word, part in _VRM_PARTS.items()}
            for finger in FINGERS:
                stem, links = side + finger.title(), ["Proximal", "Intermediate", "Distal"]
                if f"{stem}Metacarpal" in table:  # The thumb of version 1.
                    links = ["Metacarpal", "Proximal", "Distal"]
                wanted |= {stem + link: Role(finger, side, place) for place, link in enumerate(links)}
        for bone, node in table.items():
            if bone in ("spine", "chest", "upperChest", "neck"):
                self.kinds[node] = "neck" if bone == "neck" else "spine"
        return {role: table[bone] for bone, role in wanted.items() if bone in table}


def _vrm_table(extensions: Mapping[str, msgspec.Raw]) -> dict[str, int]:
    for name in ("VRMC_vrm", "VRMC_vrm_animation", "VRM"):
        try:
            bones = msgspec.json.decode(extensions.get(name, b""), type=_Vrm).humanoid.human_bones
        except msgspec.MsgspecError:
            continue  # Absent or malformed, and the names may still tell.
        pairs = bones.items() if isinstance(bones, dict) else ((bone.bone, bone) for bone in bones)
        return {bone: entry.node for bone, entry in pairs if entry.node >= 0}
    return {}
