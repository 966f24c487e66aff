"""Materials, textures and images. They are carried as they are, less those that nothing draws."""

from functools import reduce
from operator import getitem

import numpy as np

from ...formats.findings import Finding, Severity, warning
from ...formats.materials import (
    IMAGE_EXTENSIONS,
    Material,
    Sampler,
    Texture,
    TextureSlot,
    drop_extensions,
    image_sources,
    texture_slots,
)
from ...formats.model import Geometry, Surfaces
from ...formats.records import Json
from ...formats.replacing import replace
from ..errors import EXPORT_AGAIN, Breach, Refusal, check_reference, label, noting, pointer_to
from ..files import Files
from .buffers import Views
from .document import carried, convert
from .extensions import drop_dangling, has_unknown_extension
from .images import read_image
from .leniency import tidy
from .schema import Document
from .unused import report_unused


class _Numbering(dict[int, int]):
    """New indices for source objects, in order of first use."""

    def __missing__(self, index: int) -> int:
        self[index] = len(self)
        return self[index]


def read_surfaces(
    document: Document, geometry: Geometry, views: Views, files: Files, findings: list[Finding], mend: bool
) -> tuple[Surfaces, Geometry]:
    """Return the surfaces, and the geometry with its materials renumbered."""
    used = sorted(set(geometry.primitives.materials.tolist()) - {-1})
    textures, samplers, images = _Numbering(), _Numbering(), _Numbering()
    surfaces = Surfaces([], [], [], [])
    if any(has_unknown_extension(document.materials[index]) for index in used):
        # Any number in such an extension may name a texture, so all are kept under the indices that they have.
        textures.update({index: index for index in range(len(document.textures))})
    for index in used:
        surfaces.materials.append({})  # Stands in for a faulty one.
        with noting(findings):
            surfaces.materials[-1] = _material(document, index, textures, findings)
    for index in textures:
        with noting(findings):
            surfaces.textures.append(_texture(document, index, samplers, images, findings))
    for index in samplers:
        with noting(findings):
            surfaces.samplers.append(_sampler(document, index, findings))
    lost = set()
    for index in images:
        with noting(findings):
            if image := read_image(document, index, views, files, findings, mend):
                surfaces.images.append(image)
            else:
                lost.add(index)
    report_unused("materials", [material.get("name") for material in document.materials], used, findings)
    report_unused("images", [image.name for image in document.images], images, findings)
    if lost and all(isinstance(each, Breach) or each.severity is not Severity.ERROR for each in findings):
        _forget_images(document, used, list(textures), lost)
        return read_surfaces(document, geometry, views, files, [], mend)  # All that it would say has been said.
    if used == list(range(len(used))):
        return surfaces, geometry
    numbers = np.full(len(document.materials) + 1, -1, np.int32)
    numbers[used] = np.arange(len(used))
    primitives = replace(geometry.primitives, materials=numbers[geometry.primitives.materials])
    return surfaces, replace(geometry, primitives=primitives)


def _copy(objects: list[dict[str, Json]], kind: str, index: int, findings: list[Finding]) -> dict[str, Json]:
    copy: dict[str, Json] = tidy(carried(objects[index], f"/{kind}/{index}"), (kind, index), findings)
    return copy


def _sampler(document: Document, index: int, findings: list[Finding]) -> dict[str, Json]:
    sampler = _copy(document.samplers, "samplers", index, findings)
    for key in [key for key in ("magFilter", "minFilter", "wrapS", "wrapT") if key in sampler]:
        try:
            convert({key: sampler[key]}, Sampler, "")
        except Refusal:
            message = f"sampler {index} cannot have {sampler.pop(key)!r} as its {key}; the default is used"
            findings.append(warning("VALUE_NOT_IN_LIST", f"/samplers/{index}/{key}", message, EXPORT_AGAIN))
    convert(sampler, Sampler, f"/samplers/{index}")
    drop_dangling(document, sampler, f"/samplers/{index}", findings)
    return sampler


def _material(document: Document, index: int, textures: _Numbering, findings: list[Finding]) -> dict[str, Json]:
    pointer = f"/materials/{index}"
    material = _copy(document.materials, "materials", index, findings)
    if isinstance(emissive := material.get("emissiveFactor"), list) and len(emissive) == 4:
        message = f"the emissive factor of material {index} has an alpha, which is left out"
        findings.append(warning("TYPE_MISMATCH", f"{pointer}/emissiveFactor", message, "Give it three numbers."))
        emissive.pop()
    drop_dangling(document, material, pointer, findings)
    typed = convert(material, Material, pointer)
    pbr = typed.pbr_metallic_roughness
    factors = (*pbr.base_color_factor, pbr.metallic_factor, pbr.roughness_factor, *typed.emissive_factor)
    if min(factors) < 0 or max(factors) > 1:
        message = f"{label('material', index, typed.name)} has a factor outside 0 to 1, which is carried as it is"
        findings.append(warning("VALUE_NOT_IN_RANGE", pointer, message, EXPORT_AGAIN, name=typed.name))
    for path, slot in texture_slots(material):
        place = pointer + pointer_to(*path)
        texture = convert(slot, TextureSlot, place).index
        check_reference(texture, len(document.textures), f"{place}/index", "texture")
        slot["index"] = textures[texture]
    return material


def _texture(
    document: Document, index: int, samplers: _Numbering, images: _Numbering, findings: list[Finding]
) -> dict[str, Json]:
    pointer = f"/textures/{index}"
    texture = _copy(document.textures, "textures", index, findings)
    if isinstance(extensions := texture.get("extensions"), dict):
        for name in [name for name in extensions if name not in IMAGE_EXTENSIONS]:
            del extensions[name]
            message, hint = f"the data of the extension {name} is left out", "Export PNG, JPEG, WebP or KTX2 images."
            findings.append(
                warning("EXTENSION_LEFT_OUT", pointer + pointer_to("extensions", name), message, hint, name=name)
            )
        if not extensions:
            del texture["extensions"]
    if (sampler := convert(texture, Texture, pointer).sampler) is not None:
        check_reference(sampler, len(document.samplers), f"{pointer}/sampler", "sampler")
        texture["sampler"] = samplers[sampler]
    for holder in image_sources(texture):
        check_reference(holder["source"], len(document.images), f"{pointer}/source", "image")
        holder["source"] = images[holder["source"]]
    return texture


def _forget_images(document: Document, materials: list[int], textures: list[int], lost: set[int]) -> None:
    """Changes the document, so that no texture names such an image, and no material a texture that then has none."""
    blank = set()
    for index in textures:
        texture = document.textures[index] = _copy(document.textures, "textures", index, [])
        extensions = texture.get("extensions", {})
        named = [
            holder for holder in (texture, *map(extensions.get, IMAGE_EXTENSIONS)) if holder and "source" in holder
        ]
        for holder in named:
            if holder["source"] in lost:
                del holder["source"]
        drop_extensions(texture, [name for name in IMAGE_EXTENSIONS if "source" not in extensions.get(name, ())])
        if named and not any("source" in holder for holder in named):
            blank.add(index)
    for index in materials:
        material = document.materials[index] = _copy(document.materials, "materials", index, [])
        for (*above, key), slot in list(texture_slots(material)):
            if slot["index"] in blank:
                del reduce(getitem, above, material)[key]
