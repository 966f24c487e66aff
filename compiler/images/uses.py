"""What a model's materials read from each image, and where its meshes sample it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.image_quality import LEAST_MARGIN, MARGIN_SHARE, NUDGE, SWATCH_SHARE
from ...formats.materials import Sampler, TextureSlot, image_sources, texture_slots
from ...formats.model import Model
from ...formats.records import Json
from ...native.images.texel_cover import cover_texels
from ..vectors import dot

ALPHA = 3
CLAMP, MIRROR = 33071, 33648

_COVERING = ("baseColorTexture", "diffuseTexture")
_COLOURS = (
    *_COVERING,
    "emissiveTexture",
    "specularGlossinessTexture",
    "sheenColorTexture",
    "specularColorTexture",
    "diffuseTransmissionColorTexture",
)
_NORMALS = ("normalTexture", "clearcoatNormalTexture")
_CHANNELS = {
    "metallicRoughnessTexture": "gb",
    "occlusionTexture": "r",
    "specularGlossinessTexture": "a",
    "specularTexture": "a",
    "sheenRoughnessTexture": "a",
    "diffuseTransmissionTexture": "a",
    "clearcoatTexture": "r",
    "clearcoatRoughnessTexture": "g",
    "transmissionTexture": "r",
    "thicknessTexture": "g",
    "iridescenceTexture": "r",
    "iridescenceThicknessTexture": "g",
    "anisotropyTexture": "rgb",
}


class Reads(NamedTuple):
    """All that any material makes of an image."""

    colour: bool = False
    shown_from: int = 255  # The least alpha at which the colour shows unblended: 0 if it always does.
    blended: bool = False
    normal: bool = False
    channels: tuple[int, ...] = ()  # Read as numbers. Alpha is one wherever it is read.
    cutoffs: tuple[int, ...] = ()  # For each alpha test, the least alpha that passes.

    def __or__(self, other: "Reads") -> "Reads":
        return Reads(
            self.colour or other.colour,
            min(self.shown_from, other.shown_from),
            self.blended or other.blended,
            self.normal or other.normal,
            tuple(sorted({*self.channels, *other.channels})),
            tuple(sorted({*self.cutoffs, *other.cutoffs})),
        )


class Sampling(NamedTuple):
    """One primitive's use of an image."""

    uvs: Floats  # float64 (v, 2), after the texture's transform.
    positions: Floats
    triangles: Ints
    wraps: tuple[int, int]


class Use(NamedTuple):
    reads: Reads
    samplings: list[Sampling]
    anywhere: bool = False  # Other texels may be sampled too.


class Texels(NamedTuple):
    sampled: Bools  # (height, width), with the margin.
    swatches: Ints  # Flat indices, rising.


_UNKNOWN = Reads(channels=(0, 1, 2, ALPHA))


def image_uses(model: Model) -> list[Use]:
    surfaces = model.surfaces
    uses = [Use(Reads(), []) for _ in surfaces.images]
    for number, material in enumerate(surfaces.materials):
        # Such an extension may scroll the UVs, as MToon does, and an unknown slot need not go by UVs at all.
        is_foreign = any(not name.startswith("KHR_materials_") for name in material.get("extensions", ()))
        for (*_, name), reference in texture_slots(material):
            slot, reads = msgspec.convert(reference, TextureSlot), _reads(name, material)
            samplings = list(_samplings(model, number, slot))
            for holder in image_sources(surfaces.textures[slot.index]):
                before = uses[holder["source"]]
                anywhere = before.anywhere or is_foreign or reads is _UNKNOWN
                uses[holder["source"]] = Use(before.reads | reads, before.samplings + samplings, anywhere)
    return [Use(_UNKNOWN, [], anywhere=True) if use.reads == Reads() else use for use in uses]


def _reads(slot_name: str, material: dict[str, Json]) -> Reads:
    channels = tuple(map("rgba".index, _CHANNELS.get(slot_name, "")))
    mode = material.get("alphaMode", "OPAQUE") if slot_name in _COVERING else "OPAQUE"
    if mode == "BLEND":
        return Reads(colour=True, blended=True, channels=(ALPHA,))
    if mode == "MASK":
        cutoff = _cutoff(slot_name, material)
        return Reads(colour=True, shown_from=min(cutoff, 255), channels=(ALPHA,), cutoffs=(cutoff,))
    if slot_name in _COLOURS:
        return Reads(colour=True, shown_from=0, channels=channels)
    if slot_name in _NORMALS:
        return Reads(normal=True)
    return Reads(channels=channels) if channels else _UNKNOWN


def _cutoff(slot_name: str, material: dict[str, Json]) -> int:
    """From 0, which every alpha passes, to 256, which none does."""
    factor = material.get("pbrMetallicRoughness", {}).get("baseColorFactor")
    if slot_name == "diffuseTexture":
        factor = material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness", {}).get("diffuseFactor")
    is_given = isinstance(factor, list) and len(factor) == 4 and isinstance(factor[ALPHA], int | float)
    alphas = np.arange(256) / 255 * (factor[ALPHA] if is_given else 1)
    return int(np.count_nonzero(alphas < material.get("alphaCutoff", 0.5)))


def _samplings(model: Model, material: int, slot: TextureSlot) -> Iterator[Sampling]:
    geometry, surfaces = model.geometry, model.surfaces
    number = surfaces.textures[slot.index].get("sampler")
    sampler = Sampler() if number is None else msgspec.convert(surfaces.samplers[number], Sampler)
    stored = {0: geometry.uv0, 1: geometry.uv1}.get(slot.uv_set)
    for primitive in np.flatnonzero(geometry.primitives.materials == material).tolist():
        rows = geometry.primitives.vertices(primitive)
        positions = geometry.positions[rows]
        uvs = np.zeros((len(positions), 2)) if stored is None else stored[rows].astype(np.float64)
        if transform := slot.extensions.transform:
            cos, sin = round(math.cos(transform.rotation), 9), round(math.sin(transform.rotation), 9)
            u, v = (uvs * transform.scale).T
            uvs = np.column_stack([cos * u + sin * v, cos * v - sin * u]) + transform.offset
        triangles = geometry.triangles[geometry.primitives.triangles(primitive)]
        yield Sampling(uvs, positions, triangles, (sampler.wrap_s, sampler.wrap_t))


def sampled_texels(use: Use, size: tuple[int, int]) -> Texels:
    """For an image of this width and height."""
    sampled = np.full(size[::-1], use.anywhere)
    for wraps in {each.wraps for each in use.samplings}:
        touched = np.zeros_like(sampled)
        for each in use.samplings:
            if each.wraps == wraps:
                cover_texels(touched, each.uvs * size + NUDGE, each.triangles, wraps)
        sampled |= _with_margin(touched, wraps)
    swatches = [_swatches(each, size) for each in use.samplings]
    return Texels(sampled, np.unique(np.concatenate([np.zeros(0, np.int64), *swatches])))


def _with_margin(mask: Bools, wraps: tuple[int, int]) -> Bools:
    margin = max(LEAST_MARGIN, max(mask.shape) // MARGIN_SHARE)
    for axis, wrap in ((1, wraps[0]), (0, wraps[1])):
        places, grown = np.arange(mask.shape[axis]), mask.copy()
        padded = mask.take(_wrapped(np.arange(-margin, len(places) + margin), len(places), wrap), axis)
        for shift in range(2 * margin + 1):
            window = slice(shift, shift + len(places))
            grown |= padded[:, window] if axis else padded[window]
        mask = grown
    return mask


def _wrapped(places: Ints, size: int, wrap: int) -> Ints:
    if wrap == CLAMP:
        return places.clip(0, size - 1)
    if wrap == MIRROR:
        return np.minimum(places % (2 * size), 2 * size - 1 - places % (2 * size))
    return places % size


def _swatches(sampling: Sampling, size: tuple[int, int]) -> Ints:
    """The texels under faces that are no larger than a texel, if those faces make up a share of the surface."""
    first, second, third = (sampling.uvs[corner] * size for corner in sampling.triangles.T)
    extents = np.maximum(np.maximum(first, second), third) - np.minimum(np.minimum(first, second), third)
    small = (extents[:, 0] <= 1) & (extents[:, 1] <= 1)
    centres = np.floor((first + second + third)[small] / 3 + NUDGE).clip(-(2**40), 2**40).astype(np.int64)
    columns, rows = (_wrapped(centres[:, axis], size[axis], sampling.wraps[axis]) for axis in (0, 1))
    texels, owners = np.unique(rows * size[0] + columns, return_inverse=True)
    a, b, c = (sampling.positions[corner].astype(np.float64) for corner in sampling.triangles.T)
    normals = np.cross(b - a, c - a)
    areas = np.sqrt(dot(normals, normals))
    chosen: Ints = texels[np.bincount(owners, areas[small]) > SWATCH_SHARE * math.fsum(areas.tolist())]
    return chosen
