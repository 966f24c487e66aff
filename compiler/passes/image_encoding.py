"""--textures: stores each image in the fewest bytes that reach --texture-quality where the meshes sample it."""

from dataclasses import replace

from ...formats.findings import Finding, info, warning
from ...formats.materials import image_sources
from ...formats.model import Image, Surfaces
from ...formats.text import counted
from ..context import Context
from ..draft import Draft
from ..errors import label
from ..images.averaging import image_roles
from ..images.encoding import ImageEncoder, codec_for
from ..images.files import LeftAsItIs, with_file
from ..images.uses import image_uses


def encode_images(draft: Draft, context: Context) -> Draft:
    """It makes images smaller for --max-texture too, so that they are not saved with loss twice."""
    codec_for(context.options).version()  # A missing encoder is said at once, and not at the first model with an image.
    surfaces, findings = draft.model.surfaces, context.findings
    images, alternatives = list(surfaces.images), _alternatives(surfaces)
    for number, (use, role) in enumerate(zip(image_uses(draft.model), image_roles(surfaces), strict=True)):
        image = images[number]
        subject, name = label("compiled image", number, image.info.name), image.info.name or ""
        if image.info.mime_type == "image/ktx2" and context.options.textures == "ktx2":
            continue
        try:
            if number in alternatives:
                raise LeftAsItIs("its texture already offers a choice of formats")
            encoder = ImageEncoder(image, use, role, context.options, subject)
            encoded = encoder.encoded()
        except LeftAsItIs as reason:
            hint = "Export the texture as one sound PNG, at most 8,192 pixels a side, or lower --texture-quality."
            message = f"{subject} is carried as it is, since {reason}"
            findings.append(warning("IMAGE_NOT_ENCODED", "/images", message, hint, name=name))
            continue
        resized = encoder.is_downsized and encoded.record.codec != "source"
        images[number] = with_file(image, encoded.data, encoding=encoded.record, resized=resized)
        if (reached := encoded.record.quality) not in (None, asked := context.options.texture_quality):
            message = f"{subject} reaches a quality of {reached} as UASTC, the best that KTX2 has, and not {asked}"
            hint = "If that is too little, use --textures webp for this model."
            findings.append(warning("IMAGE_QUALITY_SHORT", "/images", message, hint, name=name))
        if encoded.is_models_own:
            message = f"{subject} gets a file of its own: the one that models share falls short where this one samples"
            hint = "For one file whatever the model, use --textures webp --texture-quality lossless."
            findings.append(info("IMAGE_NOT_SHARED", "/images", message, hint, name=name))
    findings += _resizing_findings(images, context.options.max_texture)
    return draft.with_model(surfaces=replace(surfaces, images=images))


def _alternatives(surfaces: Surfaces) -> set[int]:
    """The images of textures that name several, for loaders to choose from."""
    choices = ({holder["source"] for holder in image_sources(texture)} for texture in surfaces.textures)
    return {number for choice in choices if len(choice) > 1 for number in choice}


def _resizing_findings(images: list[Image], max_side: int | None) -> list[Finding]:
    if not (count := sum(image.info.resized for image in images)):
        return []
    message = f"{counted(count, 'image')} averaged down to at most {max_side:,} pixels a side before encoding"
    return [info("IMAGE_RESIZED", "/images", message, "Nothing to do: --max-texture asks for it.", count=count)]
