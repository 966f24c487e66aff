"""The poses in which a simplified surface is measured, and the few that stand for them while it is made."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats, Ints
from ...formats.model import Model
from ...native.compiler.equal_rows import first_equal_rows
from ...native.runtime.player import bind_palettes
from ...native.simplify.simplify import BLOCK_POSES
from ...runtime.trial_poses import Instants, Sampler
from ..fit.instants import amid_fast_turns, without_long_gaps
from ..vectors import dot
from .bodies import Body

LEADING_BLOCKS = 4
MOST_MATRICES = 1 << 22  # Over all poses: 400 MB. Beyond that, poses are skipped evenly.
_LARGEST_ENTRY = 1e9  # A pose beyond it cannot be drawn, and its squares would not fit a float32.
_SHAPE_STEPS = 4_096  # Of the largest stretch: rigid poses that agree this closely count as one.
_MOST_CANDIDATES, _MOST_PAIRS = 1_024, 128  # Poses and pairs of joints that the leading poses are chosen by.
_STEPS = 64  # To a matrix entry. Sums of whole numbers are exact, so the choice is the same on every machine.
_LEVER = 0.05  # Of the body's size: a shift of one joint against another that counts as a turn of a radian.
_VANISHED = 1e-3


class BodyPoses(NamedTuple):
    """The most unlike come first. The matrices act on positions counted from `centre`."""

    palettes: Floats  # (poses, slots, 3, 4)
    morph_weights: Floats  # (poses, targets)
    centre: Floats  # float32 (3,)
    scale: float = 1.0  # Metres to a unit of POSITION in the largest instance, at rest or else in the first pose.


class PoseTable:
    """The rest pose, each morph at 1, the model's and the donors' clips and, unless a clip moves it, the probes."""

    def __init__(self, model: Model, donors: Sequence[Model], bodies: Sequence[Body]) -> None:
        own = Sampler(model)
        timeless = own.at_rest() + own.morph_probes()
        if not (model.clips.key_counts > 1).any():
            timeless += own.joint_probes()
        runs = [(own, timeless), *((each, _clip_instants(each)) for each in (own, *map(own.borrowing, donors)))]
        self._rows = np.unique(np.concatenate([body.matrices.reshape(-1) for body in bodies]))
        widest = max(len(self._rows), *(body.matrices.size + body.targets.size // 12 for body in bodies))
        self.stride = -(-sum(len(instants) for _, instants in runs) * widest // MOST_MATRICES)

        nodes = np.append(model.skins.joints, np.arange(len(model.nodes)))[self._rows]
        binds = np.concatenate([model.skins.inverse_binds, np.tile(np.eye(3, 4), (len(model.nodes), 1, 1))])[self._rows]
        batches = (batch for sampler, instants in runs for batch in sampler.batches(instants[:: self.stride]))
        posed = [(bind_palettes(batch.worlds, nodes, binds), batch.morph_weights) for batch in batches]
        self._matrices, self._morph_weights = (np.concatenate(column) for column in zip(*posed, strict=True))

    def __len__(self) -> int:
        return len(self._matrices)

    def at_rest(self, body: Body) -> tuple[Floats, Floats]:
        """The matrices and the morph weights of the body's first instance."""
        return self._matrices[0, self._rows.searchsorted(body.matrices[0])], self._morph_weights[0, body.targets[0]]

    def of(self, body: Body) -> BodyPoses:
        """Each instance in each pose is a pose of the body."""
        count = len(self) * len(body.matrices)
        palettes = self._matrices[:, self._rows.searchsorted(body.matrices)].reshape(count, -1, 3, 4)
        morph_weights = self._morph_weights[:, body.targets].reshape(count, -1)
        # Near the origin, float32 serves as well for a model that lies or walks far from it.
        centre = (body.positions.min(axis=0) + body.positions.max(axis=0)) / 2
        palettes[..., 3] += dot(palettes[..., :3], centre.astype(np.float64))
        palettes[..., 3] -= palettes[:, :1, :, 3].copy()
        sound = (np.abs(palettes) < _LARGEST_ENTRY).all(axis=(1, 2, 3)) & (np.abs(morph_weights) < _LARGEST_ENTRY).all(
            1
        )
        sound[0] = True
        poses = BodyPoses(palettes[sound].astype(np.float32), morph_weights[sound].astype(np.float32), centre)
        order = _unlike_first(body, poses, _distinct(poses))
        at_rest_or_first = np.concatenate([poses.palettes[: len(body.matrices)], poses.palettes[order[:1]]])
        scale = np.sort(_stretches(at_rest_or_first), axis=1)[:, palettes.shape[1] // 2].max()
        return BodyPoses(poses.palettes[order], poses.morph_weights[order], centre, float(scale))


def _clip_instants(sampler: Sampler) -> Instants:
    if not len(sampler.model.clips.nodes):
        return sampler.at_rest()[:0]
    return without_long_gaps(sampler.keys()) + amid_fast_turns(sampler.model)


def _stretches(palettes: Floats) -> Floats:
    """The longest axis of each matrix."""
    axes = palettes[..., :3].swapaxes(-1, -2).astype(np.float64)
    longest: Floats = np.sqrt(dot(axes, axes).max(axis=-1))
    return longest


def _distinct(poses: BodyPoses) -> Ints:
    """One matrix changes distances only by how it stretches."""
    shapes = poses.palettes
    if shapes.shape[1] == 1:
        axes = shapes[:, 0, :, :3].swapaxes(1, 2).astype(np.float64)
        products = dot(axes[:, :, None], axes[:, None])
        shapes = np.rint(products * (_SHAPE_STEPS / (products.max() or 1))) + 0
    firsts = first_equal_rows([shapes, poses.morph_weights] if poses.morph_weights.size else [shapes])
    return np.flatnonzero(firsts == np.arange(len(firsts)))


def _unlike_first(body: Body, poses: BodyPoses, distinct: Ints) -> Ints:
    """Starts with the rest pose, unless the body has vanished in it. Each next one is furthest from those before."""
    if len(distinct) == 1:
        return distinct
    sizes = _stretches(poses.palettes[distinct]).max(axis=1)
    first = 0 if sizes[0] > _VANISHED * sizes.max() else int(sizes.argmax())
    stride = -(-len(distinct) // _MOST_CANDIDATES)
    candidates = np.append(distinct[first], distinct[::stride])
    features = _features(body, poses, candidates, sizes[first] or 1.0)
    squares, gaps, chosen = (features * features).sum(axis=1), np.full(len(candidates), np.inf), [0]
    while len(chosen) < LEADING_BLOCKS * BLOCK_POSES:
        gaps = np.minimum(gaps, squares + squares[chosen[-1]] - 2 * np.einsum("pf,f", features, features[chosen[-1]]))
        if not gaps.any():
            break
        chosen.append(int(gaps.argmax()))
    return np.append(candidates[chosen], np.setdiff1d(distinct, candidates[chosen]))


def _features(body: Body, poses: BodyPoses, chosen: Ints, scale: float) -> Floats:
    """Whole numbers for how each joint lies to those with which it shares a triangle, and for the morph weights."""
    count = poses.palettes.shape[1]
    points = body.point_of[body.corners]
    strongest = np.take_along_axis(body.slots, body.weights.argmax(axis=1)[:, None], axis=1)[points, 0]
    codes = strongest.min(axis=1).astype(np.int64) * count + strongest.max(axis=1)
    pairs, triangles, uses = np.unique(codes, return_index=True, return_counts=True)
    most_used = np.lexsort((-uses, pairs // count == pairs % count))[:_MOST_PAIRS]
    ones, others = (poses.palettes[chosen][:, each] / np.float64(scale) for each in np.divmod(pairs[most_used], count))

    places = np.column_stack([body.positions[points[triangles[most_used], 0]] - poses.centre, np.ones(len(most_used))])
    extent = float(np.ptp(body.positions, axis=0).max()) or 1.0
    shifts = dot(others - ones, places[:, None]) / (_LEVER * extent)
    relative = _whole(ones[..., :3]).swapaxes(2, 3) @ _whole(
        np.concatenate([others[..., :3], shifts[..., None]], axis=3)
    )
    return np.hstack([np.rint(relative / _STEPS).reshape(len(chosen), -1), _whole(2 * poses.morph_weights[chosen])])


def _whole(values: Floats) -> Floats:
    whole: Floats = np.rint(np.clip(values, -8, 8).astype(np.float64) * _STEPS)
    return whole
