"""Tells a folder whose files are out of reach, such as an unmounted share, from one whose files were deleted."""

import os
import re
from functools import cache

from ..files.discovery import Discovery
from ..files.ownership import start_of

_SUBMODULE_PATH = re.compile(rb'^\s*path\s*=\s*"?(.*?)"?\s*$', re.MULTILINE)
_MAX_GITMODULES_BYTES = 1 << 20


class HollowFolders:
    """Answers for one build."""

    def __init__(self, found: Discovery) -> None:
        self._found = found
        self._around = cache(self._hollow_around)

    def around(self, root: str, source: str) -> str | None:
        """The hollow folder that would hold a source. `root` and the result are absolute."""
        return self._around(root, os.path.dirname(source))

    def _hollow_around(self, root: str, inner: str) -> str | None:
        if root in self._found.bare:
            return root
        folder = os.path.normpath(os.path.join(root, inner))
        while not os.path.lexists(folder) and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        if not _is_empty(folder):
            return None
        # Below the source folder, an empty one is most often what deleting its last model has left.
        return folder if len(folder) <= len(root) or _is_link(folder) or _is_submodule(folder) else None


def _is_empty(folder: str) -> bool:
    try:
        with os.scandir(folder) as listing:
            return next(listing, None) is None
    except NotADirectoryError:
        return False
    except OSError:  # A link to nowhere, or a drive that is not there.
        return True


def _is_link(folder: str) -> bool:
    """Windows' junctions too, which `os.path.islink` passes over."""
    above, name = os.path.split(folder)
    return os.path.realpath(folder) != os.path.join(os.path.realpath(above), name)


def _is_submodule(folder: str) -> bool:
    above = folder
    while above != (above := os.path.dirname(above)):
        paths = _SUBMODULE_PATH.findall(start_of(os.path.join(above, ".gitmodules"), _MAX_GITMODULES_BYTES))
        if any(os.path.normpath(os.path.join(above, path.decode(errors="replace"))) == folder for path in paths):
            return True
    return False
