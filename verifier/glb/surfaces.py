"""A GLB's materials, textures and images.

Where it has only made the artifact's into valid glTF, the model gets the artifact's again, as the source has them.
"""

import hashlib
import math
from dataclasses import replace
from typing import Any

import msgspec

from ...formats.image_headers import image_header
from ...formats.model import Image, Model, Surfaces
from ..reference.document import Document, Object
from ..reference.errors import SourceError
from ..reference.source import Source
from ..reference.surfaces import image_holders

_PLACE_OF_TYPE = {"image/webp": "EXT_texture_webp", "image/ktx2": "KHR_texture_basisu"}
_STRENGTH = "KHR_materials_emissive_strength"
_FROM_0_TO_1 = ("baseColorFactor", "metallicFactor", "roughnessFactor")


def read_surfaces(document: Document, glb: Source, artifact: Model) -> Surfaces:
    own = artifact.surfaces
    for kind in ("materials", "textures", "images"):
        if len(document.items(kind)) != len(getattr(own, kind)):
            raise SourceError(f"the {kind} are not those of the artifact", f"/{kind}")
    for fault in glb.surfaces.unread.values():
        raise fault
    images = [_image(document, glb, index, image) for index, image in enumerate(own.images)]
    materials = [
        theirs if _is_close(ours, _in_range(theirs)) else ours
        for ours, theirs in zip(document.items("materials"), own.materials, strict=True)
    ]
    textures = [_texture(document, index, texture, images) for index, texture in enumerate(own.textures)]
    return Surfaces(materials, textures, document.items("samplers"), images)


def _image(document: Document, glb: Source, index: int, image: Image) -> Image:
    written, data = document.item("images", index), glb.surfaces.images[index]
    if data is None:  # No drawn material has it.
        return image
    header = image_header(data)
    if hashlib.sha256(data).hexdigest() != image.info.sha256 or not header or header[0] != written.get("mimeType"):
        raise SourceError("the image or its type is not that of the artifact", f"/images/{index}")
    info = msgspec.structs.replace(image.info, name=written.get("name"), extras=written.get("extras"))
    return replace(image, info=info, data=data)


def _texture(document: Document, index: int, theirs: Object, images: list[Image]) -> Object:
    ours = document.item("textures", index)
    shown, used = image_holders(ours), document.json.get("extensionsUsed", ())
    for place, holder in shown.items():
        if _PLACE_OF_TYPE.get(images[holder["source"]].info.mime_type, "") != place or (place and place not in used):
            raise SourceError("an image is not named by the extension for its type", f"/textures/{index}")
    sources = [{holder["source"] for holder in image_holders(each).values()} for each in (ours, theirs)]
    if not sources[0] or not sources[0] <= sources[1]:
        return ours
    naming = ("source", "extensions")
    return {key: ours[key] for key in ours.keys() - naming} | {key: theirs[key] for key in theirs.keys() & naming}


def _unit(value: Any) -> Any:
    return [_unit(each) for each in value] if isinstance(value, list) else max(min(value, 1), 0)


def _in_range(material: Object) -> Object:
    """With the nearest factors that glTF allows, and a glow above 1 as a strength."""
    result = dict(material)
    if (surface := material.get("pbrMetallicRoughness")) is not None:
        result["pbrMetallicRoughness"] = surface | {key: _unit(surface[key]) for key in surface.keys() & _FROM_0_TO_1}
    if "strength" in (occlusion := material.get("occlusionTexture", {})):
        result["occlusionTexture"] = occlusion | {"strength": _unit(occlusion["strength"])}
    if "alphaCutoff" in material:
        result["alphaCutoff"] = max(material["alphaCutoff"], 0)
    if "emissiveFactor" in material:
        peak, extensions = max(1, *material["emissiveFactor"]), material.get("extensions", {})
        result["emissiveFactor"] = _unit([channel / peak for channel in material["emissiveFactor"]])
        if peak > 1:
            glow = extensions.get(_STRENGTH, {})
            strength = given if isinstance(given := glow.get("emissiveStrength"), int | float) else 1
            result["extensions"] = extensions | {_STRENGTH: glow | {"emissiveStrength": strength * peak}}
    return result


def _is_close(first: Any, second: Any) -> bool:
    if isinstance(first, dict) and isinstance(second, dict):
        return all(_is_close(first.get(key), second.get(key)) for key in first.keys() | second.keys())
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_is_close, first, second))
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second)
    return bool(first == second)
