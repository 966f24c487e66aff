"""Dependency files in the Makefile syntax that Make, Ninja and CMake read."""

import os
import re
from collections.abc import Iterable

from ...formats.errors import RigcError

_SPECIAL = re.compile(r"(\\*)([ #:])")
# Make acts on these and has no escape that Ninja shares. A URI is a stranger's text, and must never become a rule.
_UNSAYABLE = re.compile(r"[\x00-\x1f\x7f;=|%]|\\\Z|\(.*\)\Z")


def depfile_text(target: str, inputs: Iterable[str]) -> bytes:
    """As from `cc -MD -MP`: each input also gets an empty rule, so that its removal means a rebuild and not a halt."""
    names = [_escape(path) for path in dict.fromkeys(inputs)]
    rule = " \\\n  ".join([f"{_escape(target)}:", *names])
    return os.fsencode("\n".join([rule, *(f"{name}:" for name in names)]) + "\n")


def _escape(path: str) -> str:
    drive, rest = os.path.splitdrive(path.replace(os.sep, "/"))
    if unsayable := _UNSAYABLE.search(rest):
        raise RigcError(f"a depfile cannot name {path}, because of its {unsayable[0]!r}; rename the file")
    return drive + _SPECIAL.sub(r"\1\1\\\2", rest).replace("$", "$$")
