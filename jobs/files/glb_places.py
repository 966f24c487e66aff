"""Where a build may put a GLB. Such a file has a source's kind of name, so more can go wrong than for an artifact."""

import os
from collections.abc import Iterable
from functools import cached_property

from ...formats.findings import Finding, error
from .ownership import is_built_glb, is_in_the_way, start_of

_CODE = "GLB_PLACE_TAKEN"


class Inputs:
    """The files that builds into a folder read. They are neither replaced nor removed, whatever they hold."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = paths  # Gone through at the first question, which most builds never ask.

    @cached_property
    def _identities(self) -> set[tuple[int, int] | None]:
        return set(map(_identity, self._paths)) - {None}

    def __contains__(self, path: str) -> bool:
        return os.path.lexists(path) and _identity(path) in self._identities


def _identity(path: str) -> tuple[int, int] | None:
    """Equal for one file under any of its names, whatever their letter case."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def over_a_source(name: str) -> Finding:
    message = f"the GLB {name} would replace a source, which was left alone"
    return error(_CODE, "", message, "Choose an output folder that holds no source.")


def occupied(path: str, name: str, *, recorded: bool) -> Finding | None:
    """`recorded`: a build has put a GLB there. A damaged one is replaced, and one that a tool saved anew is not."""
    if not is_in_the_way(path) or is_built_glb(path) or (recorded and start_of(path, 4) != b"glTF"):
        return None
    message = f"the output folder has a file {name} that no build wrote, and it was left alone"
    return error(_CODE, "", message, "Move it away, or choose another output folder.")
