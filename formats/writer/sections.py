"""A model as the decoded content of its sections."""

import hashlib
import json

import msgspec
import numpy as np

from ..arrays import Array
from ..census import Census
from ..layout import SECTIONS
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


def _table(*columns: Array) -> Array:
    return np.array(columns, np.int32).T


def _metadata(model: Model, census: Census) -> bytes:
    surfaces = model.surfaces
    metadata = Metadata(
        provenance=model.provenance,
        census=census,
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
        optional_sections={
            tag: hashlib.sha256(data).hexdigest() for tag, data in sorted(model.optional_sections.items())
        },
    )
    # The content id covers this text, so it comes from the standard library, whose spelling of numbers is fixed.
    return _JSON.encode(msgspec.to_builtins(metadata)).encode()
