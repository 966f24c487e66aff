"""Humanoids under the names and conventions of well-known rigs, all able to make one motion.

The motion is given for the parts of the body, and each rig's keys are worked out from it with scipy. So a rig's own
clip is the right answer for a clip that is retargeted to it.
"""

import re
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from .gltf_builder import Gltf, Track
from .shapes import box

TIMES = np.linspace(0, 1, 31)
FINGERS = {"thumb": 0.04, "index": 0.03, "middle": 0.0, "little": -0.03}  # How far forward each starts.
LIMBS = [
    (f"{start}.{side}", f"{end}.{side}")
    for side in "LR"
    for start, end in (("arm", "forearm"), ("forearm", "hand"), ("thigh", "shin"), ("shin", "foot"))
]
_PARTS = "hips spine neck head crown shoulder arm forearm twist hand thigh shin foot toes tip finger"
_NAMES = {  # In that order. {S}: Left; {s}: l; {L}: L; {n}: a number from 1; {m}: the same from 0, which is left out.
    "mixamo": "Hips Spine{m} Neck Head HeadTop_End {S}Shoulder {S}Arm {S}ForeArm {S}ForeArmTwist {S}Hand {S}UpLeg "
    "{S}Leg {S}Foot {S}ToeBase {S}Toe_End {S}Hand{F}{n}",
    "unreal": "pelvis spine_0{n} neck_01 head head_end clavicle_{s} upperarm_{s} lowerarm_{s} lowerarm_twist_01_{s} "
    "hand_{s} thigh_{s} calf_{s} foot_{s} ball_{s} ball_end_{s} {f}_0{n}_{s}",
    "rigify": "DEF-spine DEF-spine.00{n} DEF-spine.008 DEF-spine.009 crown DEF-shoulder.{L} DEF-upper_arm.{L} "
    "DEF-forearm.{L} DEF-forearm.{L}.001 DEF-hand.{L} DEF-thigh.{L} DEF-shin.{L} DEF-foot.{L} DEF-toe.{L} tip.{L} "
    "DEF-f_{f}.0{n}.{L}",
    "blender": "Hips Spine{n} Neck Head Head_end Shoulder.{L} UpperArm.{L} LowerArm.{L} Twist.{L} Hand.{L} "
    "UpperLeg.{L} LowerLeg.{L} Foot.{L} Toes.{L} Toes.{L}_end {F}{n}.{L}",
}
_VRM = {"arm": "UpperArm", "forearm": "LowerArm", "thigh": "UpperLeg", "shin": "LowerLeg"}


def affine(rotation=None, translation=(0, 0, 0), scale=1.0):
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) if rotation is None else rotation.as_matrix()) * scale
    matrix[:3, 3] = translation
    return matrix


def about(axis, degrees):
    return Rotation.from_euler(axis, degrees, degrees=True)


def _trs(matrix):
    scale = np.linalg.norm(matrix[..., :3, 0], axis=-1)
    rotation = Rotation.from_matrix(matrix[..., :3, :3] / scale[..., None, None]).as_quat()
    return {"translation": matrix[..., :3, 3], "rotation": rotation, "scale": np.stack([scale] * 3, axis=-1)}


CENTIMETRES = affine(about("x", 90), scale=0.01)  # The Armature node that an FBX file gets.


@dataclass
class Human:
    scheme: str = "mixamo"  # Or "numbers", which tell nothing.
    prefix: str = ""
    spine: int = 3
    axes: str = "bone"  # Y along each bone; or "world", or "random".
    arms_down: float = 0  # Degrees: 45 for an A pose.
    legs: float = 1  # Their length, against the usual.
    armature: np.ndarray = field(default_factory=lambda: np.eye(4))  # The node above the joints.
    placement: np.ndarray = field(default_factory=lambda: np.eye(4))  # Of the whole figure, in the world.
    binds_in_armature: bool = False  # The mesh is in that node's space, and not in the world's.
    twists: bool = False
    loose: tuple = ()  # Parts that hang from the armature, and not from the part above them.
    rest_at: float | None = None  # The nodes hold this instant of the motion.
    mesh: bool = True
    skin: bool = True
    clip: str | None = "Dance"
    interpolation: str = "LINEAR"
    vrm: int | None = None  # The version whose table it has.

    def __post_init__(self):
        self.parts = self._parts()
        self.names = {part: self._name(part, at) for at, part in enumerate(self.parts)}

    def _parts(self):
        """For each: the part above it, and its place in the T pose."""
        seat = 0.08 + 0.84 * self.legs
        parts, above = {"hips": (None, (0, seat + 0.06, 0))}, "hips"
        for number, height in enumerate(np.linspace(0.16, 0.4, self.spine), 1):
            parts[f"spine{number}"], above = (above, (0, seat + height, 0)), f"spine{number}"
        parts |= {"neck": (above, (0, seat + 0.58, 0)), "head": ("neck", (0, seat + 0.68, 0.02))}
        parts["crown"] = ("head", (0, seat + 0.86, 0.02))
        for side, x in (("L", 1), ("R", -1)):
            y = seat + 0.52
            arm = {"shoulder": (0.05, y, 0), "arm": (0.17, y, 0), "forearm": (0.45, y, -0.01)}
            arm |= {"twist": (0.58, y, -0.005)} if self.twists else {}
            leg = {"thigh": (0.09, seat, 0), "shin": (0.09, seat / 2 + 0.04, 0.01), "foot": (0.09, 0.08, 0)}
            leg |= {"toes": (0.09, 0.02, 0.12), "tip": (0.09, 0.02, 0.2)}
            chains = [(above, arm | {"hand": (0.71, y, 0)}), ("hips", leg)]
            for finger, z in FINGERS.items():
                start, spread = (0.71, 0.02) if finger == "thumb" else (0.77, 0)
                chains += [
                    (f"hand.{side}", {f"{finger}{n}": (start + 0.03 * n, y, z + spread * n) for n in (1, 2, 3, 4)})
                ]
            for holder, chain in chains:
                names = [f"{part}.{side}" for part in chain]
                for name, before, place in zip(names, [holder, *names], chain.values(), strict=False):
                    parts[name] = before, np.multiply(place, (x, 1, 1))
        return parts

    def _name(self, part, index):
        if self.scheme == "numbers":
            return f"Bone.{index:03}"
        kind, number, side = re.fullmatch(r"([a-z]+)(\d?)\.?(.?)", part).groups()
        pattern = _NAMES[self.scheme].split()[_PARTS.split().index("finger" if kind in FINGERS else kind)]
        finger, side_name = kind.replace("little", "pinky"), {"L": "Left", "R": "Right"}.get(side)
        fields = {"S": side_name, "s": side.lower(), "L": side, "f": finger, "F": finger.title(), "n": number}
        return self.prefix + pattern.format(**fields, m=int(number or 1) - 1 or "")

    def _motion(self, seconds):
        """Each part's turn on the part above it, and how far the hips go. The right side lags."""
        wave = np.sin(2 * np.pi * seconds)
        turns = {"hips": about("yx", [50 * wave, 10]), "neck": about("x", 10 * wave), "head": about("y", -30 * wave)}
        turns |= {f"spine{n + 1}": about("x", 20 * wave / self.spine) for n in range(self.spine)}
        for side, sign, swing in (("L", 1, wave), ("R", -1, np.sin(2 * np.pi * seconds - 2))):
            own = {"arm": about("xzy", [20 * swing, sign * (30 * swing - 40), sign * -30 * swing])}
            own |= {"forearm": about("y", sign * -(60 + 30 * swing)), "hand": about("z", sign * 25 * swing)}
            own |= {
                "thigh": about("x", 40 * swing - 10),
                "shin": about("x", 45 - 35 * swing),
                "foot": about("x", 15 * swing),
            }
            own |= {f"index{n}": about("z", sign * -20 * (1 + swing)) for n in (1, 2, 3)}
            turns |= {f"{part}.{side}": turn for part, turn in own.items()}
        return turns, np.array([0.3 * wave, 0.05 * wave, 2 * seconds]) * self.legs

    def _frames(self, turns, shift=0):
        frames = {}
        for part, (above, place) in self.parts.items():
            offset = np.add(place, shift) if above is None else np.subtract(place, self.parts[above][1])
            frames[part] = frames.get(above, self.placement) @ affine(turns.get(part), offset)
        return np.array(list(frames.values()))

    def _bone_axes(self):
        if self.axes != "bone":
            count = len(self.parts)
            turns = Rotation.random(count, 5) if self.axes == "random" else Rotation.identity(count)
            return np.array([affine(turn) for turn in turns])
        axes = {}
        for part, (above, place) in self.parts.items():
            ends = [end for holder, end in self.parts.values() if holder == part]
            bone = np.subtract(ends[2 if part.startswith("hand") else 0], place) if ends else None
            turn = ends and Rotation.align_vectors([bone, [0, 0.01, 1]], [[0, 1, 0], [0, 0, 1]], [np.inf, 1])[0]
            axes[part] = affine(turn) if ends else axes[above]
        return np.array(list(axes.values()))

    def gltf(self):
        gltf, parts = Gltf(), list(self.parts)
        armature = self.placement @ self.armature
        axes = self._bone_axes() @ affine(scale=np.linalg.norm(self.armature[:3, 0]))
        modelled = self._frames({"arm.L": about("z", -self.arms_down), "arm.R": about("z", self.arms_down)})
        holders = [
            -1 if not above or part in self.loose else parts.index(above) for part, (above, _) in self.parts.items()
        ]

        def own(frames):
            worlds = np.concatenate([frames @ axes, [armature]])
            return np.linalg.inv(worlds[holders]) @ worlds[:-1]

        rest = _trs(own(modelled if self.rest_at is None else self._frames(*self._motion(self.rest_at))))
        top = gltf.node("Armature", **_trs(armature))
        for at, part in enumerate(parts):
            gltf.node(self.names[part], holders[at] + 1, **{path: values[at] for path, values in rest.items()})
        space = np.linalg.inv(armature) if self.binds_in_armature else np.eye(4)
        if self.skin:
            gltf.skin(range(1, len(parts) + 1), np.linalg.inv(space @ modelled @ axes).round(9))
        if self.mesh:
            gltf.node("Body", top, mesh=self._mesh(gltf, space @ modelled), skin=0)
        if self.clip:
            keys = _trs(np.array([own(self._frames(*self._motion(seconds))) for seconds in TIMES]))
            driven = [("rotation", at) for at in range(len(parts))]
            driven += [("translation", at) for at, holder in enumerate(holders) if holder < 0]
            gltf.clip(self.clip, *(self._track(at + 1, path, keys[path][:, at]) for path, at in driven))
        if self.vrm is not None:
            self._add_vrm_table(gltf)
        return gltf

    def _track(self, node, path, values):
        if path == "rotation":
            flips = np.sign((values[1:] * values[:-1]).sum(axis=1)).cumprod()
            values = values * np.append(1, flips)[:, None]
        if self.interpolation == "CUBICSPLINE":
            slopes = np.gradient(values, TIMES, axis=0)
            values = np.stack([slopes, values, slopes], axis=1)
        return Track(node, path, TIMES, values, self.interpolation)

    def _mesh(self, gltf, frames):
        """A small box about each joint. Those of the feet reach the floor."""
        cube = box()
        corners, indices, points = np.asarray(cube["positions"]), np.asarray(cube["indices"]), []
        for (part, (_, place)), frame in zip(self.parts.items(), frames, strict=True):
            size = 2 * place[1] if place[1] < 0.1 else 0.02 if re.match("|".join(FINGERS), part) else 0.09
            points.append(corners * size @ frame[:3, :3].T + frame[:3, 3])
        joints = np.arange(len(frames)).repeat(len(corners))[:, None] * [1, 0, 0, 0]
        triangles = np.concatenate([indices + at * len(corners) for at in range(len(frames))])
        weights = np.tile([1.0, 0, 0, 0], (len(joints), 1))
        return gltf.mesh(gltf.primitive(np.concatenate(points), triangles, JOINTS_0=joints, WEIGHTS_0=weights))

    def _add_vrm_table(self, gltf):
        table = {}
        for node, part in enumerate(self.parts, 1):
            kind, _, side = part.partition(".")
            if side and kind in ("shoulder", "hand", "foot", "toes", *_VRM):
                table[{"L": "left", "R": "right"}[side] + _VRM.get(kind, kind.title())] = node
            elif kind in ("hips", "neck", "head", "spine1", "spine2"):
                table[{"spine1": "spine", "spine2": "chest"}.get(kind, kind)] = node
        bones = {bone: {"node": node} for bone, node in table.items()}
        listed = [{"bone": bone, "node": node} for bone, node in table.items()]
        name = "VRMC_vrm" if self.vrm else "VRM"
        gltf.json["extensions"] = {name: {"humanoid": {"humanBones": bones if self.vrm else listed}}}
        gltf.use(name)

    def node(self, part):
        return list(self.parts).index(part) + 1
