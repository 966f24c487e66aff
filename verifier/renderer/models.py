"""Shows a compiled model to the renderer."""

from ...formats.model import Model
from ...runtime.geometry import primitive_geometry
from ...runtime.transforms import multiply, rest_worlds
from .assets import Asset, Draw, Part


def asset_of(model: Model) -> Asset:
    """Its parts are the model's primitives and its draws the model's draws. No vertex is copied."""
    skins, surfaces = model.skins, model.surfaces
    parts = [
        Part(material=material, **vars(primitive_geometry(model, primitive)))
        for primitive, material in enumerate(model.geometry.primitives.materials.tolist())
    ]
    palettes = multiply(rest_worlds(model.nodes)[skins.joints], skins.inverse_binds)
    draws = [
        Draw(primitive, palettes[skins.span(skin)] if skin >= 0 else None, skin)
        for primitive, skin in zip(model.draws.primitives.tolist(), model.draws.skins.tolist(), strict=True)
    ]
    images = [image.data for image in surfaces.images]
    return Asset(parts, draws, surfaces.materials, surfaces.textures, surfaces.samplers, images)
