"""One image, carried as it is, converted to PNG or left out."""

from typing import NamedTuple

from ...formats.digests import sha256_of
from ...formats.findings import Finding, warning
from ...formats.image_headers import image_header, is_cut_off
from ...formats.limits import MAX_IMAGE_PIXELS
from ...formats.model import Image
from ...formats.png_checksums import damaged_chunk
from ...formats.records import ImageInfo
from ..errors import EXPORT_AGAIN, Refusal, breach, label, mendable
from ..files import Files
from .buffers import Views, fetch
from .document import carried
from .schema import Document

# A refused URI and a Git LFS pointer are not among these: the image is somewhere, and the hint says how to get it.
_NO_DATA = {"IO_ERROR", "INVALID_URI", "ONE_OF_MISMATCH", "BUFFER_VIEW_TOO_LONG"}
_LEFT_OUT = "the image is left out, and its materials keep their factors"
_SAVE_AGAIN = "Copy or save the image again."


class _Fault(NamedTuple):
    code: str
    what: str  # Completes "image 3 ...".
    hint: str


_FALSE_CHECKSUM = _Fault("IMAGE_DATA_INVALID", "is damaged: one of its chunks fails its checksum", _SAVE_AGAIN)


def read_image(
    document: Document, index: int, views: Views, files: Files, findings: list[Finding], mend: bool
) -> Image | None:
    """None, after a Breach, for one that is missing or damaged. Without `mend`, a false checksum is only a warning."""
    image, pointer = document.images[index], f"/images/{index}"
    subject, name = label("image", index, image.name), image.name or ""
    try:
        data = _data(document, index, views, files)
    except Refusal as refusal:
        if refusal.finding.code not in _NO_DATA:
            raise
        findings.append(mendable(refusal.finding, _LEFT_OUT))
        return None

    def admit(width: int, height: int) -> None:
        if width * height > MAX_IMAGE_PIXELS:
            message = f"{subject} has {width:,} x {height:,} pixels; the limit is {MAX_IMAGE_PIXELS:,} in all"
            raise Refusal("RESOURCE_LIMIT", pointer, message, "Scale the image down.", name=name)

    def admit_decoded(width: int, height: int) -> None:
        admit(width, height)
        views.spend(4 * width * height, pointer)

    views.spend(len(data), pointer)
    if header := image_header(data):
        admit(*header[1:])
    fault = _fault_of(data, header[0] if header else None)
    if fault is _FALSE_CHECKSUM and not mend:
        findings.append(
            warning(fault.code, pointer, f"{subject} {fault.what}", f"{fault.hint} Or use --fit.", name=name)
        )
    elif fault:
        from .foreign_images import as_png

        data, kind = as_png(data, admit_decoded) or (b"", "")
        change = f"it is read as {kind} and stored as PNG" if data else _LEFT_OUT
        findings.append(breach(fault.code, pointer, f"{subject} {fault.what}", change, fault.hint, name=name))
        header = image_header(data)
    if header is None:
        return None
    if not fault and image.mime_type not in (None, header[0]):
        message = f"{subject} is declared as {image.mime_type} and is {header[0]}"
        findings.append(warning("IMAGE_MIME_TYPE_INVALID", pointer, message, EXPORT_AGAIN, name=name))
    extras = carried(image.extras, f"{pointer}/extras")
    return Image(ImageInfo(*header, len(data), sha256_of([data]).hex(), name=image.name, extras=extras), data)


def _fault_of(data: bytes, mime_type: str | None) -> _Fault | None:
    if mime_type is None:
        what = "is not a PNG, JPEG, WebP or KTX2 image"
        return _Fault("IMAGE_UNRECOGNIZED_FORMAT", what, "Save the texture as PNG or JPEG.")
    if is_cut_off(data, mime_type):
        return _Fault("IMAGE_UNEXPECTED_EOS", f"is cut off after {len(data):,} bytes", _SAVE_AGAIN)
    return None if damaged_chunk(data) is None else _FALSE_CHECKSUM


def _data(document: Document, index: int, views: Views, files: Files) -> bytes:
    image, pointer = document.images[index], f"/images/{index}"
    if image.uri:
        return fetch(image.uri, files, f"{pointer}/uri")
    if image.buffer_view >= 0:
        return bytes(views.bytes_of(image.buffer_view, f"{pointer}/bufferView", needed=1))
    message = f"{label('image', index, image.name)} has neither a URI nor a buffer view"
    raise Refusal("ONE_OF_MISMATCH", pointer, message, name=image.name or "")
