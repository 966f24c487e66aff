"""Digests that tell whether two clips are the same motion, whatever their names, track order and node ids."""

import hashlib

import numpy as np

from ...formats.arrays import offsets_of, run_indices
from ...formats.model import Model, TrackPath
from ..skeleton import node_labels


def clip_fingerprints(model: Model) -> list[tuple[str, int]]:
    """For each clip, its digest and the bytes of its keys once decoded."""
    clips = model.clips
    digests = [hashlib.sha256() for _ in range(len(clips))]
    sizes = np.zeros(len(clips), np.int64)
    names = (hashlib.sha256(label.encode(errors="replace")).digest()[:8] for label in node_labels(model))
    targets = np.frombuffer(b"".join(names), "<i8")[clips.nodes]
    owners = np.repeat(np.arange(len(clips)), np.diff(clips.track_offsets))
    order = np.lexsort((targets, owners))
    for path in TrackPath:
        tracks = order[clips.paths[order] == path.value]
        firsts = np.searchsorted(owners[tracks], np.arange(len(clips) + 1))
        keys, rows = clips.key_counts[tracks], model.value_counts[tracks]
        heads = np.column_stack([targets[tracks], clips.interpolations[tracks], keys])
        times = clips.times[run_indices(clips.timeline_offsets[clips.timelines[tracks]], keys)]
        values = clips.values(path)[run_indices(model.value_offsets[tracks], rows)]
        value_edges = offsets_of(rows)[firsts]
        for array, edges in ((heads, firsts), (times, offsets_of(keys)[firsts]), (values, value_edges)):
            for digest, start, stop in zip(digests, edges.tolist(), edges[1:].tolist(), strict=False):
                digest.update(bytes([path]) + array[start:stop].tobytes())
        sizes += np.diff(value_edges) * values[:1].nbytes
    return [(digest.hexdigest(), size) for digest, size in zip(digests, sizes.tolist(), strict=True)]
