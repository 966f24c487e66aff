"""Decodes glTF JSON into typed records."""

import json
import re
from typing import Any, TypeVar

import msgspec

from ...formats.findings import Finding
from ...formats.limits import MAX_JSON_DEPTH, MAX_NODES
from ...formats.records import Json
from ..errors import OverLimit, Refusal, breach, pointer_to
from .container import CONVERT_VERSION, FETCH_AGAIN
from .leniency import tidy
from .schema import ACCESSORS, BUFFER_VIEWS, CHANNELS, SAMPLERS, Animation, Document

T = TypeVar("T")

_NO_ROWS = msgspec.Raw(b"[]")
_NESTING = (dict, list)


class _ClipOutline(Animation):
    channels: msgspec.Raw = _NO_ROWS  # type: ignore[assignment]
    samplers: msgspec.Raw = _NO_ROWS  # type: ignore[assignment]


class _Outline(Document):
    """The document with its long arrays still as text, for the tables to read."""

    animations: list[_ClipOutline] = msgspec.field(default_factory=list)  # type: ignore[assignment]
    accessors: msgspec.Raw = _NO_ROWS  # type: ignore[assignment]
    buffer_views: msgspec.Raw = _NO_ROWS  # type: ignore[assignment]


_DECODER = msgspec.json.Decoder(_Outline)


def decode_document(text: bytes, findings: list[Finding]) -> Document:
    try:
        try:
            document = _decode_strictly(text)
        except (msgspec.DecodeError, UnicodeDecodeError):
            document = _decode_leniently(text, findings)
    except RecursionError:
        raise _too_deep("") from None
    _check_version(document.asset.version)
    if (least := document.asset.min_version) not in (None, "2.0"):
        message, change = f"the file asks for a reader of glTF {least}", "it is read as 2.0, as other loaders read it"
        findings.append(breach("UNKNOWN_ASSET_MINOR_VERSION", "/asset/minVersion", message, change, CONVERT_VERSION))
    if len(document.nodes) > MAX_NODES:
        raise OverLimit("/nodes", "nodes", len(document.nodes), MAX_NODES)
    return document


def convert(value: Json, shape: type[T], pointer: str) -> T:
    """Check a part of the document that was left untyped."""
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as problem:
        raise _shape_refusal(problem, pointer) from None


def carried(value: Json, pointer: str) -> Json:
    """Return JSON that goes into the artifact as it is, once its depth is known to be safe."""
    if value is None:
        return value
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        if not (level := [each for each in level if isinstance(each, _NESTING)]):
            return value
        level = [inner for each in level for inner in (each.values() if isinstance(each, dict) else each)]
    raise _too_deep(pointer)


def _decode_strictly(text: bytes) -> Document:
    document: Any = _DECODER.decode(text)
    (document.accessors,) = ACCESSORS.read([document.accessors])
    (document.buffer_views,) = BUFFER_VIEWS.read([document.buffer_views])
    clips = document.animations
    channels, samplers = (
        CHANNELS.read([clip.channels for clip in clips]),
        SAMPLERS.read([clip.samplers for clip in clips]),
    )
    for clip, *tables in zip(clips, channels, samplers, strict=True):
        clip.channels, clip.samplers = tables
    whole: Document = document
    return whole


def _decode_leniently(text: bytes, findings: list[Finding]) -> Document:
    """Without the tables, so that msgspec names the first fault and its place."""
    try:
        loose = tidy(json.loads(text.decode()), (), findings)
    except UnicodeDecodeError as problem:
        message = f"the JSON is not valid UTF-8 {_place(text, problem.start)}; it may be in a legacy encoding"
        raise Refusal("INVALID_JSON", "", message, "Save the file as UTF-8.") from None
    except ValueError as problem:
        raise _syntax_refusal(problem, text) from None
    _check_old_version(loose)
    try:
        return msgspec.json.decode(msgspec.json.encode(loose), type=Document)
    except msgspec.ValidationError as problem:
        raise _shape_refusal(problem, "") from None


def _check_old_version(loose: Json) -> None:
    """glTF 1.0 keeps its objects by name, so it fails the typed decode before its version is seen."""
    if isinstance(loose, dict):
        asset = loose.get("asset")
        if isinstance(asset, dict) and isinstance(asset.get("version"), str | int | float):
            version = str(asset["version"])
            _check_version(version if "." in version else f"{version}.0")
            asset["version"] = version if "." in version else f"{version}.0"
        elif isinstance(loose.get("meshes"), dict):
            _check_version("1.0")


def _check_version(version: str) -> None:
    if version.partition(".")[0] != "2":
        message = f"the file is glTF {version}; only 2.0 is read"
        raise Refusal("UNKNOWN_ASSET_MAJOR_VERSION", "/asset/version", message, CONVERT_VERSION)


def _shape_refusal(problem: msgspec.ValidationError, base: str) -> Refusal:
    what, _, path = str(problem).partition(" - at `$")
    pointer = base + pointer_to(*(name or index for name, index in re.findall(r"\.(\w+)|\[(\d+)\]", path)))
    if "missing required field" in what:
        code = "UNDEFINED_PROPERTY"
    elif "Invalid enum value" in what:
        code = "VALUE_NOT_IN_LIST"
    else:
        code = "VALUE_NOT_IN_RANGE" if "= " in what or "out of range" in what else "TYPE_MISMATCH"
    return Refusal(code, pointer, f"{pointer or 'the document'} is not valid glTF: {what[:1].lower()}{what[1:]}")


def _syntax_refusal(problem: ValueError, text: bytes) -> Refusal:
    if not isinstance(problem, json.JSONDecodeError):
        return Refusal("INVALID_JSON", "", "the JSON has a number of thousands of digits")
    if text.count(b"{") > text.count(b"}") and b"}" not in problem.doc[problem.pos :].encode():
        message = f"the file is cut off: its JSON stops after {len(text):,} bytes"
        return Refusal("INVALID_JSON", "", message, FETCH_AGAIN)
    place = _place(text, len(problem.doc[: problem.pos].encode()))
    return Refusal("INVALID_JSON", "", f"the JSON is not valid {place}: {problem.msg.lower()}")


def _place(text: bytes, at: int) -> str:
    line, nearby = text.count(b"\n", 0, at) + 1, text[max(at - 20, 0) : at + 20].decode(errors="replace")
    return f"on line {line}, near `{' '.join(nearby.split())}`"


def _too_deep(pointer: str) -> Refusal:
    message = f"the JSON is nested more than {MAX_JSON_DEPTH} deep"
    return Refusal("RESOURCE_LIMIT", pointer, message, "Flatten the custom properties, or export without them.")
