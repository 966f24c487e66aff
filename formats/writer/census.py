"""Counts a model's resources for the writer. The reader counts them again with code of its own."""

import numpy as np

from .. import limits
from ..census import Census
from ..model import Attribute, Model


def take_census(model: Model) -> Census:
    geometry, draws, images = model.geometry, model.draws, [image.info for image in model.surfaces.images]
    primitives = geometry.primitives
    # Most models have a handful of primitives, and then lists are several times as quick as arrays.
    vertices, triangles = primitives.vertex_counts.tolist(), primitives.triangle_counts.tolist()
    drawn, targets, bits = draws.primitives.tolist(), primitives.target_counts.tolist(), primitives.attributes.tolist()
    joint_counts = [skin.joint_count for skin in model.skins.records]
    texture_bytes = sum(image_gpu_bytes(image.width, image.height) for image in images)

    def vertices_with(attributes: int) -> int:
        return sum(count for count, own in zip(vertices, bits, strict=True) if own & attributes)

    gpu_bytes = (
        # Twice, for the reflected variant.
        2 * (limits.VERTEX_BYTES * len(geometry.positions) + limits.INDEX_BYTES * geometry.triangles.size)
        + limits.INFLUENCE_BYTES * vertices_with(Attribute.INFLUENCES.value)
        + limits.EXTRA_VERTEX_BYTES * vertices_with(Attribute.COLORS | Attribute.UV1)
        + limits.VERTEX_BYTES * sum(vertices[primitive] for primitive in drawn if targets[primitive])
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
        drawn_vertices=sum(vertices[primitive] for primitive in drawn),
        drawn_triangles=sum(triangles[primitive] for primitive in drawn),
        morph_targets=sum(mesh.target_count for mesh in model.meshes),
        skins=len(joint_counts),
        joints=sum(joint_counts),
        largest_skin=max(joint_counts, default=0),
        influences=influences,
        palette_matrices=sum(joint_counts[skin] for skin in draws.skins.tolist() if skin >= 0),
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
