"""The bytes behind buffers and buffer views."""

import binascii
from urllib.parse import unquote, unquote_to_bytes

import numpy as np

from ...formats.findings import Finding, has_error, warning
from ...formats.limits import MAX_DECODED_BYTES
from ..errors import OverLimit, Refusal, Stop, breach, check_reference, mendable, noting
from ..files import FileProblem, Files, is_data_uri, uri_path
from .container import FETCH_AGAIN, refuse_lfs_pointer
from .schema import BUFFER_VIEWS, Document

_ABSENT = {"IO_ERROR", "INVALID_URI", "BUFFER_MISSING_GLB_DATA"}


def fetch(uri: str, files: Files, pointer: str) -> bytes:
    if is_data_uri(uri):
        header, _, body = uri.partition(",")
        if not header.lower().endswith(";base64"):
            return unquote_to_bytes(body)
        try:
            body = "".join(unquote(body).split()).rstrip("=")
            return binascii.a2b_base64(body + "=" * (-len(body) % 4), strict_mode=True)
        except ValueError as problem:
            raise Refusal("INVALID_URI", pointer, f"the embedded data is not valid base64: {problem}") from None
    try:
        path = uri_path(uri)
        data = files(path)
    except FileProblem as problem:
        finding = problem.finding(pointer)
        raise Refusal(finding.code, pointer, finding.message, finding.hint, name=uri) from None
    refuse_lfs_pointer(data, pointer, f'"{path}"')
    return data


class Views:
    """The table of buffer views. Each compressed view is decoded into a buffer of its own."""

    def __init__(self, document: Document, binary: memoryview | None, files: Files, findings: list[Finding]) -> None:
        self._decoded_bytes, self.findings = 0, findings
        views = BUFFER_VIEWS.columns([document.buffer_views])
        extensions = {at: document.buffer_views[at].extensions for at in views["extensions"].nonzero()[0].tolist()}
        compressed = {index: packed for index, each in extensions.items() if each and (packed := each.khr or each.ext)}
        self.owners, self.offsets = views["buffer"].copy(), views["byte_offset"].copy()
        self.lengths, self.strides = views["byte_length"], views["byte_stride"]

        # A fallback buffer, which only compressed views name, is never read and need not exist.
        needed = set(np.delete(self.owners, list(compressed)).tolist()) if compressed else None
        self.buffers = [memoryview(b"")] * len(document.buffers)
        faults: list[Finding] = []
        for index in range(len(document.buffers)):
            if needed is None or index in needed or any(packed.buffer == index for packed in compressed.values()):
                try:
                    self.buffers[index] = self._load(document, index, binary, files)
                except Refusal as refusal:
                    if refusal.finding.code in _ABSENT and not self._needed_bytes(document, index):
                        findings.append(mendable(refusal.finding, "no mesh or clip needs the buffer"))
                    else:
                        faults.append(refusal.finding)
        if compressed and not faults:
            from .meshopt_views import decode_view

            self.spend(sum(packed.count * packed.byte_stride for packed in compressed.values()), "/bufferViews")
            stored = list(self.buffers)
            for index, packed in compressed.items():
                with noting(faults):
                    self.buffers.append(decode_view(packed, stored, f"/bufferViews/{index}"))
                    self.owners[index], self.offsets[index] = len(self.buffers) - 1, 0
        findings += faults
        if has_error(faults):
            raise Stop
        self._declared_buffers = len(document.buffers)
        sizes = np.array([*map(len, self.buffers[: self._declared_buffers]), -1])  # The last is for any other owner.
        room = sizes.take(self.owners, mode="clip")
        for index in compressed:
            room[index] = len(self.buffers[self.owners[index]])
        self.sound = self.offsets + self.lengths <= room
        self._check_declared_lengths(document)

    def __len__(self) -> int:
        return len(self.owners)

    def spend(self, decoded_bytes: int, pointer: str) -> None:
        """Count bytes against the limit before they are allocated."""
        self._decoded_bytes += decoded_bytes
        if self._decoded_bytes > MAX_DECODED_BYTES:
            raise OverLimit(pointer, "bytes of decoded data", self._decoded_bytes, MAX_DECODED_BYTES)

    def bytes_of(self, view: int, pointer: str, needed: int | None = None) -> memoryview:
        """A view that runs past its buffer is cut there, if it keeps the `needed` bytes; by default, all are."""
        check_reference(view, len(self), pointer, "buffer view")
        owner, start, length = int(self.owners[view]), int(self.offsets[view]), int(self.lengths[view])
        if not self.sound[view]:
            if owner >= len(self.buffers) or start + length <= len(self.buffers[owner]):
                check_reference(owner, self._declared_buffers, f"/bufferViews/{view}/buffer", "buffer")
            message = f"buffer view {view} ends at byte {start + length:,} of a buffer of {len(self.buffers[owner]):,}"
            if needed is None or start + needed > len(self.buffers[owner]):
                raise Refusal("BUFFER_VIEW_TOO_LONG", f"/bufferViews/{view}", message)
            change = "it is read as far as the buffer goes"
            self.findings.append(breach("BUFFER_VIEW_TOO_LONG", f"/bufferViews/{view}", message, change))
        return self.buffers[owner][start : start + length]

    def _load(self, document: Document, index: int, binary: memoryview | None, files: Files) -> memoryview:
        buffer, pointer = document.buffers[index], f"/buffers/{index}"
        if buffer.uri is not None:
            data = memoryview(fetch(buffer.uri, files, f"{pointer}/uri"))
        elif index == 0 and binary is not None:
            data = binary
        elif buffer.byte_length == 0:
            data = memoryview(b"")
        else:
            raise Refusal("BUFFER_MISSING_GLB_DATA", pointer, f"buffer {index} has neither a URI nor a binary chunk")
        if len(data) < buffer.byte_length:
            subject = f"buffer {index}" if buffer.uri is None or is_data_uri(buffer.uri) else f'"{buffer.uri}"'
            code = "BUFFER_BYTE_LENGTH_MISMATCH"
            message = f"{subject} is cut off: it has {len(data):,} of its {buffer.byte_length:,} bytes"
            if self._needed_bytes(document, index) > len(data):
                raise Refusal(code, pointer, message, FETCH_AGAIN)
            self.findings.append(breach(code, pointer, message, "no mesh or clip needs the rest", FETCH_AGAIN))
        return data

    def _needed_bytes(self, document: Document, buffer: int) -> int:
        """How far the views of a buffer reach, but for those of images, which a model can do without."""
        of_images = np.isin(np.arange(len(self)), [image.buffer_view for image in document.images])
        packed = (each.khr or each.ext for view in document.buffer_views if (each := view.extensions))
        ends = [each.byte_offset + each.byte_length for each in packed if each and each.buffer == buffer]
        return int(
            (self.offsets + self.lengths)[(self.owners == buffer) & ~of_images].max(initial=max(ends, default=0))
        )

    def _check_declared_lengths(self, document: Document) -> None:
        """Loaders go by the data that is there, and so do the views here."""
        for index, buffer in enumerate(document.buffers):
            if len(self.buffers[index]) > buffer.byte_length:
                end = int((self.offsets + self.lengths)[self.sound & (self.owners == index)].max(initial=0))
                if end > buffer.byte_length:
                    message = f"buffer {index} declares {buffer.byte_length:,} bytes, but has the {end:,} of its views"
                    pointer, hint = f"/buffers/{index}/byteLength", f"Set the buffer's byteLength to {end}."
                    self.findings.append(warning("BUFFER_VIEW_TOO_LONG", pointer, message, hint))
