"""What the Python reader makes of each golden artifact."""

import hashlib

import msgspec
import numpy as np

import rigc
from support import golden

from .output import finish, keep


def arrays_of(model):
    nodes, geometry, skins, clips = model.nodes, model.geometry, model.skins, model.clips
    parts, draws, collision = geometry.primitives, model.draws, model.collision
    counts = [parts.vertex_counts, parts.triangle_counts, parts.target_counts]
    return {
        "NODE": np.column_stack([nodes.parents, nodes.meshes]),
        "NTRS": np.column_stack([nodes.translations, nodes.rotations, nodes.scales]),
        "NWGT": nodes.morph_weights,
        "ROOT": nodes.roots,
        "PRIM": np.column_stack([parts.meshes, parts.materials, parts.attributes, *counts, parts.source_indices]),
        "DRAW": np.column_stack([draws.nodes, draws.primitives, draws.skins]),
        "INDX": geometry.triangles,
        "POSN": geometry.positions,
        "NORM": geometry.normals,
        "TANG": geometry.tangents,
        "UV_0": geometry.uv0,
        "UV_1": geometry.uv1,
        "COLR": geometry.colors,
        "JNTS": geometry.joints,
        "WGTS": geometry.weights,
        "MPOS": geometry.morph_positions,
        "MNRM": geometry.morph_normals,
        "MTAN": geometry.morph_tangents,
        "JOIN": skins.joints,
        "IBMS": skins.inverse_binds,
        "IBOX": skins.influence_bounds,
        "TRAK": np.column_stack([clips.nodes, clips.paths, clips.interpolations, clips.timelines]),
        "TLEN": clips.timeline_lengths,
        "TIME": clips.times,
        "KTRA": clips.translations,
        "KROT": clips.rotations,
        "KSCL": clips.scales,
        "KWGT": clips.weights,
        "BNDS": model.rest_bounds,
        "CVTX": collision and collision.vertices,
        "CIDX": collision and collision.triangles,
    }


def in_full(value):
    """As JSON, with the defaults that the artifact leaves out."""
    if isinstance(value, msgspec.Struct):
        return {key: in_full(item) for key, item in msgspec.structs.asdict(value).items()}
    return [in_full(item) for item in value] if isinstance(value, list | tuple) else value


def describe(path):
    artifact = rigc.read_artifact(path)
    model, surfaces = artifact.model, artifact.model.surfaces
    meta = {
        "provenance": model.provenance,
        "census": {key: count for key, count in in_full(artifact.census).items() if key != "engine_bytes"},
        "node_names": model.nodes.names,
        "node_extras": model.nodes.extras,
        "primitive_extras": model.geometry.primitives.extras,
        "meshes": model.meshes,
        "skins": model.skins.records,
        "clips": model.clips.records,
        "materials": surfaces.materials,
        "textures": surfaces.textures,
        "samplers": surfaces.samplers,
        "images": [image.info for image in surfaces.images],
        "optional_sections": {tag: hashlib.sha256(data).hexdigest() for tag, data in model.optional_sections.items()},
    }
    return {
        "format": artifact.format.name,
        "contentId": artifact.content_id,
        "codecs": [section.codec for section in artifact.sections],
        "meta": {key: in_full(value) for key, value in meta.items()},
        "arrays": {tag: keep(b"" if array is None else array.tobytes()) for tag, array in arrays_of(model).items()},
        "images": [keep(image.data) for image in surfaces.images],
    }


finish({path.stem: describe(path) for path in sorted(golden.FOLDER.glob("artifacts/*.rig"))})
