"""Zstandard frames, whose declared size is checked before anything is allocated."""

import threading

import zstandard

from ...errors import ArtifactError

_local = threading.local()


def inflate(tag: str, frame: memoryview, size: int) -> bytes:
    """Decompress exactly one zstd frame, whose header must declare `size` bytes."""
    return inflate_at_most(tag, frame, size, least=size)


def inflate_at_most(tag: str, frame: memoryview, most: int, least: int = 1) -> bytes:
    if not hasattr(_local, "decompressor"):
        _local.decompressor = zstandard.ZstdDecompressor()
    try:
        declared = zstandard.frame_content_size(frame)
        if not least <= declared <= most:
            raise ArtifactError("ARTIFACT_MALFORMED", f"the zstd frame of section {tag} declares a wrong size")
        plain: bytes = _local.decompressor.decompress(frame, allow_extra_data=False)
    except zstandard.ZstdError as error:
        raise ArtifactError("ARTIFACT_MALFORMED", f"section {tag} does not decompress: {error}") from None
    return plain
