"""The skins of a model while they grow: by taking in other skins, and rigid parts as further joints.

A part's node becomes a joint that moves it alone, so it follows that node as before, whatever clip or code moves it.
"""

from collections.abc import Sequence

import msgspec
import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.limits import MAX_MAGNITUDE
from ...formats.model import Interpolation, Model, Skins, TrackPath
from ...native.runtime.tree import Tree
from ...runtime.borrowing import borrow_clips
from ...runtime.transforms import determinants, multiply, rest_worlds
from ..vectors import cross, dot

_LEAST_VOLUME = 1e-4  # Of a matrix, over its longest axis cubed: a flatter one has no inverse worth storing.
_MOST_MISFIT = 1e-6  # Of the model's size: the rounding of two skins' inverse binds.
_CORNERS = np.indices((2, 2, 2)).reshape(3, 8).T
_MOST_GROWTH = 4  # A part is stored at its rest size, and its rounding grows with it.
_MOST_UNEVEN = 1.01  # Engines turn skinned normals by the matrix itself, which is wrong if it stretches unevenly.


def inverted(matrix: Floats) -> Floats:
    """Of one (3, 4) matrix."""
    linear = matrix[:, :3].astype(np.float64)
    rows = cross(linear[[1, 2, 0]], linear[[2, 0, 1]]).T / determinants(linear)
    return np.column_stack([rows, -dot(rows, matrix[:, 3])])


def _is_firm(matrix: Floats) -> bool:
    axes = matrix[:, :3].T.astype(np.float64)
    longest = np.sqrt(dot(axes, axes).max())
    return bool(
        abs(determinants(axes)) > _LEAST_VOLUME * longest * longest * longest and np.abs(matrix).max() <= MAX_MAGNITUDE
    )


class Palettes:
    def __init__(self, model: Model, donors: Sequence[Model]) -> None:
        """Needs the rest data. `donors` are the files of --clips."""
        skins = model.skins
        self._model, self._worlds = model, rest_worlds(model.nodes)
        spans = list(map(skins.span, range(len(skins))))
        # For each skin, in order, the inverse bind of each of its nodes.
        self.binds = [dict(zip(skins.joints[span].tolist(), skins.inverse_binds[span], strict=True)) for span in spans]
        weighted = np.isfinite(skins.influence_bounds[:, 0, 0])
        self._weighted = [set(skins.joints[span][weighted[span]].tolist()) for span in spans]
        upright = determinants(multiply(self._worlds[skins.joints], skins.inverse_binds)) > 0
        self._upright = [bool(upright[span][weighted[span]].all()) for span in spans]
        self._records = list(skins.records)
        self.heirs = list(range(len(skins)))  # The skin that has taken in each one.
        self.frames: dict[int, Floats] = {}  # From a skin's positions to its heir's, where they differ.

        tree = Tree(model.nodes.parents)
        marks = [_scale_marks(each) for each in (model, *(borrow_clips(model, donor) for donor in donors))]
        turning, swelling = np.logical_or.reduce(marks)
        self._turning, self._swellings = tree.path_sums(turning) > 0, tree.path_sums(swelling)

    def has_room(self, skin: int, more: int) -> bool:
        """Counts the skins that were taken in too, since a draw that is not merged keeps its own."""
        profile, total = self._model.profile, sum(map(len, self.binds))
        return len(self.binds[skin]) + more <= profile.skin_joints and total + more <= profile.model_joints

    def take_in(self, heir: int, skin: int) -> bool:
        """If the two share a joint, fit in one palette, and their inverse binds differ by no more than a frame."""
        ours, theirs = self.binds[heir], self.binds[skin]
        new = [node for node in theirs if node not in ours]
        if len(new) == len(theirs) or not self.has_room(heir, len(new)):
            return False
        if (
            not (self._upright[heir] and self._upright[skin])
            or self._records[heir].extras != self._records[skin].extras
        ):
            return False
        shared = sorted(self._weighted[skin] & ours.keys())
        if not all(np.array_equal(ours[node], theirs[node]) for node in shared):
            # Exporters fold a mesh's own transform, or the scale of its integer positions, into its inverse binds.
            frame = multiply(inverted(ours[shared[0]]), theirs[shared[0]].astype(np.float64))
            if not _is_firm(frame) or self._misfit(heir, skin, frame, shared) > _MOST_MISFIT * self._model.size:
                return False
            theirs = {node: multiply(theirs[node], inverted(frame)).astype(np.float32) + 0 for node in new}
            if not all(map(_is_firm, theirs.values())):
                return False
            self.frames[skin] = frame
        if new and self._records[heir].skeleton != self._records[skin].skeleton:
            self._records[heir] = msgspec.structs.replace(self._records[heir], skeleton=None)
        ours |= {node: theirs[node] for node in new}
        self._weighted[heir] |= self._weighted[skin]
        self.heirs[skin] = heir
        return True

    def _misfit(self, heir: int, skin: int, frame: Floats, nodes: list[int]) -> float:
        """Metres: how far the frame and the heir's inverse binds would put a skin's vertices off, at rest."""
        places = {node: place for place, node in enumerate(self.binds[skin])}
        boxes = self._model.skins.influence_bounds[self._model.skins.span(skin)][[places[node] for node in nodes]]
        corners = boxes[:, _CORNERS, np.arange(3)][:, :, None]  # (nodes, 8, 1, 3)
        ours, theirs = (
            multiply(self._worlds[nodes], np.array([self.binds[each][node] for node in nodes])) for each in (heir, skin)
        )
        gaps = (multiply(ours, frame) - theirs)[:, None]
        moves = dot(gaps[..., :3], corners) + gaps[..., 3]
        return float(np.sqrt(dot(moves, moves).max()))

    def places_in_heir(self, skin: int) -> Ints:
        """For each joint that the skin had at first."""
        places = {node: place for place, node in enumerate(self.binds[self.heirs[skin]])}
        return np.array([places[node] for node in self._model.skins.joints[self._model.skins.span(skin)].tolist()])

    def above(self, node: int) -> list[int]:
        """The skins with a joint at or above a node, less those that were taken in."""
        line = set(self._line(node))
        return [skin for skin, heir in enumerate(self.heirs) if skin == heir and not line.isdisjoint(self.binds[skin])]

    def bind_for(self, skin: int, node: int) -> Floats | None:
        """The inverse bind with which a node's mesh can join a skin, or None if its scale forbids that.

        It puts the part where the skin's other vertices have the joint that carries it.
        """
        binds, world = self.binds[skin], self._worlds[node]
        if not self._upright[skin] or self._turning[node] or not _is_firm(world):
            return None
        carrier = next((joint for joint in self._line(node) if joint in self._weighted[skin]), None)
        if self._swellings[node] > (0 if carrier is None else self._swellings[carrier]):
            return None
        if (bind := binds.get(node)) is None:
            joint = min(self._weighted[skin]) if carrier is None else carrier
            bind = multiply(inverted(world), multiply(self._worlds[joint], binds[joint])).astype(np.float32) + 0
        return bind if _is_firm(bind) and determinants(multiply(world, bind)) > 0 else None

    def add(self, skin: int, node: int, bind: Floats) -> None:
        if node not in self.binds[skin]:
            self.binds[skin][node] = bind
            record = self._records[skin]
            self._records[skin] = msgspec.structs.replace(record, added_joints=record.added_joints + 1)

    def skins(self) -> Skins:
        """Without influence bounds."""
        sized = zip(self._records, self.binds, strict=True)
        records = [msgspec.structs.replace(record, joint_count=len(binds)) for record, binds in sized]
        joints = np.array([node for binds in self.binds for node in binds], np.int32)
        matrices = np.array([bind for binds in self.binds for bind in binds.values()], np.float32).reshape(-1, 3, 4)
        return Skins(records, joints, matrices, np.zeros((len(joints), 2, 3), np.float32))

    def _line(self, node: int) -> list[int]:
        """A node, then its ancestors."""
        line = [node]
        while (parent := int(self._model.nodes.parents[line[-1]])) >= 0:
            line.append(parent)
        return line


def _scale_marks(model: Model) -> tuple[Bools, Bools]:
    """The nodes that a clip turns inside out, or flattens where the profile forbids it; and those that it swells."""
    clips, rest = model.clips, model.nodes.scales
    tracks = np.flatnonzero(clips.paths == TrackPath.SCALE.value)
    counts = model.value_counts[tracks]
    cubic = (clips.interpolations[tracks] == Interpolation.CUBICSPLINE.value).repeat(counts)
    is_key = ~cubic | (cubic.cumsum() % 3 == 2)  # Between its two tangents.
    owners = clips.nodes[tracks].repeat(counts)[is_key]
    ratios = clips.scales[is_key] / np.where(rest == 0, 1, rest)[owners]
    least, most = ratios.min(axis=1), ratios.max(axis=1)
    turning, swelling = np.zeros((2, len(rest)), np.bool_)
    turning[owners[least < 0 if model.profile.any_orientation else least <= 0]] = True
    swelling[owners[(most > _MOST_GROWTH) | (most > _MOST_UNEVEN * least)]] = True
    return turning, swelling
