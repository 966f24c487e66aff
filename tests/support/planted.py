"""Faults planted in a compiled model, each leaving an artifact that the reader accepts.

A planter returns None if the model has nothing of its kind to spoil.
"""

from dataclasses import replace

import msgspec
import numpy as np

import rigc
from rigc.formats.materials import image_sources
from rigc.formats.model import Attribute, Interpolation, TrackPath
from rigc.formats.writer import write_artifact
from rigc.runtime.rest import with_rest_data


def sealed(model):
    """The bytes of an artifact with a valid checksum, census and bounds."""
    return write_artifact(with_rest_data(model))


def reread(model):
    return rigc.read_artifact(sealed(model)).model


def changed(model, table, **fields):
    return replace(model, **{table: replace(getattr(model, table), **fields)})


def _weighted(model):
    """Rows of the skins' tables whose joints carry weight."""
    return np.flatnonzero(np.isfinite(model.skins.influence_bounds[:, 0, 0]))


def swap_joints(model):
    rows = _weighted(model)
    rows = rows[rows < model.skins.offsets[1]] if len(rows) else rows
    if len(rows) < 2:
        return None
    joints = model.skins.joints.copy()
    joints[rows[-2:]] = joints[rows[-2:][::-1]]
    return changed(model, "skins", joints=joints)


def transpose_inverse_bind(model):
    rows, matrices = _weighted(model), model.skins.inverse_binds.copy()
    transposed = np.concatenate([matrices[:, :, :3].swapaxes(1, 2), 0 * matrices[:, :, 3:]], axis=2)
    rows = rows[np.abs(transposed - matrices)[rows].max(axis=(1, 2), initial=0) > 0.01]
    if not len(rows):
        return None
    matrices[rows[-1]] = transposed[rows[-1]]
    return changed(model, "skins", inverse_binds=matrices)


def _rotation_rows(model, track):
    return model.value_offsets[track] + np.arange(model.value_counts[track])


def moving_rotation(model):
    """A track from the middle of the file that turns a weighted joint, or in a rigid model any node, visibly."""
    clips = model.clips
    plain = (clips.paths == TrackPath.ROTATION) & (clips.interpolations != Interpolation.CUBICSPLINE)
    if len(model.skins):
        plain &= np.isin(clips.nodes, model.skins.joints[_weighted(model)])
    tracks = [
        track
        for track in np.flatnonzero(plain & (clips.key_counts > 1))
        if np.ptp(np.abs(clips.rotations[_rotation_rows(model, track)]), axis=0).max() > 0.05
    ]
    return tracks[len(tracks) // 2] if tracks else None


def spoil_key(model, degrees=10):
    if (track := moving_rotation(model)) is None:
        return None
    rotations, rows = model.clips.rotations.copy(), _rotation_rows(model, track)
    x, y, z, w = key = rotations[rows[len(rows) // 2]].astype(float)
    half = np.radians(degrees / 2)
    rotations[rows[len(rows) // 2]] = np.cos(half) * key + np.sin(half) * np.array([w, z, -y, -x])
    return changed(model, "clips", rotations=rotations)


def drop_track(model):
    if (track := moving_rotation(model)) is None:
        return None
    clips = model.clips
    owner = np.searchsorted(clips.track_offsets, track, "right") - 1
    records = list(clips.records)
    records[owner] = msgspec.structs.replace(records[owner], track_count=records[owner].track_count - 1)
    columns = {name: np.delete(getattr(clips, name), track) for name in ("nodes", "paths", "interpolations")}
    used, timelines = np.unique(np.delete(clips.timelines, track), return_inverse=True)
    return changed(
        model,
        "clips",
        records=records,
        rotations=np.delete(clips.rotations, _rotation_rows(model, track), axis=0),
        timelines=timelines.astype(np.int32),
        timeline_lengths=clips.timeline_lengths[used],
        times=clips.times[np.repeat(np.isin(np.arange(len(clips.timeline_lengths)), used), clips.timeline_lengths)],
        **columns,
    )


def reverse_winding(model):
    return changed(model, "geometry", triangles=model.geometry.triangles[:, [0, 2, 1]]) if len(model.draws) else None


def flip_normals(model):
    return changed(model, "geometry", normals=-model.geometry.normals) if len(model.draws) else None


def flip_uvs(model):
    geometry, table = model.geometry, model.geometry.primitives
    if geometry.uv0 is None:
        return None
    uv0 = geometry.uv0.copy()
    rows = np.repeat(table.attributes & Attribute.UV0 > 0, table.vertex_counts)
    uv0[rows, 1] = 1 - uv0[rows, 1]
    return changed(model, "geometry", uv0=uv0)


def swap_textures(model):
    images = list(model.surfaces.images)
    shown = [image_sources(texture)[0]["source"] for texture in model.surfaces.textures if image_sources(texture)]
    other = next((index for index in shown if images[index].data != images[shown[0]].data), None)
    if other is None:
        return None
    images[shown[0]], images[other] = images[other], images[shown[0]]
    return changed(model, "surfaces", images=images)


def drop_morph_target(model):
    """The last target that moves anything stays in the list, so that the clips still fit, but is empty."""
    geometry, table = model.geometry, model.geometry.primitives
    names = [
        name for name in ("morph_positions", "morph_normals", "morph_tangents") if getattr(geometry, name) is not None
    ]
    arrays = {name: getattr(geometry, name).copy() for name in names}
    for primitive in np.flatnonzero(table.target_counts):
        targets = {
            name: arrays[name][table.morphs(primitive)].reshape(table.target_counts[primitive], -1) for name in names
        }
        if len(moving := np.flatnonzero(targets["morph_positions"].any(axis=1))):
            for deltas in targets.values():
                deltas[moving[-1]] = 0
            return changed(model, "geometry", **arrays)
    return None


def drop_colors(model):
    table = model.geometry.primitives
    if model.geometry.colors is None:
        return None
    attributes = table.attributes & ~np.int32(Attribute.COLORS)
    return changed(model, "geometry", colors=None, primitives=replace(table, attributes=attributes))


# Each fault, with the code that must name it.
FAULTS = {
    "two joints swapped": (swap_joints, "VERIFY_POSITION"),
    "a transposed inverse bind": (transpose_inverse_bind, "VERIFY_POSITION"),
    "one wrong key in one clip": (spoil_key, "VERIFY_POSITION"),
    "a dropped track": (drop_track, "VERIFY_POSITION"),
    "reversed winding": (reverse_winding, "VERIFY_WINDING"),
    "flipped normals": (flip_normals, "VERIFY_ATTRIBUTE"),
    "flipped UVs": (flip_uvs, "VERIFY_ATTRIBUTE"),
    "a swapped texture": (swap_textures, "VERIFY_MATERIAL"),
    "a dropped morph target": (drop_morph_target, "VERIFY_POSITION"),
    "dropped vertex colours": (drop_colors, "VERIFY_ATTRIBUTE"),
}
