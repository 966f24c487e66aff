"""For each clip, a box that holds every vertex at every instant.

Time is cut at every key, so that within an interval each track follows one smooth curve. The pose in the middle of
an interval is boxed, and the box is grown by a proven bound on how far any vertex travels from there. Intervals
whose grown box sticks out are cut again, which shrinks that bound.
"""

import numpy as np

from ..formats.arrays import Floats, Ints
from ..formats.model import Model
from .animator import Locals
from .bounds import FLOAT32_PADDING, around
from .rig import Rig
from .skinning import matrix_table, palettes_of, turn
from .sources import ArtifactInput, model_of
from .trial_poses import Instants

_SLACK = 0.02  # Of the box's diagonal: an interval that sticks out no further is not cut again.
_PIECES = 3  # Odd, so that one piece keeps the middle that has been sampled.
_ROUNDS = 8
# A round cuts no more of a clip's intervals than it has keys, plus these; fewer on a model of very many nodes.
_SPARE_INTERVALS, _SPARE_NODE_POSES = 512, 100_000


def clip_bounds(source: Model | ArtifactInput) -> Floats:
    """(clips, 2, 3): min and max in metres, for either rotation mode. Of the node origins if nothing is drawn.

    No profile rule applies. A clip whose matrices overflow has an infinite box.
    """
    model = source if isinstance(source, Model) else model_of(source)
    return bounds_of_clips(Rig(model, slerp=True), np.arange(len(model.clips)))


def bounds_of_clips(rig: Rig, wanted: Ints) -> Floats:
    count = len(rig.model.clips)
    clips, starts = rig.animator.curves.key_instants()
    # A clip's last key is an interval of no length, since a STEP track takes a new value there.
    reach = np.where(np.diff(clips, append=-1) == 0, np.diff(starts, append=0) / 2, 0)
    chosen = np.isin(clips, wanted)
    clips, middles, reach = clips[chosen], (starts + reach)[chosen], reach[chosen]
    spare = min(_SPARE_INTERVALS, _SPARE_NODE_POSES // (len(rig.model.nodes) + 1))
    allowance = np.bincount(clips, minlength=count) + spare
    # Boxes are held as (-min, max), so that a union is a maximum.
    reached, proven = np.full((2, count, 2, 3), -np.inf)
    with np.errstate(over="ignore", invalid="ignore"):
        for rounds_left in reversed(range(_ROUNDS)):
            if not len(clips):
                break
            sampled, grown = _interval_boxes(rig, clips, middles, reach)
            np.maximum.at(reached, clips, sampled)
            slack = _SLACK * np.linalg.norm(reached.sum(axis=1), axis=1)
            cut = (grown - reached[clips]).max(axis=(1, 2)) > slack[clips]
            cut &= (np.bincount(clips[cut], minlength=count) <= allowance)[clips] & (rounds_left > 0)
            np.maximum.at(proven, clips[~cut], grown[~cut])
            reach = reach[cut] / _PIECES
            middles = (middles[cut, None] + reach[:, None] * np.arange(1 - _PIECES, _PIECES, 2)).ravel()
            clips, reach = clips[cut].repeat(_PIECES), reach.repeat(_PIECES)
    bounds: Floats = proven[wanted] * [[-1], [1]]
    return bounds


def _interval_boxes(rig: Rig, clips: Ints, middles: Floats, reach: Floats) -> Floats:
    """(2, intervals, 2, 3): the box in the middle of each interval, and one that holds the whole interval."""
    animator, model = rig.animator, rig.model
    boxes = np.empty((2, len(clips), 2, 3))
    step = max(1, min(animator.batch_size, 65_536 // (len(rig.fine_boxes.matrices) + 1)))
    for start in range(0, len(clips), step):
        part = slice(start, start + step)
        instants = Instants.in_clips(clips[part], middles[part])
        state = animator.locals(instants)
        drifts, morph_drifts = animator.drifts(instants, reach[part])
        worlds, spreads = animator.worlds(state), _spreads(rig, state, drifts)
        if len(model.draws):
            low, high = rig.fine_boxes.posed(matrix_table(palettes_of(model, worlds), worlds), state.weights)
            travel = _vertex_travel(rig, spreads, state.weights, morph_drifts)
        else:
            low = high = worlds[..., :3, 3][:, rig.in_scene]
            present, furthest = spreads[:, :, rig.in_scene, 1]
            travel = furthest * (1 + FLOAT32_PADDING) - present
        boxes[0, part] = around(low, high)
        boxes[1, part] = around(low - travel[..., None], high + travel[..., None])
    boxes[:, :, 0] *= -1
    return np.where(np.isnan(boxes), np.inf, boxes)


def _spreads(rig: Rig, state: Locals, drifts: Floats) -> Floats:
    """(2, poses, nodes, 2): two maps r → ar + b for each node, whose difference bounds the travel of its points.

    A local transform takes a point at distance r to at most |scale| r + |translation|: that is the first map. The
    second adds each term's drift. Expanding the product of the drifted matrices and bounding every term by its norms
    shows that a point r from the node's origin moves by no more than second(r) - first(r), composed down the tree.
    """
    moves, turns, stretches = np.moveaxis(drifts, 2, 0)
    scales, lengths = np.abs(state.scales).max(axis=2), np.linalg.norm(state.translations, axis=2)
    unturned = np.broadcast_to([0.0, 0, 0, 1], state.rotations.shape)
    maps = []
    for factors, shifts in ((scales, lengths), (scales * (1 + turns) + stretches, lengths + moves)):
        # Such maps compose as transforms do that only scale and shift.
        along_x = Locals(shifts[..., None] * [1, 0, 0], unturned, factors[..., None].repeat(3, 2), state.weights)
        maps.append(rig.animator.worlds(along_x)[..., 0, [0, 3]])
    return np.array(maps)


def _vertex_travel(rig: Rig, spreads: Floats, morph_weights: Floats, morph_drifts: Floats) -> Floats:
    """(poses, boxes): the furthest that a point of each influence box travels."""
    boxes, skins = rig.fine_boxes, rig.model.skins
    nodes = np.concatenate([skins.joints, np.arange(len(rig.model.nodes))])[boxes.matrices]
    to_node = np.concatenate([skins.inverse_binds, np.tile(np.eye(3, 4), (len(rig.model.nodes), 1, 1))])
    low, high = boxes.posed(np.broadcast_to(to_node, (len(morph_weights), *to_node.shape)), morph_weights)
    radii = drifted = (np.linalg.norm(low + high, axis=2) + np.linalg.norm(high - low, axis=2)) / 2
    if morph_drifts.any():
        steps = turn(np.abs(to_node[boxes.matrices]), boxes.morph_travel(morph_drifts))
        drifted = radii + np.linalg.norm(steps, axis=2)
    present, furthest = spreads[:, :, nodes]
    travel: Floats = furthest[..., 0] * drifted + furthest[..., 1] - (present[..., 0] * radii + present[..., 1])
    return np.maximum(travel, 0) * (1 + boxes.padding)
