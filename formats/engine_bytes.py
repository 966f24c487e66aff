"""The bytes that `RigLoader` has three.js upload for a model, by the rules of docs/web.md."""

import math
import struct

import numpy as np

from .arrays import Bools, Floats
from .materials import texture_slots
from .model import Attribute, Geometry, Image, Model, Surfaces
from .records import Json

_BITS = [bit.value for bit in Attribute]
_MOST_SHORT_INDEXED = 0xFFFF  # Vertices.
_LEAST_TOLERANCE = 2e-4  # Of the model's size, for attributes to be rounded.
_UV_GRID = 8_192
_FLOAT_TEXEL = 16  # Morph deltas and palettes are kept in textures.
_BLOCK_BYTES = 16  # For 4 × 4 texels of BC7, ASTC or ETC2 with alpha. Some GPUs hold opaque ETC1S in half of that.
_KTX2 = "image/ktx2"
_WITHOUT_MIPS = (9728, 9729)
_COLOR_MAPS = ("baseColorTexture", "emissiveTexture", "sheenColorTexture", "specularColorTexture")
# The extensions whose textures three.js draws, each with the factor that must be above zero for that.
_DRAWN_IF = {
    "EXT_materials_bump": None,
    "KHR_materials_anisotropy": "anisotropyStrength",
    "KHR_materials_clearcoat": "clearcoatFactor",
    "KHR_materials_iridescence": "iridescenceFactor",
    "KHR_materials_sheen": None,
    "KHR_materials_specular": None,
    "KHR_materials_transmission": "transmissionFactor",
}


def engine_bytes(model: Model) -> int:
    if not len(model.draws):
        return 0
    palettes = sum(_FLOAT_TEXEL * (4 * math.ceil(math.sqrt(skin.joint_count) / 2)) ** 2 for skin in model.skins.records)
    return _geometry_bytes(model) + palettes + _texture_bytes(model.surfaces)


def _geometry_bytes(model: Model) -> int:
    geometry, table, accuracy = model.geometry, model.geometry.primitives, model.provenance.accuracy
    byte_joints = all(skin.joint_count <= 256 for skin in model.skins.records)
    joints = 4 if byte_joints else 8
    sizes: list[tuple[int, ...]] = [(16, 8, 8, 16, joints + 16)] * len(table)  # For each primitive and Attribute.
    normals = 12
    if accuracy and accuracy.tolerance and accuracy.tolerance >= _LEAST_TOLERANCE * model.size:
        sizes, normals = _rounded_sizes(geometry, joints), 4
    morph = _FLOAT_TEXEL * (1 + (geometry.morph_normals is not None))
    # Most models have a handful of primitives, and then lists are several times as quick as arrays.
    columns = table.attributes, table.vertex_counts, table.target_counts, table.triangle_counts
    rows = np.array([*columns, *(level.triangle_counts for level in geometry.levels)]).T.tolist()
    total = 0
    for own, (bits, vertices, targets, *triangles) in zip(sizes, rows, strict=True):
        optional = sum([size for bit, size in zip(_BITS, own, strict=True) if bits & bit])
        total += vertices * (12 + normals + optional + morph * targets)
        total += sum(triangles) * (6 if vertices <= _MOST_SHORT_INDEXED else 12)
    return total


def _rounded_sizes(geometry: Geometry, joint_bytes: int) -> list[tuple[int, ...]]:
    table = geometry.primitives

    def are_shares(values: Floats | None, steps: int, slack: float) -> Bools:
        """For each primitive: whether all are from 0 to 1, and within `slack` steps of a multiple of 1 / `steps`."""
        if values is None:
            return np.zeros(len(table), np.bool_)
        counts = values.ravel() * np.float64(steps)
        fitting = (counts >= 0) & (counts <= steps) & (np.abs(counts - np.rint(counts)) <= slack)
        return np.logical_and.reduceat(fitting, table.vertex_offsets[:-1] * values.shape[1])

    uvs = [np.where(are_shares(each, _UV_GRID, 0), 4, 8) for each in (geometry.uv0, geometry.uv1)]
    colors = np.where(are_shares(geometry.colors, 255, 1e-3), 4, np.where(are_shares(geometry.colors, 1, 1), 8, 16))
    influences = joint_bytes + np.where(are_shares(geometry.weights, 255, 1e-3), 4, 8)
    return [(8, *row) for row in np.array([*uvs, colors, influences]).T.tolist()]


def _texture_bytes(surfaces: Surfaces) -> int:
    """An image is uploaded once for each sampler and colour space that it is drawn with."""
    uploads = {}
    for material in surfaces.materials:
        for path, slot in texture_slots(material):
            texture = surfaces.textures[slot["index"]]
            if _is_drawn(material, path) and (image := _chosen_image(texture)) is not None:
                sampler = {} if texture.get("sampler") is None else surfaces.samplers[texture["sampler"]]
                filters = sampler.get("magFilter") or 9729, sampler.get("minFilter") or 9987
                key = image, path[-1] in _COLOR_MAPS, filters, sampler.get("wrapS", 10497), sampler.get("wrapT", 10497)
                uploads[key] = _image_bytes(surfaces.images[image], mips=filters[1] not in _WITHOUT_MIPS)
    return sum(uploads.values())


def _is_drawn(material: dict[str, Json], path: tuple[str, ...]) -> bool:
    extensions = material.get("extensions", {})
    if "KHR_materials_unlit" in extensions:
        return path == ("pbrMetallicRoughness", "baseColorTexture")
    if path[0] != "extensions":
        return True
    name = "KHR_materials_transmission" if path[1] == "KHR_materials_volume" else path[1]
    if name not in _DRAWN_IF or (factor := _DRAWN_IF[name]) is None:
        return name in _DRAWN_IF
    strength = extensions.get(name, {}).get(factor)
    return isinstance(strength, int | float) and strength > 0


def _chosen_image(texture: dict[str, Json]) -> int | None:
    extensions = texture.get("extensions", {})
    holders = extensions.get("KHR_texture_basisu", {}), extensions.get("EXT_texture_webp", {}), texture
    return next((holder["source"] for holder in holders if holder.get("source") is not None), None)


def _image_bytes(image: Image, *, mips: bool) -> int:
    width, height = image.info.width, image.info.height
    sides = [(max(width >> level, 1), max(height >> level, 1)) for level in range(max(width, height).bit_length())]
    if image.info.mime_type != _KTX2:
        return 4 * sum(x * y for x, y in (sides if mips else sides[:1]))
    if image.data is not None and len(image.data) >= 80:  # Without its file, it is taken to have every level.
        vulkan_format, levels = struct.unpack_from("<I24xI", image.data, 12)
        sides = sides[: levels or 1]
        if vulkan_format:  # Not Basis Universal, and so uploaded as it is. Each level's entry ends in its size.
            return sum(int.from_bytes(image.data[96 + 24 * at : 104 + 24 * at], "little") for at in range(len(sides)))
    return _BLOCK_BYTES * sum(-(-x // 4) * -(-y // 4) for x, y in sides)
