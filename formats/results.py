"""What a command found, before any output format is chosen. Imports nothing heavy."""

from typing import Any, Literal

import msgspec

from .census import Census
from .findings import Finding

Status = Literal["compiled", "cached", "refused", "passed", "failed"]


class AssetResult(msgspec.Struct, frozen=True):
    source: str | None  # Relative to the source folder, with forward slashes.
    artifact: str | None  # Relative to the output folder; None if there is none.
    status: Status
    findings: tuple[Finding, ...] = ()
    content_id: str | None = None
    file_bytes: int | None = None
    census: Census | None = None
    measured_error: float | None = None  # Metres, for an artifact compiled with a tolerance.
    rescued_by: tuple[str, ...] = ()  # Each entry is a set of flags with which a refused source compiles.
    path: str | None = None  # The file to annotate, as the user would type it from the working folder.
    details: dict[str, Any] = {}  # Figures that only one command has.
    source_sha256: str | None = None
    glb_bytes: int | None = None  # Of the file that --glb wrote.


class Gain(msgspec.Struct, frozen=True):
    """Totals of a build."""

    source_bytes: int  # With external buffers and images.
    artifact_bytes: int
    glb_bytes: int
    image_bytes: int  # Of --external-images.
    worst_errors: dict[str, tuple[float, str]]  # By cause: the metres, and the source that has them.


class Report(msgspec.Struct, frozen=True):
    command: str
    assets: tuple[AssetResult, ...]
    findings: tuple[Finding, ...] = ()  # About the run as a whole, such as a folder's budget.
    gain: Gain | None = None
