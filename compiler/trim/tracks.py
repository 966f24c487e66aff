"""Drops the tracks of the properties that no clip takes away from the rest pose.

A property that one clip moves keeps its tracks in all, since some engines leave a bone where the last clip put it.
"""

from collections.abc import Sequence

import msgspec
import numpy as np

from ...formats.arrays import Bools, Floats, Ints, offsets_of, run_indices
from ...formats.edit import select_tracks
from ...formats.model import Interpolation, Model, TrackPath
from ...formats.replacing import replace
from ...formats.text import counted
from ...runtime.borrowing import borrow_clips
from ...runtime.transforms import rest_worlds
from ...runtime.trial_poses import Sampler

# Exporters bake a still bone to keys that differ from its rest values in the last digits. These gaps are tried in turn,
_NOISE = (1e-5, 3e-6, 1e-6, 5e-7, 2e-7, 1e-7, 0.0)
MOST_MOVE = 2e-6  # until nothing moves by more than this share of the model's size.
_LEAST_LEVER = 0.1  # Of the size: a node that carries nothing may be a socket.


def drop_rest_tracks(model: Model, donors: Sequence[Model]) -> tuple[Model, list[str]]:
    """Needs the rest data. Also returns what went, in words."""
    clips = model.clips
    if not len(clips.nodes) or not len(model.draws):  # A file of clips alone is for rigs with other rest poses.
        return model, []
    stretches = _stretches(rest_worlds(model.nodes))
    gaps = np.zeros((len(model.nodes), len(TrackPath)))
    for each in (model, *(borrow_clips(model, donor) for donor in donors)):
        np.maximum.at(gaps, (each.clips.nodes, each.clips.paths), _gaps(each, stretches))
    tried = 0
    for noise in _NOISE:
        idle = _leaving_one_in_each_clip(model, gaps[clips.nodes, clips.paths] <= noise)
        if (count := int(idle.sum())) in (0, tried):
            continue
        fewer, tried = select_tracks(model, np.flatnonzero(~idle)).model, count
        if noise == 0 or _largest_move(model, fewer, stretches) <= MOST_MOVE * model.size:
            return _with_record(fewer, model, idle), [f"{counted(count, 'track')} at the rest pose in every clip"]
    return model, []


def _lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt((vectors * vectors).sum(axis=-1))
    return lengths


def _stretches(worlds: Floats) -> Floats:
    """The length of each matrix's longest axis."""
    stretches: Floats = _lengths(worlds[..., :3].swapaxes(-1, -2)).max(axis=-1)
    return stretches


def _gaps(model: Model, stretches: Floats) -> Floats:
    """For each track, how far its keys get from the rest value: for a translation, as a share of the model's size."""
    clips, nodes = model.clips, model.nodes
    gaps = np.zeros(len(clips.nodes))
    for path in TrackPath:
        tracks = np.flatnonzero(clips.paths == path.value)
        if not len(tracks):
            continue
        keys, counts = clips.values(path).astype(np.float64), model.value_counts[tracks]
        owners = clips.nodes[tracks].repeat(counts)
        if path is TrackPath.TRANSLATION:
            shares = np.append(stretches, 1)[nodes.parents[owners]] / (model.size or 1)
            by_key = _lengths(keys - nodes.translations[owners]) * shares
        elif path is TrackPath.ROTATION:
            by_key = np.minimum(_lengths(keys - nodes.rotations[owners]), _lengths(keys + nodes.rotations[owners]))
        elif path is TrackPath.SCALE:
            by_key = (np.abs(keys - nodes.scales[owners]) / np.abs(nodes.scales[owners]).clip(1e-30)).max(axis=1)
        else:
            targets = run_indices(np.zeros_like(counts), counts) % model.target_counts[owners]
            by_key = np.where(keys == nodes.morph_weights[model.morph_weight_offsets[owners] + targets], 0, np.inf)
        gaps[tracks] = np.maximum.reduceat(by_key, offsets_of(counts)[:-1])
    # A constant cubic track was folded to one key, so any other has tangents that may carry it away.
    return np.where(clips.interpolations == Interpolation.CUBICSPLINE.value, np.inf, gaps)


def _leaving_one_in_each_clip(model: Model, idle: Bools) -> Bools:
    """glTF has no clip without a channel."""
    starts = model.clips.track_offsets[:-1][np.diff(model.clips.track_offsets) > 0]
    idle[starts[np.logical_and.reduceat(idle, starts)]] = False
    return idle


def _levers(model: Model, stretches: Floats) -> Floats:
    """For each node, in its own units: a bound on the distance of the vertices that follow it."""
    geometry, table, draws, skins = model.geometry, model.geometry.primitives, model.draws, model.skins
    levers = _LEAST_LEVER * model.size / np.where(stretches > 0, stretches, 1)
    radii = np.maximum.reduceat(_lengths(geometry.positions), table.vertex_offsets[:-1])
    rigid = draws.skins < 0
    np.maximum.at(levers, draws.nodes[rigid], radii[draws.primitives[rigid]])
    weighted = np.isfinite(skins.influence_bounds[:, 0, 0])
    low, high = skins.influence_bounds[weighted].astype(np.float64).swapaxes(0, 1)
    linear, shifts = skins.inverse_binds[weighted, :, :3], skins.inverse_binds[weighted, :, 3]
    centres = (linear * (low + high)[:, None] / 2).sum(axis=2) + shifts
    reaches = (np.abs(linear) * (high - low)[:, None] / 2).sum(axis=2)
    np.maximum.at(levers, skins.joints[weighted], _lengths(np.abs(centres) + reaches))
    return levers


def _largest_move(before: Model, after: Model, stretches: Floats) -> float:
    """In metres, over every key."""
    levers, old, new, largest = _levers(before, stretches), Sampler(before), Sampler(after), 0.0
    for batch in old.batches(old.keys()):
        gaps = (batch.worlds - new.pose(batch.instants).worlds)[..., :3, :]
        moves = _lengths(gaps[..., 3]) + _lengths(_lengths(gaps[..., :3])) * levers
        largest = max(largest, float(np.nan_to_num(moves, nan=np.inf).max()))
    return float(f"{largest:.4g}")  # The last bits differ between processors.


def _with_record(fewer: Model, whole: Model, idle: Bools) -> Model:
    """With it, the tracks can be put back for a rig that has another rest pose."""
    records = []
    for clip, record in enumerate(fewer.clips.records):
        span = whole.clips.tracks(clip)
        nodes: Ints = whole.clips.nodes[span][idle[span]]
        paths = whole.clips.paths[span][idle[span]]
        by_path = tuple(tuple(np.sort(nodes[paths == path.value]).tolist()) for path in TrackPath)
        records.append(msgspec.structs.replace(record, rest_tracks=by_path) if len(nodes) else record)
    return replace(fewer, clips=replace(fewer.clips, records=records))
