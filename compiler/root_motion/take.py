"""One clip on the few nodes that root motion concerns, and the keys that a curve made from it needs."""

from collections.abc import Callable

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.edit import select_nodes
from ...formats.model import Interpolation, Model, TrackPath
from ...runtime.animator import Animator, Locals
from ...runtime.rest import in_scene
from ...runtime.transforms import rest_worlds
from ..passes.early_keys import alike_tracks
from ..vectors import dot

_NOISE = (
    1e-5  # Of a track's largest value, or of 1: exporters leave less than this in a track that is meant to be still.
)
_QUARTERS = np.array([0, 0.25, 0.5, 0.75])  # A cubic can cross its chord at the middle, but not at all three.
_MOST_HALVINGS = 14


def moving_parts(model: Model) -> Bools:
    """(nodes, 3): whose translation, rotation and scale change, in a model with one clip and no morphs."""
    moving = np.zeros((len(model.nodes), len(TrackPath) - 1), np.bool_)
    for alike in alike_tracks(model, np.flatnonzero(model.clips.key_counts > 1)):
        is_cubic = alike.kind == Interpolation.CUBICSPLINE
        values = alike.keys[:, int(is_cubic)]
        changes = np.ptp(values, axis=0).max(axis=1)
        if is_cubic:
            changes = np.maximum(changes, np.abs(alike.keys[:, ::2]).max(axis=(0, 1, 3)))
        noise = _NOISE * np.abs(values).max(axis=(0, 2), initial=1)
        moving[model.clips.nodes[alike.tracks], alike.path] = changes > noise
    return moving


class Take:
    """Nodes keep the ids that they have in the whole model."""

    def __init__(self, played: Model, kept: Bools) -> None:
        origins = rest_worlds(played.nodes)[in_scene(played.nodes), :, 3]
        spread = np.ptp(origins, axis=0) if len(origins) else np.zeros(3)
        self.extent = float(np.sqrt(dot(spread, spread)))  # Metres across the origins of all nodes, at rest.
        self.whole = played
        reduced = select_nodes(played, kept)
        self._places, self._animator = reduced.places, Animator(reduced.model)
        self.key_times = _key_times(reduced.model)

    def locals(self, seconds: Floats, nodes: Ints) -> Locals:
        (translations, rotations, scales, weights), places = self._animator.clip(0, seconds), self._places[nodes]
        return Locals(translations[:, places], rotations[:, places], scales[:, places], weights)

    def worlds(self, seconds: Floats, nodes: Ints) -> Floats:
        """(times, nodes, 3, 4). The node -1 is the model's own space."""
        worlds = self._animator.worlds(self._animator.clip(0, seconds))[:, self._places[nodes], :3]
        worlds[:, nodes < 0] = np.eye(4)[:3]
        return worlds


def _key_times(model: Model) -> Floats:
    """With both ends of the clip, and the instant before each step, so that a linear curve can jump there too."""
    clips = model.clips
    stepped = np.isin(
        np.arange(len(clips.timeline_lengths)), clips.timelines[clips.interpolations == Interpolation.STEP]
    )
    before_steps = np.nextafter(clips.times[stepped.repeat(clips.timeline_lengths)], np.float32(0))
    ends = np.array([0, clips.records[0].duration], np.float32)
    return np.unique(np.concatenate([ends, clips.times, before_steps])).astype(np.float64)


def refined(
    times: Floats, curve: Callable[[Floats], Floats], excess: Callable[[Floats, Floats], Floats]
) -> tuple[Floats, Floats]:
    """Keys between which straight lines follow a curve: the given times, and the middle of each gap that strays.

    `curve` gives a row of values for each of some rising times. `excess` takes such rows and their blends from the
    keys, and gives for each how many times the allowed error lies between the two.
    """
    for _ in range(_MOST_HALVINGS):
        gaps = np.diff(times)
        probes = (times[:-1, None] + gaps[:, None] * _QUARTERS).astype(np.float32).astype(np.float64)
        grid = np.append(probes, times[-1])
        values = curve(grid)
        keys = values[:: len(_QUARTERS)]
        shares = ((probes - times[:-1, None]) / gaps[:, None]).reshape(-1, *[1] * (values.ndim - 1))
        starts, ends = (rows.repeat(len(_QUARTERS), axis=0) for rows in (keys[:-1], keys[1:]))
        astray = (excess(values[:-1], starts + shares * (ends - starts)) > 1).reshape(probes.shape).any(axis=1)
        finer = np.union1d(times, probes[astray, 2])
        if len(finer) == len(times):
            break
        times = finer
    return grid[:: len(_QUARTERS)], keys
