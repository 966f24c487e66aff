"""rigc export: artifacts back to glTF."""

import os
from pathlib import Path

import click

from ..formats.errors import ArtifactError, OptionError, RigcError, SetupError
from ..formats.limits import SOURCE_SUFFIXES
from ..formats.text import printable
from .reporting import workers_option

_Task = tuple[Path, Path, bool]  # The artifact, the file to write, and whether to compress.


@click.command("export", short_help="Write artifacts back to glTF, as GLB files.")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(),
    help="The .glb file to write, or the folder to write into.",
)
@click.option("--meshopt", is_flag=True, help="Compress geometry and clips without loss, with EXT_meshopt_compression.")
@workers_option
def command(path: Path, output: str, meshopt: bool, workers: int | None) -> None:
    """Write an artifact, or a folder of them, back to glTF as self-contained GLB files.

    Names, extras, materials, images, morphs and clip order are kept. Each animation's extras gain `clipBounds`, a box
    that holds every vertex at every instant of the clip. PATH/a/b.rig becomes OUTPUT/a/b.glb.

    \b
    Example:
      rigc export out/explorer.rig -o explorer.glb
      rigc export out -o shipped --meshopt
    """
    from ..jobs.workers.pool import WorkerFailure, WorkerPool

    if path.is_dir():
        pairs, unreadable = _folder_pairs(path, Path(output))
    else:
        pairs, unreadable = [(path, _single_output(path, output))], []
    _protect_sources(pairs)
    _make_folder(Path(output) if path.is_dir() else pairs[0][1].parent)
    tasks = [(artifact, target, meshopt) for artifact, target in pairs]
    for folder, reason in unreadable:
        click.echo(printable(f"rigc: cannot list {folder}: {reason}"), err=True)
    failed = bool(unreadable)
    with WorkerPool(workers, preload=["rigc.runtime.export"]) as pool:
        alone = len(tasks) == 1 or pool.size == 1
        for index, result in enumerate(map(export_file, tasks)) if alone else pool.run(export_file, tasks):
            artifact, target = pairs[index]
            if isinstance(result, int):
                click.echo(printable(f"{artifact} -> {target} ({result:,} bytes)"))
            else:
                reason = result.message if isinstance(result, WorkerFailure) else result
                click.echo(printable(f"rigc: {artifact}: {reason}"), err=True)
                failed = True
    click.get_current_context().exit(1 if failed else 0)


def export_file(task: _Task) -> int | str:
    """The bytes written, or why this artifact cannot be exported."""
    from ..jobs.files.atomic import FULL_OR_READ_ONLY, write_atomically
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
    from ..formats.manifest import ARTIFACT_SUFFIX
    from ..jobs.files.discovery import discover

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


def _protect_sources(pairs: list[tuple[Path, Path]]) -> None:
    """An export has its source's name, so one wrong folder would replace the originals."""
    from ..formats.manifest import MANIFEST_NAME, ManifestError, read_manifest

    at_risk = [(artifact, target) for artifact, target in pairs if target.exists()]
    targets = {os.path.realpath(target): target for _, target in at_risk}
    for folder in {folder for artifact, _ in at_risk for folder in artifact.resolve().parents}:
        try:
            entries = read_manifest(folder).assets if (folder / MANIFEST_NAME).is_file() else ()
        except ManifestError:
            continue  # The name is common, and this one is some other program's.
        for entry in entries:
            if target := targets.get(os.path.realpath(entry.source_path(folder))):
                raise OptionError(f"{target} is a source of {folder}, and is left alone: export to another place")
