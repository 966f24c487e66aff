"""Finds the sources that a command's arguments name."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ...formats.errors import OptionError
from ...formats.limits import SOURCE_SUFFIXES
from ...formats.names import composed
from .ownership import is_built_glb

OTHER_MODEL_SUFFIXES = (".fbx", ".blend", ".obj", ".dae")
_BESIDE_A_GLB = (".rig", ".gltf", ".vrm")


class FoundFile(NamedTuple):
    root: str  # The folder that was named, or a named file's own folder: absolute, with links resolved.
    name: str  # Relative to `root`, with forward slashes.
    path: str  # As the user would type it from the working folder.

    @property
    def location(self) -> str:
        return os.path.join(self.root, self.name)


class Discovery(NamedTuple):
    sources: list[FoundFile]  # Sorted by name within each argument.
    folders: list[str]  # The roots that were searched, as opposed to named file by file.
    unreadable: list[tuple[str, str]]  # Each folder that could not be listed, and why.
    bare: list[str]  # Those of `folders` with none of the files in them, excluded or not.
    unconverted: list[FoundFile]  # Models in other formats, with none of the files beside them under their name.


def discover(
    paths: Iterable[str | os.PathLike[str]],
    *,
    suffixes: tuple[str, ...] = SOURCE_SUFFIXES,
    skip: Sequence[str | os.PathLike[str]] = (),
    excluded: Callable[[FoundFile], bool] | None = None,
) -> Discovery:
    """Search folders for files with one of the suffixes, in any letter case. A file that is named is always taken.

    Names that start with a dot are passed over, as are the folders in `skip`, the files that `excluded` accepts,
    and the GLBs that a build has put beside its artifacts.
    """
    found = Discovery([], [], [], [], [])
    skipped = {os.path.realpath(folder) for folder in skip}
    for path in (os.fspath(each) for each in paths):
        if os.path.isdir(path):
            root = os.path.realpath(path)
            prefix = "" if os.path.normpath(path) == "." else os.path.join(path, "")
            names = sorted(_walk(root, prefix, suffixes + OTHER_MODEL_SUFFIXES, skipped, found.unreadable))
            wanted = [name for name in names if name.lower().endswith(suffixes)]
            for listed, chosen in ((found.sources, wanted), (found.unconverted, _without_twin(names, wanted))):
                sources = (FoundFile(root, name, prefix + name.replace("/", os.sep)) for name in chosen)
                listed.extend(source for source in sources if not (excluded and excluded(source)))
            found.folders.append(root)
            if not wanted:
                found.bare.append(root)
        elif os.path.lexists(path):
            folder, name = os.path.split(path)
            found.sources.append(FoundFile(os.path.realpath(folder), name, path))
        else:
            raise OptionError(f"{path} does not exist")
    once = {(source.root, source.name): source for source in found.sources}
    return found._replace(sources=list(once.values()))


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. Both are absolute, with links resolved."""
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))


def _without_twin(names: list[str], wanted: list[str]) -> list[str]:
    def stem(name: str) -> str:
        return composed(name.rpartition(".")[0]).casefold()

    if len(names) == len(wanted):
        return []
    stems = set(map(stem, wanted))
    return [name for name in names if stem(name) not in stems]


def _walk(
    root: str, prefix: str, suffixes: tuple[str, ...], skipped: set[str], unreadable: list[tuple[str, str]]
) -> Iterator[str]:
    """Enter each real folder once. Links wait until last, so a folder with two names keeps its real one."""
    waiting = deque([("", root)])
    seen = skipped - {root}
    while waiting:
        name, real = waiting.popleft()
        if real in seen:
            continue
        seen.add(real)
        try:
            with os.scandir(real) as listing:
                items = sorted(listing, key=lambda item: item.name)
        except OSError as error:
            unreadable.append((prefix + name, error.strerror or str(error)))
            continue
        outputs = _built_glbs(items)
        for item in items:
            if item.name.startswith(".") or item.name in outputs:
                continue
            if not _is_folder(item):
                if item.name.lower().endswith(suffixes):
                    yield name + item.name
            elif (target := os.path.realpath(item.path)) == item.path:
                waiting.appendleft((f"{name}{item.name}/", target))
            elif not is_inside(root, target):  # A link upwards would take in the source folder's neighbours.
                waiting.append((f"{name}{item.name}/", target))


def _built_glbs(items: list[os.DirEntry[str]]) -> set[str]:
    """Those of a folder's files that --glb wrote. Only one with an artifact or a source of its name is opened."""
    stems = {item.name.rpartition(".")[0] for item in items if item.name.lower().endswith(_BESIDE_A_GLB)}
    suspects = (item for item in items if item.name.endswith(".glb") and item.name[:-4] in stems) if stems else ()
    return {item.name for item in suspects if is_built_glb(item.path)}


def _is_folder(item: os.DirEntry[str]) -> bool:
    try:
        return item.is_dir()
    except OSError:  # A link to itself.
        return False
