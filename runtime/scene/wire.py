"""The stored form of a presentation, formats 3 and 4: each baseline or delta is one line of JSON.

A record is a table of its fields, under the names that presentation.py gives them. A matrix is 12 numbers, row by row.
"""

import codecs
from dataclasses import MISSING, fields, is_dataclass, replace
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, get_type_hints

import msgspec
import numpy as np

from ...schemas import suggestion
from .presentation import (
    RIGID_PRESENTATION,
    SKINNED_PRESENTATION,
    Box,
    Camera,
    Capsule,
    DirectionalLight,
    Lines,
    Noise,
    Plane,
    PointLight,
    PresentationError,
    Sphere,
)

MAX_MESSAGE_BYTES = 64 << 20
_MAX_CONTAINERS = 1 << 20  # Lists and tables. Two bytes of JSON would otherwise buy some sixty of memory.

Table = dict[str, Any]
Record = TypeVar("Record")

_SOLIDS = {"sphere": Sphere, "box": Box, "capsule": Capsule, "plane": Plane}
_LIGHTS = {"directional": DirectionalLight, "point": PointLight}
_TYPE_NAMES = {kind: name for name, kind in (_SOLIDS | _LIGHTS).items()}
_Place = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
_Matrix = Annotated[list[float], msgspec.Meta(min_length=12, max_length=12)]
_Segment = Annotated[list[float], msgspec.Meta(min_length=6, max_length=6)]
# For each field that is an array: its type and shape when stored, and its shape in the record.
_ARRAYS: dict[str, tuple[Any, tuple[int, ...], tuple[int, ...]]] = {
    "transform": (_Matrix, (-1,), (3, 4)),
    "palette": (list[_Matrix] | None, (-1, 12), (-1, 3, 4)),
    "morph_weights": (list[float] | None, (-1,), (-1,)),
    "segments": (list[_Segment], (-1, 6), (-1, 2, 3)),
}


class Items(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    objects: list[Table] = []
    shapes: list[Table] = []


_NOTHING = Items()


class Message(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A baseline is a delta from nothing: it has a whole stage, and only adds."""

    format: int  # Of the scene that results.
    kind: Literal["baseline", "delta"]
    stream: Annotated[str, msgspec.Meta(max_length=200)]
    sequence: Annotated[int, msgspec.Meta(ge=0, le=2**53)]
    stage: Table = {}  # Fields of the presentation other than its objects and shapes.
    remove: list[str] = []
    add: Items = _NOTHING
    update: Items = _NOTHING  # Each has its id, and the fields that changed.


def invalid(message: str) -> PresentationError:
    return PresentationError("PRESENTATION_INVALID", message)


def encode_message(message: Message) -> bytes:
    try:
        return msgspec.json.encode(message) + b"\n"
    except (TypeError, UnicodeEncodeError) as problem:
        raise invalid(f"the presentation cannot be stored: {problem}") from None


def decode_message(data: bytes | str) -> Message:
    try:
        data = (data.encode() if isinstance(data, str) else bytes(memoryview(data))).removeprefix(codecs.BOM_UTF8)
        if len(data) > MAX_MESSAGE_BYTES or data.count(b"[") + data.count(b"{") > _MAX_CONTAINERS:
            limits = f"{MAX_MESSAGE_BYTES >> 20} MiB and {_MAX_CONTAINERS:,} lists and tables"
            raise PresentationError("RESOURCE_LIMIT", f"the message is over the limits of {limits}")
        table = msgspec.json.decode(data, type=Table)
        if table.get("format", RIGID_PRESENTATION) not in (RIGID_PRESENTATION, SKINNED_PRESENTATION):
            known = f"it reads {RIGID_PRESENTATION} and {SKINNED_PRESENTATION}"
            message = f"presentation format {table['format']!r:.80} is not one that this release reads: {known}"
            raise PresentationError("SCENE_VERSION", message)
        return msgspec.convert(table, Message)
    except RecursionError:
        raise invalid("the message is nested too deeply") from None
    except (TypeError, ValueError, msgspec.MsgspecError) as problem:
        raise invalid(f"the message cannot be read: {problem!s:.200}") from None


def to_table(record: Any, without: tuple[str, ...] = ()) -> Table:
    """Every field, so that a stored message does not depend on a later release's defaults."""
    table = {"type": _TYPE_NAMES[type(record)]} if type(record) in _TYPE_NAMES else {}
    names = (field.name for field in fields(record) if field.name not in without)
    return table | {name: _stored(name, getattr(record, name)) for name in names}


def from_table(kind: type[Record], table: object, where: str, before: Record | None = None) -> Record:
    """A new record, or `before` with the table's fields changed. Values are left to `check_presentation`."""
    if not isinstance(table, dict):
        raise invalid(f"{where} must be a table")
    types, required = _fields_of(kind)  # type: ignore[arg-type]
    values = {}
    for key, value in table.items():
        if key not in types:
            raise invalid(f"{where} has the unknown key {key!r:.80}{suggestion(key, types)}")
        try:
            values[key] = _loaded(key, value, types[key], f"{where}: {key}")
        except (msgspec.ValidationError, OverflowError) as problem:
            raise invalid(f"{where}: {key}: {problem!s:.200}") from None
    if before is not None:
        return replace(before, **values)  # type: ignore[type-var]
    if missing := [key for key in required if key not in values]:
        raise invalid(f"{where} lacks the key {missing[0]!r}")
    return kind(**values)


@cache
def _fields_of(kind: Any) -> tuple[dict[str, Any], list[str]]:
    types = {name: hint for name, hint in get_type_hints(kind).items() if name not in ("objects", "shapes")}
    return types, [field.name for field in fields(kind) if field.default is MISSING]


def _stored(key: str, value: Any) -> Any:
    if key in _ARRAYS and value is not None:
        return np.asarray(value, np.float64).reshape(_ARRAYS[key][1]).tolist()
    if isinstance(value, tuple | list):
        return [_stored("", item) for item in value]
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return to_table(value) if is_dataclass(value) else value


def _loaded(key: str, value: Any, hint: Any, where: str) -> Any:
    if key in _ARRAYS:
        numbers = msgspec.convert(value, _ARRAYS[key][0])
        if numbers is None:
            return None
        array = np.array(numbers, np.float64).reshape(_ARRAYS[key][2])
        array.flags.writeable = False  # Later scenes share it.
        return array
    if key in ("solids", "lights"):
        kinds: dict[str, Any] = _SOLIDS if key == "solids" else _LIGHTS
        return tuple(_typed(kinds, table, where) for table in msgspec.convert(value, list[Table]))
    if key == "lines":
        return tuple(from_table(Lines, table, where) for table in msgspec.convert(value, list[Table]))
    if key == "camera":
        return from_table(Camera, value, where)
    if key == "noise" and value is not None:
        return from_table(Noise, value, where)
    return msgspec.convert(value, tuple[_Place, ...] | None if key == "heat_joints" else hint)


def _typed(kinds: dict[str, Any], table: Table, where: str) -> Any:
    name = table.get("type")
    if not isinstance(name, str) or name not in kinds:
        raise invalid(f"{where}: each needs a type, one of {', '.join(kinds)}")
    return from_table(kinds[name], {key: value for key, value in table.items() if key != "type"}, where)
