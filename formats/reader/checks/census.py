"""Counts the model again and holds the stored census to the result."""

import numpy as np

from ....native.reader.stored_census import count_stored
from ....native.reader.stored_layout import StoredLayout
from ... import limits
from ...census import Census
from ...errors import ArtifactError
from ...model import Model


def check_census(model: Model, layout: StoredLayout, stored: Census) -> None:
    for name, actual in _count(model, layout).items():
        if getattr(stored, name) != actual:
            raise ArtifactError("ARTIFACT_CENSUS", f"the census gives {getattr(stored, name)} {name}, not {actual}")


def _count(model: Model, layout: StoredLayout) -> dict[str, int]:
    sizes, counts = layout.sizes, count_stored(layout=layout, weights=model.geometry.weights).tolist()
    drawn_vertices, drawn_triangles, morphing, skinned, extended, palette_matrices, largest_skin, influences = counts
    sides = [(image.info.width, image.info.height) for image in model.surfaces.images]
    texture_bytes = sum(4 * _texels_with_mips(width, height) for width, height in sides)
    gpu_bytes = (
        limits.VERTEX_BYTES * (2 * sizes["vertices"] + morphing)
        + limits.INFLUENCE_BYTES * skinned
        + limits.EXTRA_VERTEX_BYTES * extended
        + limits.INDEX_BYTES * 2 * 3 * sizes["triangles"]
        + limits.INSTANCE_BYTES * sizes["draws"]
        + limits.MATERIAL_BYTES * (len(model.surfaces.materials) + 1)
        + limits.PALETTE_MATRIX_BYTES * (model.profile.palette_matrices if sizes["skins"] else 0)
        + texture_bytes
    )
    return {
        "nodes": sizes["nodes"],
        "meshes": len(model.meshes),
        "primitives": sizes["primitives"],
        "draws": sizes["draws"],
        "vertices": sizes["vertices"],
        "triangles": sizes["triangles"],
        "drawn_vertices": drawn_vertices,
        "drawn_triangles": drawn_triangles,
        "morph_targets": sum(mesh.target_count for mesh in model.meshes),
        "skins": sizes["skins"],
        "joints": sizes["joints"],
        "largest_skin": largest_skin,
        "influences": influences,
        "palette_matrices": palette_matrices,
        "clips": len(model.clips),
        "tracks": len(model.clips.paths),
        "keys": int(model.clips.timeline_lengths.take(model.clips.timelines).sum(dtype=np.int64)),
        "materials": len(model.surfaces.materials),
        "textures": len(sides),
        "largest_texture": max(map(max, sides), default=0),
        "texture_bytes": texture_bytes,
        "collision_triangles": 0 if model.collision is None else drawn_triangles,
        "gpu_bytes": gpu_bytes if sizes["primitives"] else 0,
    }


def _texels_with_mips(width: int, height: int) -> int:
    texels = width * height
    while width > 1 or height > 1:
        width, height = max(1, width // 2), max(1, height // 2)
        texels += width * height
    return texels
