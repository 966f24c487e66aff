"""The globs of rigc.toml, which work like those of .gitignore."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

_TOKEN = re.compile(r"(?:\*\*/)+|\*\*+|\*|\?|\[!?[^\]/]+\]|.", re.DOTALL)
_WILDCARDS = {"*": "[^/]*", "?": "[^/]"}


class Globs:
    """Matches paths relative to a source folder, in any letter case, so that every system agrees.

    A glob without a slash matches a name at any depth, and one that matches a folder takes all that is in it. A glob
    may also begin with one of `folders`, the source folders as the project's root sees them.
    """

    def __init__(self, globs: Iterable[str], folders: Sequence[str] = ()) -> None:
        self.globs = tuple(globs)
        spellings = [spelling for glob in self.globs for spelling in _spellings(glob, folders)]
        self._pattern = re.compile("|".join(spellings) or "(?!)", re.IGNORECASE | re.DOTALL)

    def match(self, path: str) -> bool:
        return self._pattern.match(unicodedata.normalize("NFC", path)) is not None


def _spellings(glob: str, folders: Sequence[str]) -> list[str]:
    glob = unicodedata.normalize("NFC", glob).replace("\\", "/").rstrip("/")
    anywhere = "" if "/" in glob else "(?:.*/)?"
    glob = glob.removeprefix("./").lstrip("/")
    inner = [glob.removeprefix(f"{folder}/") for folder in folders if glob.startswith(f"{folder}/")]
    return [anywhere + _translate(glob), *map(_translate, inner), *([".*"] if glob in folders else [])]


def _translate(glob: str) -> str:
    return "".join(map(_piece, _TOKEN.findall(glob))) + r"(?:/|\Z)"


def _piece(token: str) -> str:
    if token.startswith("**"):
        return "(?:.*/)?" if token.endswith("/") else ".*"
    if len(token) > 1:
        from fnmatch import translate

        # Brackets in a file's name, as in "hero [old].glb", are as likely as a set of characters.
        one_of = translate(token).removesuffix(r"\Z").removesuffix(r"\z")
        return f"(?:{re.escape(token)}|(?!/){one_of})"
    return _WILDCARDS.get(token) or re.escape(token)
