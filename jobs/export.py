"""Writes an artifact, or a folder of them, back to glTF."""

import os
from collections.abc import Generator
from pathlib import Path
from typing import NamedTuple

from ..formats.errors import ArtifactError, OptionError, RigcError, SetupError
from ..formats.limits import SOURCE_SUFFIXES
from ..formats.manifest import ARTIFACT_SUFFIX, MANIFEST_NAME, ManifestError, read_manifest
from .files.atomic import FULL_OR_READ_ONLY, write_atomically
from .files.discovery import discover
from .files.ownership import is_export, is_in_the_way
from .workers.pool import WorkerFailure, WorkerPool

_WAYS_OUT = "export to another place, or pass --force"
_Task = tuple[Path, Path, bool]  # The artifact, the file to write, and whether to compress.


class Exported(NamedTuple):
    artifact: Path
    target: Path
    file_bytes: int


class Failed(NamedTuple):
    message: str


def export_path(
    path: Path, output: str, *, meshopt: bool, workers: int | None, force: bool = False
) -> Generator[Exported | Failed, None, None]:
    """Yield each result as it comes. `output` is as it was typed, since a slash at its end makes it a folder."""
    if path.is_dir():
        pairs, unreadable = _folder_pairs(path, Path(output))
    else:
        pairs, unreadable = [(path, _single_output(path, output))], []
    if not force:
        _protect_sources(pairs)
    _make_folder(Path(output) if path.is_dir() else pairs[0][1].parent)
    yield from (Failed(f"cannot list {folder}: {reason}") for folder, reason in unreadable)
    kept = {target for _, target in pairs if not force and target != Path(output) and _is_anothers(target)}
    yield from (
        Failed(f"{target} is left alone, since it is no export of rigc's: {_WAYS_OUT}") for target in sorted(kept)
    )
    pairs = [pair for pair in pairs if pair[1] not in kept]
    tasks = [(artifact, target, meshopt) for artifact, target in pairs]
    with WorkerPool(workers, preload=["rigc.runtime.export"]) as pool:
        alone = len(tasks) == 1 or pool.size == 1
        for index, result in enumerate(map(_export_file, tasks)) if alone else pool.run(_export_file, tasks):
            artifact, target = pairs[index]
            if isinstance(result, int):
                yield Exported(artifact, target, result)
            else:
                yield Failed(f"{artifact}: {result.message if isinstance(result, WorkerFailure) else result}")


def _export_file(task: _Task) -> int | str:
    """The bytes written, or why this artifact cannot be exported."""
    from ..runtime.export import export_glb

    artifact, target, meshopt = task
    try:
        data = export_glb(artifact, meshopt=meshopt)
    except RigcError as error:
        is_source = isinstance(error, ArtifactError) and artifact.suffix.lower() in SOURCE_SUFFIXES
        return f"{error}. Export takes a .rig file: run rigc compile first" if is_source else str(error)
    try:
        write_atomically(target, data)
    except OSError as error:
        problem = f"cannot write {target}: {error.strerror}"
        if error.errno in FULL_OR_READ_ONLY:
            raise SetupError(problem) from None
        return problem
    return len(data)


def _single_output(artifact: Path, typed: str) -> Path:
    output = Path(typed)
    if output.is_dir() or not output.suffix or typed.endswith(("/", os.sep)):
        return output / artifact.with_suffix(".glb").name
    if output.suffix.lower() != ".glb":
        raise OptionError(f"export writes binary glTF, so the output must end in .glb or be a folder, not {output}")
    return output


def _folder_pairs(folder: Path, output: Path) -> tuple[list[tuple[Path, Path]], list[tuple[str, str]]]:
    if not output.is_dir() and (output.exists() or output.suffix.lower() == ".glb"):
        raise OptionError(f"{folder} is a folder, so the output must be a folder too, not {output}")
    found = discover([folder], suffixes=(ARTIFACT_SUFFIX,))
    if not found.sources and not found.unreadable:
        raise RigcError(f"there is no {ARTIFACT_SUFFIX} file in {folder}")
    return [(Path(each.path), (output / each.name).with_suffix(".glb")) for each in found.sources], found.unreadable


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OptionError(f"cannot write to {folder}: {error.strerror}") from None


def _is_anothers(target: Path) -> bool:
    """An export has its source's name, so one wrong folder would replace the originals."""
    return is_in_the_way(str(target)) and not is_export(str(target))


def _protect_sources(pairs: list[tuple[Path, Path]]) -> None:
    """A source stays even if it is named as the output, or was itself exported once."""
    at_risk = [(artifact, target) for artifact, target in pairs if target.exists()]
    targets = {os.path.realpath(target): target for _, target in at_risk}
    for folder in {folder for artifact, _ in at_risk for folder in artifact.resolve().parents}:
        try:
            entries = read_manifest(folder).assets if (folder / MANIFEST_NAME).is_file() else ()
        except ManifestError:
            continue  # The name is common, and this one is some other program's.
        for entry in entries:
            if target := targets.get(os.path.realpath(entry.source_path(folder))):
                raise OptionError(f"{target} is a source of {folder}, and is left alone: {_WAYS_OUT}")
