"""A model as the decoded content of its sections."""

import hashlib
import json

import msgspec
import numpy as np

from ..arrays import Array
from ..census import Census
from ..layout import LEVELS_TAG, SECTIONS
from ..model import MORPH_ARRAYS, VERTEX_ARRAYS, Model
from ..records import Metadata

_JSON = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":"))


def section_arrays(model: Model, census: Census) -> dict[str, Array]:
    """Each non-empty section as a contiguous (rows, width) array, in the layout's order."""
    nodes, geometry, skins, clips = model.nodes, model.geometry, model.skins, model.clips
    primitives, draws, collision = geometry.primitives, model.draws, model.collision
    content: dict[str, Array | None] = {
        "META": np.frombuffer(_metadata(model, census), np.uint8),
        "NODE": _table(nodes.parents, nodes.meshes),
        "NTRS": np.concatenate([nodes.translations, nodes.rotations, nodes.scales], axis=1),
        "NWGT": nodes.morph_weights,
        "ROOT": nodes.roots,
        "PRIM": _table(
            primitives.meshes,
            primitives.materials,
            primitives.attributes,
            primitives.vertex_counts,
            primitives.triangle_counts,
            primitives.target_counts,
            primitives.source_indices,
        ),
        "DRAW": _table(draws.nodes, draws.primitives, draws.skins),
        "INDX": geometry.triangles,
        **{array.section: getattr(geometry, array.name) for array in (*VERTEX_ARRAYS, *MORPH_ARRAYS)},
        "JOIN": skins.joints,
        "IBMS": skins.inverse_binds,
        "IBOX": skins.influence_bounds,
        "TRAK": _table(clips.nodes, clips.paths, clips.interpolations, clips.timelines),
        "TLEN": clips.timeline_lengths,
        "TIME": clips.times,
        "KTRA": clips.translations,
        "KROT": clips.rotations,
        "KSCL": clips.scales,
        "KWGT": clips.weights,
        "BNDS": model.rest_bounds,
        "CVTX": None if collision is None else collision.vertices,
        "CIDX": None if collision is None else collision.triangles,
        "IMGS": np.frombuffer(b"".join(image.data or b"" for image in model.surfaces.images), np.uint8),
    }
    return {
        tag: np.ascontiguousarray(array, SECTIONS[tag].dtype).reshape(-1, SECTIONS[tag].width)
        for tag, array in content.items()
        if array is not None and array.size
    }


def optional_arrays(model: Model) -> dict[str, Array]:
    """Each optional section as a (rows, 1) array, in the order of their tags."""
    arrays: dict[str, Array] = {}
    for tag, data in model.optional_sections.items():
        if tag in SECTIONS or tag == LEVELS_TAG or len(tag) != 4 or not tag.isascii():
            raise ValueError(f"{tag!r} cannot be the tag of an optional section")
        arrays[tag] = np.frombuffer(data, np.uint8)
    if levels := model.geometry.levels:
        errors = np.array([level.error for level in levels], "<f4").view("<u4")
        counts, corners = [each.triangle_counts for each in levels], [each.triangles.ravel() for each in levels]
        arrays[LEVELS_TAG] = np.concatenate([[len(levels)], errors, *counts, *corners], dtype="<u4", casting="unsafe")
    return {tag: arrays[tag].reshape(-1, 1) for tag in sorted(arrays)}


def _table(*columns: Array) -> Array:
    return np.array(columns, np.int32).T


def _metadata(model: Model, census: Census) -> bytes:
    surfaces = model.surfaces
    metadata = Metadata(
        provenance=model.provenance,
        census=msgspec.structs.replace(census, engine_bytes=None),
        node_names=model.nodes.names,
        node_extras=model.nodes.extras,
        meshes=model.meshes,
        primitive_extras=model.geometry.primitives.extras,
        skins=model.skins.records,
        clips=model.clips.records,
        materials=surfaces.materials,
        textures=surfaces.textures,
        samplers=surfaces.samplers,
        images=[image.info for image in surfaces.images],
        optional_sections={tag: hashlib.sha256(rows.data).hexdigest() for tag, rows in optional_arrays(model).items()},
    )
    # The content id covers this text, so it comes from the standard library, whose spelling of numbers is fixed.
    return _JSON.encode(msgspec.to_builtins(metadata)).encode()
