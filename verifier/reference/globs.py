"""Names as the options of a build see them."""

import re
from collections.abc import Sequence
from fnmatch import translate

_SURROGATE = re.compile("[\ud800-\udfff]")  # No artifact, and so no glob, can hold one.


def plain_name(name: object) -> str:
    return _SURROGATE.sub("\ufffd", str(name or ""))


def matching(names: Sequence[object], globs: Sequence[str]) -> list[int]:
    """The places of the names that are one of the globs, or match one."""
    patterns = [re.compile(f"{re.escape(glob)}|{translate(glob)}") for glob in globs]
    return [place for place, name in enumerate(names) if any(each.fullmatch(plain_name(name)) for each in patterns)]
