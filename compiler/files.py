"""The files that a source names, and the fence around them. Imports no numpy."""

import contextlib
import os
import re
import stat
import unicodedata
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote

import msgspec

from ..formats.errors import CodedError
from ..formats.findings import Finding, error
from ..formats.limits import MAX_SOURCE_BYTES
from .errors import Refusal
from .gltf.container import split_container

# Gives an external file by its forward-slash path from the source's folder, or raises FileProblem.
Files = Callable[[str], bytes]

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_ROOTED = re.compile(r"/|[A-Za-z]:|[^/]*://")  # Once decoded. An escaped colon may also be part of a plain name.
_HINTS = {
    "IO_ERROR": "Put the file where the model names it, or export as .glb with everything embedded.",
    "URI_REFUSED": "Export with relative paths or as .glb. --asset-root names a wider folder that files may come from.",
    "OUT_OF_MEMORY": "Run fewer jobs at once with -j.",
    "RESOURCE_LIMIT": "Split the model over several files.",
}


class FileProblem(CodedError):
    """A file cannot or may not be read. The message holds no path of this machine, since manifests keep it."""

    def __str__(self) -> str:
        return self.message

    def finding(self, pointer: str = "") -> Finding:
        return error(self.code, pointer, self.message, _HINTS.get(self.code, _HINTS["IO_ERROR"]))


def is_data_uri(uri: str) -> bool:
    return uri[:5].lower() == "data:"


def uri_path(uri: str) -> str:
    """The relative path that a URI names. Backslashes and unescaped spaces are taken as exporters mean them."""
    path = unquote(uri).replace("\\", "/")
    if _SCHEME.match(uri) or _ROOTED.match(path):
        raise FileProblem("URI_REFUSED", f'"{uri}" is an absolute path or a network address, so it was not opened')
    if not path or "\0" in path:
        raise FileProblem("URI_REFUSED", f'"{uri}" is not a file name')
    return path


class FolderFiles:
    """Reads files named from `folder`, and none that lies outside all of `roots` once links are followed."""

    def __init__(self, folder: str | os.PathLike[str], *roots: str | os.PathLike[str]) -> None:
        self._folder = folder
        self._roots = roots

    def locate(self, path: str) -> Path:
        roots, found = [os.path.realpath(root) for root in self._roots], []
        # macOS stores accents decomposed, so a name may reach the disk in another form than it has in the model.
        for spelling in dict.fromkeys([path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path)]):
            try:
                target = Path(os.path.realpath(os.path.join(self._folder, spelling)))
            except ValueError:
                raise FileProblem("URI_REFUSED", f'"{path}" is not a file name') from None
            if not any(map(target.is_relative_to, roots)):
                raise FileProblem("URI_REFUSED", f'"{path}" leads out of the source folder, so it was not opened')
            if os.path.exists(target):
                return target
            found.append(target)
        return found[0]

    def __call__(self, path: str) -> bytes:
        target = self.locate(path)
        if not os.path.exists(target):
            with contextlib.suppress(OSError):
                for name in sorted(os.listdir(target.parent)):
                    if name.casefold() == target.name.casefold():
                        raise FileProblem("IO_ERROR", f'"{path}" is missing; "{name}" differs from it in letter case')
        return read_source(target, path)


def no_files(path: str) -> bytes:
    raise FileProblem("IO_ERROR", f'"{path}" cannot be found, since the model came without a folder (see asset_root)')


def read_source(path: str | os.PathLike[str], shown_as: str | None = None) -> bytes:
    name = shown_as or os.path.basename(path)
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise FileProblem("IO_ERROR", f'"{name}" is not a regular file')
        if status.st_size > MAX_SOURCE_BYTES:
            message = f'"{name}" has {status.st_size:,} bytes; the limit is {MAX_SOURCE_BYTES:,}'
            raise FileProblem("RESOURCE_LIMIT", message)
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except FileNotFoundError:
        raise FileProblem("IO_ERROR", f'"{name}" is missing') from None
    except OSError as problem:
        raise FileProblem("IO_ERROR", f'"{name}" cannot be read: {problem.strerror}') from None
    except MemoryError:
        raise FileProblem("OUT_OF_MEMORY", f'there is not enough memory to read "{name}"') from None


class _Located(msgspec.Struct):
    uri: str | None = None


class _Links(msgspec.Struct):
    buffers: list[_Located] | None = None
    images: list[_Located] | None = None


def _may_have_uri(text: bytes) -> bool:
    """The key's letters may be escaped. Searching backwards, or for one byte, is the faster way."""
    return text.rfind(b'"uri"') >= 0 or (b"\\" in text and (b"\\u007" in text or b"\\u006" in text))


def external_paths(data: bytes) -> list[str]:
    """The files that a source names, each once. Faults are passed over here: compiling reports them."""
    try:
        text = split_container(data, []).text
        if not _may_have_uri(text):
            return []
        links = msgspec.json.decode(text, type=_Links)
    except (Refusal, msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return []
    paths = []
    for item in [*(links.buffers or ()), *(links.images or ())]:
        if item.uri is not None and not is_data_uri(item.uri):
            with contextlib.suppress(FileProblem):
                paths.append(uri_path(item.uri))
    return list(dict.fromkeys(paths))
