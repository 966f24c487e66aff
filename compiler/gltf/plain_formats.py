"""Formats of vertex attributes that glTF does not allow, but whose meaning is plain."""

from typing import NamedTuple

import numpy as np

from ...formats.arrays import Array
from .accessors import BYTE, FLOAT, SHORT, UNSIGNED_BYTE, UNSIGNED_SHORT
from .schema import Accessor

_NO_JOINT = 65_535  # Outside every skin, so the rules for an index out of range apply.


class Reading(NamedTuple):
    values: Array
    normalized: bool
    change: str  # In words.


def plain_reading(key: str, record: Accessor, values: Array, types: tuple[str, ...], *, morph: bool) -> Reading | None:
    """None if the meaning is open. `types` are those that glTF allows for the attribute."""
    kind, component = key.partition("_")[0], record.component_type
    if record.type not in types:
        if kind != "TANGENT" or component != FLOAT or record.type != ("VEC4" if morph else "VEC3"):
            return None
        return Reading(values[:, :3].copy(), False, "its w is left out" if morph else "its w is taken as 1")
    if kind == "JOINTS":
        if record.normalized or (values != np.floor(values)).any():
            return None
        joints = np.where(values < 0, _NO_JOINT, np.minimum(values.astype(np.float64), _NO_JOINT))
        return Reading(joints.astype(np.uint16), False, "its whole numbers are read as they are, and nothing moves")
    if component == FLOAT:
        return Reading(values, False, "`normalized` is ignored, as it means nothing for floats")
    if kind == "COLOR" and record.normalized and component in (BYTE, SHORT):
        return Reading(values, True, "its shares are read as they are")
    unsigned = kind in ("COLOR", "WEIGHTS") and component in (UNSIGNED_BYTE, UNSIGNED_SHORT)
    signed = kind in ("NORMAL", "TANGENT") and component in (BYTE, SHORT) and not morph
    return Reading(values, True, "it is read as normalized") if unsigned or signed else None
