"""Dependency files in the Makefile syntax that Make, Ninja and CMake read, each in its own way."""

import glob
import os
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from ...formats.errors import RigcError

Tool = Literal["make", "ninja"]

_SPECIAL = re.compile(r"(\\*)([ #:])")
_WILDCARD = re.compile(r"[\[*?]")
_NEITHER = r"[\x00-\x1f\x7f;|]|\\\Z"
_UNSAYABLE: dict[Tool, re.Pattern[str]] = {
    # A URI is a stranger's text, and must never become a rule, a variable, an archive member or a directive.
    "make": re.compile(_NEITHER + r"|[=%]|[& ]\Z|\(.*\)\Z|\A(?:\.[A-Z_]+|define|undefine)\Z"),
    # Ninja ends a name at each of these, finds no such file, and runs the command again on every build.
    "ninja": re.compile(_NEITHER + r"""|["&'*<>?^`]|\\[#:$]|:\Z"""),
}
# Ninja takes this for a space. To Make it is a file that is never there, so it runs the command and gets its spelling.
_ONCE_MORE_IN_MAKE = "^"


class Depfile(NamedTuple):
    path: str
    tool: Tool | None = None  # None if the user has not said.


def depfile_text(target: str, inputs: Iterable[str], tool: Tool | None = None, beside: Iterable[str] = ()) -> bytes:
    """As from `cc -MD -MP`: each input also gets an empty rule, so that its removal means a rebuild and not a halt.

    `beside` are the command's other outputs. Make judges each target by its own prerequisites, so it is told of them.
    Ninja holds a command's outputs together, and halts at one that its own file does not declare.
    """
    paths, in_make = list(dict.fromkeys(inputs)), tool is None and "MAKELEVEL" in os.environ
    targets = [target, *beside] if in_make or tool == "make" else [target]
    mistaken = tool is None and any(map(_make_takes_another, paths))
    # Make may have started a Ninja, so its own spelling is used only where there is none for both.
    if in_make and (mistaken or any(_fault(path, "ninja") for path in (*targets, *paths))):
        tool, mistaken = "make", False
    names = [_escape(path, tool) for path in paths] + ([_ONCE_MORE_IN_MAKE] if mistaken else [])
    head = " ".join(_escape(path, tool, is_input=False) for path in targets)
    rule = " \\\n  ".join([f"{head}:", *names])
    return os.fsencode("\n".join([rule, *(f"{name}:" for name in names)]) + "\n")


def _make_takes_another(path: str) -> bool:
    """Make takes a name for a pattern, and for itself only if nothing matches. Ninja cannot read the escape for it."""
    return "[" in path and bool(matches := glob.glob(path)) and path not in matches


def _escape(path: str, tool: Tool | None, *, is_input: bool = True) -> str:
    for each in (tool,) if tool else _UNSAYABLE:
        if fault := _fault(path, each):
            willing = [] if tool else [other for other in _UNSAYABLE if not _fault(path, other)]
            advice = f", or pass --depfile-for {willing[0]}" if willing else ""
            raise RigcError(f"a depfile for {each.title()} cannot name {path}, because of {fault}; rename it{advice}")
    drive, name = _split(path)
    escaped = _SPECIAL.sub(r"\1\1\\\2", name).replace("$", "$$")
    return drive + (_WILDCARD.sub(r"\\\g<0>", escaped) if tool == "make" and is_input else escaped)


def _fault(path: str, tool: Tool) -> str | None:
    _, name = _split(path)
    if found := _UNSAYABLE[tool].search(name):
        return f"its {found[0]!r}"
    return "its '~'" if tool == "make" and os.path.expanduser(name) != name else None


def _split(path: str) -> tuple[str, str]:
    return os.path.splitdrive(path.replace(os.sep, "/"))
