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


class Depfile(NamedTuple):
    path: str
    tool: Tool | None = None  # None if it must suit both.


def depfile_text(target: str, inputs: Iterable[str], tool: Tool | None = None) -> bytes:
    """As from `cc -MD -MP`: each input also gets an empty rule, so that its removal means a rebuild and not a halt."""
    names = [_escape(path, tool) for path in dict.fromkeys(inputs)]
    rule = " \\\n  ".join([f"{_escape(target, tool, is_input=False)}:", *names])
    return os.fsencode("\n".join([rule, *(f"{name}:" for name in names)]) + "\n")


def _escape(path: str, tool: Tool | None, *, is_input: bool = True) -> str:
    drive, name = os.path.splitdrive(path.replace(os.sep, "/"))
    faults = {each: fault for each in _UNSAYABLE if (fault := _fault(name, each))}
    # Make takes a name for a pattern, and for itself only if nothing matches. Ninja knows no escape that would stop it.
    if tool is None and "[" in name and (rivals := sorted(glob.glob(path))) and path not in rivals:
        faults.setdefault("make", f"its brackets, which match {rivals[0]}")
    for each, fault in faults.items():
        if tool in (None, each):
            willing = [] if tool else [other for other in _UNSAYABLE if not _fault(name, other)]
            advice = f", or pass --depfile-for {' or '.join(willing)}" if willing else ""
            raise RigcError(f"a depfile for {each.title()} cannot name {path}, because of {fault}; rename it{advice}")
    escaped = _SPECIAL.sub(r"\1\1\\\2", name).replace("$", "$$")
    return drive + (_WILDCARD.sub(r"\\\g<0>", escaped) if tool == "make" and is_input else escaped)


def _fault(name: str, tool: Tool) -> str | None:
    if found := _UNSAYABLE[tool].search(name):
        return f"its {found[0]!r}"
    return "its '~'" if tool == "make" and os.path.expanduser(name) != name else None
