"""Packs a glTF material for material.wgsl."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from ...formats import materials as gltf
from ...formats.arrays import Floats
from ...formats.limits import MATERIAL_BYTES, MAX_MAGNITUDE

_NEAREST = 9728
_WRAPS = {10497: "repeat", 33071: "clamp-to-edge", 33648: "mirror-repeat"}
_BLENDED_SHADOW_CUTOFF = 0.5  # A shadow map cannot hold part of a shadow.


class Sampling(NamedTuple):
    address_mode_u: str = "repeat"
    address_mode_v: str = "repeat"
    mag_filter: str = "linear"


class Slot(NamedTuple):
    images: tuple[int, ...] = ()  # The same picture in several encodings; none for an empty slot.
    sampling: Sampling = Sampling()
    transform: tuple[float, ...] = (1, 0, 0, 0, 1, 0)  # Two rows that act on (u, v, 1).
    uv_set: int = 0


class Material(NamedTuple):
    factors: tuple[float, ...]  # The first 16 floats of its uniform.
    slots: tuple[Slot, ...]  # Base colour, metallic-roughness, normal, occlusion, emission.
    double_sided: bool
    blended: bool

    def uniform(self, present: Sequence[bool]) -> Floats:
        """`present` tells which slots have an image on the GPU."""
        values = list(self.factors)
        for slot, filled in zip(self.slots, present, strict=True):
            values += [*slot.transform[:3], slot.uv_set, *slot.transform[3:], filled]
        record = np.zeros(MATERIAL_BYTES // 4, np.float32)
        record[: len(values)] = np.clip(values, -MAX_MAGNITUDE, MAX_MAGNITUDE)
        return record


class _Glossy(msgspec.Struct, rename="camel"):
    diffuse_factor: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    diffuse_texture: gltf.TextureSlot | None = None
    glossiness_factor: float = 1.0


def _slot(slot: gltf.TextureSlot | None, textures: Sequence[Any], samplers: Sequence[Any]) -> Slot:
    if slot is None:
        return Slot()
    texture = msgspec.convert(textures[slot.index], gltf.Texture)
    sampler = msgspec.convert({} if texture.sampler is None else samplers[texture.sampler], gltf.Sampler)
    sources = [texture.source, *(choice.source for choice in texture.extensions.values())]
    change = slot.extensions.transform or gltf.TextureTransform()
    (x, y), (width, height) = change.offset, change.scale
    cos, sin = math.cos(change.rotation), math.sin(change.rotation)
    return Slot(
        tuple(source for source in sources if source is not None),
        Sampling(
            _WRAPS[sampler.wrap_s], _WRAPS[sampler.wrap_t], "nearest" if sampler.mag_filter == _NEAREST else "linear"
        ),
        (width * cos, height * sin, x, -width * sin, height * cos, y),
        int(slot.uv_set == 1),
    )


def read_material(source: dict[str, Any], textures: Sequence[Any] = (), samplers: Sequence[Any] = ()) -> Material:
    """Raises ValueError or IndexError if it is not valid glTF."""
    material = msgspec.convert(source, gltf.Material)
    pbr, extensions = material.pbr_metallic_roughness, material.extensions
    if "KHR_materials_pbrSpecularGlossiness" in extensions:  # Shown by its diffuse half.
        glossy = msgspec.convert(extensions["KHR_materials_pbrSpecularGlossiness"], _Glossy)
        pbr = gltf.MetallicRoughness(glossy.diffuse_factor, 0, 1 - glossy.glossiness_factor / 2, glossy.diffuse_texture)
    glow = msgspec.convert(extensions.get("KHR_materials_emissive_strength", {}).get("emissiveStrength", 1), float)
    normal, occlusion = material.normal_texture, material.occlusion_texture
    blended = material.alpha_mode == "BLEND"
    cutoff = material.alpha_cutoff if material.alpha_mode == "MASK" else -MAX_MAGNITUDE
    factors = (
        *pbr.base_color_factor,
        *(glow * channel for channel in material.emissive_factor),
        "KHR_materials_unlit" in extensions,
        min(max(pbr.metallic_factor, 0), 1),
        pbr.roughness_factor,
        normal.scale if normal else 1,
        occlusion.strength if occlusion else 1,
        cutoff,
        _BLENDED_SHADOW_CUTOFF if blended else cutoff,
        blended,
        0,
    )
    slots = (pbr.base_color_texture, pbr.metallic_roughness_texture, normal, occlusion, material.emissive_texture)
    return Material(factors, tuple(_slot(slot, textures, samplers) for slot in slots), material.double_sided, blended)
