"""Counts the model again and holds the stored census to the result."""

import numpy as np

from ... import limits
from ...census import Census
from ...errors import ArtifactError
from ...model import Attribute, Model


def check_census(model: Model, stored: Census) -> None:
    for name, actual in _count(model).items():
        if getattr(stored, name) != actual:
            raise ArtifactError("ARTIFACT_CENSUS", f"the census gives {getattr(stored, name)} {name}, not {actual}")


def _count(model: Model) -> dict[str, int]:
    primitives, weights = model.geometry.primitives, model.geometry.weights
    vertices, triangles = primitives.vertex_counts.astype(np.int64), primitives.triangle_counts.astype(np.int64)
    instances = np.bincount(model.draws.primitives, minlength=len(primitives))
    skin_sizes = np.diff(model.skins.offsets)
    sides = [(image.info.width, image.info.height) for image in model.surfaces.images]
    texture_bytes = sum(4 * _texels_with_mips(width, height) for width, height in sides)

    gpu_bytes = 0
    if len(primitives):
        per_vertex = (
            limits.VERTEX_BYTES * (2 + instances * (primitives.target_counts > 0))
            + limits.INFLUENCE_BYTES * (primitives.attributes & Attribute.INFLUENCES.value > 0)
            + limits.EXTRA_VERTEX_BYTES * (primitives.attributes & (Attribute.COLORS | Attribute.UV1) > 0)
        )
        gpu_bytes = int(per_vertex @ vertices + 2 * 3 * limits.INDEX_BYTES * triangles.sum()) + texture_bytes
        gpu_bytes += (
            len(model.draws) * limits.INSTANCE_BYTES + (len(model.surfaces.materials) + 1) * limits.MATERIAL_BYTES
        )
        if len(skin_sizes):
            gpu_bytes += model.profile.palette_matrices * limits.PALETTE_MATRIX_BYTES
    influences = 0
    if weights is not None:
        live = (weights > 0).view(np.uint8)
        influences = int((live[:, 0] + live[:, 1] + live[:, 2] + live[:, 3]).max())
    return {
        "nodes": len(model.nodes),
        "meshes": len(model.meshes),
        "primitives": len(primitives),
        "draws": int(instances.sum()),
        "vertices": int(vertices.sum()),
        "triangles": int(triangles.sum()),
        "drawn_vertices": int(vertices @ instances),
        "drawn_triangles": int(triangles @ instances),
        "morph_targets": sum(mesh.target_count for mesh in model.meshes),
        "skins": len(skin_sizes),
        "joints": len(model.skins.joints),
        "largest_skin": int(skin_sizes.max(initial=0)),
        "influences": influences,
        "palette_matrices": int(skin_sizes[model.draws.skins[model.draws.skins >= 0]].sum()),
        "clips": len(model.clips),
        "tracks": len(model.clips.paths),
        "keys": int(model.clips.timeline_lengths[model.clips.timelines].sum(dtype=np.int64)),
        "materials": len(model.surfaces.materials),
        "textures": len(sides),
        "largest_texture": max(map(max, sides), default=0),
        "texture_bytes": texture_bytes,
        "collision_triangles": 0 if model.collision is None else int(triangles @ instances),
        "gpu_bytes": gpu_bytes,
    }


def _texels_with_mips(width: int, height: int) -> int:
    texels = width * height
    while width > 1 or height > 1:
        width, height = max(1, width // 2), max(1, height // 2)
        texels += width * height
    return texels
