"""Reads a JSON or TOML document in whatever way an editor or a shell saved it."""

import codecs
import json
import math
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

MAX_DOCUMENT_BYTES = 64 << 20
MAX_DOCUMENT_DEPTH = 64

# UTF-32 first: its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)

# What the parsers' own messages leave out, judged from the line at fault.
_SLIPS = (
    (r"[“”‘’]", "use straight quotes, not curly ones"),
    (r"[\u00a0\u2000-\u200b\u202f\u3000\ufeff]", "the line has an invisible or non-breaking space; retype it"),
    (r"\\", "write paths with forward slashes, since a backslash starts an escape"),
    (r"[=:]\s*(True|False|TRUE|FALSE|yes|no)\b", "write true or false"),
    (r"[=:]\s*[\d.]+\s*[A-Za-zµ%]", 'put a number with a unit in quotes, as in "0.5mm"'),
    (r"[=:]\s*\d+,\d", "write numbers with a decimal point and no thousands separator"),
    (r"^\s*(//|/\*)", "JSON has no comments, and TOML's begin with #"),
    (r"^(<{7}|={7}|>{7})", "the file has an unresolved merge conflict"),
)


class DocumentError(ValueError):
    """A document cannot be read or breaks its schema. Each problem names its place; `name` is the file."""

    def __init__(self, name: str, *problems: str) -> None:
        super().__init__(name, *problems)
        self.name = name
        self.problems = problems

    def __str__(self) -> str:
        return f"{self.name}: {'; '.join(self.problems)}"


def read_document(path: Path) -> Any:
    """Parse a file as TOML if its name ends in .toml, else as JSON."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise DocumentError(str(path), f"cannot be read: {error.strerror}") from error
    return parse_document(data, "toml" if path.suffix.lower() == ".toml" else "json", str(path))


def parse_document(data: bytes, syntax: Literal["json", "toml"], name: str) -> Any:
    if len(data) > MAX_DOCUMENT_BYTES:
        raise DocumentError(name, f"is larger than {MAX_DOCUMENT_BYTES >> 20} MiB")
    text = _decode(data, name).replace("\r\n", "\n").replace("\r", "\n")
    try:
        document = _parse_toml(text) if syntax == "toml" else _parse_json(text)
    except RecursionError:
        raise DocumentError(name, f"is nested more than {MAX_DOCUMENT_DEPTH} deep") from None
    except ValueError as error:
        raise DocumentError(name, f"is not valid {syntax.upper()}: {error}{_slip(text, str(error))}") from error
    _check_values(document, (), name)
    return document


def key_path(keys: Iterable[str | int]) -> str:
    """A place in a document as people write it: `override[1].budget.triangles`."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")


def _decode(data: bytes, name: str) -> str:
    encoding = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and b"\0" in data[:2]:  # Both syntaxes begin with ASCII, so this is unmarked UTF-16.
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        return data.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problem = f"line {line} is not {encoding.upper()} (byte 0x{data[error.start]:02x}); save the file as UTF-8"
        raise DocumentError(name, problem) from None


def _parse_toml(text: str) -> Any:
    import tomllib

    return tomllib.loads(text)


def _parse_json(text: str) -> Any:
    if not text.strip():
        raise ValueError("the file is empty")
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        after_comma = text[: error.pos].rstrip().endswith(",") and text[error.pos : error.pos + 1] in ("}", "]")
        cause = "A comma follows the last item" if after_comma else error.msg
        raise ValueError(f"{cause} (at line {error.lineno}, column {error.colno})") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is given twice")
    return table


def _slip(text: str, message: str) -> str:
    place = re.search(r"\(at line (\d+),", message)
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    return next((f"; {advice}" for pattern, advice in _SLIPS if re.search(pattern, line)), "")


def _check_values(value: Any, keys: tuple[str | int, ...], name: str) -> None:
    """Refuse what a schema cannot see: NaN passes every `minimum`, and deep nesting overflows its checker."""
    if isinstance(value, dict | list):
        if len(keys) >= MAX_DOCUMENT_DEPTH:
            raise DocumentError(name, f"is nested more than {MAX_DOCUMENT_DEPTH} deep")
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            _check_values(item, (*keys, key), name)
    elif isinstance(value, float) and not math.isfinite(value):
        raise DocumentError(name, f"{key_path(keys)}: {value} is not a finite number")
    elif isinstance(value, int) and value.bit_length() > 64:
        raise DocumentError(name, f"{key_path(keys)}: the number is too large")
