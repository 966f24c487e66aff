"""The player: turns a clip and a time into a pose. It has no clock, and a sample leaves no trace in it."""

import math
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..formats.arrays import Array, Floats
from ..formats.edit import at_level
from ..formats.errors import OptionError
from ..formats.model import Artifact, Collision, Model
from ..formats.root_motion import RootPath, root_paths
from .bone_axes import warn_of_turned_joints
from .borrowing import borrow_clips, check_rigs_match
from .clip_bounds import bounds_of_clips
from .collision import place_collision
from .errors import PoseError, SelectionError
from .layers import Local, added, blended, branch_mask, node_weights
from .names import checked_index
from .pose import Pose, Poses
from .rig import Rig
from .root_motion import RootMotion, motion_between
from .skinning import DrawnVertices, matrix_table
from .sources import ArtifactInput, model_of

Rotation = Literal["slerp", "nlerp"]
_Seconds = TypeVar("_Seconds", float, Floats)
_REST = -1  # In place of a clip.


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
    def create(cls, source: ArtifactInput, rotation: Rotation = "slerp") -> "ModelSkeletonPlayer":
        """Check an artifact, given as bytes or a path, and keep a copy of it. Raises ArtifactError."""
        return cls(_own_model(source), rotation=rotation)

    @property
    def clip_names(self) -> list[str | None]:
        """In the order of the clips' indices."""
        return [clip.name for clip in self.model.clips.records]

    def clip_index(self, clip: int | str) -> int:
        """Raises SelectionError unless one clip has this name or index."""
        return self._rig.clip_names.find(clip)

    def duration(self, clip: int | str) -> float:
        """A clip's length in seconds."""
        return self.model.clips.records[self.clip_index(clip)].duration

    def sample(self, clip_index: int | str | None = None, seconds: float = 0.0, loop: bool = False) -> Pose:
        """The pose of a clip, chosen by index or name, or the rest pose for None. Raises PoseError."""
        clip = None if clip_index is None else self.clip_index(clip_index)
        if type(seconds) is not float or not math.isfinite(seconds):
            seconds = float(_times(seconds, 0))
        seconds = self._wrapped(clip, seconds, loop)
        return self._pose(clip, seconds, self._rig.playback.one(_REST if clip is None else clip, seconds))

    def sample_many(self, clip: int | str | None, times: ArrayLike, loop: bool = False) -> Poses:
        """`sample` at each of the times, far faster. If one instant is refused, nothing is returned."""
        index = None if clip is None else self.clip_index(clip)
        seconds = self._wrapped(index, _times(times, 1), loop)
        *arrays, doubtful = self._rig.playback.many(_REST if index is None else index, seconds)
        poses = Poses(self._rig, index, seconds, *arrays)
        if (rows := doubtful.nonzero()[0]).size:
            self._check(index, seconds[rows], matrix_table(poses.palettes[rows], poses.node_worlds[rows]))
        return poses

    def root_motion(self, clip: int | str, start: float, end: float, loop: bool = False) -> RootMotion:
        """The step that a clip of --in-place takes from one time to another; with `loop`, through every lap between.

        Any other clip takes none.
        """
        index, seconds = self.clip_index(clip), [float(_times(each, 0)) for each in (start, end)]
        return motion_between(self._root_paths.get(index), self.duration(index), seconds[0], seconds[1], loop)

    @cached_property
    def _root_paths(self) -> dict[int, RootPath]:
        return root_paths(self.model)

    def mask(self, branches: Mapping[int | str, float]) -> Floats:
        """A factor for each node, for `blend` and `add`: that of the nearest named node at or above it, or else 0."""
        return branch_mask(self._rig, branches)

    def blend(self, first: Pose, second: Pose, weight: float, mask: ArrayLike | None = None) -> Pose:
        """Mix local transforms and morph weights, rotations by the shortest path: `first` at 0, `second` at 1.

        `mask` has a factor from 0 to 1 on the weight for each node, which covers its morph weights too.
        """
        weights = node_weights(self._rig, weight, mask)
        self._require_own(first, second)
        return self._pose_of(blended(self._rig, first, second, weights))

    def add(
        self, base: Pose, layer: Pose, weight: float = 1.0, mask: ArrayLike | None = None, reference: Pose | None = None
    ) -> Pose:
        """Add to `base` how `layer` differs from `reference`, or from the rest pose. `mask` is as for `blend`."""
        weights = node_weights(self._rig, weight, mask)
        origin = self.sample(None) if reference is None else reference
        self._require_own(base, layer, origin)
        return self._pose_of(added(self._rig, base, layer, origin, weights))

    def with_clips(self, source: "ArtifactInput | ModelSkeletonPlayer") -> "ModelSkeletonPlayer":
        """A player of this model with the clips of another, matched by node name. Raises RigMismatchError."""
        donor = source.model if isinstance(source, ModelSkeletonPlayer) else _own_model(source)
        check_rigs_match(self.model, donor)
        warn_of_turned_joints(self.model, donor)
        return ModelSkeletonPlayer(borrow_clips(self.model, donor), rotation=self.rotation)

    @property
    def level_errors(self) -> list[float]:
        """For each level of detail, the metres by which it strays from the full surface. Level 0 is the mesh itself."""
        simplified = self.model.provenance.simplified
        return [simplified.error if simplified else 0.0, *(level.error for level in self.model.geometry.levels)]

    def level_within(self, metres: float) -> int:
        """The coarsest level whose error is at most that, such as what a pixel spans where the model stands; else 0."""
        if not isinstance(metres, int | float | np.number) or not metres >= 0:
            raise OptionError(f"a level is chosen by a distance of 0 m or more, not by {metres!r}")
        return sum(error <= metres for error in self.level_errors[1:])

    def at_level(self, level: int) -> "ModelSkeletonPlayer":
        """A player whose poses have that level's triangles, over the same vertices. Raises SelectionError."""
        if not checked_index("level", level, len(self.level_errors)):
            return self
        return ModelSkeletonPlayer(at_level(self.model, level), rotation=self.rotation)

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

    def _wrapped(self, clip: int | None, times: _Seconds, loop: bool) -> _Seconds:
        if not loop or clip is None:
            return times
        duration = self.model.clips.records[clip].duration
        # Twice, since a time just below zero rounds up to the duration itself.
        return times % duration % duration if duration > 0 else abs(times) * 0

    def _pose(self, clip: int | None, seconds: float, played: Sequence[Array], clipless: str = "the rest pose") -> Pose:
        *arrays, doubtful = played
        pose = Pose(self._rig, clip, seconds, *arrays)
        if doubtful:
            self._check(clip, np.array([seconds]), matrix_table(pose.palettes[None], pose.node_worlds[None]), clipless)
        return pose

    def _check(self, clip: int | None, times: Floats, table: Floats, clipless: str = "the rest pose") -> None:
        """Raise PoseError unless every pose passes the profile's rules."""
        rig = self._rig
        with np.errstate(over="ignore", invalid="ignore"):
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

    def _pose_of(self, local: Local) -> Pose:
        playback = self._rig.playback_of(self._rig.animator.skeleton_at(*local))
        return self._pose(None, 0.0, playback.one(_REST, 0.0), "a blend")

    def _require_own(self, *poses: Pose) -> None:
        if not all(map(self._is_own, poses)):
            raise OptionError("only poses of this player's model can be blended; see with_clips")

    def _is_own(self, pose: Pose) -> bool:
        if not isinstance(pose, Pose):
            return False
        ours, theirs = self.model.nodes, pose.rig.model.nodes
        return theirs is ours or (
            theirs.names == ours.names
            and np.array_equal(theirs.parents, ours.parents)
            and np.array_equal(pose.rig.model.target_counts, self.model.target_counts)
        )


def _times(seconds: ArrayLike, dimensions: int) -> Floats:
    try:
        times = np.asarray(seconds)
        valid = times.dtype.kind in "fiu" and times.ndim == dimensions
    except ValueError:
        valid = False
    if not valid:
        wanted = "times must be a list of numbers" if dimensions else "the time must be a number"
        raise OptionError(f"{wanted} of seconds, not {seconds!r:.60}")
    if not np.isfinite(times).all():
        raise OptionError(f"a time must be finite, not {times[~np.isfinite(times)][0]}")
    return times.astype(np.float64)


def _own_model(source: ArtifactInput) -> Model:
    return deepcopy(source.model) if isinstance(source, Artifact) else model_of(source)
