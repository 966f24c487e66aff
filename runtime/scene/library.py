"""Finds and reads the artifacts that a world names, each of them once."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ...formats.errors import ArtifactError
from ...formats.findings import Finding
from ...formats.limits import SOURCE_SUFFIXES
from ...formats.names import on_disk
from ...schemas import nearest
from .world_file import MOST_LOOKUP_FAULTS, Document, fault

if TYPE_CHECKING:
    from .assets import SceneAsset


def locate(folder: str, written: str) -> str:
    """The file that a path in a world means. A backslash is a separator on every system."""
    return on_disk(os.path.normpath(os.path.join(folder, written.replace("\\", "/"))))


def load_assets(
    world: Document, folder: str, held: "Mapping[str, SceneAsset]", expected: Mapping[str, str] | None = None
) -> "tuple[dict[str, SceneAsset], list[Finding]]":
    """The assets by path as written, and an error for each that is unreadable or not the `expected` content id.

    A path that is `held` is not read again. Paths with the same content share one asset.
    """
    first_users: dict[str, str] = {}
    for name, table in world.get("models", {}).items():
        first_users.setdefault(table["artifact"], name)
    by_file = {locate(folder, written): asset for written, asset in held.items()}
    by_content = {asset.id: asset for asset in held.values()}
    assets = {}
    findings: list[Finding] = []
    for written, name in first_users.items():
        if len(findings) >= MOST_LOOKUP_FAULTS:
            break
        keys, file = ("models", name, "artifact"), locate(folder, written)
        try:
            asset = by_file.get(file) or _read(file, written)
        except ArtifactError as problem:
            findings.append(fault(problem.code, keys, problem.message, "Correct the path, or run `rigc compile`."))
            continue
        assets[written] = by_file[file] = by_content.setdefault(asset.id, asset)
        if expected is None or expected.get(written) == asset.id:
            continue
        if written in expected:
            message = f"{written} has changed: its content id was {expected[written][:12]} and is {asset.id[:12]}"
            hint = "Put back the artifact that the checkpoint was saved with, or save a new checkpoint."
            findings.append(fault("CHECKPOINT_ARTIFACT_CHANGED", keys, message, hint))
        else:
            findings.append(fault("WORLD_INVALID", keys, f"the checkpoint has no content id for {written}"))
    return assets, findings


def _read(file: str, written: str) -> "SceneAsset":
    from ...formats.reader import read_artifact
    from .assets import SceneAsset

    if written.lower().endswith(SOURCE_SUFFIXES):
        raise ArtifactError("WORLD_INVALID", f"{written} is a source, and a world places the .rig made from it")
    if not os.path.lexists(file):
        raise ArtifactError("WORLD_ARTIFACT_MISSING", f"there is no file {written}{_nearest_file(file)}")
    try:
        return SceneAsset(read_artifact(file))
    except ArtifactError as problem:
        raise ArtifactError(problem.code, f"{written}: {problem.message}") from None


def _nearest_file(file: str) -> str:
    folder, name = os.path.split(file)
    try:
        stems = [each.removesuffix(".rig") for each in os.listdir(folder) if each.endswith(".rig")]
    except (OSError, ValueError):
        return ""
    stem = nearest(name.removesuffix(".rig"), sorted(stems))
    return "" if stem is None else f" (did you mean '{stem}.rig'?)"
