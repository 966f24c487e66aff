"""Says what each point of one version is compared with: the same point of the other, or places on its surface."""

from typing import Literal

import numpy as np

from ...formats.arrays import Floats
from ...native.spatial.nearest_places import Places, nearest_places
from ...native.spatial.nearest_points import nearest_points
from ...runtime.trial_poses import PoseBatch, Sampler
from .paired_poses import PairedPoses, PosePair
from .surfaces import Surface

_TELLING_POSES = 6  # Besides the rest pose, for pairing two surfaces.
_SHIFT = 1 / 8  # Of the model's size: how far a telling pose shifts each node from its parent, along each axis.
_ON_ANOTHER_VERTEX = 0.02  # Of the distance that a vertex seems to have gone.
_MOST_LOOKED_UP = 4_096  # Vertices, to tell what most of them do.


def match_surfaces(old: Surface, new: Surface, rest: PosePair) -> tuple[Literal["vertices", "surface"], Places]:
    """The places are numbered as a `SurfaceRuler` takes them."""
    count = len(old.vertices)
    if np.array_equal(old.triangles, new.triangles) and _same_numbering(old, new, rest):
        corners = np.broadcast_to(np.arange(count, 2 * count, dtype=np.uint32)[:, None, None], (count, 2, 3))
        return "vertices", Places(corners, np.broadcast_to([1.0, 0.0, 0.0], corners.shape))
    before, after = _telling_poses(old, new)
    forward, backward = nearest_places(before, after, new.triangles), nearest_places(after, before, old.triangles)
    corners = np.concatenate([forward.corners + count, backward.corners])
    return "surface", Places(corners, np.concatenate([forward.shares, backward.shares]))


def _same_numbering(old: Surface, new: Surface, rest: PosePair) -> bool:
    """Equal triangles say little where faces share no vertices, since any order of the faces gives the same indices.

    Vertices have been numbered anew, and not moved, if most of those that went furthest lie on other old vertices.
    """
    before = old.points(rest.old.worlds, rest.old.morph_weights)[:, 0]
    after = new.points(rest.new.worlds, rest.new.morph_weights)[:, 0]
    gaps = np.linalg.norm(after - before, axis=1)
    furthest = np.flatnonzero(gaps > gaps.max() / 2)
    if not len(furthest):
        return True
    furthest = furthest[:: 1 + len(furthest) // _MOST_LOOKED_UP]
    nearest = np.linalg.norm(after[furthest] - before[nearest_points(after[furthest], before)], axis=1)
    return bool((nearest > _ON_ANOTHER_VERTEX * gaps[furthest]).mean() >= 0.5)


def _telling_poses(old: Surface, new: Surface) -> tuple[Floats, Floats]:
    """The rest pose, then mixtures of all probes, in which any two parts that can move apart have done so."""
    poses, random = PairedPoses(old.model, new.model, animated=True), np.random.default_rng(0)
    rest = poses.rest()
    # A turn leaves a vertex on the pivot where it is, so what turns is shifted too.
    shifts = random.normal(0, old.model.size * _SHIFT, (len(poses.old.probed), _TELLING_POSES, 3))
    before, after = _Mixture(poses.old, rest.old, shifts), _Mixture(poses.new, rest.new, shifts)
    for pair in poses.probes():
        shares = random.uniform(-0.5, 0.5, (_TELLING_POSES, len(pair.old)))
        before.add(pair.old, shares)
        after.add(pair.new, shares)
    return before.points(old), after.points(new)


class _Mixture:
    """The rest pose, then the telling poses of one version."""

    def __init__(self, sampler: Sampler, rest: PoseBatch, shifts: Floats) -> None:
        self._worlds = rest.worlds.repeat(1 + _TELLING_POSES, axis=0)
        self._morph_weights = rest.morph_weights.repeat(1 + _TELLING_POSES, axis=0)
        by_node = np.zeros((len(sampler.model.nodes), _TELLING_POSES * 3))
        by_node[sampler.probed] = shifts.reshape(-1, _TELLING_POSES * 3)
        inherited = sampler.tree.path_sums(by_node).reshape(-1, _TELLING_POSES, 3)
        self._worlds[1:, :, :3, 3] += inherited.transpose(1, 0, 2)

    def add(self, probes: PoseBatch, shares: Floats) -> None:
        """Add (telling poses, probes) shares of how the probes differ from the rest pose."""
        for mixed, values in ((self._worlds, probes.worlds), (self._morph_weights, probes.morph_weights)):
            mixed[1:] += np.tensordot(shares, values, 1) - np.multiply.outer(shares.sum(axis=1), mixed[0])

    def points(self, surface: Surface) -> Floats:
        return np.nan_to_num(surface.points(self._worlds, self._morph_weights), copy=False)
