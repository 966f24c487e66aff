"""Counts a model's resources for the writer. The reader counts them again with code of its own."""

import numpy as np

from .. import limits
from ..census import Census
from ..model import Attribute, Model


def take_census(model: Model) -> Census:
    geometry, draws, images = model.geometry, model.draws, [image.info for image in model.surfaces.images]
    primitives = geometry.primitives
    vertices = primitives.vertex_counts.astype(np.int64)
    joint_counts = [skin.joint_count for skin in model.skins.records]
    texture_bytes = sum(image_gpu_bytes(image.width, image.height) for image in images)

    def vertices_with(attributes: int) -> int:
        return int(vertices[primitives.attributes & attributes != 0].sum())

    gpu_bytes = (
        # Twice, for the reflected variant.
        2 * (limits.VERTEX_BYTES * len(geometry.positions) + limits.INDEX_BYTES * geometry.triangles.size)
        + limits.INFLUENCE_BYTES * vertices_with(Attribute.INFLUENCES.value)
        + limits.EXTRA_VERTEX_BYTES * vertices_with(Attribute.COLORS | Attribute.UV1)
        + limits.VERTEX_BYTES * int((vertices * (primitives.target_counts > 0))[draws.primitives].sum())
        + limits.INSTANCE_BYTES * len(draws)
        + limits.MATERIAL_BYTES * (len(model.surfaces.materials) + 1)
        + texture_bytes
        + (limits.PALETTE_MATRIX_BYTES * model.profile.palette_matrices if joint_counts else 0)
    )
    influences = 0
    if geometry.weights is not None and geometry.weights.size:
        influences = int(np.bitwise_count(np.ascontiguousarray(geometry.weights > 0).view(np.uint32)).max())
    return Census(
        nodes=len(model.nodes),
        meshes=len(model.meshes),
        primitives=len(primitives),
        draws=len(draws),
        vertices=len(geometry.positions),
        triangles=len(geometry.triangles),
        drawn_vertices=int(vertices[draws.primitives].sum()),
        drawn_triangles=int(primitives.triangle_counts[draws.primitives].sum(dtype=np.int64)),
        morph_targets=sum(mesh.target_count for mesh in model.meshes),
        skins=len(joint_counts),
        joints=sum(joint_counts),
        largest_skin=max(joint_counts, default=0),
        influences=influences,
        palette_matrices=int(np.array([*joint_counts, 0])[draws.skins].sum()),
        clips=len(model.clips),
        tracks=len(model.clips.nodes),
        keys=int(model.clips.key_counts.sum(dtype=np.int64)),
        materials=len(model.surfaces.materials),
        textures=len(images),
        largest_texture=max((max(image.width, image.height) for image in images), default=0),
        texture_bytes=texture_bytes,
        collision_triangles=0 if model.collision is None else len(model.collision.triangles),
        gpu_bytes=gpu_bytes if len(draws) else 0,
    )


def image_gpu_bytes(width: int, height: int) -> int:
    """As RGBA8 with mips."""
    levels = range(max(width, height).bit_length())
    return 4 * sum(max(width >> level, 1) * max(height >> level, 1) for level in levels)
