"""manifest.json: what an output folder holds and what each artifact was made from. Imports nothing heavy.

Paths use forward slashes and are relative to the output folder, so sources and output can move together. There is
no clock in it, and nothing about the machine.
"""

import contextlib
import os
import re
from typing import Any

import msgspec

from .census import Census
from .errors import RigcError
from .findings import Finding
from .limits import COMPILER_NAME
from .names import on_disk

MANIFEST_NAME = "manifest.json"
MANIFEST_FAMILY = "rigc-manifest."
MANIFEST_FORMAT = f"{MANIFEST_FAMILY}1"
ARTIFACT_SUFFIX = ".rig"
GLB_SUFFIX = ".glb"

_IMAGE_NAME = re.compile(r"[0-9a-f]{64}(\.[a-z0-9]{1,8})?")
# Searched for in a path with a slash added at each end.
_UNSAFE_PART = re.compile(r"/\.{0,2}/|[\0\\:]" if os.name == "nt" else r"/\.{0,2}/|\0")

StrPath = str | os.PathLike[str]


class ManifestError(RigcError):
    """A manifest is missing, damaged or of another version."""


class Unreadable(msgspec.Struct, frozen=True, gc=False):
    """Why a file that a model refers to could not be read."""

    code: str
    message: str


class Content(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """A glTF file and its external buffers and images, which are named relative to its folder."""

    sha256: str
    size: int
    files: dict[str, str] = {}  # Name to SHA-256.
    unreadable: dict[str, Unreadable] = {}


class Input(Content, frozen=True):
    path: str


class Body(Input, frozen=True):
    """A source that plays a library's clips, and for which that library is therefore rounded."""

    options: dict[str, Any] = {}  # Those of its own that decide its skeleton, its skins and its tolerance.
    root: str | None = None  # Its source folder, if that is not the one that it lies in.

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class GlbFile(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What --glb wrote beside an artifact."""

    sha256: str
    file_bytes: int
    measured_error: float | None = None


class LentClips(Input, frozen=True):
    """A file whose clips the build adds to one of a source's libraries, so that the source will play them too."""

    library: int  # Its place among the source's `clips`.
    options: dict[str, Any] = {}  # Those of the library that decide how they are retargeted.


class Outcome(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """What a job gave. A refused source has only findings and `rescued_by`."""

    findings: tuple[Finding, ...]
    rescued_by: tuple[str, ...] = ()
    content_id: str | None = None
    sha256: str | None = None  # Of the artifact's file.
    file_bytes: int | None = None
    images: tuple[str, ...] = ()  # Files in the images folder, each named by its SHA-256.
    measured_error: float | None = None
    census: Census | None = None
    glb: GlbFile | None = None

    def __post_init__(self) -> None:
        for name in self.images:
            if not _IMAGE_NAME.fullmatch(name):
                raise ValueError(f"{name!r} is not the name of a stored image")


class Entry(Outcome, frozen=True):
    source: str  # Relative to `root`.
    artifact: str | None  # None if the source was refused.
    root: str  # The source folder that the build was given; for a single file, its own folder.
    options: dict[str, Any]  # The fields of CompileOptions that differ from their defaults.
    content: Content | None = None  # None if no job ran to its end, so that the next build tries again.
    named: bool = False  # The build was given this very file, and did not search `root`.
    clips: tuple[Input, ...] = ()
    asset_root: str | None = None
    build: str | None = None  # The compiler's exact build.
    configured: tuple[str, ...] = ()  # Those of `options` and further files that rigc.toml gave, and no flag.
    add_clips: tuple[Input, ...] = ()
    bodies: tuple[Body, ...] = ()
    lent_clips: tuple[LentClips, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        places = [self.root, self.asset_root or "", *[model.path for model in self.further_inputs]]
        places += [body.root or "" for body in self.bodies]
        # Builds delete and replace what entries name, so an entry can name nothing but its own source's artifact.
        if _UNSAFE_PART.search(f"/{self.source}/") or "\0" in "".join(places):
            raise ValueError(f"{self.source!r} is not a path inside a source folder")
        if self.artifact is not None and self.artifact != artifact_name(self.source):
            raise ValueError(f"{self.artifact!r} is not the artifact of {self.source!r}")
        if (self.artifact is None) != (self.sha256 is None):
            raise ValueError(f"{self.source!r} has an artifact without a hash, or a hash without an artifact")
        if self.glb and self.artifact is None:
            raise ValueError(f"{self.source!r} has a GLB without an artifact")

    @property
    def glb_name(self) -> str | None:
        return glb_beside(self.artifact) if self.artifact and self.glb else None

    @property
    def further_inputs(self) -> tuple[Input, ...]:
        return (*self.clips, *self.add_clips, *self.bodies, *self.lent_clips)

    def source_root(self, output: StrPath) -> str:
        return resolve(output, self.root)

    def source_path(self, output: StrPath) -> str:
        return on_disk(os.path.normpath(os.path.join(self.source_root(output), self.source)))


class Manifest(msgspec.Struct, frozen=True):
    """An output folder's manifest.json. Each asset has the keys of schemas/manifest.json as attributes."""

    format: str
    compiler: str
    assets: tuple[Entry, ...]


class _Tag(msgspec.Struct):
    format: Any = None


def artifact_name(source: str) -> str:
    """a/b.glb gives a/b.rig."""
    stem, dot, suffix = source.rpartition(".")
    return (stem if dot and "/" not in suffix else source) + ARTIFACT_SUFFIX


def glb_beside(artifact: str) -> str:
    """a/b.rig gives a/b.glb."""
    return artifact.removesuffix(ARTIFACT_SUFFIX) + GLB_SUFFIX


def resolve(base: StrPath, stored: str) -> str:
    """The absolute path that `stored`, a path in a manifest or job in the folder `base`, stands for."""
    return on_disk(os.path.normpath(os.path.join(os.path.realpath(base), stored)))


def relative(base: StrPath, path: StrPath) -> str:
    """The inverse of `resolve`. The result is absolute only across Windows drives, where nothing else is possible."""
    folder, name = os.path.split(os.path.abspath(path))
    # A link to a file keeps its own name and place, since that is where its external files are looked for.
    real = os.path.realpath(path) if os.path.isdir(path) else os.path.join(os.path.realpath(folder), name)
    try:
        return os.path.relpath(real, os.path.realpath(base)).replace(os.sep, "/")
    except ValueError:
        return real.replace(os.sep, "/")


def format_tag(data: bytes) -> str | None:
    """The `format` of a JSON object; "" if it has none, and None if the bytes are no JSON object."""
    try:
        tag = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=_Tag).format
    except (ValueError, RecursionError):
        return None
    return tag if isinstance(tag, str) else ""


def encode_manifest(entries: list[Entry]) -> bytes:
    """One asset a line, in the order of their names, so that a change to one model is a change to one line."""
    encode = msgspec.json.Encoder().encode
    lines = b",\n".join(encode(entry) for entry in sorted(entries, key=lambda entry: (entry.source, entry.root)))
    return f'{{"format":"{MANIFEST_FORMAT}","compiler":"{COMPILER_NAME}","assets":[\n'.encode() + lines + b"\n]}\n"


def decode_manifest(data: bytes) -> Manifest:
    try:
        manifest = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=Manifest)
        if manifest.format == MANIFEST_FORMAT:
            return manifest
        problem = "its format is unknown"
    except (ValueError, RecursionError) as error:
        problem = str(error)
    tag = format_tag(data)
    if tag and tag != MANIFEST_FORMAT:
        raise ManifestError(f"{MANIFEST_NAME} has the format {tag!r}, and this rigc reads {MANIFEST_FORMAT}")
    raise ManifestError(f"{MANIFEST_NAME} is damaged: {problem}")


def sound_entries(data: bytes) -> list[Entry]:
    """The lines that decode as entries: what is left of a journal or a manifest that is cut off or badly merged."""
    decoder = msgspec.json.Decoder(Entry)
    entries = []
    for line in data.splitlines():
        with contextlib.suppress(ValueError, RecursionError):
            entries.append(decoder.decode(line.removesuffix(b",")))
    return entries


def read_manifest(output: StrPath) -> Manifest:
    """The manifest of an output folder. Raises ManifestError, also if there is none."""
    path = os.path.join(output, MANIFEST_NAME)
    if not os.path.isfile(path):
        raise ManifestError(f"{os.fspath(output)} has no {MANIFEST_NAME}")
    try:
        with open(path, "rb") as file:
            return decode_manifest(file.read())
    except OSError as error:
        raise ManifestError(f"{path} cannot be read: {error.strerror}") from error
