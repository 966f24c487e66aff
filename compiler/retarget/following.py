"""Poses a character after a donor of another shape, in world space, and keeps the poses as keys."""

from functools import reduce
from graphlib import CycleError, TopologicalSorter

import numpy as np

from ...formats.arrays import Bools, Floats, Ints, offsets_of, run_indices
from ...formats.model import Clips, Interpolation, TrackPath
from ...native.runtime.poser import Instants
from ...runtime.animator import Animator, Locals
from ...runtime.transforms import compose, multiply
from ..vectors import dot, normalized
from .figure import Figure
from .plan import Limb, Plan
from .rotations import (
    inverted,
    inverted_affine,
    length,
    matrices_of,
    placed,
    product,
    quaternions_of,
    rotation_of,
    swing,
    transposed,
    turned,
)
from .tracks import Keys, clips_of

_RATE = 30  # Keys a second at least, since joints that follow in world space move on curves between the donor's keys.
_MOST_PER_GAP = 64
_BATCH_SLOTS = 100_000  # Nodes × poses held at once.
_STILL = 1e-6  # Between keys that count as equal: of a quaternion, or as a share of a bone.
_NEAR_ENOUGH = 0.99996  # The dot product of two quaternions that are 1° apart.
_EVEN_SCALE = 1e-3
_WORLD = np.eye(4)[:3]


def follow_clips(ours: Figure, theirs: Figure, plan: Plan) -> Clips:
    """A clip for each of the donor's."""
    animator, follower = Animator(theirs.model), _Follower(ours, theirs, plan)
    instants, is_key = _with_halves(_key_instants(animator))
    step = max(_BATCH_SLOTS // max(len(ours), len(theirs)), 1)
    batches = [
        follower.locals(animator, animator.locals(instants[start : start + step]))
        for start in range(0, len(instants), step)
    ]
    translations, rotations = (np.concatenate(parts, axis=1) for parts in zip(*batches, strict=True))
    is_key |= _strays(rotations)
    starts = offsets_of(np.bincount(instants.clips, minlength=len(theirs.model.clips))).tolist()
    groups = []
    for span in map(slice, starts, starts[1:]):
        times, keys = instants.seconds[span], is_key[span]
        moves = _keys(TrackPath.TRANSLATION, follower.moved, times, translations[:, span], ours.nodes.translations)
        turned_keys = _unflipped(rotations[:, span][:, keys])
        turns = _keys(TrackPath.ROTATION, follower.turned, times[keys], turned_keys, ours.nodes.rotations)
        groups.append([*moves, *turns])
    return clips_of(groups)


def _key_instants(animator: Animator) -> Instants:
    """The donor's keys, more in long gaps, and one just before each step."""
    curves = animator.curves
    moves_nodes = curves.paths != TrackPath.WEIGHTS
    clips, seconds = curves.key_instants(moves_nodes)
    gaps = np.where(np.diff(clips, append=-1) == 0, np.diff(seconds, append=0), 0)
    is_cubic = np.isin(clips, curves.owners[curves.interpolations == Interpolation.CUBICSPLINE])
    counts = np.ceil(gaps * _RATE * np.where(is_cubic, 2, 1) - 0.3).clip(1, _MOST_PER_GAP).astype(np.int64)
    filled = seconds.repeat(counts) + run_indices(np.zeros_like(counts), counts) * (gaps / counts).repeat(counts)
    step_clips, steps = curves.key_instants(moves_nodes & (curves.interpolations == Interpolation.STEP))
    before = np.nextafter(steps.astype(np.float32), np.float32(0))
    times = np.concatenate([filled, before], dtype=np.float32)
    rows = np.unique(np.column_stack([np.append(clips.repeat(counts), step_clips), times]), axis=0)
    return Instants.in_clips(rows[:, 0].astype(np.int64), rows[:, 1].copy())


def _with_halves(keys: Instants) -> tuple[Instants, Bools]:
    """With an instant in each gap, and which are the keys. A swinging foot dips below the line between two."""
    halves = ((keys.seconds + np.roll(keys.seconds, -1)) / 2).astype(np.float32)
    fits = (np.diff(keys.clips, append=-1) == 0) & (keys.seconds < halves) & (halves < np.roll(keys.seconds, -1))
    wanted = np.column_stack([np.ones_like(fits), fits])
    instants = Instants.in_clips(keys.clips.repeat(1 + fits), np.column_stack([keys.seconds, halves])[wanted])
    return instants, np.broadcast_to([True, False], wanted.shape)[wanted]


def _strays(rotations: Floats) -> Bools:
    """From (nodes, times, 4): the times at which some joint is not half way between its two neighbours."""
    before, after = np.roll(rotations, 1, axis=1), np.roll(rotations, -1, axis=1)
    between = normalized(before + after * np.where(dot(before, after) < 0, -1, 1)[..., None])
    return np.asarray((np.abs(dot(between, rotations)) < _NEAR_ENOUGH).any(axis=0))


def _unflipped(rotations: Floats) -> Floats:
    """(nodes, times, 4), with each key on the side of the one before it."""
    signs = np.where(dot(rotations[:, 1:], rotations[:, :-1]) < 0, -1, 1).cumprod(axis=1)
    return np.concatenate([rotations[:, :1], rotations[:, 1:] * signs[..., None]], axis=1)


def _keys(path: TrackPath, nodes: Ints, times: Floats, values: Floats, rest: Floats) -> list[Keys]:
    """A track that stays as it is gets one key, or none if it is at rest."""
    first, rest = values[:, 0], rest[nodes]
    slack = _STILL * length(first)
    is_still = length(values - first[:, None]).max(axis=1) <= slack
    is_at_rest = length(first - rest) <= slack
    if path == TrackPath.ROTATION:
        is_at_rest |= length(first + rest) <= slack
    held = is_still & ~is_at_rest
    return [Keys(path, nodes[~is_still], times, values[~is_still]), Keys(path, nodes[held], np.zeros(1), first[held])]


class _Follower:
    def __init__(self, ours: Figure, theirs: Figure, plan: Plan) -> None:
        self.ours, self.theirs, self.plan = ours, theirs, plan
        self.order, self.carriers = _solving_order(ours, plan)
        self.hips = plan.ground.hips if plan.ground else None
        travellers = {*plan.roots, *plan.sliders, *self.carriers, *([] if self.hips is None else [self.hips])}
        self.moved = np.array(sorted(travellers), np.int64)
        self.turned = np.array(sorted({*plan.pairs, *self.carriers}), np.int64)
        self.rest = compose(ours.nodes.translations, ours.nodes.rotations, ours.nodes.scales)
        self.signs = np.where(ours.nodes.scales < 0, -1.0, 1.0)
        self.rest_turns = matrices_of(ours.nodes.rotations) * self.signs[:, None, :]
        sizes = np.abs(ours.nodes.scales[self.order])
        self.is_skewed = bool((np.ptp(sizes, axis=1) > _EVEN_SCALE * sizes.max(axis=1)).any())
        self.limbs = {limb.start: limb for limb in plan.limbs}
        stance = plan.ours.worlds
        # Where each carried joint is held, in its carrier's space.
        self.grips = {node: multiply(inverted_affine(stance[at]), stance[node]) for node, at in self.carriers.items()}

    def locals(self, animator: Animator, state: Locals) -> tuple[Floats, Floats]:
        """(moved, poses, 3) translations and (turned, poses, 4) rotations."""
        their_worlds = animator.worlds(state)[:, :, :3]
        # A scale of zero would leave no rotation to read from a world matrix.
        signs = np.broadcast_to(np.where(self.theirs.nodes.scales < 0, -1.0, 1.0), state.scales.shape)
        their_turns = animator.worlds(state._replace(scales=np.ascontiguousarray(signs)))[:, :, :3, :3]
        rotations = self._rotations(their_worlds, their_turns)
        if self.is_skewed:
            rotations = self._aimed_through_scales(rotations, their_worlds)
        slides = self._slides(their_worlds, state)
        worlds, translations = self._placed(rotations, slides, their_worlds, None)
        if ground := self.plan.ground:
            shift = ground.shift(worlds, their_worlds, self.plan.turn, self.plan.scale)
            _, translations = self._placed(rotations, slides, their_worlds, worlds[:, ground.hips, :, 3] + shift)
        count = len(their_worlds)
        quaternions = quaternions_of(np.reshape([rotations[node] for node in self.turned], (-1, count, 3, 3)))
        return np.reshape([translations[node] for node in self.moved], (-1, count, 3)), quaternions

    def _rotations(self, their_worlds: Floats, their_turns: Floats) -> dict[int, Floats]:
        """The local (poses, 3, 3) rotation of each joint that turns."""
        plan, rotations = self.plan, {}
        turns: dict[int, Floats] = {-1: np.broadcast_to(np.eye(3), (len(their_worlds), 3, 3))}
        for node in self.order:
            parent = turns[int(self.ours.parents[node])]
            if node in plan.pairs:
                turn = product(plan.turn, their_turns[:, plan.pairs[node]], plan.offsets[node])
                if mix := plan.mixes.get(node):
                    turns_of_mix = [product(their_turns[:, other], offset) for other, offset in mix]
                    turn = product(plan.turn, rotation_of(reduce(np.add, turns_of_mix)))
                if limb := self.limbs.get(node):
                    world, bone = self._bone(limb)
                    own = turned(transposed(rotation_of(world)), bone)
                    turn = product(swing(turned(turn, own), self._wanted(limb, their_worlds)), turn)
            elif node in self.carriers:
                turn = product(turns[self.carriers[node]], rotation_of(self.grips[node]))
            else:
                turns[node] = product(parent, self.rest_turns[node])
                continue
            turns[node], rotations[node] = turn, product(transposed(parent), turn) * self.signs[node]
        return rotations

    def _aimed_through_scales(self, rotations: dict[int, Floats], their_worlds: Floats) -> dict[int, Floats]:
        """An uneven scale bends every direction below it, so each limb is aimed again in its parent's space."""
        aimed, scales = dict(rotations), self.ours.nodes.scales
        linears: dict[int, Floats] = {-1: np.eye(3)}
        for node in self.order:
            parent = linears[int(self.ours.parents[node])]
            if limb := self.limbs.get(node):
                world, bone = self._bone(limb)
                held = turned(aimed[node], turned(inverted(world), bone) * scales[node])
                wanted = turned(inverted(parent), self._wanted(limb, their_worlds))
                aimed[node] = product(swing(*np.nan_to_num([held, wanted], posinf=0, neginf=0)), aimed[node])
            linears[node] = product(parent, aimed[node] * scales[node] if node in aimed else self.rest[node, :, :3])
        return aimed

    def _bone(self, limb: Limb) -> tuple[Floats, Floats]:
        """The world matrix of its first joint before any clip, and the way from there to its second."""
        worlds = self.plan.ours.worlds if limb.end in self.carriers else self.ours.rest
        return worlds[limb.start], worlds[limb.end, :, 3] - worlds[limb.start, :, 3]

    def _wanted(self, limb: Limb, their_worlds: Floats) -> Floats:
        """(poses, 3): the donor's bone, in the character's world."""
        return turned(self.plan.turn, their_worlds[:, limb.their_end, :, 3] - their_worlds[:, limb.their_start, :, 3])

    def _slides(self, their_worlds: Floats, state: Locals) -> dict[int, Floats]:
        """(poses, 3) in the character's world: how far each slider's partner is from its place on its parent."""
        plan, slides = self.plan, {}
        for node in plan.sliders:
            other = plan.pairs[node]
            if (parent := self.theirs.parents[other]) >= 0:
                home = placed(inverted_affine(plan.theirs.worlds[parent]), plan.theirs.worlds[other, :, 3])
                slide = turned(their_worlds[:, parent], state.translations[:, other] - home)
                slides[node] = turned(plan.turn, slide) * plan.scale
        return slides

    def _placed(
        self, rotations: dict[int, Floats], slides: dict[int, Floats], their_worlds: Floats, hips: Floats | None
    ) -> tuple[Floats, dict[int, Floats]]:
        """The world matrices (poses, nodes, 3, 4), and local translations. `hips` is where those are to be."""
        plan, nodes, count = self.plan, self.ours.nodes, len(their_worlds)
        worlds, translations = np.tile(_WORLD, (count, len(self.ours) + 1, 1, 1)), {}
        for node in self.order:
            parent, own = worlds[:, self.ours.parents[node]], np.tile(self.rest[node], (count, 1, 1))
            if node in rotations:
                own[..., :3] = rotations[node] * nodes.scales[node]
            place = hips if node == self.hips else None
            if node in self.carriers:
                place = placed(worlds[:, self.carriers[node]], self.grips[node][:, 3])
            elif node in plan.roots:
                travel = their_worlds[:, plan.pairs[node], :, 3] - plan.theirs.worlds[plan.pairs[node], :, 3]
                place = plan.ours.worlds[node, :, 3] + turned(plan.turn, travel) * plan.scale
            elif node in slides:
                own[..., 3] += np.nan_to_num(turned(inverted(parent), slides[node]), posinf=0, neginf=0)
            if place is not None:
                own[..., 3] = placed(inverted_affine(parent), place)
            worlds[:, node], translations[node] = multiply(parent, own), own[..., 3]
        return worlds[:, :-1], translations


def _solving_order(figure: Figure, plan: Plan) -> tuple[list[int], dict[int, int]]:
    """Each node after its parent and its carrier; and the carriers, less any that would depend on what it carries."""
    carriers = dict(plan.carriers)
    wanted = [*plan.pairs, *carriers, *carriers.values()]
    if plan.ground:
        wanted += [*plan.ground.ours.thighs, *np.unique(plan.ground.ours.contacts.lanes).tolist()]
    nodes = np.flatnonzero(figure.tree.at_or_above(np.array(wanted, np.int64))).tolist()
    while True:
        needs = {node: (int(figure.parents[node]), carriers.get(node, -1)) for node in nodes}
        try:
            return [node for node in TopologicalSorter(needs).static_order() if node >= 0], carriers
        except CycleError as cycle:
            del carriers[min(carriers.keys() & set(cycle.args[1]))]
