"""How far each clip travels, and how well its end meets its start."""

import math
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats, Ints
from ...formats.model import Model, TrackPath
from ...formats.root_motion import root_paths
from ...runtime.skinning import DrawnVertices, matrix_table, palettes_of
from ...runtime.trial_poses import Instants, Sampler

_TRUNK_SHARE = 3  # A node of the trunk carries more than one in so many of the figure's parts.
_NOISE = 1e-6  # Of the model's size.


class Motion(NamedTuple):
    """In metres. None where a pose is beyond measure."""

    travel: float | None  # Over the ground, in a straight line from the clip's start to its end.
    speed: float | None  # That, for each second of the clip.
    seam_gap: float | None  # The furthest that a vertex jumps when the clip starts again.


def clip_motions(model: Model) -> list[Motion]:
    sampler, drawn, paths = Sampler(model), DrawnVertices(model), root_paths(model)
    trunk, clips, motions = _trunk(model, sampler), model.clips, []
    for index, clip in enumerate(clips.records):
        with np.errstate(all="ignore"):
            ends = sampler.pose(Instants.in_clips(np.full(2, index), np.array([0, clip.duration])))
            worlds = ends.worlds[:, :, :3]
            points = worlds[..., 3]
            if len(model.draws):
                points = drawn.positions(matrix_table(palettes_of(model, ends.worlds), ends.worlds), ends.morph_weights)
            gap = float(np.linalg.norm(points[1] - points[0], axis=1).max(initial=0))
            tracks = clips.tracks(index)
            shifted = clips.nodes[tracks][
                (clips.paths[tracks] == TrackPath.TRANSLATION) & (clips.key_counts[tracks] > 1)
            ]
            start, end = _root_places(worlds[:, trunk[np.isin(trunk, shifted)]][..., ::2, 3], _NOISE * model.size)
        if path := paths.get(index):
            cosine, sine = math.cos(path.turns[-1]), math.sin(path.turns[-1])
            end = np.array([[cosine, sine], [-sine, cosine]]) @ end + [path.x[-1], path.z[-1]]
        travel = _measure(math.dist(start, end), model)
        speed = travel and float(f"{travel / clip.duration:.6g}")
        motions.append(Motion(travel, speed, _measure(gap, model)))
    return motions


def _trunk(model: Model, sampler: Sampler) -> Ints:
    """The nodes that may be the root joint, topmost first."""
    parts = np.ones(len(model.nodes), np.bool_)
    if len(model.draws):
        holders = model.skins.joints[np.isfinite(model.skins.influence_bounds[:, 0, 0])]
        parts = np.isin(np.arange(len(parts)), [*holders, *model.draws.nodes[model.draws.skins < 0]])
    loads = sampler.tree.subtree_sums(parts)
    order = np.lexsort((sampler.tree.depths(), -loads))
    trunk: Ints = order[loads[order] * _TRUNK_SHARE > parts.sum()]
    return trunk


def _root_places(places: Floats, noise: float) -> Floats:
    """From (2, nodes, 2): x and z at both ends, of the first node that has gone anywhere."""
    gone = np.flatnonzero(~(np.abs(places[1] - places[0]) <= noise).all(axis=1))
    return places[:, gone[0] if len(gone) else 0] if places.shape[1] else np.zeros((2, 2))


def _measure(metres: float, model: Model) -> float | None:
    if not math.isfinite(metres):
        return None
    return 0.0 if metres <= _NOISE * model.size else float(f"{metres:.6g}")
