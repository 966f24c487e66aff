"""The player: turns a clip and a time into a pose. It has no clock, and a sample leaves no trace in it."""

import math
from copy import deepcopy
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..formats.arrays import Floats
from ..formats.errors import OptionError
from ..formats.model import Artifact, Collision, Model
from .animator import Locals
from .borrowing import borrow_clips, check_rigs_match
from .clip_bounds import bounds_of_clips
from .collision import place_collision
from .errors import PoseError, SelectionError
from .hierarchy import times_fixed
from .interpolation import blend_rotations
from .names import checked_index
from .pose import Pose, Poses
from .rig import Rig
from .skinning import DrawnVertices, matrix_table
from .sources import Source, model_of

Rotation = Literal["slerp", "nlerp"]


class ModelSkeletonPlayer:
    """Plays one model. Every array that it returns is the caller's own, except the read-only shared geometry."""

    def __init__(self, model: Model, *, rotation: Rotation = "slerp") -> None:
        """For a model that is already known to be valid, and that nothing will change. Otherwise use `create`."""
        if not isinstance(model, Model):
            raise OptionError(f"this takes a Model, not {type(model).__name__}: use ModelSkeletonPlayer.create")
        if rotation not in ("slerp", "nlerp"):
            raise OptionError(f"rotation must be 'slerp' or 'nlerp', not {rotation!r}")
        self.model = model
        self.rotation: Rotation = rotation
        self._rig = Rig(model, slerp=rotation == "slerp")
        self._bind_poses: dict[tuple[int, int], Floats] = {}

    @classmethod
    def create(cls, source: Source, rotation: Rotation = "slerp") -> "ModelSkeletonPlayer":
        """Check an artifact, given as bytes or a path, and keep a copy of it. Raises ArtifactError."""
        return cls(_own_model(source), rotation=rotation)

    @property
    def clip_names(self) -> list[str | None]:
        return [clip.name for clip in self.model.clips.records]

    def clip_index(self, clip: int | str) -> int:
        return self._rig.clip_names.find(clip)

    def duration(self, clip: int | str) -> float:
        return self.model.clips.records[self.clip_index(clip)].duration

    def sample(self, clip_index: int | str | None = None, seconds: float = 0.0, loop: bool = False) -> Pose:
        """The pose of a clip, chosen by index or name, or the rest pose for None. Raises PoseError."""
        clip = None if clip_index is None else self.clip_index(clip_index)
        times = self._wrapped(clip, _times(seconds, 0)[None], loop)
        return _only_pose(self._rig, self._sample(clip, times), clip, times.item())

    def sample_many(self, clip: int | str | None, times: ArrayLike, loop: bool = False) -> Poses:
        """`sample` at each of the times, far faster. If one instant is refused, nothing is returned."""
        index = None if clip is None else self.clip_index(clip)
        seconds, step = self._wrapped(index, _times(times, 1), loop), self._rig.animator.batch_size
        arrays = first = self._sample(index, seconds[:step])
        if len(seconds) > step:
            arrays = [np.empty((len(seconds), *array.shape[1:])) for array in first]
            for start in range(0, len(seconds), step):
                batch = self._sample(index, seconds[start : start + step]) if start else first
                for array, part in zip(arrays, batch, strict=True):
                    array[start : start + step] = part
        return Poses(self._rig, index, seconds, *arrays)

    def blend(self, first: Pose, second: Pose, weight: float) -> Pose:
        """Mix local transforms and morph weights, rotations by the shortest path: `first` at 0, `second` at 1."""
        if not isinstance(weight, int | float | np.number) or not 0 <= weight <= 1:
            raise OptionError(f"a blend weight must be from 0 to 1, not {weight!r}")
        a, b = self._locals_of(first), self._locals_of(second)
        mixed = Locals(*(start * (1 - weight) + end * weight for start, end in zip(a, b, strict=True)))
        rotations = blend_rotations(a.rotations, b.rotations, float(weight), slerp=self._rig.animator.slerp)
        arrays = self._publish(mixed._replace(rotations=rotations), None, np.zeros(1), "a blend")
        return _only_pose(self._rig, arrays, None, 0.0)

    def with_clips(self, source: "Source | ModelSkeletonPlayer") -> "ModelSkeletonPlayer":
        """A player of this model with the clips of another, matched by node name. Raises RigMismatchError."""
        donor = source.model if isinstance(source, ModelSkeletonPlayer) else _own_model(source)
        check_rigs_match(self.model, donor)
        return ModelSkeletonPlayer(borrow_clips(self.model, donor), rotation=self.rotation)

    def clip_bounds(self, clip: int | str) -> Floats:
        """(2, 3): a box that holds every vertex at every instant of the clip. Computed on each call."""
        bounds: Floats = bounds_of_clips(self._rig, np.array([self.clip_index(clip)]))[0]
        return bounds

    def bind_pose(self, draw: int) -> Floats:
        """float32 (n, 3): a draw's vertices after skinning with the rest pose, or its POSITION if it is rigid."""
        model = self.model
        draw = checked_index("draw", draw, len(model.draws))
        primitive, skin = int(model.draws.primitives[draw]), int(model.draws.skins[draw])
        if skin < 0:
            return self._rig.geometry(primitive, False).positions.copy()
        if (primitive, skin) not in self._bind_poses:
            # Without morphs: their weights belong to a node, and this buffer to every node that draws the pair.
            skinned = DrawnVertices(model, np.array([draw])).positions(self._rig.rest_table, np.zeros((1, 0)))
            self._bind_poses[primitive, skin] = skinned[0].astype(np.float32)
        return self._bind_poses[primitive, skin].copy()

    def collision(self, placement: ArrayLike | None = None) -> Collision:
        """The collision triangles under a 4×4 placement. They stay at rest, whatever is played."""
        if self.model.collision is None:
            raise SelectionError("this artifact has no collision triangles: compile it with --collision")
        return place_collision(self.model.collision, placement)

    def _wrapped(self, clip: int | None, times: Floats, loop: bool) -> Floats:
        if not loop or clip is None:
            return times
        duration = self.model.clips.records[clip].duration
        # Twice, since a time just below zero rounds up to the duration itself.
        return times % duration % duration if duration > 0 else np.zeros_like(times)

    def _sample(self, clip: int | None, times: Floats) -> list[Floats]:
        animator = self._rig.animator
        state = animator.rest(len(times)) if clip is None else animator.clip(clip, times)
        return self._publish(state, clip, times, "the rest pose")

    def _publish(self, state: Locals, clip: int | None, times: Floats, clipless: str) -> list[Floats]:
        """The arrays of `Poses`, if every pose passes the profile's rules."""
        rig, weights = self._rig, state.weights[0]
        worlds = rig.animator.worlds(state)
        joint_worlds = worlds.take(self.model.skins.joints, 1)
        with np.errstate(over="ignore", invalid="ignore"):
            palettes = times_fixed(joint_worlds, rig.inverse_binds)
            table = matrix_table(palettes, worlds)
            fault = rig.rules.first_fault(table)
        if fault is not None:
            seconds = float(times[fault.pose])
            when = clipless if clip is None else f"{rig.clip_names.describe(clip)} at {seconds:.6g} s"
            remedy = "" if fault.code == "NUMERIC_BUDGET" else "; compile with --profile wide to allow this"
            name = self.model.nodes.names[fault.node]
            who = rig.node_names.describe(fault.node)
            if fault.node in self.model.skins.joints:
                who = f"joint {name!r} (node {fault.node})" if name else f"the joint at {who}"
            raise PoseError(fault.code, f"in {when}, {who} {fault.what}{remedy}", fault.node, name, clip, seconds)
        local = [values.transpose(1, 2, 0) for values in state[:3]]
        return [*local, weights, worlds, joint_worlds, palettes, rig.bounds(table, weights)]

    def _locals_of(self, pose: Pose) -> Locals:
        ours = self.model.nodes
        theirs = pose.rig.model.nodes if isinstance(pose, Pose) else None
        if theirs is not ours and not (
            theirs is not None
            and theirs.names == ours.names
            and np.array_equal(theirs.parents, ours.parents)
            and np.array_equal(pose.rig.model.target_counts, self.model.target_counts)
        ):
            raise OptionError("only poses of this player's model can be blended; see with_clips")
        transforms = (values.T[:, None] for values in (pose.translations, pose.rotations, pose.scales))
        return Locals._make([*transforms, pose.morph_weights[None, None]])


def _only_pose(rig: Rig, arrays: list[Floats], clip: int | None, seconds: float) -> Pose:
    return Pose(rig, clip, seconds, *[array[0] for array in arrays])


def _times(seconds: ArrayLike, dimensions: int) -> Floats:
    try:
        times = np.asarray(seconds)
        valid = times.dtype.kind in "fiu" and times.ndim == dimensions
    except ValueError:
        valid = False
    if not valid:
        wanted = "times must be a list of numbers" if dimensions else "the time must be a number"
        raise OptionError(f"{wanted} of seconds, not {seconds!r:.60}")
    if not (np.isfinite(times).all() if dimensions else math.isfinite(times)):
        raise OptionError(f"a time must be finite, not {times[~np.isfinite(times)][0]}")
    return times.astype(np.float64)


def _own_model(source: Source) -> Model:
    return deepcopy(source.model) if isinstance(source, Artifact) else model_of(source)
