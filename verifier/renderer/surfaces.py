"""Puts an asset's materials and images on the GPU, and says which could not be."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ...formats.findings import Finding, warning
from ...formats.limits import MATERIAL_BYTES
from .assets import Asset
from .device import Gpu
from .images import UndrawableImage, mip_levels, upload_texture
from .materials import Material, Sampling, Slot, read_material
from .resources import Owner

_IMAGE_HINT = "The artifact itself is unaffected. To see the texture, export it as PNG, JPEG or WebP."


class Surface(NamedTuple):
    group: Gpu
    double_sided: bool
    blended: bool


class SurfaceLoader:
    """Serves one catalog, in which equal image files are decoded and uploaded once."""

    def __init__(self, owner: Owner, layout: Gpu, texture_limit: int) -> None:
        self._owner, self._layout, self._limit = owner, layout, texture_limit
        self._images: dict[bytes | None, Gpu | str] = {}  # A texture view, or why there is none.
        self._samplers: dict[Sampling, Gpu] = {}
        # A software adapter samples even a slot that the shader skips, so this one has the cheapest sampler.
        self._empty_slot = [upload_texture(owner, [np.full((1, 1, 4), 255, np.uint8)]), owner.make("sampler")]

    def load(self, asset: Asset) -> tuple[list[Surface], list[Finding]]:
        """One surface for each material, then the default."""
        findings, materials = [], []
        for index, source in enumerate([*asset.materials, {}]):
            try:
                materials.append(read_material(source, asset.textures, asset.samplers))
            except (ValueError, IndexError) as reason:
                materials.append(read_material({}))
                message = f"material {index} is not valid glTF ({reason}), so the default material is drawn instead"
                findings.append(warning("MATERIAL_NOT_DRAWN", f"/materials/{index}", message, "Export it again."))
        missed: Counter[tuple[int, str]] = Counter()
        views = [[self._view(asset, slot, missed) for slot in material.slots] for material in materials]
        for (image, why), count in missed.items():
            message = f"image {image} is not drawn because {why}; its materials are shown by their factors alone"
            findings.append(warning("IMAGE_NOT_DRAWN", f"/images/{image}", message, _IMAGE_HINT, count=count))
        return self._bind(list(zip(materials, views, strict=True))), findings

    def _bind(self, materials: list[tuple[Material, list[Gpu]]]) -> list[Surface]:
        """Each material comes with a texture view, or None, for each of its slots."""
        uniforms = np.array([material.uniform([view is not None for view in views]) for material, views in materials])
        buffer = self._owner.filled_buffer(uniforms, "UNIFORM")
        surfaces = []
        for index, (material, views) in enumerate(materials):
            resources = [{"buffer": buffer, "offset": index * MATERIAL_BYTES, "size": MATERIAL_BYTES}]
            for slot, view in zip(material.slots, views, strict=True):
                resources += [view, self._sampler(slot.sampling)] if view else self._empty_slot
            group = self._owner.bind_group(self._layout, resources)
            surfaces.append(Surface(group, material.double_sided, material.blended))
        return surfaces

    def _sampler(self, sampling: Sampling) -> Gpu:
        if sampling not in self._samplers:
            filters = {"min_filter": "linear", "mipmap_filter": "linear"}
            self._samplers[sampling] = self._owner.make("sampler", **sampling._asdict(), **filters)
        return self._samplers[sampling]

    def _view(self, asset: Asset, slot: Slot, missed: Counter[tuple[int, str]]) -> Gpu:
        failures = []
        for image in slot.images:
            data = asset.images[image] if image < len(asset.images) else None
            if data not in self._images:
                try:
                    self._images[data] = upload_texture(self._owner, mip_levels(data, self._limit))
                except UndrawableImage as reason:
                    self._images[data] = str(reason)
            outcome = self._images[data]
            if not isinstance(outcome, str):
                return outcome
            failures.append((image, outcome))
        missed.update(failures)
        return None
