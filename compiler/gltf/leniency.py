"""What real exporters write that is not glTF, but whose meaning is clear. Only files that need it come here."""

import math
import re

from ...formats.findings import Finding, warning
from ...formats.records import Json
from ..errors import EXPORT_AGAIN, breach, pointer_to

_SURROGATE = re.compile("[\ud800-\udfff]")
_LARGEST_EXACT = 2**53
_INTERPOLATIONS = ("LINEAR", "STEP", "CUBICSPLINE")

Path = tuple[str | int, ...]


def tidy(value: Json, path: Path, findings: list[Finding]) -> Json:
    """A copy in which 1.0 may stand as an index, and null is the same as absence. Extras keep their nulls and types."""
    if isinstance(value, int) or (isinstance(value, str) and value.isascii()):
        return value
    if isinstance(value, dict):
        items = {}
        for key, item in value.items():
            if "extras" not in path and key != "extras" and (item is None or _means_none(path, key, item, findings)):
                continue
            item = tidy(item, (*path, key), findings)
            if item is not None or "extras" in path:
                items[key if key.isascii() else _SURROGATE.sub("\ufffd", key)] = item
        return items
    if isinstance(value, list):
        return [tidy(item, (*path, at), findings) for at, item in enumerate(value)]
    if isinstance(value, str) and _SURROGATE.search(value):
        _note("INVALID_JSON", path, "holds half of a surrogate pair, which is replaced by U+FFFD", findings)
        return _SURROGATE.sub("\ufffd", value)
    if isinstance(value, float) and not math.isfinite(value):
        if not _is_descriptive(path):
            return str(value)  # Refused as a wrong type, at its own place.
        _note("INVALID_JSON", path, f"is {value}, which JSON does not have, and is read as null", findings)
        return None
    if isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_EXACT and "extras" not in path:
        return int(value)
    return value


def _is_descriptive(path: Path) -> bool:
    """Whether nothing is computed from the value."""
    return "extras" in path or (path[:1] == ("accessors",) and path[2:3] in (("min",), ("max",)))


def _means_none(path: Path, key: str, item: Json, findings: list[Finding]) -> bool:
    in_target = len(path) > 1 and path[-2] == "targets"
    if (item == -1 and (in_target or key == "skeleton")) or (item == [] and key in ("matrix", "translation", "scale")):
        _note("VALUE_NOT_IN_RANGE", (*path, key), f"is {item}, and is taken as absent", findings)
        return True
    if key == "interpolation" and path[::2] == ("animations", "samplers") and item not in _INTERPOLATIONS:
        pointer = pointer_to(*path, key)
        findings.append(breach("VALUE_NOT_IN_LIST", pointer, f"{pointer} is unknown", "the track is read as LINEAR"))
        return True
    return False


def _note(code: str, path: Path, words: str, findings: list[Finding]) -> None:
    pointer = _SURROGATE.sub("\ufffd", pointer_to(*path))
    findings.append(warning(code, pointer, f"{pointer} {words}", EXPORT_AGAIN))
