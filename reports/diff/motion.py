"""How far the posed surface moved between two versions of a model."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any, Literal

import msgspec
import numpy as np
from scipy.sparse import csr_array

from ...formats.arrays import Floats
from ...formats.model import Model
from ...runtime.skinning import DrawnVertices, matrix_table, palettes_of
from ..skeleton import node_labels, skeleton_of
from .paired_poses import REST, Posed, PosePair, clip_pairs, probe_pairs, rest_pair

Method = Literal["vertices", "surface", "nodes"]

_POINTS_AT_ONCE = 100_000  # Vertices × poses.
_TELLING_POSES = 6  # Besides the rest pose, for pairing two surfaces.
_ON_ANOTHER_VERTEX = 0.02  # Of the distance that a vertex seems to have gone.
_DECIMALS = 9  # Of a metre. Distances are rounded, so that arithmetic alone never trips a limit of zero.


class Motion(msgspec.Struct):
    """Distances in metres; infinite if only one version has a surface, or a finite pose."""

    distance: float
    pose: str  # Where the distance is reached.
    method: Method
    rest: float
    probes: float
    clips: dict[str, float]  # For the clips that both versions have.


class _Surface:
    def __init__(self, model: Model) -> None:
        self.model = model
        # Exporters reorder nodes freely, and names put the same parts side by side again.
        names = np.unique(np.array([name or "" for name in model.nodes.names], object), return_inverse=True)[1]
        self.drawn = DrawnVertices(model, np.argsort(names[model.draws.nodes], kind="stable"))
        self.triangles = self.drawn.triangles(np.zeros(len(model.draws), bool))
        # Without morphs, posing is linear in the matrices' columns: one sparse product, many times faster per pose.
        drawn = self.drawn
        places = np.column_stack([model.geometry.positions[drawn.vertices], np.ones(len(drawn.vertices))])
        factors = (drawn.weights[:, :, None] * places[:, None]).ravel()
        columns = (4 * drawn.matrices[:, :, None] + np.arange(4)).ravel()
        shape = len(places), 4 * (len(model.skins.joints) + len(model.nodes))
        self._linear = csr_array((factors, columns, np.arange(len(places) + 1) * 4 * drawn.weights.shape[1]), shape)
        self._linear.eliminate_zeros()

    def points(self, posed: Posed) -> Floats:
        """(vertices, poses, 3)"""
        table = matrix_table(palettes_of(self.model, posed.worlds), posed.worlds)
        if posed.morph_weights.any():
            return np.ascontiguousarray(self.drawn.positions(table, posed.morph_weights).transpose(1, 0, 2))
        flat: Floats = self._linear @ table.transpose(1, 3, 0, 2).reshape(-1, 3 * len(table))
        return flat.reshape(-1, len(table), 3)


def measure_motion(old: Model, new: Model, clips: Sequence[tuple[str, int, int]], changed: set[str]) -> Motion:
    """`clips` pairs the shared clips as (label, old index, new index), and `changed` labels those whose keys differ."""
    same = _same_at_rest(old, new)
    motion = Motion(0, REST, "vertices" if len(old.draws) else "nodes", 0, 0, {label: 0 for label, _, _ in clips})
    clips = [clip for clip in clips if not same or clip[0] in changed]
    if same and not clips:
        return motion
    if bool(len(old.draws)) != bool(len(new.draws)):
        return Motion(math.inf, REST, "surface", math.inf, 0, {})
    with np.errstate(over="ignore", invalid="ignore"):
        motion.method, distances = _ruler(old, new) if len(old.draws) else ("nodes", _node_ruler(old, new))
        for pair in chain([rest_pair(old, new)], clip_pairs(old, new, clips), () if same else probe_pairs(old, new)):
            gaps = np.round(np.nan_to_num(distances(pair), nan=math.inf, posinf=math.inf), _DECIMALS)
            worst, place = float(gaps.max()), pair.label(int(gaps.argmax()))
            if pair.clip is not None:
                motion.clips[pair.clip] = max(motion.clips[pair.clip], worst)
            elif place == REST:
                motion.rest = worst
            else:
                motion.probes = max(motion.probes, worst)
            if worst > motion.distance:
                motion.distance, motion.pose = worst, place
    return motion


def _same_at_rest(old: Model, new: Model) -> bool:
    def arrays(m: Model) -> Iterable[Any]:
        yield from (m.nodes.parents, m.nodes.translations, m.nodes.rotations, m.nodes.scales, m.nodes.morph_weights)
        yield from (m.draws.nodes, m.draws.primitives, m.draws.skins, m.skins.joints, m.skins.inverse_binds)
        g = m.geometry
        yield from (g.primitives.vertex_counts, g.triangles, g.positions, g.joints, g.weights, g.morph_positions)

    return node_labels(old) == node_labels(new) and all(map(np.array_equal, arrays(old), arrays(new)))


def _node_ruler(old: Model, new: Model) -> Callable[[PosePair], Floats]:
    a, b = skeleton_of(old).nodes, skeleton_of(new).nodes
    before, after = np.array([(a[name], b[name]) for name in a if name in b], np.intp).reshape(-1, 2).T

    def distances(pair: PosePair) -> Floats:
        gaps: Floats = np.linalg.norm(pair.old.worlds[:, before, :3, 3] - pair.new.worlds[:, after, :3, 3], axis=2)
        return gaps.max(axis=1) if len(before) else np.full(len(gaps), math.inf if a or b else 0)

    return distances


def _ruler(old: Model, new: Model) -> tuple[Method, Callable[[PosePair], Floats]]:
    """A function from a pair of batches to the largest distance in each of their poses."""
    a, b = _Surface(old), _Surface(new)
    alike = np.array_equal(a.triangles, b.triangles) and _same_numbering(a, b)
    gaps = _vertex_gaps if alike else _surface_gaps(a, b)
    step = max(1, _POINTS_AT_ONCE // max(len(a.drawn.vertices), len(b.drawn.vertices)))

    def distances(pair: PosePair) -> Floats:
        parts = [slice(start, start + step) for start in range(0, len(pair.old.worlds), step)]
        squares = [gaps(a.points(pair.old.take(part)), b.points(pair.new.take(part))) for part in parts]
        roots: Floats = np.sqrt(np.concatenate(squares))
        return roots

    return "vertices" if alike else "surface", distances


def _same_numbering(a: _Surface, b: _Surface) -> bool:
    """Equal triangles say little where faces share no vertices, since any order of the faces gives the same indices.

    Vertices have been numbered anew, and not moved, if most of those that went furthest lie on other old vertices.
    """
    rest = rest_pair(a.model, b.model)
    before, after = a.points(rest.old)[:, 0], b.points(rest.new)[:, 0]
    gaps = np.linalg.norm(after - before, axis=1)
    furthest = gaps > gaps.max() / 2
    if not furthest.any():
        return True
    from scipy.spatial import KDTree

    return bool(np.median(KDTree(before).query(after[furthest])[0] / gaps[furthest]) > _ON_ANOTHER_VERTEX)


def _vertex_gaps(p: Floats, q: Floats) -> Floats:
    moves = p - q
    squares: Floats = np.einsum("vpx,vpx->vp", moves, moves).max(axis=0)
    return squares


def _surface_gaps(a: _Surface, b: _Surface) -> Callable[[Floats, Floats], Floats]:
    from .surface_match import SurfaceMatch

    before, after = _telling_poses(a, b)
    forward, backward = SurfaceMatch(before, after, b.triangles), SurfaceMatch(after, before, a.triangles)

    def gaps(p: Floats, q: Floats) -> Floats:
        larger: Floats = np.maximum(forward.largest_squares(p, q), backward.largest_squares(q, p))
        return larger

    return gaps


def _telling_poses(a: _Surface, b: _Surface) -> tuple[Floats, Floats]:
    """The rest pose, then mixtures of all probes, in which any two parts that can move apart have done so."""
    rest = rest_pair(a.model, b.model)
    random = np.random.default_rng(0)
    poses = [s.points(posed).repeat(1 + _TELLING_POSES, axis=1) for s, posed in ((a, rest.old), (b, rest.new))]
    for pair in probe_pairs(a.model, b.model, animated=True):
        shares = random.uniform(-0.5, 0.5, (_TELLING_POSES, len(pair.old.worlds)))
        shifts = random.normal(0, a.model.size / 20, (*shares.shape, 3))
        for surface, still, probes, points in zip((a, b), rest[1:3], pair[1:3], poses, strict=True):
            points[:, 1:] += surface.points(_mixed(still, probes, shares, shifts)) - points[:, :1]
    return np.nan_to_num(poses[0]), np.nan_to_num(poses[1])


def _mixed(rest: Posed, probes: Posed, shares: Floats, shifts: Floats) -> Posed:
    turns = probes.worlds - rest.worlds
    worlds = rest.worlds + np.tensordot(shares, turns, 1)
    # A turn leaves a vertex on the pivot where it is, so what turns is shifted too.
    turned = np.abs(turns).max(axis=(2, 3)) > 1e-6 * np.abs(rest.worlds[..., :3, :3]).max(axis=(2, 3))
    worlds[:, :, :3, 3] += turned.T @ shifts
    return Posed(worlds, rest.morph_weights + shares @ (probes.morph_weights - rest.morph_weights))
