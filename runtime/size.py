"""The size of which a tolerance in per cent is a share."""

from dataclasses import replace

import numpy as np

from ..formats.limits import WIDE
from ..formats.model import Model, TrackPath
from .errors import PoseError

_VANISHED = 1e-3  # Exporters hide a part with a tiny scale as often as with zero.
_INSTANTS = 33  # Of each clip. Evenly apart and not at its keys, so that a lossy artifact gives the same size.


def working_size(model: Model) -> float:
    """The model's size in metres; for one that has vanished at rest, the largest that it gets in its clips."""
    scaled = model.clips.nodes[model.clips.paths == TrackPath.SCALE.value]
    if model.size and not (np.abs(model.nodes.scales[scaled]).max(axis=1) < _VANISHED).any():
        return model.size
    largest = _largest_in_clips(model)
    return largest if model.size < _VANISHED * largest else model.size


def _largest_in_clips(model: Model) -> float:
    from .player import ModelSkeletonPlayer

    player, largest = ModelSkeletonPlayer(replace(model, profile=WIDE)), 0.0
    for clip, record in enumerate(model.clips.records):
        for seconds in np.linspace(0, record.duration, _INSTANTS).tolist():
            try:
                pose = player.sample(clip, seconds)
            except PoseError:
                continue  # Beyond float32, which is no size to go by.
            if np.linalg.norm(np.subtract(*pose.bounds)) > largest:
                points = pose.positions() if len(model.draws) else np.array(pose.bounds)
                largest = max(largest, float(np.linalg.norm(np.ptp(points, axis=0))))
    return float(f"{largest:.6g}")  # The last bits differ between processors.
