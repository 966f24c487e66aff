"""Brings a material's factors into the ranges that glTF allows. An artifact carries them as its source had them."""

from copy import deepcopy

from ..records import Json

_EMISSIVE_STRENGTH = "KHR_materials_emissive_strength"


def with_valid_factors(material: dict[str, Json]) -> dict[str, Json]:
    material = deepcopy(material)
    _move_glow_to_strength(material)
    surface = material.get("pbrMetallicRoughness", {})
    for holder, key in (
        (surface, "baseColorFactor"),
        (surface, "metallicFactor"),
        (surface, "roughnessFactor"),
        (material, "emissiveFactor"),
        (material.get("occlusionTexture", {}), "strength"),
    ):
        if key in holder:
            holder[key] = _clamped(holder[key])
    if material.get("alphaCutoff", 0) < 0:
        material["alphaCutoff"] = 0
    return material


def _move_glow_to_strength(material: dict[str, Json]) -> None:
    """Older exporters write a bright glow as a factor above 1. glTF has an extension that says the same."""
    peak = max(material.get("emissiveFactor", [0]))
    if peak > 1:
        material["emissiveFactor"] = [channel / peak for channel in material["emissiveFactor"]]
        extension = material.setdefault("extensions", {}).setdefault(_EMISSIVE_STRENGTH, {})
        strength = extension.get("emissiveStrength")
        extension["emissiveStrength"] = peak * (strength if isinstance(strength, int | float) else 1)


def _clamped(value: Json) -> Json:
    return [_clamped(item) for item in value] if isinstance(value, list) else min(max(value, 0), 1)
