"""How far the posed surface moved between two versions of a model."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any, Literal

import msgspec
import numpy as np

from ...formats.arrays import Floats
from ...formats.model import Model
from ..skeleton import node_labels, skeleton_of
from .paired_poses import REST, PairedPoses, PosePair
from .surface_match import match_surfaces
from .surfaces import Surface, SurfaceRuler

Method = Literal["vertices", "surface", "nodes"]
# From a pair of batches and a distance that is already known to the largest distance in each pose that may reach it.
Ruler = Callable[[PosePair, float], Floats]

_DECIMALS = 9  # Of a metre. Distances are rounded, so that arithmetic alone never trips a limit of zero.


class Motion(msgspec.Struct):
    """Distances in metres; infinite if only one version has a surface, or a finite pose."""

    distance: float
    pose: str  # Where the distance is reached.
    method: Method
    rest: float
    probes: float
    clips: dict[str, float]  # For the clips that both versions have.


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
        poses = PairedPoses(old, new)
        rest = poses.rest()
        motion.method, distances = _ruler(old, new, rest) if len(old.draws) else ("nodes", _node_ruler(old, new))
        for pair in chain([rest], poses.clips(clips), () if same else poses.probes()):
            known = motion.probes if pair.clip is None else motion.clips[pair.clip]
            gaps = np.round(np.nan_to_num(distances(pair, known), nan=math.inf, posinf=math.inf), _DECIMALS)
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


def _node_ruler(old: Model, new: Model) -> Ruler:
    a, b = skeleton_of(old).nodes, skeleton_of(new).nodes
    before, after = np.array([(a[name], b[name]) for name in a if name in b], np.intp).reshape(-1, 2).T

    def distances(pair: PosePair, _known: float) -> Floats:
        was, now = pair.old.worlds[..., :3, 3], pair.new.worlds[..., :3, 3]
        gaps: Floats = np.linalg.norm(was[:, before] - now[:, after], axis=2)
        return gaps.max(axis=1) if len(before) else np.full(len(gaps), math.inf if a or b else 0)

    return distances


def _ruler(old: Model, new: Model, rest: PosePair) -> tuple[Method, Ruler]:
    before, after = Surface(old), Surface(new)
    method, places = match_surfaces(before, after, rest)
    return method, SurfaceRuler(before, after, places).distances
