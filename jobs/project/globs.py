"""The globs of rigc.toml, which work like those of .gitignore, and the names of a source that they are tried on."""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from typing import NamedTuple

_TOKEN = re.compile(r"(?:\*\*/)+|\*\*+|\*|\?|\[!?[^\]/]+\]|\{[^{}]*,[^{}]*\}|.", re.DOTALL)
_WILDCARDS = {"*": "[^/]*", "?": "[^/]"}
_NOTHING = "(?!)"


class Names(NamedTuple):
    """Both have forward slashes."""

    inner: str  # From the source folder.
    whole: str = ""  # With that folder in front, as `sources` spells it; "" if it is not known.


class SourceFolders:
    """Gives a source the same names however it was reached: from the project, from a part of it, or through a link."""

    def __init__(self, sources: Mapping[str, Path]) -> None:
        """`sources` has each entry as it is written, and its path from the working folder."""
        self._working_folder = os.getcwd().rstrip(os.sep)  # Asking for it once for each of many files is slow.
        spelt = {PurePath(written.replace("\\", "/")).as_posix().strip("/"): path for written, path in sources.items()}
        self._spellings = list(spelt)
        self._places = {
            find(path): name for name, path in spelt.items() for find in (os.path.abspath, os.path.realpath)
        }

    def names(self, source: str, path: str | None) -> Names:
        """`source` is relative to the folder that the command was given, and `path` to the working folder."""
        path = os.path.normpath(os.path.join(self._working_folder + os.sep, path)) if path else ""
        for place, spelling in self._places.items():
            if path == place:
                return Names(source, spelling)
            if path.startswith(prefix := place.rstrip(os.sep) + os.sep):
                inner = path.removeprefix(prefix).replace(os.sep, "/")
                return Names(inner, f"{spelling}/{inner}")
        # Sources that have moved, or that lie in another checkout.
        for spelling in self._spellings:
            if len(self._spellings) == 1 or path.replace(os.sep, "/").endswith(f"/{spelling}/{source}"):
                return Names(source, f"{spelling}/{source}")
        return Names(source)


class Globs:
    """Matches in any letter case, so that every system agrees.

    A glob without a slash matches a name at any depth, and one that matches a folder takes all that is in it. One
    that begins with "!" takes back what those before it matched.
    """

    def __init__(self, globs: Iterable[str]) -> None:
        self.globs = tuple(globs)
        self._last_first = [(not glob.startswith("!"), *_patterns(glob.removeprefix("!"))) for glob in self.globs][::-1]

    def match(self, names: Names) -> bool:
        inner, whole = (unicodedata.normalize("NFC", name) for name in names)
        for takes, on_inner, on_whole in self._last_first:
            if on_inner.match(inner) or on_whole.match(whole):
                return takes
        return False


def _patterns(glob: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    glob = unicodedata.normalize("NFC", glob).replace("\\", "/").rstrip("/")
    anywhere = "" if "/" in glob else "(?:.*/)?"
    glob = glob.removeprefix("./").lstrip("/")
    pattern = _translate(glob) + r"(?:/|\Z)" if glob else _NOTHING
    # Only its name stands for the source folder. A star that did would make "*/a.glb" match at two depths.
    on_whole = _NOTHING if glob.startswith(("*", "?")) else pattern
    flags = re.IGNORECASE | re.DOTALL
    return re.compile(anywhere + pattern, flags), re.compile(on_whole, flags)


def _translate(glob: str) -> str:
    return "".join(map(_piece, _TOKEN.findall(glob)))


def _piece(token: str) -> str:
    if token.startswith("**"):
        return "(?:.*/)?" if token.endswith("/") else ".*"
    if len(token) == 1:
        return _WILDCARDS.get(token) or re.escape(token)
    if token.startswith("{"):
        meaning = "|".join(map(_translate, token[1:-1].split(",")))
    else:
        from fnmatch import translate

        meaning = "(?!/)" + translate(token).removesuffix(r"\Z").removesuffix(r"\z")
    # Brackets in a file's name, as in "hero [old].glb", are as likely as a set of characters.
    return f"(?:{re.escape(token)}|{meaning})"
