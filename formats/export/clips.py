"""Clips as glTF animations, in their order and with their durations."""

import numpy as np

from ..arrays import Floats
from ..model import Interpolation, Model, TrackPath
from ..records import Json
from .buffers import Buffers
from .fields import present
from .nodes import NodeGraph

BOUNDS_KEY = "clipBounds"
_PATHS = [path.name.lower() for path in TrackPath]
_INTERPOLATIONS = [interpolation.name for interpolation in Interpolation]


class ClipExporter:
    def __init__(self, model: Model, graph: NodeGraph, buffers: Buffers) -> None:
        self._model, self._graph, self._buffers = model, graph, buffers
        self.timer: int | None = None  # An empty root node, added only if some clip needs it.
        clips = model.clips
        starts, rows = clips.timeline_offsets[clips.timelines], model.value_offsets
        columns = (clips.nodes, clips.paths, clips.interpolations, starts, starts + clips.key_counts)
        self._tracks = np.column_stack([*columns, rows, rows + model.value_counts])

    def export(self, clip: int, bounds: Floats | None) -> dict[str, Json]:
        """glTF takes a duration from the last key, which folding constant tracks may have removed."""
        clips = self._model.clips
        record, tracks = clips.records[clip], self._tracks[clips.tracks(clip)]
        end = np.float32(record.duration)
        short = not (clips.times[tracks[:, 4] - 1] >= end).any()
        samplers: dict[tuple[int, int, int], int] = {}
        channels: list[dict[str, Json]] = []

        def add(nodes: list[int], path: int, interpolation: int, times: Floats, values: Floats) -> None:
            inputs = self._buffers.accessor("times", times, bounds=True)
            key = (inputs, self._buffers.accessor(_PATHS[path], values), interpolation)
            sampler = samplers.setdefault(key, len(samplers))
            channels.extend({"sampler": sampler, "target": {"node": node, "path": _PATHS[path]}} for node in nodes)

        for node, path, interpolation, first_key, end_key, first_row, end_row in tracks.tolist():
            times, values = clips.times[first_key:end_key], clips.values(path)[first_row:end_row]
            if short and len(times) == 1:
                times, values, short = np.append(times, end), np.concatenate([values, values]), False
            parts = self._graph.parts.get(node, []) if path == TrackPath.WEIGHTS else []
            add([node, *parts], path, interpolation, times, values)
        if short:
            times = np.unique(np.array([0, end], np.float32))
            add(
                [self._timer()],
                TrackPath.TRANSLATION,
                Interpolation.LINEAR,
                times,
                np.zeros((len(times), 3), np.float32),
            )

        listed = [
            present(input=inputs, output=outputs, interpolation=_INTERPOLATIONS[kind] if kind else None)
            for inputs, outputs, kind in samplers
        ]
        animation = present(name=record.name, channels=channels, samplers=listed, extras=record.extras)
        if bounds is not None and np.isfinite(bounds).all():
            # Extras that are not an object have no room for a key, and must not be lost.
            holder = animation if isinstance(record.extras, dict | None) else listed[0]
            low, high = bounds.tolist()
            holder["extras"] = holder.get("extras", {}) | {BOUNDS_KEY: {"min": low, "max": high}}
        return animation

    def _timer(self) -> int:
        """A node for clips that have no track to carry their duration. Moving a real one would disturb blends."""
        if self.timer is None:
            self.timer = len(self._graph.nodes)
            self._graph.nodes.append({"name": "clip_timer"})
        return self.timer
