"""--watch: says when to build again. What to compile is still the build's own decision, so a false alarm is cheap."""

import contextlib
import os
from collections.abc import Callable, Generator, Iterator, Sequence

from ...formats.errors import OptionError, SetupError
from ...formats.limits import SOURCE_SUFFIXES
from ...formats.manifest import ManifestError, read_manifest, resolve
from ..files.discovery import discover, is_inside
from ..files.ownership import is_built_glb
from .build import BuildRequest

_QUIET_MS = 100  # An exporter writes several files, and each in several steps.
_LONGEST_WAIT_MS = 2_000
_TICK_MS = 200


def rounds(current: Callable[[], BuildRequest], extra: Sequence[str]) -> Iterator[None]:
    """Yield at once, and then after each change to the sources, their external files or the `extra` files."""
    discover(current().sources)  # A path that is wrong from the start is wrong usage.
    while True:
        folders = _folders(current(), extra)
        with contextlib.closing(_changes(folders)) as changes:
            next(changes)  # Only now is the watcher in place, so no change during the first build is missed.
            yield
            inputs = _inputs(current(), extra)
            for paths in changes:
                if _folders(current(), extra) != folders:
                    break
                if any(_matters(path, current(), inputs) for path in paths):
                    yield
                    inputs = _inputs(current(), extra)


def _changes(folders: dict[str, tuple[bool, int]]) -> Generator[set[str], None, None]:
    """The paths that changed, several times a second, even if there are none."""
    try:
        from watchfiles import watch
    except ImportError:
        raise SetupError("--watch needs the watchfiles package: pip install watchfiles") from None

    watchers = [
        watch(
            *paths,
            watch_filter=None,
            recursive=recursive,
            step=_QUIET_MS if recursive else _QUIET_MS // 2,
            debounce=_LONGEST_WAIT_MS,
            rust_timeout=_TICK_MS // 2,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        for recursive in (True, False)
        if (paths := [folder for folder, (deep, _) in folders.items() if deep == recursive])
    ]
    for batches in zip(*watchers, strict=True):
        yield {path for batch in batches for _, path in batch}


def _folders(request: BuildRequest, extra: Sequence[str]) -> dict[str, tuple[bool, int]]:
    """Each folder to watch, whether to look below it, and its inode, since a folder made anew needs a new watch.

    Files are watched through their folders, because editors save by replacing them.
    """
    wanted = [(path, False) for path in extra]
    wanted += [(path, True) for path in (*request.sources, request.asset_root) if path]
    folders = {}
    for path, deep in wanted:
        folder = os.path.abspath(path) if os.path.isdir(path) else os.path.dirname(os.path.abspath(path))
        with contextlib.suppress(OSError):
            folders[os.path.realpath(folder)] = (deep, os.stat(folder).st_ino)
    if not folders:
        raise OptionError(f"{', '.join(request.sources)} no longer exists")
    return folders


def _inputs(request: BuildRequest, extra: Sequence[str]) -> set[str]:
    """The files that matter although they are no sources, those that are still missing too."""
    paths = [*extra, *request.sources]
    with contextlib.suppress(ManifestError):
        for entry in read_manifest(request.output).assets:
            models = [(f"{entry.root}/{entry.source}", entry.content)]
            models += [(model.path, model) for model in entry.further_inputs]
            for model, content in models:
                if content and (names := [*content.files, *content.unreadable]):
                    folder = os.path.dirname(resolve(request.output, model))
                    paths += [os.path.join(folder, name) for name in names if "\0" not in name]
    return {os.path.realpath(path) for path in paths}


def _matters(path: str, request: BuildRequest, inputs: set[str]) -> bool:
    if path in inputs:
        return True
    if path.lower().endswith(SOURCE_SUFFIXES):
        return not (is_inside(path, os.path.realpath(request.output)) and is_built_glb(path))
    # A folder that is moved in or out is reported alone, without its files.
    if os.path.isfile(path) or f"{os.sep}." in os.sep + os.path.basename(path):
        return False
    ours = [os.path.realpath(folder) for folder in (request.output, request.cache) if folder]
    return not any(is_inside(path, folder) for folder in ours)
