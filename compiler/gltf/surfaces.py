"""Materials, textures and images. They are carried as they are, less those that nothing draws."""

import hashlib
from dataclasses import replace

import numpy as np

from ...formats.findings import Finding, warning
from ...formats.image_headers import image_header, is_cut_off
from ...formats.limits import MAX_IMAGE_PIXELS
from ...formats.materials import (
    IMAGE_EXTENSIONS,
    Material,
    Sampler,
    Texture,
    TextureSlot,
    image_sources,
    texture_slots,
)
from ...formats.model import Geometry, Image, Surfaces
from ...formats.records import ImageInfo, Json
from ..errors import EXPORT_AGAIN, Refusal, check_reference, label, noting, pointer_to
from ..files import Files
from .buffers import Views, fetch
from .document import carried, convert
from .extensions import has_unknown_extension
from .leniency import tidy
from .schema import Document
from .unused import report_unused


class _Numbering(dict[int, int]):
    """New indices for source objects, in order of first use."""

    def __missing__(self, index: int) -> int:
        self[index] = len(self)
        return self[index]


def read_surfaces(
    document: Document, geometry: Geometry, views: Views, files: Files, findings: list[Finding]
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
    for index in images:
        with noting(findings):
            surfaces.images.append(_image(document, index, views, files, findings))
    report_unused("materials", [material.get("name") for material in document.materials], used, findings)
    report_unused("images", [image.name for image in document.images], images, findings)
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
    return sampler


def _material(document: Document, index: int, textures: _Numbering, findings: list[Finding]) -> dict[str, Json]:
    pointer = f"/materials/{index}"
    material = _copy(document.materials, "materials", index, findings)
    if isinstance(emissive := material.get("emissiveFactor"), list) and len(emissive) == 4:
        message = f"the emissive factor of material {index} has an alpha, which is left out"
        findings.append(warning("TYPE_MISMATCH", f"{pointer}/emissiveFactor", message, EXPORT_AGAIN))
        emissive.pop()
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


def _image(document: Document, index: int, views: Views, files: Files, findings: list[Finding]) -> Image:
    image, pointer = document.images[index], f"/images/{index}"
    subject, name = label("image", index, image.name), image.name or ""
    if image.uri:
        data = fetch(image.uri, files, f"{pointer}/uri")
    elif image.buffer_view >= 0:
        data = bytes(views.bytes_of(image.buffer_view, f"{pointer}/bufferView"))
    else:
        raise Refusal("ONE_OF_MISMATCH", pointer, f"{subject} has neither a URI nor a buffer view", name=name)
    views.spend(len(data), pointer)
    if (header := image_header(data)) is None:
        message, hint = f"{subject} is not a PNG, JPEG, WebP or KTX2 image", "Save the texture as PNG or JPEG."
        raise Refusal("IMAGE_UNRECOGNIZED_FORMAT", pointer, message, hint, name=name)
    mime_type, width, height = header
    if width * height > MAX_IMAGE_PIXELS:
        message = f"{subject} has {width:,} x {height:,} pixels; the limit is {MAX_IMAGE_PIXELS:,} in all"
        raise Refusal("RESOURCE_LIMIT", pointer, message, "Scale the image down.", name=name)
    if is_cut_off(data, mime_type):
        message, hint = f"{subject} is cut off after {len(data):,} bytes", "Copy or save the image again."
        raise Refusal("IMAGE_UNEXPECTED_EOS", pointer, message, hint, name=name)
    if image.mime_type not in (None, mime_type):
        message = f"{subject} is declared as {image.mime_type} and is {mime_type}"
        findings.append(warning("IMAGE_MIME_TYPE_INVALID", pointer, message, EXPORT_AGAIN, name=name))
    extras = carried(image.extras, f"{pointer}/extras")
    digest = hashlib.sha256(data).hexdigest()
    return Image(ImageInfo(mime_type, width, height, len(data), digest, name=image.name, extras=extras), data)
