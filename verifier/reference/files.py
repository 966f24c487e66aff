"""Reads a source and the files that it names, and nothing outside the allowed folders."""

import base64
import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote, unquote_to_bytes

from ...formats.limits import MAX_SOURCE_BYTES
from .errors import SourceError

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_HELD_BYTES = 32 << 20  # A larger file is read piece by piece.


@contextmanager
def _reading_file(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise SourceError(f"{path.name} cannot be read: {reason}", code="VERIFY_SOURCE_MISSING") from error


@dataclass(frozen=True)
class FileSpan:
    """Bytes of a large file that are read only when asked for, so that it is never held beside its decoded arrays."""

    path: Path
    places: range

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, part: slice) -> "FileSpan":
        return FileSpan(self.path, self.places[part])

    def __bytes__(self) -> bytes:
        with _reading_file(self.path), self.path.open("rb") as file:
            file.seek(self.places.start)
            return file.read(len(self))


Span = memoryview | FileSpan


def read_file(path: Path) -> Span:
    with _reading_file(path):
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # A pipe or a device would never end.
            raise SourceError(f"{path.name} is not a regular file", code="VERIFY_SOURCE_MISSING")
        if status.st_size > MAX_SOURCE_BYTES:
            raise SourceError(f"{path.name} is larger than {MAX_SOURCE_BYTES:,} bytes")
        return FileSpan(path, range(status.st_size)) if status.st_size > _HELD_BYTES else memoryview(path.read_bytes())


def locate(uri: str, folder: Path, roots: Sequence[Path]) -> Path:
    """The file that a relative URI names. Links are followed before the test, so none leads out of the roots."""
    relative = unquote(uri).replace("\\", "/")
    if _SCHEME.match(uri) or relative.startswith("/") or "\0" in relative:
        raise SourceError(f"the URI {uri[:80]!r} is not a relative path", code="VERIFY_SOURCE_URI")
    # macOS stores accents decomposed, so the disk may spell a name otherwise than the model does.
    spellings = [folder / name for name in (relative, normalize("NFC", relative), normalize("NFD", relative))]
    path = Path(os.path.realpath(next(filter(os.path.exists, spellings), spellings[0])))
    if not any(path.is_relative_to(os.path.realpath(root)) for root in roots):
        raise SourceError(f"the URI {uri[:80]!r} leads outside the source folder", code="VERIFY_SOURCE_URI")
    return path


def read_uri(uri: str, folder: Path, roots: Sequence[Path]) -> Span:
    if uri[:5].lower() != "data:":
        return read_file(locate(uri, folder, roots))
    header, _, payload = uri.partition(",")
    data = unquote_to_bytes(payload)
    if header.lower().endswith(";base64"):
        digits = b"".join(data.split()).rstrip(b"=")
        data = base64.b64decode(digits + b"=" * (-len(digits) % 4), validate=True)
    return memoryview(data)
