"""Holds the clips of a lossy artifact of --only-clips to the tolerance on the meshes that it has left out."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from ...formats.arrays import Floats
from ...formats.findings import Finding, Severity
from ...formats.model import Model
from ...formats.units import format_distance
from ...runtime.animator import Animator
from ...runtime.pruned import with_rest_tracks
from ..reference.posing import clip_poses, palettes
from ..reference.source import Draw, Source
from ..reference.vectors import lengths, rotation_matrices
from .allowance import MAGNITUDE_SLACK
from .hints import REPORT
from .structure import check_counts
from .trials import named, sample_times

_PATHS = ("translation", "rotation", "scale")
_BATCH_VERTICES = 1_000_000  # Vertices × poses at once.
_BATCH_POSES = 256


def check_left_meshes(source: Source, model: Model) -> Iterator[Finding]:
    accuracy, draws = model.provenance.accuracy, source.left_draws
    if accuracy is None or not draws or any(check_counts(source, model)):
        return
    animator, skinners = Animator(with_rest_tracks(model)), [_skinner(draw) for draw in draws]
    size = int(np.clip(_BATCH_VERTICES // max(each.shape[0] for each in skinners), 1, _BATCH_POSES))
    faults = []
    for number, clip in enumerate(source.clips):
        times = sample_times(clip.key_times, 1)
        for seconds in np.split(times, range(size, len(times), size)):
            before = clip_poses(source, clip, seconds).worlds
            gaps = _played(source, animator, number, seconds) - before
            allowed = accuracy.tolerance + MAGNITUDE_SLACK * np.abs(before[:, :, :3, 3]).max()
            for draw, skinner in zip(draws, skinners, strict=True):
                columns = palettes(draw, gaps)[:, :, :3].transpose(1, 3, 0, 2).reshape(skinner.shape[1], -1)
                errors = lengths((skinner @ columns).reshape(-1, len(seconds), 3)).max(axis=0, initial=0)
                if errors.max() > allowed:
                    faults.append((errors.max(), number, seconds[errors.argmax()], draw.pointer))
    if faults:
        metres, number, second, pointer = max(faults)
        message = (
            f"{named('clip', source.clips[number].index, source.clips[number].name)} puts a vertex of the source's own "
            f"mesh {format_distance(metres)} off at {second:.4g} s; {format_distance(accuracy.tolerance)} is allowed"
        )
        yield Finding("VERIFY_PAIR", Severity.ERROR, pointer, message, REPORT, distance=float(metres))


def _played(source: Source, animator: Animator, clip: int, seconds: Floats) -> Floats:
    """(poses, nodes, 4, 4): the source's own skeleton under the artifact's tracks."""
    clips = animator.model.clips
    parts, state, tracks = source.hierarchy.rest_parts(len(seconds)), animator.clip(clip, seconds), clips.tracks(clip)
    for number, path in enumerate(_PATHS):
        nodes = clips.nodes[tracks][clips.paths[tracks] == number]
        nodes = nodes[nodes < len(source.hierarchy)]
        values = state[number][:, nodes]
        parts[path][:, nodes] = rotation_matrices(values) if path == "rotation" else values
    return source.hierarchy.worlds(parts, source.unit_scale)


def _skinner(draw: Draw) -> csr_array:
    """(vertices, 4 × palette entries): times the entries' columns, it gives the vertices."""
    points = np.column_stack([draw.primitive.positions, np.ones(len(draw.primitive.positions))])
    if draw.skin is None or (influences := draw.primitive.influences) is None:
        return csr_array(points)
    values = influences.weights[:, :, None] * points[:, None, :]
    columns = 4 * influences.joints[:, :, None].astype(np.int64) + np.arange(4)
    starts = np.arange(len(points) + 1) * values[0].size
    return csr_array((values.ravel(), columns.ravel(), starts), (len(points), 4 * len(draw.skin.joints)))
